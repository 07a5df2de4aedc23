//! A marker is planted as every kind of secret, and must be found nowhere.

use std::process::Command;

use crate::support::{Folder, Outcome};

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
    folder.env("XDG_STATE_HOME", state).env("ANSIBLE_LOG_PATH", "written/log")
}

const PLAYBOOK: &str = include_str!("cases/secrets.yml");
const FLAGS: &str = "-vvvv --diff --vault-id password --become-password-file become \
    --connection-password-file login -e extra=MARKER-extra --follow --profile \
    --events written/events --junit written/junit --report written/report";

fn assert_hidden(folder: &Folder, outcome: Outcome) {
    outcome.exits_with(2).says("All assertions passed").never_says("MARKER");
    for report in ["events", "junit", "report"] {
        assert!(folder.read(&format!("written/{report}")).contains("the secrets were there"));
    }
    assert!(folder.path("written/understudy/runs").read_dir().unwrap().next().is_some());
    assert_eq!(files_with(folder, "MARKER"), "");
}

fn files_with(folder: &Folder, text: &str) -> String {
    let search = Command::new("grep").args(["-r", text]).arg(folder.path("written")).output();
    String::from_utf8_lossy(&search.unwrap().stdout).into()
}

#[test]
fn no_secret_reaches_the_terminal_a_report_or_the_journal() {
    for style in ["default", "yaml", "minimal", "oneline"] {
        let folder = project().env("ANSIBLE_STDOUT_CALLBACK", style);
        assert_hidden(&folder, folder.play(PLAYBOOK, FLAGS.split(' ')));
        assert!(folder.read("written/log").contains("All assertions passed"));
    }
}

#[test]
fn no_secret_reaches_the_events_of_ansible_runner() {
    let folder = project().env("ANSIBLE_STDOUT_CALLBACK", "awx_display");
    let folder = folder.env("AWX_ISOLATED_DATA_DIR", "written");
    assert_hidden(&folder, folder.play(PLAYBOOK, FLAGS.split(' ')));
    for kind in ["runner_item_on_ok", "runner_retry", "runner_on_async_failed"] {
        assert!(files_with(&folder, kind).contains("-partial.json"), "{kind}");
    }
}

#[test]
fn no_secret_reaches_a_callback_plugin() {
    let plugin = "
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, 'aggregate', 'gossip'

    def v2_on_any(self, *heard, **options):
        with open('written/gossip', 'a') as file:
            for it in heard:
                print([getattr(it, name, '') for name in ('_result', '_vars', 'name')], file=file)
";
    let folder = project().file("callback_plugins/gossip.py", plugin);
    let folder = folder.env("UNDERSTUDY_PYTHON", crate::bridge::python());
    assert_hidden(&folder, folder.play(PLAYBOOK, FLAGS.split(' ')));
    assert!(folder.read("written/gossip").contains("All assertions passed"));
}

#[test]
fn no_secret_reaches_the_live_view() {
    // The view shows a job's last line, once a poll has brought it.
    let held = r#"
- hosts: all
  gather_facts: false
  vars_files: [secrets.yml]
  tasks:
    - shell: echo {{ item }}; until [ -e go ]; do sleep 0.05; done
      loop: ["{{ from_file }}"]
      async: 600
      poll: 1
      no_log: true
"#;
    let folder = project().file("play.yml", format!("{held}{PLAYBOOK}"));
    let mut running = folder.start_on_terminal(&format!("run -i hosts play.yml {FLAGS}"));
    running.wait_for("ASYNC POLL");
    running.wait_for("job, ");
    folder.write("go", "");
    assert_hidden(&folder, running.finish());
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

#[test]
fn a_typed_password_ends_at_its_limit() {
    let folder = Folder::new().file("plain", "a: 1");
    let typed = folder.start(["vault", "encrypt", "plain"]).typing(&"MARKER".repeat(200_000));
    typed.finish().exits_with(1).says("longer than the limit of 1 MiB").never_says("MARKER");
}
