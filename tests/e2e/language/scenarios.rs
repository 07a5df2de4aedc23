//! Playbooks whose course is compared with ansible-core's: banners, results, recap and status.
//!
//! The snapshots are ansible-core 2.22's, but for `on_purpose`. To make them again, name its
//! `ansible-playbook`:
//! `INSTA_UPDATE=always RECORD_WITH=$(which ansible-playbook) cargo test --test e2e scenarios -- --skip on_purpose`

use std::collections::BTreeMap;
use std::process::Command;

use serde::Deserialize;

use super::assert_snapshot;
use crate::support::{Folder, Outcome, Running};

const HOSTS: &str = "[odd]\na n=1\nc n=3\n[even]\nb n=2\n[all:vars]\nansible_connection=local\n\
                     ansible_python_interpreter=/usr/bin/python3\n";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scenario {
    play: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    flags: Vec<String>,
}

fn run_all(topic: &str, table: &str) {
    let scenarios: BTreeMap<String, Scenario> = serde_yaml::from_str(table).unwrap();
    let course = |(name, scenario)| format!("=== {name}\n{}", course(&run(scenario)));
    assert_snapshot(
        &format!("scenarios_{topic}"),
        &scenarios.iter().map(course).collect::<Vec<_>>().join("\n"),
    );
}

fn run(scenario: &Scenario) -> Outcome {
    let folder = Folder::new().file("hosts", HOSTS).file("play.yml", &scenario.play);
    let folder = folder.env("ANSIBLE_GATHERING", "explicit");
    scenario.files.iter().for_each(|(name, content)| folder.write(name, content));
    let arguments = ["-i", "hosts", "-f", "1", "play.yml"]
        .into_iter()
        .chain(scenario.flags.iter().map(String::as_str));
    let Some(reference) = std::env::var_os("RECORD_WITH") else {
        return folder.run(["run"].into_iter().chain(arguments));
    };
    let mut command = Command::new(reference);
    command.args(arguments).current_dir(folder.root()).env("ANSIBLE_GATHERING", "explicit");
    Running::start(command, folder.root()).finish()
}

/// The lines that tell what happened, without the wording of failures.
fn course(outcome: &Outcome) -> String {
    const KEPT: &[&str] = &[
        "status",
        "PLAY ",
        "TASK ",
        "RUNNING ",
        "NO MORE",
        "ok: ",
        "changed: ",
        "skipping: ",
        "included: ",
        "fatal: ",
        "failed: ",
        "...ignoring",
        "    \"msg\": \"",
        "      ",
    ];
    let text = outcome.to_string();
    let lines = text.lines().take_while(|line| *line != "--- stderr");
    let is_excerpt = |line: &str| line.contains(['^', '│', '·', '╭', '╰']);
    let kept = lines.filter(|line| {
        line.contains(" : ok=") || KEPT.iter().any(|it| line.starts_with(it)) && !is_excerpt(line)
    });
    let brief = |line: &str| {
        let line =
            line.rsplit_once(" => {").map_or(line, |(head, _)| head).trim_end_matches([' ', '*']);
        // We show a delegate's address, which 2.20 has dropped, and no delegate that has no name.
        let line = line.replace("(lent)]", "]").replace(" -> {{ blank }}", "");
        line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n"
    };
    let mut lines: Vec<String> = kept.map(brief).collect();
    // ansible-core repeats these banners for each host.
    lines.retain(|line| !line.starts_with("TASK [") || !line.ends_with("meta]\n"));
    lines.dedup_by(|line, last| line == last && line.starts_with("NO MORE"));
    lines.concat()
}

#[test]
fn failures() {
    run_all("failures", include_str!("scenarios/failures.yml"));
}

#[test]
fn handlers() {
    run_all("handlers", include_str!("scenarios/handlers.yml"));
}

#[test]
fn structure() {
    run_all("structure", include_str!("scenarios/structure.yml"));
}

#[test]
fn variables() {
    run_all("variables", include_str!("scenarios/variables.yml"));
}

#[test]
fn on_purpose() {
    run_all("on_purpose", include_str!("scenarios/on_purpose.yml"));
}
