//! The live view, `--follow`, `--profile` and the files that record a run.

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, Sshd};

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
fn a_file_that_fails_later_fails_the_run() {
    let play = "- {hosts: all, gather_facts: false, tasks: [ping: ]}";
    for flag in ["--events", "--junit", "--report"] {
        let outcome = Folder::new().play(play, [flag, "/dev/full"]).exits_with(1);
        outcome.says("'/dev/full' cannot be written: No space").says("ok=1");
        Folder::new().play(play, [flag, "/dev/null"]).succeeds();
    }
}

#[test]
fn what_a_label_hides_is_in_no_record() {
    let folder = Folder::new().env("AWX_ISOLATED_DATA_DIR", "runner");
    let folder = folder.env("ANSIBLE_STDOUT_CALLBACK", "awx_display");
    let word = format!("word={SECRET}");
    let flags = ["-e", &word, "--events", "events", "--junit", "junit", "--report", "page"];
    folder.play(include_str!("labelled.yml"), flags).succeeds();
    let job_events = std::fs::read_dir(folder.path("runner/job_events")).unwrap();
    let job_events = job_events.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap());
    let records = ["events", "junit", "page"].map(|name| folder.read(name));
    for text in records.into_iter().chain([job_events.collect()]) {
        assert!(!text.contains(SECRET) && text.contains("ann has failed"), "{text}");
    }
}

#[test]
fn stats_under_no_log_are_not_in_the_events() {
    let task = format!("{{set_stats: {{data: {{word: {SECRET}}}}}, no_log: true}}");
    let folder = Folder::new();
    let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
    folder.play(&play, ["--events", "record"]).succeeds();
    assert!(!folder.read("record").contains(SECRET));
}

#[test]
fn a_character_that_comes_in_two_pieces_is_whole_in_the_events() {
    let task = r"shell: printf '\303'; sleep 0.2; printf '\251\351.'";
    let folder = Folder::new();
    let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
    folder.play(&play, ["--follow", "--events", "record"]).succeeds();
    assert!(folder.read("record").contains("\"text\":\"é\u{fffd}.\""));
}

#[test]
fn output_is_followed_while_the_command_runs() {
    // A job's output comes at once, however long the time between polls.
    for play in [WAITS.into(), format!("{WAITS}\n      async: 600\n      poll: 500")] {
        let folder = Folder::new();
        let mut running = folder.start_play(&play, ["--follow"]);
        running.wait_for("localhost | early\n");
        folder.write("go", "");
        running.finish().succeeds().says("localhost ! odd\n").says("localhost | \\u001blate\n");
    }
}

#[test]
fn the_live_view_is_drawn_on_a_terminal_and_then_removed() {
    let folder = Folder::new().file("play.yml", WAITS).env("NO_COLOR", "1");
    let mut running = folder.start_on_terminal("run play.yml");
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

#[test]
fn the_live_view_gives_way_to_a_question_of_ssh() {
    let sshd = Sshd::start();
    sshd.files.write("known_hosts", "");
    let play = "
- hosts: all
  gather_facts: false
  strategy: free
  tasks:
    - {name: Before, shell: 'until [ -e go ]; do sleep 0.05; done', delegate_to: localhost}
    - {name: After, ping: , when: inventory_hostname == 'new'}
    - {name: Beside, shell: 'until [ -e more ]; do sleep 0.05; done', delegate_to: localhost}";
    let folder = sshd.folder(&["new", "other"]).file("play.yml", play);
    let mut running = folder.start_on_terminal("run -i hosts play.yml");
    running.wait_for("──── 0/");
    folder.write("go", "");
    running.wait_for("(yes/no");
    // The other host's result is an occasion to draw the view again.
    folder.write("more", "");
    running.wait_for("TASK [Beside]");
    let output = running.typing("yes\n").finish().succeeds().stdout;
    let (_, open) = output.split_once("(yes/no").unwrap();
    let (open, _) = open.split_once("yes\r\n").unwrap();
    assert!(!open.contains("\x1b[?7l"), "{output:?}");
}

#[test]
fn a_jobs_log_has_no_control_of_a_terminal() {
    let folder = Folder::new();
    let job = r"{shell: printf '\033c', async: 60, vars: {understudy_job: wipe}}";
    folder.play(&format!("- {{hosts: all, gather_facts: false, tasks: [{job}]}}"), []).succeeds();
    assert_eq!(folder.run(["jobs", "logs", "wipe"]).succeeds().stdout, "\x1bc");
    folder.start_on_terminal("jobs logs wipe").finish().succeeds().says(r"\u001bc");
}

#[test]
fn what_is_kept_of_a_huge_failure_is_cut_and_marked() {
    let task = r#"fail: {msg: "{{ 'x' * 200000 }}"}"#;
    let folder = Folder::new();
    let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
    folder.play(&play, ["--junit", "record"]).exits_with(2);
    let xml = folder.read("record");
    assert!(xml.len() < 70_000 && xml.contains("x…\">") && xml.contains("x…</failure>"));
}

#[test]
fn an_endless_line_is_followed_in_pieces_and_only_so_far() {
    let task = "shell: head -c 17000000 /dev/zero | tr -c x x";
    let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
    let output = Folder::new().play(&play, ["--follow"]).stdout;
    assert!(output.contains("localhost | [the rest of this output is not followed]\n"));
    assert!(output.len() < 17_000_000 && output.lines().all(|line| line.len() < 33_000));
}

#[test]
fn the_page_of_a_fleet_counts_what_it_leaves_out() {
    let play =
        "- {hosts: all, gather_facts: false, tasks: [fail: {msg: '{{ inventory_hostname }}'}]}";
    let folder = Folder::new().file("hosts", "h[1:205]");
    folder.play(play, ["--report", "record"]).exits_with(2);
    let page = folder.read("record");
    assert!(
        page.contains("And 5 others not shown") && page.contains("And 105 other hosts not shown")
    );
}

#[test]
fn the_timeline_of_a_long_run_has_fewer_lanes() {
    let tasks = "{ping: , when: false}, ".repeat(400);
    let folder = Folder::new().file("hosts", "h[1:80]").env("ANSIBLE_DISPLAY_SKIPPED_HOSTS", "no");
    let play = format!("- {{hosts: all, gather_facts: false, tasks: [{tasks}]}}");
    folder.play(&play, ["--report", "record"]).succeeds();
    assert!(folder.read("record").contains("And 5 other hosts not shown"));
}

#[test]
fn the_log_gives_each_line_its_level() {
    let play = "- {hosts: localhost, gather_facts: false, tasks: [fail: ]}";
    let folder = Folder::new().env("ANSIBLE_LOG_PATH", "log");
    folder.play(play, ["-i", "missing.ini"]).exits_with(2);
    let log = folder.read("log");
    for line in ["WARNING| [WARNING]: ", "INFO| TASK [fail]", "ERROR| fatal: [localhost]"] {
        assert!(log.contains(line), "{line} is not in {log}");
    }
}

#[test]
fn results_as_yaml_show_text_of_several_lines_as_a_block() {
    let task = r#"debug: {msg: ["a  \n\tb\r\n\nc\e\n\n", "yes"]}"#;
    let folder = Folder::new().env("ANSIBLE_CALLBACK_RESULT_FORMAT", "yaml");
    let outcome =
        folder.play(&format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}"), []);
    outcome.says("    msg:\n    - |-\n        a\n                b\n\n        c\n    - 'yes'\n");
}

#[test]
fn debug_shows_the_name_of_the_loop_variable_only_as_2_18_does() {
    let play = "- {hosts: all, gather_facts: false, tasks: [{debug: var=item, loop: [1]}]}";
    Folder::new().play(play, []).says("=> {\n    \"item\": 1\n}");
    Folder::new().play(play, ["--compat", "2.18"]).says("\"ansible_loop_var\": \"item\"");
}

#[test]
fn an_ad_hoc_command_answers_scripts_as_ansible_does() {
    let folder = Folder::new().file("hosts", HOSTS);
    let ping = |pattern| folder.run(["adhoc", "-i", "hosts", "-o", "-m", "ping", pattern]);
    ping("a").succeeds().says(r#"a | SUCCESS => {"changed": false,"ping": "pong"}"#);
    ping("nobody").succeeds().says("No hosts matched");
    ping("~(").exits_with(1).says("Invalid host list pattern");
}

#[test]
fn the_default_callbacks_options_add_their_lines() {
    let settings = "[defaults]\ncheck_mode_markers = yes\nshow_per_host_start = yes\n\
                    show_task_path_on_failure = yes";
    let play = "- {hosts: a, gather_facts: false, check_mode: false, tasks: [fail: ]}";
    let folder = Folder::new().file("hosts", HOSTS).file("ansible.cfg", settings);
    folder
        .play(play, ["--check"])
        .exits_with(2)
        .says("DRY RUN *")
        .says("PLAY [a] *")
        .says(" [started TASK: fail on a]\n")
        .says(".yml:1\nfatal: [a]: FAILED!");
}
