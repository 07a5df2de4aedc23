//! Which host keys each SSH transport accepts.

use std::process::Command;

use super::{TRANSPORTS, check, folder_of, seeded_machine};

const ACCEPTED: &str = "I am tester.";
const REFUSED: &str = "Host key verification failed";

#[test]
fn only_a_key_that_is_on_file_and_not_revoked_is_accepted() {
    let second_key = "ssh-keygen -q -t ecdsa -N '' -f /run/machine/ecdsa
                      echo 'HostKey /run/machine/ecdsa' >>/run/machine/sshd_config";
    let sshd = seeded_machine(second_key, "tester");
    let host = format!("[127.0.0.1]:{}", sshd.port);
    let (key, other) = (sshd.files.read("host_key.pub"), sshd.files.read("user_key.pub"));
    let ecdsa = sshd.shell("cat /run/machine/ecdsa.pub");
    let files = [
        ("unknown", String::new(), REFUSED),
        ("changed", format!("{host} {other}"), REFUSED),
        ("revoked", format!("{host} {key}@revoked * {key}"), REFUSED),
        ("other-port", format!("[127.0.0.1]:1 {key}"), REFUSED),
        ("stale-beside-good", format!("{host} {key}{host} {other}"), ACCEPTED),
        ("wildcard", format!("[127.0.0.?]:*\t{key}"), ACCEPTED),
        ("other-kind", format!("{host} {ecdsa}\n"), ACCEPTED),
        ("hashed", format!("{host} {key}"), ACCEPTED),
    ];
    let using = |name: &str, text: &str, more: &str| {
        sshd.files.write(name, text);
        let file = sshd.files.path(name);
        format!(
            "ansible_ssh_common_args='-F /dev/null -o UpdateHostKeys=no -o UserKnownHostsFile={} {more}'",
            file.display()
        )
    };
    let variables = files.each_ref().map(|(name, text, _)| using(name, text, ""));
    let hashed = Command::new("ssh-keygen").arg("-Hf").arg(sshd.files.path("hashed")).output();
    assert!(hashed.unwrap().status.success());
    let unchecked = using("unchecked", "", "") + " ansible_host_key_checking=false";
    let cases = files
        .iter()
        .zip(&variables)
        .map(|((name, _, expected), it)| (*name, it.as_str(), *expected));
    let cases: Vec<_> = cases.chain([("unchecked", &*unchecked, ACCEPTED)]).collect();
    check(&folder_of(&sshd, &TRANSPORTS, &cases));

    let authority = using("authority", &format!("@cert-authority * {other}"), "");
    let new = using("new", "", "-o StrictHostKeyChecking=accept-new");
    let cases: [super::Case; 2] = [
        ("authority", &authority, "cannot check. Use the connection ssh"),
        ("new", &new, "cannot accept-new. Use the connection ssh"),
    ];
    check(&folder_of(&sshd, &["builtin"], &cases));
}
