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
fn a_kept_login_is_passed_over_once_ssh_would_log_in_otherwise() {
    let sshd = seeded_machine("account other", "tester other");
    let play = "- {hosts: all, gather_facts: false, tasks: [raw: echo I am $(id -un)]}";
    let (port, keys) = (sshd.port, sshd.files.root().display());
    let login = format!(
        "HostName 127.0.0.1\nPort {port}\nIdentityFile {keys}/user_key\n\
         UserKnownHostsFile {keys}/known_hosts"
    );
    for (variables, choice) in [
        ("", "Include ROOT/parts/*"),
        ("ansible_control_path=%(directory)s/mine-%%h", "Include ROOT/parts/*"),
        (
            "ansible_ssh_args='-oControlMaster=auto -oControlPersist=60 -oControlPath=./%h'",
            "Include ROOT/parts/*",
        ),
        ("", "Match exec \"grep -q other ROOT/parts/user\"\nUser other\nMatch all\nUser tester"),
    ] {
        let hosts = format!("web ansible_ssh_common_args='-F config' {variables}");
        let folder = Folder::new().file("hosts", hosts);
        let choice = choice.replace("ROOT", folder.root().to_str().unwrap());
        folder.write("config", format!("{login}\n{choice}\n"));
        let before = logins(&sshd);
        for user in ["tester", "other"] {
            folder.write("parts/user", format!("User {user}"));
            for _ in 0..2 {
                folder.play(play, ["-v"]).succeeds().says(&format!("I am {user}"));
            }
        }
        assert_eq!(logins(&sshd) - before, 2, "{variables} {choice}");
    }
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
