//! A marker is planted as every kind of secret, and must be found nowhere.

use std::process::Command;

use crate::support::Folder;

fn project() -> Folder {
    let folder = Folder::new()
        .file("password", "MARKER-vault")
        .file("become", "MARKER-become")
        .file("login", "MARKER-login")
        .file("secrets.yml", "from_file: MARKER-vaulted-file")
        .file("hosts", "one ansible_connection=local ansible_password=MARKER-inventory")
        .file("inner.yml", "- ping:")
        .file("written/.keep", "");
    for words in
        ["encrypt secrets.yml", "encrypt_string -n inline MARKER-inline --output inline.yml"]
    {
        folder.run(format!("vault {words} --vault-id password").split(' ')).succeeds();
    }
    let state = folder.path("written").display().to_string();
    folder.env("XDG_STATE_HOME", state)
}

#[test]
fn no_secret_reaches_the_terminal_a_report_or_the_journal() {
    for style in ["default", "minimal", "oneline"] {
        let folder = project().env("ANSIBLE_STDOUT_CALLBACK", style);
        let flags = "-vvvv --diff --vault-id password --become-password-file become \
             --connection-password-file login -e extra=MARKER-extra --follow --profile \
             --events written/events --junit written/junit --report written/report";
        let outcome = folder.play(include_str!("cases/secrets.yml"), flags.split_whitespace());
        outcome.exits_with(2).says("All assertions passed").never_says("MARKER");

        for report in ["events", "junit", "report"] {
            assert!(folder.read(&format!("written/{report}")).contains("the secrets were there"));
        }
        assert!(folder.path("written/understudy/runs").read_dir().unwrap().next().is_some());
        let search =
            Command::new("grep").args(["-rl", "MARKER"]).arg(folder.path("written")).output();
        assert_eq!(String::from_utf8_lossy(&search.unwrap().stdout), "");
    }
}

#[test]
fn a_mistake_is_shown_without_the_lines_around_it_if_they_may_be_secret() {
    for task in [
        "  - command: echo MARKER\n    regster: it\n    no_log: true",
        "  - uri: {url: a, url_password: MARKER}\n    regster: it",
        "  - shell: API_TOKEN=MARKER run\n    regster: it",
    ] {
        let outcome = Folder::new().play(&format!("- hosts: all\n  tasks:\n{task}"), []);
        outcome.exits_with(4).says("play.yml:4:5").never_says("MARKER");
    }
}
