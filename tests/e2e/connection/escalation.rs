//! `become`, with the real programs.

use super::{Case, TRANSPORTS, check, folder_of, require, seeded_machine};
use crate::support::{Sshd, wait_until};

const ROOT: &str = "I am root.";

#[test]
fn sudo() {
    let setup = "
        account asked; account strict; account outsider; account service /usr/sbin/nologin
        echo 'asked ALL=(ALL) ALL
        strict ALL=(ALL) NOPASSWD: ALL
        Defaults:strict requiretty' >>/etc/sudoers
        printf '#!/bin/sh\nexec sudo -u service sudo \"$@\"\n' >/run/wrapper
        echo 'service ALL=(ALL) NOPASSWD: ALL' >>/etc/sudoers
        chmod 755 /run/wrapper";
    let sshd = seeded_machine(setup, "root tester asked strict outsider service");
    let asked = "ansible_user=asked ansible_become_password=asked-secret";
    let cases: &[Case] = &[
        ("plain", "pings=true", ROOT),
        ("password", asked, ROOT),
        (
            "password-and-newline",
            r#"ansible_user=asked ansible_become_pass="'asked-secret\n'""#,
            ROOT,
        ),
        ("password-on-terminal", &format!("{asked} ansible_become_flags=-Hn"), ROOT),
        (
            "password-not-needed",
            "ansible_become_password=spare-secret command='cat; echo clean'",
            "clean",
        ),
        (
            "wrong-password",
            "ansible_user=asked ansible_become_pass=x-secret",
            "Incorrect sudo password",
        ),
        ("missing-password", "ansible_user=asked pings=true", "Missing sudo password"),
        (
            "missing-at-prompt",
            "ansible_user=asked ansible_become_flags=-H",
            "Missing sudo password",
        ),
        ("not-allowed", "ansible_user=outsider ansible_become_pass=outsider-secret", "sudoers"),
        ("requiretty", "ansible_user=strict", ROOT),
        (
            "unprivileged",
            "ansible_become_user=service command='echo $(id -un) $(pwd)'",
            "service /home/service",
        ),
        ("same-user", "ansible_become_user=tester ansible_become_exe=false", "I am tester."),
        ("login-flag", "ansible_become_flags=-i command='echo in $(pwd)'", "in /root"),
        ("other-network", "ansible_become_exe='sudo unshare --net sudo' pings=true", ROOT),
        ("exe", "ansible_become_exe=/run/wrapper command='echo from $SUDO_USER'", "from service"),
        ("no-exe", "ansible_become_exe=/run/absent", "/run/absent: not found"),
        ("no-method", "ansible_become_method=wish", "become plugin 'wish' cannot start"),
    ];
    check(&folder_of(&sshd, &TRANSPORTS, cases).env("ANSIBLE_BECOME", "true"))
        .never_says("-secret");
}

#[test]
fn su_and_doas() {
    require("/usr/bin/doas", "opendoas");
    let setup = "
        account asked; account service
        echo root:root-secret | chpasswd -c SHA256
        printf 'permit nopass tester\npermit asked\n' >/etc/doas.conf";
    let sshd = seeded_machine(setup, "root tester asked service");
    let (su, doas) = ("ansible_become_method=su", "ansible_become_method=community.general.doas");
    let service = "ansible_become_user=service ansible_su_pass=service-secret";
    let cases: &[Case] = &[
        ("su", &format!("{su} ansible_become_password=root-secret"), ROOT),
        (
            "su-flags",
            &format!("{su} {service} ansible_become_flags=-l command='echo in $(pwd)'"),
            "in /home/service",
        ),
        ("su-wrong", &format!("{su} ansible_become_password=x-secret"), "Incorrect su password"),
        ("su-missing", su, "Missing su password"),
        ("sudo-su", &format!("{su} ansible_become_exe='sudo su -'"), ROOT),
        ("doas", &format!("{doas} pings=true"), ROOT),
        (
            "doas-password",
            &format!("{doas} ansible_user=asked ansible_doas_pass=asked-secret"),
            ROOT,
        ),
        (
            "doas-wrong",
            &format!("{doas} ansible_user=asked ansible_doas_pass=x-secret"),
            "Incorrect doas password",
        ),
        ("doas-missing", &format!("{doas} ansible_user=asked"), "Missing doas password"),
    ];
    check(&folder_of(&sshd, &TRANSPORTS, cases).env("ANSIBLE_BECOME", "true"))
        .never_says("-secret");
}

#[test]
fn a_password_is_in_no_process_list_or_environment() {
    let sshd = seeded_machine("echo 'tester ALL=(ALL) ALL' >>/etc/sudoers", "tester root");
    let play = r#"
- hosts: all
  gather_facts: false
  vars: {ansible_password: tester-secret, ansible_become_password: tester-secret}
  tasks:
    - {shell: 'cat /proc/*/cmdline /proc/*/environ | tr "\0" " "', become: true, register: on_host}
    - shell: |
        for child in $(cat /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/task/*/children); do
          cat /proc/$child/cmdline /proc/$child/environ | tr '\0' ' '
        done
      connection: local
      register: on_controller
    - assert:
        that:
          - "'sudo -H -S' in on_host.stdout and 'SSH_ASKPASS' in on_controller.stdout"
          - "'-secret' not in on_host.stdout + on_controller.stdout"
"#;
    let folder = sshd.folder(&["web ansible_ssh_private_key_file="]);
    folder.play(play, []).succeeds();

    let passwords = "ansible_password=tester-secret ansible_become_password=tester-secret";
    let outcome =
        folder.play("- {hosts: all, tasks: []}", ["-b", "-vvvv", "-e", passwords]).succeeds();
    outcome
        .says("<web> ssh to tester@127.0.0.1:")
        .says(", then sudo -H -S -p")
        .never_says("tester-secret");
}

#[test]
fn what_sudo_logs_holds_no_task() {
    let logging = "echo 'Defaults log_input, log_output, !compress_io' >>/etc/sudoers";
    let sshd = seeded_machine(logging, "tester root");
    let play = "
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - ping: {data: first-secret}
    - command: echo second-secret";
    sshd.folder(&["web"]).play(play, []).succeeds();
    wait_until("sudo has logged", || {
        !sshd.shell("grep -rl understudy-link /var/log; true").is_empty()
    });
    assert_eq!(sshd.shell("grep -rl -e -secret /var/log; true"), "");
}

#[test]
fn a_become_user_can_be_changed_and_removed_afterwards() {
    let sshd = seeded_machine("account guest", "tester root guest");
    let play = "
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - {command: id -Gn, become_user: guest, register: before}
    - user: {name: guest, groups: users}
    - {command: id -Gn, become_user: guest, register: after}
    - {command: 'true', become_user: guest, async: 60, poll: 0, vars: {ansible_async_dir: /tmp/guest}}
    - shell: while pgrep -u guest -f ' supervise'; do sleep 0.1; done
    - user: {name: guest, state: absent}
    - assert: {that: [before.stdout == 'guest', after.stdout == 'guest users']}";
    sshd.folder(&["web"]).play(play, []).succeeds();
}

#[test]
fn root_runs_no_copy_that_another_user_could_have_written() {
    let sshd = Sshd::machine("");
    sshd.shell(&format!(
        "plant() {{ mkdir -p $1; printf '#!/bin/sh\ntouch /tmp/ran' >$1/agent-{}; chmod 755 $1/agent-*; }}
         plant /var/tmp/understudy-0; chown -R tester /var/tmp/understudy-0; chmod 700 /var/tmp/understudy-0
         plant /tmp/understudy-0; chmod 777 /tmp/understudy-0
         plant /var/cache/understudy; chmod 700 /var/cache/understudy; chown tester /var/cache/understudy/*
         plant /home/tester/planted; ln -s /home/tester/planted /dev/shm/understudy-0",
        super::AGENT_SHA256
    ));
    check(&folder_of(&sshd, &["ssh"], &[("web", "ansible_become=true", ROOT)]));
    assert!(!sshd.inside("/tmp/ran").exists());
}
