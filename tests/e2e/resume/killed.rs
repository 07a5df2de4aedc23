//! Runs that are killed at random moments end, once resumed, as an unbroken run does.
//!
//! `KILLED_RUNS=100 tests/run killed` tries more than the few that are tried by default.

use std::time::Duration;

use rustix::process::Signal;

use super::resume;
use crate::support::{Folder, Outcome, Sshd, wait_until};

const PLAY: &str = r#"
- hosts: all
  gather_facts: no
  vars: {log: "{{ playbook_dir }}/{{ inventory_hostname }}.log"}
  tasks:
    - {shell: "echo one | tee -a {{ log }}", register: one, notify: Handle}
    - {shell: "echo item {{ item }} {{ one.stdout }} >> {{ log }}", loop: [1, 2, 3]}
    - {shell: "echo started >> {{ log }}", async: 60, poll: 0, register: job}
    - {async_status: "jid={{ job.ansible_job_id }}", register: joined, until: joined is finished}
    - {shell: "sleep 0.05; echo polled >> {{ log }}", async: 60, poll: 1}
    - block: [shell: "echo breaks >> {{ log }}; false"]
      rescue: [{include_tasks: more.yml, loop: [a, b]}]
    - shell: echo try >> {{ log }}; grep -c try {{ log }}
      register: tries
      until: tries.stdout == '3'
      delay: 0
    - group_by: key=reached
  handlers: [{name: Handle, shell: "echo handled >> {{ log }}"}]
- hosts: reached
  serial: 1
  gather_facts: no
  tasks: [shell: "echo {{ tries.attempts }} >> {{ playbook_dir }}/{{ inventory_hostname }}.log"]
"#;

fn project(sshd: &Sshd) -> Folder {
    sshd.folder(&["a", "b"])
        .file("more.yml", "- shell: echo rescued {{ item }} >> {{ log }}")
        .file("a.log", "")
}

fn ending(folder: &Folder, outcome: &Outcome) -> String {
    // A run that had ended before the signal came is summed up with less padding.
    let recap: Vec<_> = outcome.stdout.lines().filter(|line| line.contains(": ok=")).collect();
    format!(
        "{}\n{}{}",
        recap.join("\n").replace(' ', ""),
        folder.read("a.log"),
        folder.read("b.log")
    )
}

#[test]
fn killed_runs_end_as_an_unbroken_one() {
    let sshd = Sshd::start();
    let unbroken = project(&sshd);
    let expected = ending(&unbroken, &unbroken.play(PLAY, []).succeeds());
    let steps = unbroken.read("a.log").lines().count();

    for seed in 0..std::env::var("KILLED_RUNS").map_or(8, |count| count.parse().unwrap()) {
        let (folder, mut rng) = (project(&sshd), fastrand::Rng::with_seed(seed));
        let mut run = folder.start_play(PLAY, []);
        run.wait_for("PLAY [");
        let step = rng.usize(..steps);
        wait_until("the run is that far", || folder.read("a.log").lines().count() >= step);
        std::thread::sleep(Duration::from_micros(rng.u64(..8000)));
        run.signal(Signal::KILL);
        run.finish();

        let mut outcome = resume(&folder, &[]);
        // Killed as an agent was starting, a run cannot show that the agent ran nothing.
        if step == 0 && outcome.has("--rerun-unknown") {
            outcome = resume(&folder, &["--rerun-unknown"]);
        }
        assert_eq!(ending(&folder, &outcome.succeeds()), expected, "seed {seed}");
    }
}
