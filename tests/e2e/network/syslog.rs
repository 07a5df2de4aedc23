//! The lines that modules leave in a host's log.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;

use crate::support::Sshd;

const OWN_DEV: &str = "mkdir /run/dev; cp -a /dev/null /dev/urandom /dev/fd /dev/std* /run/dev
                       mount --bind /run/dev /dev";
const PLAY: &str = r#"
- hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.ping: {data: "a ann:sesame/1@b"}
    - {shell: echo 1, vars: {ansible_syslog_facility: LOG_LOCAL3}, async: 30, poll: 1}
    - copy: {content: sesame, dest: ~/a}
    - uri: {url: "http://b", creates: /, password: sesame, body: [sesame!], body_format: json, headers: {X-Token: barley}}
    - {ping: {data: hidden}, no_log: true}
    - {ping: {data: hidden}, vars: {ansible_no_target_syslog: true}}
    - script: /bin/true hidden
"#;

#[test]
fn each_module_says_what_it_was_invoked_with_and_no_secret() {
    let host = Sshd::machine(OWN_DEV);
    let log = UnixDatagram::bind(host.inside("/dev/log")).unwrap();
    fs::set_permissions(host.inside("/dev/log"), Permissions::from_mode(0o666)).unwrap();
    host.folder(&["web"]).play(PLAY, []).succeeds();
    host.folder(&["web"]).env("ANSIBLE_NO_TARGET_SYSLOG", "1").play(PLAY, []).succeeds();

    log.set_nonblocking(true).unwrap();
    let mut buffer = [0; 4096];
    let next = || log.recv(&mut buffer).ok().map(|n| String::from_utf8_lossy(&buffer[..n]).into());
    let lines: Vec<String> = std::iter::from_fn(next).collect();
    let expected: [(&str, &[&str]); 4] = [
        ("<14>", &[" ansible-ansible.builtin.ping: Invoked with data=a ann:********@b"]),
        ("<158>", &[" ansible-ansible.legacy.command: ", "_raw_params=echo 1", "_uses_shell=True"]),
        ("<14>", &[" ansible-ansible.legacy.copy: ", "dest=/home/tester/a", "mode=None"]),
        ("<14>", &[" password=NOT_LOGGING_PARAMETER", "body=['********!']"]),
    ];
    assert_eq!(lines.len(), expected.len(), "{lines:#?}");
    for (line, (priority, parts)) in lines.iter().zip(expected) {
        assert!(line.starts_with(priority) && parts.iter().all(|it| line.contains(it)), "{line}");
        assert!(!line.contains("sesame") && !line.contains("barley"), "{line}");
    }
}
