//! `understudy resume` and `understudy runs`.

mod killed;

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

fn resume(folder: &Folder, flags: &[&str]) -> Outcome {
    folder.run(["resume"].iter().chain(flags))
}

#[test]
fn a_failed_task_may_be_mended_and_its_host_keeps_all_that_it_knew() {
    let folder = two_hosts();
    folder.play(FAILS_ON_A, []).exits_with(2);
    folder.run(["runs"]).succeeds().says("failed       play.yml");
    resume(&folder, &[]).exits_with(2).says("TASK [Breaks]").never_says("TASK [set_fact]");

    folder.write("play.yml", FAILS_ON_A.replace("!= a", "!= c"));
    resume(&folder, &[]).succeeds().never_says("changed: [b]");
    assert_eq!(
        folder.read("a.log").replace("always\nalways\nalways", "always"),
        folder.read("b.log")
    );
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

#[test]
fn nothing_is_in_the_clear_and_a_vault_password_is_needed_again() {
    let play = "
        - hosts: all
          gather_facts: no
          tasks:
            - {command: 'echo {{ word }} {{ \"{\" }}{ 6 * 7 }}', register: said, no_log: true}
            - command: test -e go
            - assert: {that: \"said.stdout == word ~ ' {' ~ '{ 6 * 7 }}'\"}";
    let folder = Folder::new().file("password", "one");
    folder.play(play, ["-e", "word=marker", "--vault-password-file", "password"]).exits_with(2);
    for journal in std::fs::read_dir(folder.path(".local/state/understudy/runs")).unwrap() {
        let bytes = std::fs::read(journal.unwrap().path()).unwrap();
        assert!(!bytes.windows(6).any(|window| window == b"marker"));
    }
    folder.write("go", "");
    folder.write("password", "two");
    resume(&folder, &[]).exits_with(1).says("needs the vault password");
    folder.write("password", "one");
    resume(&folder, &[]).succeeds();
}

/// The fixture is a run of its `play.yml` that was killed, with `WHEN=then` and from the folder `/`.
#[test]
fn a_journal_of_format_1_is_resumed() {
    let folder = Folder::new().copy_of("tests/e2e/resume/format-1");
    let root = folder.root().display().to_string();
    let play = folder.read("play.yml");
    let folder =
        folder.env("XDG_STATE_HOME", &root).env("XDG_CONFIG_HOME", &root).env("WHEN", "now");
    folder.run(["runs"]).succeeds().says("cut off");
    let resumed = folder.start(["resume", "--rerun-unknown"]).typing(&play).finish();
    resumed.succeeds().says("handled then").says("ok=11 ");
}

#[test]
fn old_journals_are_pruned_and_a_setting_keeps_none() {
    let play = "- {hosts: all, gather_facts: no}";
    let folder = Folder::new().env("UNDERSTUDY_JOURNALS_KEPT", "2");
    (0..4).for_each(|_| drop(folder.play(play, []).succeeds()));
    assert_eq!(folder.run(["runs"]).stdout.matches("succeeded").count(), 2);

    let folder = Folder::new().env("UNDERSTUDY_JOURNAL", "false");
    folder.play(play, []).succeeds();
    resume(&folder, &[]).exits_with(1).says("No run has kept a journal");
}
