//! The real ansible-runner, from the environment that `UNDERSTUDY_TEST_PYTHON` names.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::language::assert_snapshot;
use crate::support::{Folder, Outcome, Running};

const STREAMED: &str = "ansible-runner transmit job -p site.yml \
    | ansible-runner worker --private-data-dir worker | ansible-runner process job -i 1";

const CHEER: &str = "\
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, 'aggregate', 'cheer'

    def v2_runner_on_ok(self, result):
        self._display.display('hooray')
";

struct Job {
    folder: Folder,
}

impl Job {
    fn with_ansible() -> Self {
        Self { folder: Folder::new().copy_of("tests/e2e/runner/data") }
    }

    fn new() -> Self {
        let job = Self::with_ansible();
        job.folder.run(["link", "links"]).succeeds();
        job
    }

    fn run(&self, script: &str) -> Outcome {
        let python = PathBuf::from(crate::bridge::python());
        let (root, programs) = (self.folder.root(), python.parent().unwrap().display());
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).current_dir(root).env_clear();
        shell.env("PATH", format!("{}/links:{programs}:/usr/bin:/bin", root.display()));
        shell.env("HOME", root).env("LANG", "C.UTF-8").env("UNDERSTUDY_PYTHON", "none");
        shell.env("ANSIBLE_PYTHON_INTERPRETER", &python);
        shell.env("ANSIBLE_ASYNC_DIR", root.join("async"));
        Running::start(shell, root).finish()
    }

    fn artifact(&self, name: &str) -> String {
        self.folder.read(&format!("job/artifacts/1/{name}"))
    }

    fn events(&self) -> Vec<Value> {
        let files = fs::read_dir(self.folder.path("job/artifacts/1/job_events")).unwrap();
        let read = |path: PathBuf| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let mut events: Vec<Value> = files.map(|file| read(file.unwrap().path())).collect();
        events.sort_by_key(|event| event["counter"].as_u64());
        events
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn find<'a>(events: &'a [Value], kind: &str, task: &str) -> &'a Value {
    let is_it =
        |event: &&Value| event["event"] == kind && text(&event["event_data"]["task"]) == task;
    events.iter().find(is_it).unwrap_or_else(|| panic!("no {kind} for '{task}'"))
}

/// How often each kind of event comes under each parent, and which fields it has.
fn outline(events: &[Value]) -> String {
    let (mut counts, mut fields) = (BTreeMap::new(), BTreeMap::new());
    for event in events {
        let (kind, data) = (text(&event["event"]), &event["event_data"]);
        // How often a job is polled depends on the clock.
        if !kind.starts_with("playbook_") && !kind.starts_with("runner_") || kind.ends_with("poll")
        {
            continue;
        }
        let parent = events.iter().find(|other| other["uuid"] == event["parent_uuid"]);
        let parent = parent.map_or("nothing", |parent| {
            parent["event_data"]["name"].as_str().unwrap_or("the playbook")
        });
        *counts.entry(format!("{parent}: {kind}")).or_insert(0) += 1;
        let mut keys: Vec<&str> = data.as_object().unwrap().keys().map(String::as_str).collect();
        keys.sort_unstable();
        fields.entry(kind).or_insert(keys.join(" "));
    }
    let counts = counts.iter().map(|(line, count)| format!("{line} x{count}\n"));
    counts.chain(fields.iter().map(|(kind, keys)| format!("{kind} has {keys}\n"))).collect()
}

/// All of this holds for ansible-playbook too.
fn check_site(job: &Job) {
    let events = job.events();
    assert_snapshot("runner_events", &outline(&events));
    assert_eq!((job.artifact("status"), job.artifact("rc")), ("failed".into(), "2".into()));

    let stats = &find(&events, "playbook_on_stats", "")["event_data"];
    assert_eq!(stats["ok"], json!({"one": 16, "two": 14}));
    assert_eq!((&stats["failures"], &stats["dark"]), (&json!({"two": 1}), &json!({})));
    assert_eq!(stats["artifact_data"], json!({"release": 7}));

    let handler = find(&events, "runner_on_ok", "Restart");
    assert!(text(&handler["stdout"]).contains("restarted"));
    assert_eq!(handler["event_data"]["role"], "web");
    assert_eq!(handler["event_data"]["resolved_action"], "ansible.builtin.debug");
    assert_eq!(find(&events, "runner_on_failed", "Loop")["event_data"]["event_loop"], "items");
    assert_eq!(find(&events, "runner_retry", "Retry")["event_data"]["res"]["retries"], 2);
    assert_eq!(
        find(&events, "runner_on_async_failed", "Failing job")["event_data"]["res"]["rc"],
        1
    );

    let facts = &find(&events, "runner_on_ok", "Gathering Facts")["event_data"]["res"];
    assert_eq!(facts["ansible_facts"]["ansible_system"], "Linux");
    assert_eq!(facts["ansible_facts"]["ansible_env"], Value::Null);
    assert!(job.artifact("fact_cache/s1_one").contains("blue"));
    assert!(!Value::from(events).to_string().contains("hunter2"));
    assert!(!job.artifact("stdout").contains("awx_display"));
}

#[test]
fn a_run_gives_the_events_of_ansible() {
    let job = Job::new();
    job.run("ansible-runner run job -p site.yml -i 1").exits_with(2);
    check_site(&job);
}

#[test]
fn a_streamed_run_gives_them_too() {
    let job = Job::new();
    job.run(STREAMED);
    check_site(&job);
}

#[test]
#[ignore = "slow: it runs ansible-playbook, to check what the other tests expect"]
fn ansible_gives_what_is_expected() {
    let job = Job::with_ansible();
    job.run(STREAMED);
    check_site(&job);
}

#[test]
fn an_ad_hoc_command_has_no_play() {
    let job = Job::new();
    job.run("ansible-runner run job -m ping --hosts one -i 1").succeeds();
    let events = job.events();
    let kinds: Vec<&str> = events.iter().map(|event| text(&event["event"])).collect();
    assert_eq!(
        kinds,
        ["playbook_on_start", "runner_on_start", "runner_on_ok", "playbook_on_stats"]
    );
    assert!(text(&events[2]["stdout"]).contains("one | SUCCESS"));
    assert_eq!(events[2]["ad_hoc_command_id"], 1);
}

#[test]
fn event_data_is_cut_down_on_request() {
    let job = Job::new();
    job.folder.write("job/env/envvars", "{MAX_EVENT_RES: 10, JOB_ID: 42}");
    job.folder.write("job/project/fails.yml", "- {hosts: one, tasks: [fail: ]}");
    job.run("ansible-runner run job -p fails.yml -i 1 --only-failed-event-data").exits_with(2);
    let events = job.events();
    assert_eq!(find(&events, "runner_on_ok", "")["event_data"], json!({}));
    let failure = find(&events, "runner_on_failed", "fail");
    assert_eq!((&failure["event_data"]["res"], &failure["job_id"]), (&json!({}), &json!(42)));
}

#[test]
fn other_callback_plugins_print_inside_the_events() {
    let job = Job::new();
    job.folder
        .write("job/project/ping.yml", "- {hosts: one, gather_facts: false, tasks: [ping: ]}");
    job.folder.write("job/project/callback_plugins/cheer.py", CHEER);
    job.run(
        "UNDERSTUDY_PYTHON=$ANSIBLE_PYTHON_INTERPRETER ansible-runner run job -p ping.yml -i 1",
    )
    .succeeds();
    let events = job.events();
    let printed = text(&find(&events, "runner_on_ok", "ping")["stdout"]);
    assert_eq!(printed.lines().skip(1).collect::<Vec<_>>(), ["hooray"]);
}
