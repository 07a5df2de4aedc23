//! The task debugger, on a real terminal.

use crate::support::{Folder, Outcome};

fn project(keywords: &str, tasks: &str) -> Folder {
    let play = format!("- {{hosts: all, gather_facts: false, {keywords}, tasks: [{tasks}]}}");
    Folder::new().file("play.yml", play).env("NO_COLOR", "1")
}

/// The terminal holds the lines until the debugger reads them, and ends the input after the last.
fn debug(folder: &Folder, flags: &str, lines: &[&str]) -> Outcome {
    let mut running = folder.start_on_terminal(&format!("run -i one, -c local play.yml {flags}"));
    running.wait_for("(debug)> ");
    let mut running = running.typing(&(lines.join("\n") + "\n"));
    running.wait_for("PLAY RECAP");
    running.finish()
}

#[test]
fn a_task_is_looked_at_changed_and_run_again() {
    let tasks = "{name: Greet, command: {cmd: 'echo {{ wrong }}', stdin: spare}, register: said},
        {assert: {that: said.stdout == 'hello'}}";
    let folder = project("debugger: on_failed, vars: {word: hello, words: ['{{ word }}']}", tasks);
    let lines = [
        "p task",
        "p task.args",
        "p task_vars['words']",
        "p result._result['failed']",
        "nonsense",
        "p task_vars['absent']",
        "task.args['cmd'] = 'echo {{ word }}'",
        "del task.args['stdin']",
        "p task.args",
        "redo",
    ];
    (debug(&folder, "", &lines).succeeds())
        .says("[one] TASK: Greet (debug)> ")
        .says("TASK: Greet\r\n")
        .says("{'cmd': 'echo {{ wrong }}', 'stdin': 'spare'}")
        .says("['{{ word }}']")
        .says("> True")
        .says("*** This is no command")
        .says("has no attribute 'absent'")
        .says("{'cmd': 'echo {{ word }}'}")
        .says("ok=2 ")
        .says("failed=0");
}

#[test]
fn a_changed_variable_beats_all_others_for_that_task_alone() {
    let tasks = "{command: 'test {{ limits.size }} = 2'}, {assert: {that: limits.size == 1}}";
    let lines = [
        "task.args['_raw_params'] = 'false'",
        "task_vars['limits']['size'] = task_vars['two']",
        "u",
        "r",
    ];
    let folder = project("strategy: debug, vars: {two: '{{ 1 + 1 }}'}", tasks);
    debug(&folder, r#"-e '{"limits": {"size": 1}}'"#, &lines).succeeds().says("ok=2 ");
}

#[test]
fn continue_lets_the_result_stand_and_quit_ends_the_run() {
    let tasks = "{block: [{fail: }], rescue: [{file: {path: later, state: touch}}]}";
    let folder = project("debugger: on_failed", tasks);
    debug(&folder, "", &["q"]).exits_with(99).says("User interrupted execution").says("failed=1");
    debug(&folder, "", &["\x04"]).exits_with(99);
    debug(&folder, "", &["\x03"]).exits_with(99);
    assert!(!folder.path("later").exists());
    let continued = debug(&folder, "", &["c"]).succeeds().says("rescued=1");
    assert_eq!(continued.stdout.matches("FAILED!").count(), 1);
}

#[test]
fn the_keyword_and_the_settings_choose_where_it_stops() {
    let tasks = "{name: a, debug: }, {name: b, debug: , debugger: \"{{ 'always' }}\"},
        {name: c, debug: , when: false}, {name: d, debug: , when: false, debugger: on_skipped},
        {name: e, fail: , ignore_errors: true}, {name: f, fail: , ignore_errors: true, debugger: never},
        {name: g, ping: , debugger: on_unreachable, ignore_unreachable: true,
         vars: {ansible_connection: ssh, ansible_ssh_executable: /bin/false}},
        {name: h, fail: }";
    for (honours_ignore_errors, stops) in [("true", "bdgh"), ("false", "bdegh")] {
        let folder = (project("name: all", tasks).env("ANSIBLE_ENABLE_TASK_DEBUGGER", "true"))
            .env("ANSIBLE_TASK_DEBUGGER_IGNORE_ERRORS", honours_ignore_errors);
        let ran = debug(&folder, "", &vec!["c"; stops.len()]).exits_with(2);
        let prompts = ran.stdout.split("[one] TASK: ").skip(1);
        assert_eq!(prompts.map(|it| &it[..1]).collect::<String>(), stops);
    }
}

#[test]
fn without_a_terminal_the_task_just_fails() {
    let folder = project("debugger: always", "{fail: }");
    folder.run("run -i one, play.yml".split(' ')).exits_with(2).never_says("(debug)");
    let folder = project("debugger: on_fail", "{fail: }");
    folder.run("run -i one, play.yml".split(' ')).exits_with(4).says("it is one of always, never");
}

#[test]
fn no_log_and_masking_hold() {
    let tasks = "{command: echo otter, register: kept, no_log: true},
        {name: open, command: 'false {{ \"heron-7\" | register_secret }}', ignore_errors: true, debugger: always},
        {name: shut, command: false stoat, no_log: true, vars: {own: vole}}";
    let looks = [
        "p task_vars",
        "p task_vars.kept.stdout",
        "p result",
        "p result.cmd | map('upper') | list",
    ];
    let lines = [&looks[..], &["c"], &looks, &["p task.args", "p task | string", "c"]].concat();
    let folder =
        project("debugger: on_failed, vars: {ansible_become_password: newt, size: 314}", tasks);
    let ran = debug(&folder, "", &lines).exits_with(2).says("314").says("no_log hides this");
    ["otter", "heron", "HERON", "stoat", "vole", "newt"].into_iter().fold(ran, Outcome::never_says);
}

#[test]
fn a_resumed_run_credits_a_redone_task_only_with_what_it_sent() {
    let tasks = "{name: Note, shell: 'echo {{ word }} >> ledger; test {{ word }} != bad'},
        {command: test -e go, debugger: never}";
    let redone = || {
        let folder = project("debugger: on_failed, vars: {word: bad}", tasks);
        debug(&folder, "", &["task_vars['word'] = 'good'", "r"]).exits_with(2);
        folder.file("go", "")
    };
    let folder = redone();
    folder.run("resume -- -e word=good".split(' ')).succeeds();
    assert_eq!(folder.read("ledger"), "bad\ngood\n");
    let folder = redone();
    folder.run(["resume"]).exits_with(2).says("'Note' runs again");
    assert_eq!(folder.read("ledger"), "bad\ngood\nbad\n");
}
