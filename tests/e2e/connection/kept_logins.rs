//! The login that ssh keeps from one run to the next.

use std::fs;

use super::{SSHD_PID, seeded_machine};
use crate::support::{Folder, Sshd};

const PING: &str = "- {hosts: all, gather_facts: false, tasks: [ping: ]}";

fn logins(sshd: &Sshd) -> usize {
    sshd.files.read("log").matches("Accepted ").count()
}

fn logins_of_two_runs(sshd: &Sshd, folder: &Folder) -> usize {
    let before = logins(sshd);
    for _ in 0..2 {
        folder.play(PING, []).succeeds();
    }
    logins(sshd) - before
}

#[test]
fn a_login_is_kept_unless_the_arguments_or_a_secret_forbid_it() {
    let sshd = seeded_machine("", "tester");
    let asked = "web ansible_ssh_args='-o ControlMaster=auto -o ControlPersist=60s'";
    let password = "web ansible_ssh_private_key_file= ansible_password=tester-secret";
    let cases = [
        (sshd.folder(&["web"]), 1),
        (sshd.folder(&[asked]), 1),
        (sshd.folder(&["web ansible_ssh_args=-C"]), 2),
        (sshd.folder(&["web"]).env("ANSIBLE_SSH_ARGS", ""), 2),
        (sshd.folder(&["web ansible_ssh_extra_args='-o ControlMaster=no'"]), 2),
        (sshd.folder(&[password]), 2),
    ];
    for (folder, expected) in cases {
        assert_eq!(logins_of_two_runs(&sshd, &folder), expected, "{}", folder.read("hosts"));
    }
}

#[test]
fn a_run_goes_on_where_no_socket_can_be_made() {
    let sshd = seeded_machine("", "tester");
    for place in ["/dev/null/sockets", &"long".repeat(30)] {
        let folder = sshd.folder(&[&format!("web ansible_control_path_dir={place}")]);
        assert_eq!(logins_of_two_runs(&sshd, &folder), 2);
    }
}

#[test]
fn a_kept_login_does_not_outlast_trust_in_the_host() {
    let sshd = seeded_machine("", "tester");
    let folder = sshd.folder(&["web"]);
    folder.play(PING, []).succeeds();
    sshd.files.write("known_hosts", format!("@revoked {}", sshd.files.read("known_hosts")));
    folder.play(PING, []).exits_with(4).says("Host key verification failed");
}

#[test]
fn a_kept_login_that_has_fallen_silent_is_replaced() {
    let sshd = seeded_machine("", "tester");
    let folder = sshd.folder(&["web ansible_ssh_timeout=3"]).env("UNDERSTUDY_SILENCE_LIMIT", "3");
    let play = format!(
        "- {{hosts: all, gather_facts: false, tasks: [shell: \"{SSHD_PID}; echo $pid >/tmp/sshd\"]}}"
    );
    folder.play(&play, []).succeeds();
    sshd.shell("kill -STOP $(cat /tmp/sshd)");
    folder.play(PING, []).succeeds();
    assert_eq!(logins(&sshd), 2);
}

#[test]
fn a_reset_ends_the_kept_login() {
    let sshd = seeded_machine("", "tester");
    let folder = sshd.folder(&["web"]);
    let play = "
- hosts: all
  gather_facts: false
  tasks:
    - command: sudo usermod -aG users tester
    - meta: reset_connection
    - {command: id -Gn, register: groups_now, failed_when: groups_now.stdout != 'tester users'}
    - meta: reset_connection";
    folder.play(play, []).succeeds();
    assert_eq!(logins(&sshd), 2);
    assert_eq!(fs::read_dir(folder.path(".ansible/cp")).unwrap().count(), 0);
}
