//! Hosts that make it hard to start the agent.

use super::first_contact::replacing;
use super::{AGENT_SHA256, Case, TRANSPORTS, check, folder_of, require, seeded_machine};
use crate::support::Sshd;

#[test]
fn noise_and_other_login_shells() {
    require("/usr/bin/tcsh", "tcsh");
    let setup = r#"
        account noisy /bin/bash; account csh /usr/bin/tcsh; account locked /usr/sbin/nologin
        printf '%s\n' 'echo Welcome; echo oops >&2; printf "no newline \377"' >/home/noisy/.bashrc
        echo 'Authorised use only' >/run/banner
        echo 'Banner /run/banner' >>/run/machine/sshd_config"#;
    let sshd = seeded_machine(setup, "noisy csh");
    let cases: &[Case] = &[
        ("noisy", "ansible_user=noisy pings=true", "I am noisy."),
        ("csh", "ansible_user=csh pings=true", "I am csh."),
        ("locked", "ansible_user=locked", "This account is currently not available"),
        (
            "windows",
            "ansible_shell_type=powershell",
            "shell plugin 'powershell' cannot start the agent",
        ),
    ];
    check(&folder_of(&sshd, &TRANSPORTS, cases));
}

#[test]
fn a_folder_that_is_read_only_full_or_noexec_is_passed_over() {
    let setup = "
        account noexec; account readonly; account full
        home() { mount -t tmpfs -o uid=$(id -u $1),mode=700,$2 home /home/$1; }
        home noexec noexec; home readonly ro; home full size=64k
        mount -o remount,noexec /tmp; mount -o remount,ro /var/tmp
        mkdir -m 1777 /run/chosen";
    let sshd = Sshd::machine(setup);
    let place = "command='readlink /proc/$PPID/exe'";
    let cases: &[Case] = &[
        ("noexec", &format!("ansible_user=noexec {place}"), "/dev/shm/understudy-"),
        ("readonly", &format!("ansible_user=readonly {place}"), "/dev/shm/understudy-"),
        ("full", &format!("ansible_user=full pings=true {place}"), "/dev/shm/understudy-"),
        (
            "chosen",
            &format!("ansible_remote_tmp=/run/chosen/$USER {place}"),
            "/run/chosen/tester/understudy-",
        ),
    ];
    check(&folder_of(&sshd, &["ssh"], cases));
    assert_eq!(sshd.shell("find /home /tmp -type f"), "");

    sshd.shell("mount -o remount,noexec /dev/shm");
    let nowhere = ("nowhere", "ansible_user=noexec", "no folder from which the agent can run");
    check(&folder_of(&sshd, &TRANSPORTS, &[nowhere]))
        .says("/home/noexec/.cache/understudy: read-only, full or noexec");
}

#[test]
fn busybox_with_no_python_is_enough() {
    require("/usr/bin/busybox", "busybox");
    // After this, the login can reach no program but BusyBox's.
    let setup = "
        mkdir /run/bin; cp /usr/bin/busybox /run/bin; /run/bin/busybox --install -s /run/bin
        account small /run/bin/sh
        echo 'SetEnv PATH=/run/bin' >>/run/machine/sshd_config";
    let variables = "ansible_user=small ansible_shell_executable=/run/bin/sh pings=true \
                     command='command -v python3 || echo none for $(id -un)'";
    check(&folder_of(&Sshd::machine(setup), &["ssh"], &[("small", variables, "none for small")]));
}

#[test]
fn another_architecture_needs_an_agent_of_its_own() {
    let sshd = seeded_machine(&replacing("uname", "echo Linux vax"), "tester");
    let missing = ("old", "", "architecture, Linux vax. Build one, name it understudy-agent-vax");
    check(&folder_of(&sshd, &TRANSPORTS, &[missing]));

    let mut agent = std::fs::read(env!("UNDERSTUDY_AGENT_PATH")).unwrap();
    agent.extend(b"another build");
    let case = ("old", "command='tail -c 13 /proc/$PPID/exe'", "another build");
    let folder = folder_of(&sshd, &["ssh"], &[case]).file("agents/understudy-agent-vax", agent);
    check(&folder.env("UNDERSTUDY_AGENT_DIR", "agents"));
    assert!(sshd.inside(&format!("/home/tester/.cache/understudy/agent-{AGENT_SHA256}")).exists());
}

#[test]
fn a_become_user_on_another_architecture_gets_its_own_agent() {
    let sshd = seeded_machine(&replacing("uname", "echo Linux vax"), "tester");
    let mut agent = std::fs::read(env!("UNDERSTUDY_AGENT_PATH")).unwrap();
    agent.extend(b"another build");
    let case = ("mixed", "ansible_become=true", "I am root.");
    let folder = folder_of(&sshd, &["ssh"], &[case]).file("agents/understudy-agent-vax", agent);
    check(&folder.env("UNDERSTUDY_AGENT_DIR", "agents"));
    assert!(sshd.inside(&format!("/var/cache/understudy/agent-{AGENT_SHA256}")).exists());
}

#[test]
fn an_agent_from_other_sources_is_refused() {
    let case = ("web", "", "understudy-agent-vax was not built from this controller's sources");
    let folder = folder_of(&Sshd::start(), &["ssh"], &[case]);
    let folder = folder.file("agents/understudy-agent-vax", "understudy-sources:0123");
    check(&folder.env("UNDERSTUDY_AGENT_DIR", "agents"));
}
