//! What a journal holds, how large it gets, and what becomes of it under faults.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;

use super::{log, play_of, resume, stopped};
use crate::support::{Folder, Outcome, wait_until};

const STOPS: &str = "- shell: 'LOG once'\n- command: test -e go";

/// That of the latest run.
fn journal(folder: &Folder) -> PathBuf {
    let files = fs::read_dir(folder.path(".local/state/understudy/runs")).unwrap();
    let paths = files.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "journal")).max().unwrap()
}

fn size(folder: &Folder) -> u64 {
    fs::metadata(journal(folder)).unwrap().len()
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
    assert!(!fs::read(journal(&folder)).unwrap().windows(6).any(|window| window == b"marker"));
    folder.write("go", "");
    folder.write("password", "two");
    resume(&folder, &[]).exits_with(1).says("needs the vault password");
    folder.write("password", "one");
    resume(&folder, &[]).succeeds();
}

/// A fixture is a run of its `play.yml` that was killed, with `WHEN=then` and from the folder `/`.
fn resume_fixture(format: &str) -> Outcome {
    let folder = Folder::new().copy_of(&format!("tests/e2e/resume/{format}"));
    let root = folder.root().display().to_string();
    let play = folder.read("play.yml");
    let folder =
        folder.env("XDG_STATE_HOME", &root).env("XDG_CONFIG_HOME", &root).env("WHEN", "now");
    folder.run(["runs"]).succeeds().says("cut off");
    let resumed = folder.start(["resume", "--rerun-unknown"]).typing(&play).finish();
    resumed.succeeds().says("handled then").says("ok=11 ")
}

#[test]
fn a_journal_of_format_1_is_resumed_with_a_word_on_what_it_cannot_prove() {
    resume_fixture("format-1").says("cannot prove what was sent");
}

#[test]
fn a_journal_of_format_2_is_resumed() {
    resume_fixture("format-2").never_says("cannot prove");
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

#[test]
fn a_bare_resume_takes_neither_a_dry_run_nor_an_older_one() {
    let folder = stopped(Folder::new(), &play_of("", STOPS), &[]);
    folder.run(["run", "play.yml", "-i", "localhost,", "-c", "local", "--check"]).succeeds();
    let before = fs::read(journal(&folder)).unwrap();
    resume(&folder, &["--", "--check"]).succeeds().says("Resuming the run 2");
    assert_eq!(fs::read(journal(&folder)).unwrap(), before);

    let folder = folder.env("UNDERSTUDY_JOURNAL", "false");
    folder.play(&play_of("", STOPS), []).succeeds();
    resume(&folder, &[]).exits_with(1).says("The latest run kept no journal");
}

#[test]
fn a_run_that_has_succeeded_keeps_only_its_summary() {
    let tasks = "- {command: seq 5000, register: numbers}\n- command: test -e go";
    let folder = stopped(Folder::new(), &play_of("", tasks), &["-e", &"x=y ".repeat(500)]);
    assert!(size(&folder) > 20_000);
    resume(&folder, &[]).succeeds();
    assert!(size(&folder) < 400, "{}", size(&folder));
    resume(&folder, &[]).succeeds().says("nothing to resume").says("ok=2");
}

#[test]
fn a_list_that_grows_task_by_task_is_stored_once() {
    let tasks = "
        - {include_tasks: add.yml, loop: '{{ range(300) | list }}'}
        - command: test -e go
        - assert: {that: \"users | map(attribute='id') | list == range(300) | list\"}";
    let add =
        "- set_fact: {users: \"{{ users | default([]) + [{'id': item, 'name': 'x' * 50}] }}\"}";
    let folder = stopped(Folder::new().file("add.yml", add), &play_of("", tasks), &[]);
    assert!(size(&folder) < 300 * 600, "{}", size(&folder));
    resume(&folder, &[]).succeeds();
}

#[test]
fn the_folder_is_kept_within_its_size() {
    let play = play_of("", "- command: seq 100000\n- command: test -e go");
    let folder = Folder::new().env("UNDERSTUDY_JOURNALS_MB", "1");
    (0..3).for_each(|_| drop(folder.play(&play, []).exits_with(2)));
    assert_eq!(folder.run(["runs"]).stdout.matches("failed").count(), 1);

    folder.play(&play.replace("100000", "200000"), []).exits_with(2).says("UNDERSTUDY_JOURNALS_MB");
    assert!(size(&folder) < 1 << 20);
    resume(&folder, &[]).exits_with(1).says("--rerun-unknown");
}

#[test]
fn records_that_a_power_cut_has_lost_are_not_repeated_in_silence() {
    let play = play_of("", "- shell: 'LOG once'\n- pause: {seconds: '{{ wait }}'}");
    let folder = Folder::new().file("log", "");
    let mut run = folder.start_play(&play, ["-e", "wait=100"]);
    run.wait_for("Pausing");
    run.signal(Signal::KILL);
    run.finish();
    fs::File::options().write(true).open(journal(&folder)).unwrap().set_len(400).unwrap();

    resume(&folder, &[]).exits_with(1).says("what it did last is unknown");
    assert_eq!(log(&folder), "once");
    resume(&folder, &["--rerun-unknown", "--", "-e", "wait=1"])
        .succeeds()
        .says("'shell' runs again");
}

#[test]
fn a_secret_that_only_a_recalled_task_has_read_is_masked() {
    let folder = Folder::new().file("password", "one").file("secret", "made-up-secret");
    folder.run(["vault", "encrypt", "--vault-id", "password", "secret"]).succeeds();
    let tasks = "
        - copy: {dest: settings, content: \"{{ lookup('unvault', 'secret') }}\"}
        - command: test -e go
        - command: cat settings";
    let folder = stopped(folder, &play_of("", tasks), &["--vault-id", "password"]);
    resume(&folder, &["--", "-v"]).succeeds().says("$REDACTED$").never_says("made-up-secret");
}

#[test]
fn nothing_that_is_made_of_a_typed_password_is_kept() {
    let tasks = "
        - shell: 'LOG plain'
        - {set_fact: {long: '{{ password * 3000 }}'}}
        - {shell: 'LOG {{ long[:6] }}; echo {{ long }}', register: said, name: Uses}
        - command: test -e go";
    let folder = Folder::new().file("play.yml", play_of("vars_prompt: [name: password]", tasks));
    let typing = |words, password| {
        let mut run = folder.start_on_terminal(words);
        run.wait_for("password:");
        let mut run = run.typing(password);
        wait_until("it ends", || run.has_ended());
        run.finish()
    };
    typing("run play.yml -i localhost, -c local", "before\n").exits_with(2);
    assert!(size(&folder) < 6000, "{}", size(&folder));
    folder.write("go", "");
    typing("resume", "second\n")
        .succeeds()
        .says("'Uses' runs again, because it uses a typed password");
    assert_eq!(log(&folder), "plain, before, second");
}
