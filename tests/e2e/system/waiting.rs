use crate::support::{Folder, Sshd};

/// The host's boot is a file, and to reboot is to rewrite it a moment later.
fn reboot(options: &str) -> String {
    format!(
        r#"
- hosts: web
  gather_facts: false
  module_defaults:
    reboot:
      reboot_command: restart now
      reboot_timeout: 30
      search_paths: [/none, "{{{{ playbook_dir }}}}"]
      boot_time_command: cat {{{{ playbook_dir }}}}/boot
  tasks:
    - ping:
    - reboot: {options}
      register: result
    - assert: {{that: [result is changed, result.rebooted]}}
    - wait_for_connection:
    - ping:
"#
    )
}

fn host(sshd: &Sshd, restart: &str) -> Folder {
    let script = format!("#!/bin/sh\ncd \"${{0%/*}}\"\n{restart}\n");
    sshd.folder(&["web"]).file("boot", "first").script("restart", &script)
}

#[test]
fn reboot_waits_for_a_new_boot() {
    let sshd = Sshd::start();
    let folder = host(&sshd, "trap '' HUP; (sleep 0.5; printf $1 >boot) >/dev/null 2>&1 &");
    folder.play(&reboot("{}"), ["--check"]).succeeds();
    assert_eq!(folder.read("boot"), "first");
    folder.play(&reboot("{}"), []).succeeds();
    assert_eq!(folder.read("boot"), "now");
}

#[test]
fn reboot_says_what_went_wrong() {
    let sshd = Sshd::start();
    let outcome = host(&sshd, "echo refused >&2; exit 1").play(&reboot("{}"), []);
    outcome.exits_with(2).says("Reboot command failed. Error was: 'refused");
    let outcome = host(&sshd, "true").play(&reboot("{reboot_timeout: 1}"), []);
    outcome.exits_with(2).says("Timed out waiting for last boot time check (timeout=1)");
}

#[test]
fn reboot_spares_the_controller() {
    let playbook =
        "- {hosts: localhost, gather_facts: false, tasks: [reboot: {reboot_command: 'true'}]}";
    Folder::new().play(playbook, []).exits_with(2).says("would reboot the control node");
}

#[test]
fn a_host_that_stays_down_fails_the_wait_and_is_not_unreachable() {
    let mut sshd = Sshd::start();
    sshd.stop();
    let playbook =
        "- {hosts: web, gather_facts: false, tasks: [wait_for_connection: {timeout: 1}]}";
    sshd.folder(&["web"]).play(playbook, []).exits_with(2).says("timed out waiting for ping");
}
