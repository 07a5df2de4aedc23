//! Links that drop, and agents that die or freeze.

use super::{SSHD_PID, TRANSPORTS, folder_of, seeded_machine};
use crate::support::{Folder, Sshd, wait_until};

fn hosts(sshd: &Sshd) -> Folder {
    folder_of(sshd, &TRANSPORTS, &[("plain", "", ""), ("become", "ansible_become=true", "")])
}

#[test]
fn a_task_outlives_its_link_and_runs_once() {
    let sshd = seeded_machine("", "tester root");
    let play = format!(
        r#"
- hosts: all
  gather_facts: false
  tasks:
    - shell: |
        echo {{{{ item }}}} >>/tmp/{{{{ inventory_hostname }}}}
        {SSHD_PID}
        [ {{{{ item }}}} = none ] || kill -{{{{ item }}}} $pid
        sleep 0.2; cat /tmp/{{{{ inventory_hostname }}}}
      loop: [KILL, none, STOP, none]
      register: ran
    - assert:
        that: ran.results[-1].stdout_lines == ['KILL', 'none', 'STOP', 'none']
"#
    );
    hosts(&sshd).env("UNDERSTUDY_SILENCE_LIMIT", "3").play(&play, []).succeeds();
}

const LOSE_THE_AGENT: &str = r#"
- hosts: all
  gather_facts: false
  vars:
    late: "{{ playbook_dir if ansible_connection == 'local' else '/tmp' }}/{{ inventory_hostname }}"
  tasks:
    - block:
        - shell: kill -KILL $PPID
        - fail:
      rescue:
        - assert: {that: "'outcome of the task is unknown' in ansible_failed_result.msg"}
    - {shell: "sleep 0.1; kill -KILL $PPID; sleep 1; touch {{ late }}", ignore_errors: true}
    - command: rm {{ late }}
    # A stop reaches the agent's threads one by one, so the command must not end at once.
    - {shell: "kill -STOP $PPID; sleep 2", ignore_errors: true, register: frozen}
    - assert: {that: "'did not answer for 3 s' in frozen.msg"}
    - {shell: "kill -KILL $PPID # marker-secret", ignore_errors: true, no_log: true}
    - ping:
"#;

#[test]
fn a_dead_or_frozen_agent_fails_one_task() {
    let sshd = seeded_machine("", "tester root");
    let folder = hosts(&sshd);
    folder.write(
        "hosts",
        format!("here ansible_connection=local ansible_user=\n{}", folder.read("hosts")),
    );
    let outcome =
        folder.env("UNDERSTUDY_SILENCE_LIMIT", "3").play(LOSE_THE_AGENT, ["-v"]).succeeds();
    outcome.says("killed by signal 9").never_says("marker-secret");
    assert_eq!(sshd.shell("grep -l '^State:.T' /proc/*/status; true"), "");
}

#[test]
fn a_host_that_stays_away_becomes_unreachable() {
    let mut sshd = seeded_machine("", "tester root");
    let play =
        "- {hosts: all, gather_facts: false, tasks: [shell: 'echo >>/run/began; sleep 600']}";
    sshd.shell("install -m 666 -o tester /dev/null /run/began");
    let folder = hosts(&sshd).env("UNDERSTUDY_RECONNECT_LIMIT", "0.5");
    let running = folder.start_play(play, []);
    wait_until("all have begun", || sshd.shell("wc -l </run/began") == "4");
    sshd.stop();
    let outcome = running.finish().exits_with(4);
    assert_eq!(
        outcome.stdout.matches("could not be made again within 0.5 s").count(),
        4,
        "{outcome}"
    );
}

#[test]
fn a_result_survives_a_full_disk_and_is_gone_from_the_host_once_collected() {
    let sshd = seeded_machine("mount -t tmpfs -o uid=$uid,mode=700 home /home/tester", "tester");
    let play = format!(
        r#"
- hosts: all
  gather_facts: false
  tasks:
    - shell: |
        sudo mount -o remount,size=$(du -sk ~ | cut -f1)k ~; cat /dev/zero >~/filler
        {SSHD_PID}; kill $pid; sleep 0.2; echo kept
      register: ran
    - assert: {{that: ran.stdout == 'kept'}}
    - command: find .cache -name *.outcome
      register: found
    - assert: {{that: found.stdout == ''}}
"#
    );
    sshd.folder(&["web"]).play(&play, []).succeeds();
}
