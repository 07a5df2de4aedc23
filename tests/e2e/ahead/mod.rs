//! Sending tasks ahead is invisible: a play shows and leaves the same with and without it.
//!
//! `AHEAD_SEEDS=0..1000 tests/run --test e2e ahead:: -- --nocapture` is the full run.

mod plays;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::{Folder, Outcome, Sshd, failures_among};

const SUMMARY: &str = "Requests answered ahead of their turn: ";

/// Runs `play.yml` in an empty folder `root`. With one fork, hosts take their turns in one order.
fn run(folder: &Folder, sending_ahead: &str, flags: &[&str]) -> Outcome {
    let _ = fs::remove_dir_all(folder.path("root"));
    let root = format!("root={}", folder.path("root").display());
    let words = ["run", "play.yml", "-i", "hosts", "-f", "1", "--diff", "-e", &root];
    let mut command = folder.command(words.iter().chain(flags));
    command.env("UNDERSTUDY_SEND_AHEAD", sending_ahead);
    crate::support::Running::start(command, folder.root()).finish()
}

fn early_answers(outcome: &Outcome) -> usize {
    let (_, rest) = outcome.stdout.split_once(SUMMARY).expect("-vvv ends with the count");
    rest.split('.').next().unwrap().parse().unwrap()
}

/// What the run has said of its tasks, and what it has left.
fn trace(folder: &Folder, outcome: &Outcome) -> Vec<String> {
    // A result holds times and inodes, so a line counts up to it.
    let lines = outcome.stdout.lines().map(|line| line.split(" => {").next().unwrap());
    let shown = ["TASK", "RUNNING", "ok:", "changed:", "skipping:", "fatal:", "failed:", "+", "-"];
    let is_shown =
        |line: &&str| shown.iter().any(|start| line.starts_with(start)) || line.contains(" : ok=");
    let mut trace: Vec<String> = lines.filter(is_shown).map(String::from).collect();
    let events = folder.read("events.jsonl");
    let events =
        events.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    trace.extend(events.filter_map(|event| Some(event.get("result")?.get("msg")?.to_string())));
    let mut files: Vec<_> = fs::read_dir(folder.path("root")).unwrap().flatten().collect();
    files.sort_by_key(|file| file.path());
    trace.extend(files.iter().map(|file| {
        let mode = file.metadata().unwrap().permissions().mode();
        format!("{:?} {mode:o} {:?}", file.file_name(), fs::read_to_string(file.path()))
    }));
    trace
}

#[test]
fn generated_plays_show_and_leave_the_same_with_and_without_it() {
    let seeds = std::env::var("AHEAD_SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds: Vec<u64> = (first.parse().unwrap()..end.parse().unwrap()).collect();
    let (plays, used) = (seeds.len(), AtomicUsize::new(0));
    let failures = failures_among(seeds, 2, Sshd::start, |sshd, seed| {
        // Without sshd the hosts start sooner, but a loop's items are not sent together.
        let local = |name| format!("{name} ansible_connection=local");
        let hosts = [if seed % 4 < 2 { "a".into() } else { local("a") }, local("b"), local("c")];
        let hosts = hosts.each_ref().map(String::as_str);
        let folder = sshd.folder(if seed % 2 == 0 { &hosts[..1] } else { &hosts });
        plays::project(seed).iter().for_each(|(name, content)| folder.write(name, content));
        let [(without, none), (with, some)] = ["never", "always"].map(|sending_ahead| {
            let outcome = run(&folder, sending_ahead, &["-vvv", "--events", "events.jsonl"]);
            (trace(&folder, &outcome), early_answers(&outcome))
        });
        assert_eq!(none, 0);
        used.fetch_add(some, Relaxed);
        let first_difference = without.iter().zip(&with).find(|(left, right)| left != right);
        if with == without { Ok(()) } else { Err(format!("seed {seed}: {first_difference:?}")) }
    });
    println!("{plays} plays, with {used:?} early answers");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(used.into_inner() > plays, "hardly anything was sent ahead");
}

/// Its first task travels with the start of the agent, and so leads none.
fn project(tasks: &str) -> Folder {
    let play = format!("- hosts: all\n  gather_facts: false\n  tasks:\n    - ping:{tasks}");
    Folder::new().file("hosts", "a ansible_connection=local").file("play.yml", play)
}

#[test]
fn converged_tasks_cost_one_round_trip_across_includes_and_roles() {
    let folder = project(
        "
    - {stat: {path: hosts}, register: found}
    - {command: 'false', when: not found.stat.exists}
    - include_vars: names.yml
    - include_tasks: '{{ part }}.yml'
    - include_role: {name: app}",
    )
    .file("names.yml", "part: more")
    .file("more.yml", "- {file: {path: '{{ item }}'}, loop: [hosts, names.yml]}")
    .file("roles/app/tasks/main.yml", "- template: {src: names.j2, dest: names.yml}")
    .file("roles/app/templates/names.j2", "part: {{ part }}");
    let outcome = run(&folder, "always", &["-vvv"]);
    outcome.succeeds().says("Round trips to agents: 2. Requests answered ahead of their turn: 3.");
}

#[test]
fn a_task_that_reads_an_early_answer_is_sent_with_the_next_round_trip() {
    let folder =
        project("\n    - {include_tasks: pair.yml, loop: [hosts, gone, play.yml, pair.yml]}").file(
            "pair.yml",
            "- {stat: {path: '{{ item }}'}, register: found}
- {file: {path: '{{ item }}'}, when: found.stat.exists}",
        );
    let outcome = run(&folder, "always", &["-vvv"]);
    outcome.succeeds().says("Round trips to agents: 3. Requests answered ahead of their turn: 5.");
}

#[test]
fn a_task_that_never_runs_leaves_no_trace() {
    let folder = project(
        "
    - {stat: {path: hosts}, failed_when: true}
    - include_tasks: twice.yml
    - {slurp: {src: pipe}}
    - {copy: {dest: made, content: x}}",
    )
    .file(
        "twice.yml",
        "- {ping: , vars: {a: 1, a: 2}}\n- debug: msg={{ lookup('pipe', 'touch piped') }}",
    );
    let [without, with] = ["never", "always"].map(|it| run(&folder, it, &[]));
    assert_eq!((&with.stdout, &with.stderr), (&without.stdout, &without.stderr));
    assert!(!folder.path("made").exists() && !folder.path("piped").exists());
}

#[test]
fn a_file_that_was_looked_at_early_still_warns_at_its_turn() {
    let folder = project("\n    - stat: {path: hosts}\n    - include_tasks: twice.yml")
        .file("twice.yml", "- {stat: {path: /}, vars: {a: 1, a: 2}}");
    let outcome = run(&folder, "always", &["-vvv"]);
    assert_eq!(early_answers(&outcome), 1);
    assert_eq!(outcome.stderr.matches("duplicate mapping key").count(), 1);
}

#[test]
fn a_secret_and_what_follows_a_guard_wait_for_their_turn() {
    let folder = project(
        "
    - {stat: {path: hosts}, register: found}
    - {stat: {path: secret}, no_log: true}
    - assert: {that: found.stat.exists}
    - stat: {path: guarded}",
    );
    // The last is asked behind the second, once the guard is known to hold.
    run(&folder, "always", &["-vvv"]).says("Round trips to agents: 3.");
}

#[test]
fn a_fact_script_runs_only_at_its_turn() {
    let folder = project(
        "
    - {stat: {path: hosts}, register: found, failed_when: found.stat.exists}
    - setup: {gather_subset: '!all,!min,local', fact_path: facts}",
    );
    let script = format!("#!/bin/sh\ntouch {}; echo 1", folder.path("ran").display());
    let folder = folder.script("facts/own.fact", &script);
    run(&folder, "always", &[]).exits_with(2);
    assert!(!folder.path("ran").exists());
}
