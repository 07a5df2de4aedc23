//! Logging in: keys, passwords and jump hosts, on both SSH transports.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

use super::{AGENT_SHA256, CHECK, Case, TRANSPORTS, check, folder_of, seeded_machine};
use crate::support::{Folder, Running, Sshd, wait_until};

const PASSPHRASE: &str = "open-sesame";
const NO_KEY: &str = "ansible_ssh_private_key_file=";

/// A copy of the server's user key, under a passphrase.
fn locked_key(sshd: &Sshd) -> String {
    let path = sshd.files.path("locked_key");
    fs::copy(sshd.files.path("user_key"), &path).unwrap();
    let mut keygen = Command::new("ssh-keygen");
    keygen.args(["-p", "-a", "1", "-N", PASSPHRASE, "-f"]).arg(&path);
    assert!(keygen.output().unwrap().status.success());
    path.display().to_string()
}

#[test]
fn the_agent_is_uploaded_once_and_leaves_with_the_connection() {
    for transport in TRANSPORTS {
        let sshd = Sshd::machine("");
        let folder = folder_of(&sshd, &[transport], &[("web", "pings=true", "I am tester.")]);
        let cache = sshd.inside("/home/tester/.cache/understudy");
        let inode = || fs::metadata(cache.join(format!("agent-{AGENT_SHA256}"))).unwrap().ino();
        check(&folder).never_says("ignoring");
        let first = inode();
        check(&folder).never_says("ignoring");
        assert_eq!(inode(), first);
        assert_eq!(fs::metadata(&cache).unwrap().mode() & 0o777, 0o700);

        wait_until("the agent has left", || {
            sshd.shell("grep -l understudy /proc/*/comm; true").is_empty()
        });
        assert_eq!(fs::read_dir(cache.join("attempts-2")).unwrap().count(), 0);
    }
}

#[test]
fn credentials() {
    let sshd = seeded_machine("", "tester");
    let locked = format!("ansible_ssh_private_key_file={}", locked_key(&sshd));
    let key_text = format!("{{{{ lookup('file', '{}') }}}}", sshd.files.path("user_key").display());
    let cases: &[Case] = &[
        ("password", &format!("{NO_KEY} ansible_password=tester-secret"), "I am tester."),
        ("wrong-password", &format!("{NO_KEY} ansible_password=wrong-secret"), "Permission denied"),
        ("nothing", NO_KEY, "Permission denied"),
        ("key-text", &format!("{NO_KEY} ansible_private_key=\"{key_text}\""), "I am tester."),
        (
            "passphrase",
            &format!("{locked} ansible_private_key_passphrase={PASSPHRASE}"),
            "I am tester.",
        ),
        (
            "wrong-passphrase",
            &format!("{locked} ansible_private_key_passphrase=x"),
            "Permission denied",
        ),
        ("no-passphrase", &locked, "Permission denied"),
    ];
    let temporary = tempfile::tempdir().unwrap();
    let folder =
        folder_of(&sshd, &TRANSPORTS, cases).env("TMPDIR", temporary.path().to_str().unwrap());
    check(&folder).never_says("-secret").never_says(PASSPHRASE);
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);

    for unfit in ["/nowhere".into(), format!("/tmp{}", "/.".repeat(50))] {
        check(&folder_of(&sshd, &["ssh"], &[cases[0], cases[3]]).env("TMPDIR", unfit));
    }
}

#[test]
fn passwords_come_from_the_prompt_and_from_files() {
    let sshd = seeded_machine("echo 'tester ALL=(ALL) ALL' >>/etc/sudoers", "tester root");
    let folder = folder_of(&sshd, &TRANSPORTS, &[("web", NO_KEY, "I am root.")]);
    let typed = folder.start_play(CHECK, ["-k", "-b", "-K"]).typing("tester-secret\n\n");
    typed
        .finish()
        .succeeds()
        .says("BECOME password[defaults to SSH password]")
        .never_says("-secret");

    folder.write("password", "tester-secret\n");
    folder
        .play(CHECK, ["-b", "--conn-pass-file=password", "--become-pass-file=password"])
        .succeeds();
}

#[test]
fn a_passphrase_is_asked_for_once_on_the_terminal() {
    let sshd = seeded_machine("", "tester");
    let locked = format!("ansible_ssh_private_key_file={}", locked_key(&sshd));
    let cases: &[Case] = &[("a", &locked, "I am tester."), ("b", &locked, "I am tester.")];
    let folder = folder_of(&sshd, &TRANSPORTS, cases).file("play.yml", CHECK);

    let master =
        pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::unlockpt(&master).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let slave =
        rustix::fs::open(pty::ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
    let terminal = slave.try_clone().unwrap();
    let mut command = folder.command(["run", "-i", "hosts", "play.yml"]);
    // SAFETY: two system calls.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(&terminal)?)
        })
    };
    let running = Running::start(command, folder.root());

    rustix::io::ioctl_fionbio(&master, true).unwrap();
    let (mut master, mut screen) = (File::from(master), String::new());
    wait_until("the question comes", || {
        let _ = master.read_to_string(&mut screen);
        screen.contains("Enter passphrase for key")
    });
    writeln!(master, "{PASSPHRASE}").unwrap();
    running.finish().succeeds();
}

#[test]
fn keys_come_from_an_ssh_agent() {
    let sshd = seeded_machine("", "tester");
    let folder = folder_of(&sshd, &TRANSPORTS, &[("web", NO_KEY, "I am tester.")]);
    let socket = folder.path("agent.socket");
    let mut agent = Command::new("ssh-agent");
    agent.args(["-D", "-a"]).arg(&socket);
    let _agent = Running::start(agent, folder.root());
    wait_until("the key is added", || {
        let mut add = Command::new("ssh-add");
        add.arg(sshd.files.path("user_key")).env("SSH_AUTH_SOCK", &socket);
        add.stderr(Stdio::null()).status().unwrap().success()
    });
    check(&folder.env("SSH_AUTH_SOCK", socket.display().to_string()));
}

#[test]
fn a_jump_host_is_gone_through() {
    let (sshd, gate) = (seeded_machine("", "tester"), Sshd::machine(""));
    let jump = format!("-J tester@127.0.0.1:{}", gate.port);
    let files = sshd.files.root().display();
    sshd.files
        .write("known_hosts", sshd.files.read("known_hosts") + &gate.files.read("known_hosts"));
    fs::write(gate.inside("/run/machine/user_key.pub"), sshd.files.read("user_key.pub")).unwrap();
    // ssh passes no option on to the jump host's login but the name of its configuration file.
    sshd.files.write(
        "config",
        format!("IdentityFile {files}/user_key\nUserKnownHostsFile {files}/known_hosts\n"),
    );

    let with_config = format!("ansible_ssh_common_args='-F {files}/config {jump}'");
    check(&folder_of(&sshd, &["ssh"], &[("web", &with_config, "I am tester.")]));
    let extra = format!("ansible_ssh_extra_args='{jump}'");
    check(&folder_of(&sshd, &["builtin"], &[("web", &extra, "I am tester.")]));
    assert_eq!(gate.files.read("log").matches("Accepted publickey").count(), 2);
}

#[test]
fn an_unreachable_host_is_reported_with_the_reason() {
    let mut sshd = Sshd::start();
    sshd.stop();
    for transport in TRANSPORTS {
        let outcome = sshd
            .folder(&["web"])
            .play("- {hosts: all, tasks: []}", ["-c", transport])
            .exits_with(4);
        outcome
            .says("UNREACHABLE!")
            .says(&format!("connect to host 127.0.0.1 port {}: Connection refused", sshd.port));
    }
}

#[test]
fn without_ssh_installed_the_builtin_client_serves() {
    let sshd = seeded_machine("", "tester");
    check(
        &folder_of(&sshd, &["ssh", "paramiko"], &[("web", "", "I am tester.")])
            .env("PATH", "/nowhere"),
    );
}

#[test]
fn a_name_never_becomes_an_option_or_a_shell_word() {
    let sshd = seeded_machine("", "tester");
    let cases: &[Case] = &[
        ("host", "ansible_host=-oProxyCommand=false", "is not a valid host name"),
        ("user", "ansible_user=-oProxyCommand=false", "is not a valid user name"),
        ("become", "ansible_become=true ansible_become_user=--version", "is not a valid user name"),
        ("word", "ansible_become=true ansible_become_user='x;touch /tmp/ran'", "unknown user"),
        (
            "su-word",
            "ansible_become=true ansible_become_method=su ansible_become_user='$(touch /tmp/ran)'",
            "does not exist",
        ),
        ("tmp", "ansible_remote_tmp='/tmp/$(touch /tmp/ran);a b'", "I am tester."),
    ];
    check(&folder_of(&sshd, &["ssh"], cases));
    assert!(!sshd.inside("/tmp/ran").exists());

    // This ssh only shows its arguments, one to a line.
    let hosts = r#"web ansible_host='a b;c' ansible_user='x" -o "y' ansible_ssh_executable=./ssh"#;
    let folder =
        Folder::new().file("hosts", hosts).script("ssh", "#!/bin/sh\nprintf '%s\\n' \"$@\" >words");
    folder.play("- {hosts: all, tasks: []}", []).exits_with(4);
    let words = folder.read("words");
    assert!(
        words.contains("\n-o\nUser=\"x\\\" -o \\\"y\"\n") && words.contains("\n--\na b;c\n"),
        "{words}"
    );
}

#[test]
fn raw_needs_no_agent() {
    let sshd = Sshd::machine("echo 'tester ALL=(ALL) ALL' >>/etc/sudoers");
    let play = r#"
- hosts: all
  gather_facts: false
  vars: {ansible_become_password: tester-secret}
  tasks:
    - {raw: "id -un; exit 3", register: plain, failed_when: plain.rc != 3}
    - {raw: id -un, become: true, register: sudo}
    - {raw: id -un, become: true, become_method: su, register: su, ignore_errors: true}
    - {raw: echo $0, args: {executable: /bin/bash}, register: bash}
    - assert:
        that:
          - plain.stdout_lines == ['tester']
          - sudo.stdout_lines == ['root']
          - su.msg is search('Incorrect su password')
          - bash.stdout_lines == ['/bin/bash']
"#;
    folder_of(&sshd, &TRANSPORTS, &[("web", "", "")])
        .play(play, ["-v"])
        .succeeds()
        .never_says("-secret");
    assert!(!sshd.inside("/home/tester/.cache").exists());
}

#[test]
fn a_large_file_makes_the_round_trip_through_become() {
    let sshd = seeded_machine("", "tester root");
    let mut content = vec![0; (5 << 20) + 17];
    fastrand::Rng::with_seed(1).fill(&mut content);
    let play = "
- hosts: all
  gather_facts: false
  become: true
  tasks:
    - copy: {src: large, dest: '/root/{{ inventory_hostname }}'}
    - fetch: {src: '/root/{{ inventory_hostname }}', dest: back/, flat: true}";
    let folder = folder_of(&sshd, &TRANSPORTS, &[("web", "", "")]).file("large", &content);
    folder.play(play, []).succeeds();
    for transport in TRANSPORTS {
        assert!(fs::read(folder.path(&format!("back/web-{transport}"))).unwrap() == content);
    }
}
