//! What came with ansible-core 2.20 to 2.22, and what `--compat` takes back.

use crate::support::Folder;

fn play(tasks: &str) -> String {
    format!("- {{hosts: all, gather_facts: false, tasks: [{tasks}]}}")
}

#[test]
fn the_newest_language_holds_where_no_ansible_is_installed() {
    let folder = Folder::new()
        .file("files/found.yml", "place: files")
        .file("vars/found.yml", "place: vars")
        .file("imports_nothing.yml", "- import_tasks: nothing.yml");
    folder.play(include_str!("newest.yml"), []).succeeds();
}

#[test]
fn compat_names_the_release() {
    let tasks = play("debug: {msg: 'v{{ ansible_version.minor }}'}, {ping: , delegate_to: ''}");
    Folder::new().play(&tasks, []).exits_with(2).says("v22").says("Empty hostname");
    Folder::new().play(&tasks, ["--compat", "2.19"]).succeeds().says("v19");
}

#[test]
fn a_projection_that_fails_after_a_loop_says_why() {
    let tasks = play("{debug: , loop: [1], register: {it: nothing}}");
    Folder::new().play(&tasks, []).exits_with(2).says("Register projection 'it' failed");
}

#[test]
fn deprecations_are_shown_unless_they_are_turned_off() {
    let notice = r#"{"deprecations": [{"msg": "Old.", "version": "9.0"}]}"#;
    let folder = Folder::new().file("library/old", format!("#!/bin/sh\necho '{notice}'"));
    let tasks = play("{old: , when: '{{ 1 == 1 }}'}");
    let shown = folder.play(&tasks, []).succeeds().says("templating delimiters");
    shown.says("[DEPRECATION WARNING]: Old. It will be removed in version 9.0.");
    let quiet = folder.env("ANSIBLE_DEPRECATION_WARNINGS", "no");
    quiet.play(&tasks, []).succeeds().never_says("DEPRECATION");
}

#[test]
fn a_value_that_a_module_has_tagged_is_that_value() {
    let tagged = r#"{"a": [{"value": "b", "tags": [], "__ansible_type": "_AnsibleTaggedStr"}]}"#;
    let folder = Folder::new().file("library/marks", format!("#!/bin/sh\necho '{tagged}'"));
    folder.play(&play("{marks: , register: it, failed_when: \"it.a != ['b']\"}"), []).succeeds();
}

#[test]
fn a_variable_that_hides_a_function_is_warned_of() {
    let tasks = play("{block: [set_fact: {now: 1}], vars: {query: 1}}, {ping: , vars: {q: 1}}");
    let outcome = Folder::new().play(&tasks, []).succeeds();
    outcome.says("reserved name 'now'").says("reserved name 'query'").says("reserved name 'q'");
}

#[test]
fn playbook_vars_root_chooses_the_folders_of_group_vars() {
    let show = "- debug: {msg: 'got {{ a }} {{ b | default(0) }}'}";
    let folder = || {
        Folder::new()
            .file("group_vars/all.yml", "a: top")
            .file("roles/r/group_vars/all.yml", "a: role")
            .file("roles/r/tasks/group_vars/all.yml", "{a: file, b: file}")
            .file("roles/r/tasks/main.yml", show)
    };
    for (root, expected) in [("top", "top 0"), ("bottom", "role 0"), ("all", "file file")] {
        let folder = folder().env("ANSIBLE_PLAYBOOK_VARS_ROOT", root);
        let outcome = folder.play("- {hosts: all, gather_facts: false, roles: [r]}", []);
        outcome.succeeds().says(&format!("got {expected}"));
    }
}

#[test]
fn a_play_validates_its_arguments_wherever_the_run_starts() {
    let play =
        "- {hosts: all, gather_facts: false, validate_argspec: it, tasks: [{name: late, ping: }]}";
    let folder = (Folder::new().file("site.yml", play))
        .file("site.meta.yml", "argument_specs: {it: {options: {port: {required: true}}}}");
    let outcome = folder.run("run site.yml -i web, -c local --start-at-task late".split(' '));
    outcome.exits_with(2).says("missing required arguments: port");
}

#[test]
fn a_skipped_meta_task_says_what_goes_on() {
    let tasks = play("{meta: end_play, when: false}, {meta: flush_handlers, when: false}");
    let outcome = Folder::new().play(&tasks, ["-v"]).succeeds();
    outcome.says("to False, continuing play").says("to False, not running handlers for");
}

#[test]
fn before_2_19_a_bad_column_counts_only_where_a_row_has_the_key() {
    let play = "- {hosts: all, gather_facts: false, tasks: [
        debug: {msg: \"{{ lookup('csvfile', 'absent file=table col=2, default=none') }}\"}]}";
    let folder = Folder::new().file("table", "a\tb");
    folder.play(play, ["--compat", "2.18"]).succeeds();
    folder.play(play, ["--compat", "2.19"]).exits_with(2).says("is no integer");
}
