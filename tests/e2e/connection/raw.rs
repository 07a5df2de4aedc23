//! Commands with no agent.

use rustix::process::Signal;

use super::{SSHD_PID, TRANSPORTS, folder_of};
use crate::support::{Folder, Sshd, wait_until};

#[test]
fn a_frozen_host_ends_the_task_and_a_quiet_command_does_not() {
    let sshd = Sshd::machine("");
    let cases = [("frozen", "", "Failed to connect"), ("quiet", "", "awake")];
    let play = format!(
        r#"
- hosts: all
  gather_facts: false
  tasks:
    - raw: >-
        {SSHD_PID}; {{{{ 'kill -STOP $pid;' if 'frozen' in inventory_hostname else '' }}}}
        sleep 6; echo awake
      register: result
      ignore_unreachable: true
    - assert: {{that: expected in result.msg | default(result.stdout)}}"#
    );
    let folder = folder_of(&sshd, &TRANSPORTS, &cases).env("UNDERSTUDY_SILENCE_LIMIT", "4");
    folder.play(&play, []).succeeds();
}

#[test]
fn output_is_whole_or_the_result_says_why_not() {
    let play = r#"
- hosts: all
  gather_facts: false
  strategy: free
  tasks:
    - {raw: "{{ command }}", register: result, ignore_errors: true}
    - {assert: {that: "{{ expected }}"}}"#;
    let hosts = r#"
all:
  vars: {ansible_connection: local}
  hosts:
    endless: {command: cat /dev/zero, expected: "{{ result is failed and '256 MiB' in result.msg }}"}
    late:
      command: (for n in 1 2 3; do sleep 0.3; echo $n >&2; done) &
      expected: "{{ result.stderr_lines == ['1', '2', '3'] and 'output_truncated' not in result }}"
    daemon:
      command: (while echo on; do sleep 0.1; done) &
      expected: "{{ result is succeeded and result.output_truncated }}"
"#;
    Folder::new().file("hosts", hosts).play(play, []).succeeds();
}

#[test]
fn an_interrupted_command_on_the_controller_may_clean_up() {
    let command =
        "trap 'echo tidying; sleep 1.5; touch clean; exit' TERM; sleep 600 & touch begun; wait";
    let folder = Folder::new();
    let play = format!("- {{hosts: all, gather_facts: false, tasks: [raw: \"{command}\"]}}");
    let run = folder.start_play(&play, []);
    wait_until("the command begins", || folder.path("begun").exists());
    run.signal(Signal::INT);
    run.finish().exits_with(99);
    assert!(folder.path("clean").exists());
}

#[test]
fn a_package_manager_outlasts_the_first_interruption_and_not_the_second() {
    let sshd = Sshd::start();
    let dpkg = r#"#!/bin/sh
echo $$ >"$1.pid"; until [ -e "$1.go" ]; do echo working; sleep 0.05; done; touch "$1.done""#;
    for (transport, signals) in [("ssh", 1), ("builtin", 1), ("ssh", 2)] {
        let folder = sshd.folder(&["web"]).script("dpkg", dpkg);
        let task = "raw: 'cd {{ playbook_dir }};./dpkg it'";
        let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
        let mut run = folder.start_play(&play, ["-c", transport]);
        wait_until("it begins", || folder.path("it.pid").exists());
        run.signal(Signal::INT);
        run.wait_for("Interrupt again");
        match signals {
            1 => folder.write("it.go", ""),
            _ => run.signal(Signal::INT),
        }
        run.finish().exits_with(99);
        assert_eq!(folder.path("it.done").exists(), signals == 1);
        let process = format!("/proc/{}/cwd", folder.read("it.pid").trim());
        wait_until("it has ended", || std::fs::read_link(&process).is_err());
    }
}
