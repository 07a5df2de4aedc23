//! What is sure to stop a run is refused before its first change.

use crate::bridge::python;
use crate::support::Folder;

fn play_after_a_change(folder: &Folder, task: &str) -> i32 {
    let play =
        format!("- {{hosts: all, gather_facts: false, tasks: [command: touch ran, {task}]}}");
    let _ = std::fs::remove_file(folder.path("ran"));
    let outcome = folder.play(&play, []);
    assert_eq!(folder.path("ran").exists(), outcome.status != 4, "{task}\n{outcome}");
    outcome.status
}

#[test]
fn what_is_missing_stops_the_run_before_it_begins() {
    let folder = Folder::new().file("inner.yml", "- no.such.module:");
    let with_ansible = Folder::new().env("UNDERSTUDY_PYTHON", python());
    for task in ["no.such.module: ", "include_tasks: inner.yml"] {
        assert_eq!(play_after_a_change(&folder, task), 4, "{task}");
    }
    for task in [
        "debug: {msg: '{{ 1 | no.such.filter }}'}",
        "debug: {msg: \"{{ lookup('no.such.lookup') }}\"}",
        "{ping: , vars: {ansible_connection: pigeon}}",
        "{ping: , become: true, become_method: please}",
    ] {
        assert_eq!(play_after_a_change(&with_ansible, task), 4, "{task}");
    }
}

#[test]
fn what_may_be_skipped_or_survived_is_not_sure() {
    for task in [
        "{no.such.module: , when: nothing is defined}",
        "{no.such.module: , loop: '{{ [] }}'}",
        "{no.such.module: , ignore_errors: true}",
        "{no.such.module: , tags: never}",
        "{block: [no.such.module: ], rescue: [ping: ]}",
        "{meta: end_play, when: true}, no.such.module: ",
    ] {
        assert_eq!(play_after_a_change(&Folder::new(), task), 0, "{task}");
    }
}
