//! `understudy resume` and `understudy runs`.

mod blocks;
mod changes;
mod debts;
mod killed;
mod scope;
mod storage;

use rustix::process::Signal;

use crate::support::{Folder, Outcome, wait_until};

const FAILS_ON_A: &str = "
- hosts: all
  gather_facts: no
  tasks:
    - {shell: 'echo first | tee -a {{ inventory_hostname }}.log', register: first, notify: Later}
    - {set_fact: {token: '{{ 1000000 | random }}'}, run_once: true}
    - group_by: key=passed
    - block: [{name: Breaks, command: 'test {{ inventory_hostname }} != a'}]
      always: [shell: 'echo always >> {{ inventory_hostname }}.log']
    - {shell: 'echo once >> once.log', run_once: true}
  handlers:
    - {name: Later, shell: 'echo {{ first.stdout }} {{ token }} >> {{ inventory_hostname }}.log'}
- hosts: passed
  gather_facts: no
  tasks: [shell: 'echo last >> {{ inventory_hostname }}.log']
";

fn two_hosts() -> Folder {
    Folder::new().file("hosts", "a\nb\n[all:vars]\nansible_connection=local\n")
}

/// A play on all hosts. Its tasks are the lines of `tasks`, in which `LOG` appends to the file `log`.
fn play_of(keywords: &str, tasks: &str) -> String {
    let tasks = tasks.trim().lines().map(|task| format!("    {}\n", task.trim()));
    let tasks = tasks.collect::<String>().replace("LOG", "command >>log echo");
    format!("- hosts: all\n  gather_facts: no\n  {keywords}\n  tasks:\n{tasks}")
}

/// A project in which `command: test -e go` has stopped the play, and will now pass.
fn stopped(folder: Folder, play: &str, flags: &[&str]) -> Folder {
    folder.play(play, flags.iter().copied()).exits_with(2);
    folder.file("go", "")
}

fn log(folder: &Folder) -> String {
    folder.read("log").trim().replace('\n', ", ")
}

fn resume(folder: &Folder, flags: &[&str]) -> Outcome {
    folder.run(["resume"].iter().chain(flags))
}

#[test]
fn a_failed_task_may_be_mended_and_its_host_keeps_all_that_it_knew() {
    let folder = two_hosts();
    folder.play(FAILS_ON_A, []).exits_with(2);
    folder.run(["runs"]).succeeds().says("failed       play.yml");
    resume(&folder, &[]).exits_with(2).says("TASK [Breaks]").never_says("TASK [set_fact]");

    folder.write("play.yml", FAILS_ON_A.replace("!= a", "!= a -o -e a.log"));
    resume(&folder, &[]).succeeds().says("b: 'Breaks' runs again").never_says("TASK [group_by]");
    let without_always = |name| folder.read(name).replace("always\n", "");
    assert_eq!(without_always("a.log"), without_always("b.log"));
    assert_eq!(folder.read("once.log"), "once\n");
    folder.run(["runs"]).says("succeeded");
}

#[test]
fn a_change_to_the_finished_part_is_refused_before_anything_runs() {
    let folder = two_hosts();
    folder.play(FAILS_ON_A, []).exits_with(2);
    let before = folder.read("a.log");
    for (old, new) in [
        ("echo first", "echo other"),
        ("    - group_by", "    - ping:\n    - group_by"),
        ("    - group_by: key=passed\n", ""),
    ] {
        folder.write("play.yml", FAILS_ON_A.replace(old, new));
        resume(&folder, &[]).exits_with(1).says("The finished part of the playbook has changed");
    }
    assert_eq!(folder.read("a.log"), before);
}

#[test]
fn a_stopped_command_runs_again_only_if_the_user_says_so_and_a_job_is_attached_to() {
    let play = "
        - hosts: all
          gather_facts: no
          tasks:
            - {shell: 'echo job >> log; until [ -e go ]; do sleep 0.05; done', async: 100, poll: 1}
            - {shell: 'echo command >> log; [ -e again ] || sleep 100', name: Slow, ignore_errors: true}";
    let folder = Folder::new().file("log", "");
    let interrupt = |run: crate::support::Running, last: &str| {
        wait_until("it has begun", || folder.read("log").ends_with(last));
        run.signal(Signal::INT);
        run.finish().exits_with(99)
    };
    let mut first = folder.start_play(play, []);
    first.wait_for("ASYNC POLL");
    interrupt(first, "job\n");
    folder.write("go", "");
    interrupt(folder.start(["resume"]), "command\n");
    folder.write("again", "");
    resume(&folder, &[]).exits_with(4).says("TASK [Slow]").says("--rerun-unknown");
    resume(&folder, &["--rerun-unknown"]).succeeds();
    assert_eq!(folder.read("log"), "job\ncommand\ncommand\n");
}
