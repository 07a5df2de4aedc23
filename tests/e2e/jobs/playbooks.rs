//! Playbooks that check themselves. They mostly sleep, so those of a folder all run at once.

use std::fs;

use crate::support::{Folder, Sshd};

const CASES: &str = "tests/cases/jobs";
const OWN: &str = "tests/e2e/jobs/playbooks";

fn all_succeed(folder: &Folder, inventory: &[&str]) {
    let names =
        fs::read_dir(folder.root()).unwrap().map(|it| it.unwrap().file_name().into_string());
    let names: Vec<_> = names.flatten().filter(|name| name.ends_with(".yml")).collect();
    assert!(names.len() > 1);
    let start = |name: &String| folder.start(["run", name].iter().chain(inventory));
    let runs: Vec<_> = names.iter().map(start).collect();
    let outcomes = names.iter().zip(runs).map(|(name, run)| (name, run.finish()));
    let failures = outcomes.filter(|(_, outcome)| outcome.status != 0);
    let failures: String =
        failures.map(|(name, outcome)| format!("== {name}\n{outcome}")).collect();
    assert!(failures.is_empty(), "{failures}");
}

fn succeed_locally(source: &str) {
    all_succeed(&Folder::new().copy_of(source), &["-i", "localhost,", "-c", "local"]);
}

fn succeed_over_ssh(source: &str) {
    let sshd = Sshd::start();
    all_succeed(&sshd.folder(&["web"]).copy_of(source), &["-i", "hosts"]);
}

#[test]
fn the_cases_pass_locally() {
    succeed_locally(CASES);
}

#[test]
fn the_cases_pass_over_ssh() {
    succeed_over_ssh(CASES);
}

#[test]
fn commands_and_jobs_work_locally() {
    succeed_locally(OWN);
}

#[test]
fn commands_and_jobs_work_over_ssh() {
    succeed_over_ssh(OWN);
}

#[test]
fn a_binary_module_gets_its_arguments_as_json() {
    // `cat` answers with the file of its arguments.
    let folder = Folder::new().file("library/cat", fs::read("/bin/cat").unwrap());
    let play = "
        - hosts: all
          gather_facts: false
          tasks:
            - {cat: {changed: true, list: [1]}, register: plain}
            - {cat: {rc: 3}, async: 60, poll: 60, register: job, ignore_errors: true}
            - assert: {that: [plain is changed, 'plain.list == [1]', job is failed, job.rc == 3]}
    ";
    folder.play(play, []).succeeds();
}

fn launch_and_join(count: usize) {
    let play = r#"
        - hosts: all
          gather_facts: false
          tasks:
            - command: mkfifo gate
            - name: Each job waits for a line, so all run at once
              shell: read line <> gate; echo {{ item }}
              loop: "{{ range(count | int) }}"
              async: 600
              poll: 0
              register: launched
            - shell: exec 3<> gate; yes '' | head -n {{ count }} >&3; exec sleep 600
              async: 600
              poll: 0
              register: feeder
            - async_status: {jid: "{{ item.ansible_job_id }}"}
              loop: "{{ launched.results }}"
              loop_control: {label: "{{ item.item }}"}
              register: joined
              until: joined is finished
              delay: 60
            - async_status: {jid: "{{ feeder.ansible_job_id }}", mode: kill}
            - assert:
                that: joined.results | map(attribute='stdout') | map('int') | list == range(count | int) | list
    "#;
    Folder::new().play(play, ["-e", &format!("count={count}")]).succeeds();
}

#[test]
fn fifty_jobs_run_at_once() {
    launch_and_join(50);
}

#[test]
#[ignore = "it starts 3,000 processes"]
fn a_thousand_jobs_run_at_once() {
    launch_and_join(1000);
}
