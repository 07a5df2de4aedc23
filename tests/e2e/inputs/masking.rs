//! Known secrets are redacted in what is shown, and tasks still get them.

use crate::support::Folder;

const PLAY: &str = r#"
- hosts: all
  gather_facts: false
  tasks:
    - name: Uses {{ vaulted }}
      copy: {content: "{{ vaulted }}", dest: sent}
    - command: echo {{ ('tok"en <quo' ~ 'ted>') | register_secret | quote }}
    - shell: echo "$TEXT"
      environment: {TEXT: "{{ ('line of a ' ~ 'key\nxq7') | register_secret }}"}
    - debconf: {name: a, question: a/b, vtype: password, value: "{{ 'option' ~ '-value' }}"}
      check_mode: true
      failed_when: false
    - fail: {msg: "{{ vaulted }} {{ 'option' ~ '-value' }}"}
"#;

const SECRETS: [&str; 4] = ["from-the-vault", "quoted", "xq7", "option-value"];

fn project() -> Folder {
    let folder = Folder::new().file("password", "sesame");
    let encrypt =
        "vault encrypt_string -n vaulted from-the-vault --output v.yml --vault-id password";
    folder.run(encrypt.split(' ')).succeeds();
    folder
}

fn flags(release: &str) -> impl Iterator<Item = &str> {
    let flags =
        "-v --diff -e @v.yml --vault-id password --events events --junit junit --report page";
    flags.split(' ').chain(["--compat", release])
}

fn assert_reports_are_masked(folder: &Folder) {
    for name in ["events", "junit", "page"] {
        let report = folder.read(name);
        assert!(report.contains("$REDACTED$"), "{name}");
        assert_eq!(SECRETS.iter().find(|secret| report.contains(**secret)), None, "{name}");
    }
    assert_eq!(folder.read("sent"), "from-the-vault");
}

#[test]
fn the_newest_release_masks_the_screen_too() {
    let folder = project();
    let outcome = folder.play(PLAY, flags("2.22")).exits_with(2).says("Uses $REDACTED$");
    assert_eq!(SECRETS.iter().find(|secret| outcome.has(secret)), None, "{outcome}");
    assert_reports_are_masked(&folder);
}

#[test]
fn an_older_release_keeps_its_screen() {
    let folder = project();
    let play = PLAY.replace(" {{ 'option' ~ '-value' }}\"}", "\"}");
    folder.play(&play, flags("2.19")).exits_with(2).says("Uses from-the-vault");
    assert_reports_are_masked(&folder);
}

#[test]
fn the_login_password_is_a_variable() {
    let folder = Folder::new().file("login", "open-sesame");
    let play = "- {hosts: all, gather_facts: false, tasks: [shell: 'echo {{ ansible_password }} | tee got']}";
    let outcome = folder.play(play, ["-v", "--connection-password-file", "login"]);
    outcome.succeeds().never_says("open-sesame");
    assert_eq!(folder.read("got"), "open-sesame\n");
}

#[test]
fn what_is_sealed_or_unsealed_in_a_template_is_masked() {
    let folder = Folder::new().file("password", "sesame").file("sealed", "in-a-sealed-file\n");
    folder.run("vault encrypt sealed --vault-id password".split(' ')).succeeds();
    let play = r#"
- hosts: all
  gather_facts: false
  vars: {plain: "{{ 'to-be' ~ '-sealed' }}"}
  tasks:
    - debug: {msg: "{{ lookup('unvault', 'sealed') | trim }}, {{ (plain | vault('key-word')) and plain }}"}
"#;
    folder.play(play, ["--vault-id", "password"]).succeeds().says("$REDACTED$, $REDACTED$");
}
