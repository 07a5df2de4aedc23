//! `understudy pull`, with a real git repository.

use std::process::Command;

use crate::support::Folder;

fn commit(folder: &Folder, word: &str) {
    let log = folder.path("log");
    let task = format!("shell: echo {word} {{{{ extra }}}} >>{}", log.display());
    folder.write("origin/local.yml", format!("- hosts: all\n  tasks:\n    - {task}"));
    let script =
        "git init -q && git add . && git -c user.name=a -c user.email=a@localhost commit -qm a";
    let git = Command::new("sh").args(["-c", script]).current_dir(folder.path("origin")).status();
    assert!(git.unwrap().success());
}

#[test]
fn the_playbook_runs_when_the_repository_has_changed() {
    let folder = Folder::new();
    let origin = format!("file://{}", folder.path("origin").display());
    let pull = |flag| {
        folder.run(["pull", "-U", &origin, "-d", "copy", "-i", "localhost,", "-e", "extra=1", flag])
    };
    commit(&folder, "first");
    pull("-o").succeeds();
    pull("-o").succeeds();
    commit(&folder, "second");
    pull("-o").succeeds();
    pull("--purge").succeeds();
    assert_eq!(folder.read("log"), "first 1\nsecond 1\nsecond 1\n");
    assert!(!folder.path("copy").exists());
}

#[test]
fn a_repository_that_cannot_be_fetched_runs_nothing() {
    let outcome = Folder::new().run(["pull", "-U", "file:///nowhere", "-d", "copy"]);
    outcome.exits_with(2).never_says("PLAY");
}

#[test]
fn the_files_of_flags_are_named_from_where_it_starts() {
    let folder = Folder::new().file("password", "sesame");
    commit(&folder, "first");
    let origin = format!("file://{}", folder.path("origin").display());
    let flags =
        "-d copy -i localhost, -e extra=1 --purge --vault-password-file password --events events";
    folder.run(["pull", "-U", &origin].into_iter().chain(flags.split(' '))).succeeds();
    assert!(folder.read("events").contains("host_finished"));
}
