//! Ctrl-C, as the commands on a host feel it.

use rustix::process::Signal;

use super::seeded_machine;
use crate::support::{Running, Sshd, wait_until};

/// Each waits for the file `go`. One does so when it is asked to stop, and prints a lot first.
const SETUP: &str = r#"
    mkdir -m 777 /run/log
    await='until [ -e /run/log/go ]; do sleep 0.05; done'
    printf '#!/bin/sh\ntouch /run/log/began-$1; %s; touch /run/log/ended-$1' "$await" >/run/dpkg
    printf '#!/bin/sh\nclean() { seq 99999; %s; touch /run/log/ended-$1; exit; }
      trap "clean $1" TERM; touch /run/log/began-$1; sleep 600 & wait' "$await" >/run/tidy
    chmod 755 /run/dpkg /run/tidy"#;

const PLAY: &str = "
- hosts: all
  gather_facts: false
  tasks:
    - {shell: '{{ item }}', loop: ['{{ first }} {{ inventory_hostname }}', touch /run/log/began-next]}
";

/// A run whose commands have outlasted the first interrupt.
fn interrupted(sshd: &Sshd, then: impl FnOnce(Running)) {
    let hosts = [
        "a first=/run/dpkg",
        "b first=/run/dpkg ansible_become=true",
        "c first=/run/tidy",
        "d first=/run/tidy ansible_become=true",
        "e first='touch /run/log/began-e; sleep 600; true'",
    ];
    let folder = sshd.folder(&hosts);
    let mut running = folder.start_play(PLAY, []);
    wait_until("all have begun", || files(sshd, "began") == "a b c d e");
    running.signal(Signal::INT);
    running.wait_for("Interrupt again to kill them");
    then(running);
    assert_eq!(sshd.shell("grep -lxE 'sleep|dpkg|tidy' /proc/*/comm; true"), "");
    assert_eq!(files(sshd, "began"), "a b c d e");
}

fn files(sshd: &Sshd, kind: &str) -> String {
    sshd.shell(&format!("ls /run/log | sed -n s/{kind}-//p | xargs"))
}

#[test]
fn the_first_lets_a_command_clean_up_and_a_package_manager_finish() {
    let sshd = seeded_machine(SETUP, "tester root");
    interrupted(&sshd, |running| {
        sshd.shell("sleep 0.5; touch /run/log/go");
        running.finish().exits_with(99).says("PLAY RECAP");
    });
    assert_eq!(files(&sshd, "ended"), "a b c d");
}

#[test]
fn the_second_kills() {
    let sshd = seeded_machine(SETUP, "tester root");
    interrupted(&sshd, |running| {
        running.signal(Signal::INT);
        running.finish().exits_with(99);
    });
    assert_eq!(files(&sshd, "ended"), "");
}
