//! The live view, `--follow`, `--profile` and the files that record a run.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, Running};

const HOSTS: &str = "a ansible_connection=local\nb ansible_connection=local\n";
const SECRET: &str = "hunter2";

/// Waits until the test makes the file `go`.
const WAITS: &str = r"
- hosts: localhost
  gather_facts: false
  tasks:
    - name: Wait for the test
      shell: echo early; echo odd >&2; until [ -e go ]; do sleep 0.05; done; printf '1%%\r\033late'";

fn site(flags: &[&str]) -> (Folder, Outcome) {
    let folder = Folder::new().file("hosts", HOSTS);
    let word = format!("word={SECRET}");
    let flags = ["-f", "1", "-e", &word].into_iter().chain(flags.iter().copied());
    let outcome = folder.play(include_str!("site.yml"), flags).exits_with(2).never_says(SECRET);
    (folder, outcome)
}

fn recorded(flag: &str) -> String {
    let text = site(&[flag, "record", "--follow"]).0.read("record");
    assert!(!text.contains(SECRET) && !text.contains('\x1b'), "{text}");
    text
}

#[test]
fn events_are_versioned_lines_of_json() {
    let text = recorded("--events");
    let events: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(events.iter().all(|event| event["version"] == 1 && event["time"].is_string()));
    let of_b = events.iter().filter(|event| event["host"] == "b" && event["state"] != "running");
    let word = |event: &Value| {
        let detail = event.get("status").or(event.get("state")).unwrap_or(&event["event"]);
        detail.as_str().unwrap().to_owned()
    };
    assert_eq!(
        of_b.map(word).collect::<Vec<_>>().join(" "),
        "host_started changed host_started started succeeded changed \
         host_started failed host_started failed"
    );
    let last = events.last().unwrap();
    assert_eq!(last["event"], "recap");
    assert_eq!(
        last["hosts"]["b"],
        json!({ "ok": 3, "changed": 3, "unreachable": 0, "failed": 1, "skipped": 0, "rescued": 0, "ignored": 1 })
    );
    assert!(text.contains("+<b>b</b>") && !text.contains("invocation"));
}

#[test]
fn junit_has_a_case_for_each_task_on_each_host() {
    let xml = recorded("--junit");
    let suite = r#"name="Site &lt;&amp;&gt;" tests="8" failures="1" errors="0" skipped="1""#;
    assert!(xml.contains(suite), "{xml}");
    assert!(xml.contains(r#"<failure message="&lt;script&gt;\u001b[2J&quot;&lt;/script&gt;">"#));
    assert_eq!(xml.matches(r#"<testcase classname="b""#).count(), 4);
}

#[test]
fn the_page_has_failures_first_and_keeps_text_as_text() {
    let page = recorded("--report");
    let headings = page.split("<h2>").skip(1).map(|rest| rest.split('<').next().unwrap());
    let expected = ["Failures", "Timeline", "Diffs", "Slowest tasks", "Recap"];
    assert_eq!(headings.collect::<Vec<_>>(), expected);
    assert!(page.contains("<ins>+&lt;b&gt;a&lt;/b&gt;</ins>") && page.contains("1 host failed"));
    assert!(!page.contains("<script") && !page.contains("<b>"));
    assert_eq!(page.matches(r#"<i class="job""#).count(), 2);
}

#[test]
fn the_profile_lists_tasks_and_hosts() {
    site(&["--profile"]).1.says("Slowest tasks of").says("  Job  ").says("4 tasks");
}

#[test]
fn a_report_that_cannot_be_written_stops_the_run_before_it_starts() {
    let outcome = Folder::new().play(WAITS, ["--junit", "missing/out.xml"]);
    outcome.says("'missing/out.xml' cannot be written").never_says("TASK");
}

#[test]
fn output_is_followed_while_the_command_runs() {
    let folder = Folder::new();
    let mut running = folder.start_play(WAITS, ["--follow"]);
    running.wait_for("localhost | early\n");
    folder.write("go", "");
    running.finish().succeeds().says("localhost ! odd\n").says("localhost | \\u001blate\n");
}

#[test]
fn the_live_view_is_drawn_on_a_terminal_and_then_removed() {
    let folder = Folder::new().file("play.yml", WAITS).env("TERM", "xterm").env("NO_COLOR", "1");
    let ours = folder.command([""; 0]);
    let line = format!("'{}' run play.yml", ours.get_program().display());
    let mut script = Command::new("script");
    script.args(["-qec", &line, "/dev/null"]).current_dir(folder.root()).env_clear();
    script.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut running = Running::start(script, folder.root());
    running.wait_for("Wait for the test  ──────────────── 0/1");
    folder.write("go", "");
    let erased_then_result = "\x1b[2A\x1b[?7l\x1b[?7h\x1b[Jchanged: [localhost]";
    running.finish().succeeds().says(erased_then_result).never_says("34m");
}

#[test]
fn piped_output_has_no_live_view() {
    let play = "[{hosts: localhost, gather_facts: false, tasks: [command: sleep 0.6]}]";
    Folder::new().env("TERM", "xterm").play(play, []).succeeds().never_says("\x1b");
}
