//! Reaching hosts, with real sshd, sudo, su and doas.

mod awkward;
mod containers;
mod drops;
mod escalation;
mod faults;
mod first_contact;
mod host_keys;
mod hostile;
mod interrupts;
mod invisible;
mod kept_logins;
mod logins;
mod queue;
mod raw;

use std::path::Path;

use crate::support::{Folder, Outcome, Sshd};

const TRANSPORTS: [&str; 2] = ["ssh", "builtin"];

/// Shell text that gives the process of sshd which carries the task's link.
const SSHD_PID: &str =
    "pid=$$; until grep -q sshd /proc/$pid/comm; do pid=$(cut -d' ' -f4 /proc/$pid/stat); done";

/// Runs `command` on every host, and checks its output or failure against the host's `expected`.
const CHECK: &str = r#"
- hosts: all
  gather_facts: false
  tasks:
    - {ping: , ignore_errors: true, ignore_unreachable: true, when: pings | default(false)}
    - shell: "{{ command | default('echo I am $(id -un).') }}"
      register: result
      ignore_errors: true
      ignore_unreachable: true
    - assert:
        that: expected in (result.stdout | default('') or result.msg)
        fail_msg: "expected: {{ expected }}"
        quiet: true
"#;

/// A name, inventory variables, and part of what `CHECK` must see.
type Case<'a> = (&'a str, &'a str, &'a str);

/// A project in which each case is a host, once for each of `transports`.
fn folder_of(sshd: &Sshd, transports: &[&str], cases: &[Case]) -> Folder {
    let hosts = transports.iter().flat_map(|transport| {
        cases.iter().map(move |(name, variables, expected)| {
            format!("{name}-{transport} ansible_connection={transport} {variables} expected=\"{expected}\"")
        })
    });
    let hosts: Vec<String> = hosts.collect();
    sshd.folder(&hosts.iter().map(String::as_str).collect::<Vec<_>>())
}

#[track_caller]
fn check(folder: &Folder) -> Outcome {
    folder.play(CHECK, ["-f", "50", "-v"]).succeeds().says("TASK [assert]")
}

/// A machine on which `users` have the agent cached, which saves a test from uploading it.
fn seeded_machine(setup: &str, users: &str) -> Sshd {
    let sshd = Sshd::machine(setup);
    std::fs::copy(env!("UNDERSTUDY_AGENT_PATH"), sshd.inside("/run/machine/agent")).unwrap();
    sshd.shell(&format!(
        "for user in {users}; do
           cache=$(eval echo ~$user)/.cache/understudy
           install -d -m 700 -o $user $(dirname $cache) $cache
           install -m 700 -o $user /run/machine/agent $cache/agent-{AGENT_SHA256}
           [ $user = root ] && other=/var/cache/understudy || other=/var/tmp/understudy-$(id -u $user)
           cp -a $cache $other
         done"
    ));
    sshd
}

const AGENT_SHA256: &str = env!("UNDERSTUDY_AGENT_SHA256");

#[track_caller]
fn require(program: &str, package: &str) {
    assert!(Path::new(program).exists(), "this test needs the package {package}");
}
