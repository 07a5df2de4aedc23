//! Conditions that would be true to Python, whatever their author meant.

use crate::support::Folder;

#[test]
fn text_that_spells_false_fails_every_kind_of_condition() {
    let folder = Folder::new().file("more.yml", "- debug:");
    for task in [
        "{debug: , when: purge}",
        "{debug: , when: [true, purge], loop: [1]}",
        "{debug: , until: purge}",
        "{debug: , changed_when: purge}",
        "{debug: , failed_when: purge}",
        "{debug: , loop: [1], loop_control: {break_when: purge}}",
        "{assert: {that: purge}}",
        "{include_tasks: more.yml, when: purge}",
        "{import_tasks: more.yml, when: purge}",
        "{meta: end_host, when: purge}",
    ] {
        let play = format!("- {{hosts: all, gather_facts: false, tasks: [{task}]}}");
        folder.play(&play, ["-e", "purge=no"]).exits_with(2).says("Add `| bool`");
    }
}

#[test]
fn text_that_spells_an_empty_list_is_not_true() {
    let play = "- {hosts: all, gather_facts: false, tasks: [{debug: , when: old}]}";
    Folder::new().play(play, ["-e", "old=[]"]).exits_with(2).says("an empty list or map");
}

#[test]
fn a_list_inside_a_list_of_conditions_guards_nothing_and_fails() {
    for task in ["{command: touch ran, when: [true, *guards]}", "{assert: {that: [*guards]}}"] {
        let play = format!(
            "- {{hosts: all, gather_facts: false, vars: {{g: &guards [1 == 2]}}, tasks: [{task}]}}"
        );
        let folder = Folder::new();
        folder.play(&play, []).exits_with(2).says("Conditional expressions must be strings");
        assert!(!folder.path("ran").exists());
    }
}
