//! Hosts that Ansible's own plugins serve. `far` has the connection plugin `relay`, and `near` an agent.

use rustix::process::Signal;

use super::python;
use crate::support::{Folder, Running, processes, wait_until};

/// Notes its pid, and waits for the file `go`.
const WAITS: &str = "shell: 'echo $$ >pid; echo began >>log; until [ -e go ]; do sleep 0.1; done'";

fn project() -> Folder {
    let folder = Folder::new().copy_of("tests/e2e/bridge/hosted/project");
    folder.env("ANSIBLE_PYTHON_INTERPRETER", python()).env("UNDERSTUDY_PYTHON", python())
}

fn play_on(hosts: &str, tasks: &str) -> String {
    format!("- {{hosts: '{hosts}', gather_facts: false, tasks: [{tasks}]}}")
}

fn words(folder: &Folder, file: &str) -> String {
    folder.read(file).trim().replace('\n', " ")
}

fn until_waiting(folder: &Folder, tasks: &str) -> Running {
    let running = folder.start_play(&play_on("far", tasks), []);
    wait_until("the command runs", || folder.path("log").exists());
    running
}

fn until_gone(folder: &Folder) {
    let pid: i32 = words(folder, "pid").parse().unwrap();
    wait_until("the process has ended", || processes().all(|it| it.pid != pid));
}

#[test]
fn a_hosted_host_and_one_with_an_agent_share_a_play() {
    let outcome = project().run(["run", "-vvv", "-i", "hosts", "tasks.yml"]).succeeds();
    assert_eq!(outcome.stdout.matches("hosted: ").count(), 1, "{outcome}");
    outcome.says("Ansible's plugins serve far").says("handled far").never_says("hunter2");
}

#[test]
fn a_connection_lasts_for_a_task_with_its_loop_and_gets_the_password() {
    let folder = project().file("password", "sesame");
    let tasks = "{raw: 'true', loop: [1, 2]}, meta: reset_connection, raw: 'true'";
    folder.play(&play_on("far", tasks), ["--connection-password-file", "password"]).succeeds();
    assert_eq!(words(&folder, "ledger"), "open:sesame close reset open:sesame close");
}

#[test]
fn a_persistent_login_lasts_until_a_reset_or_the_end_of_the_run() {
    let folder = project().file("hosts", "switch ansible_connection=console");
    let tasks = "count: , {count: , register: kept}, meta: reset_connection, {count: , register: new}, \
                 assert: {that: [kept.commands == 2, new.commands == 1]}, \
                 {copy: {content: '{{ new.pid }}', dest: pid}, delegate_to: localhost}";
    folder.play(&play_on("switch", tasks), []).succeeds();
    until_gone(&folder);
}

#[test]
fn jobs_run_as_under_ansible() {
    project().run(["run", "-i", "hosts", "jobs.yml"]).succeeds().says("ignored=1");
}

#[test]
fn a_become_plugin_keeps_the_agent_if_it_only_builds_a_command() {
    let tasks = r#"{shell: "echo $BADGE $(cat /proc/$PPID/comm)", become: true, register: seen,
                    become_method: '{{ item }}', loop: [badge, sealed], vars: {badge_text: worn}},
                   assert: {that: ["seen.results[0].stdout is match('worn understudy')",
                                   "seen.results[1].stdout is match('sealed python')"]}"#;
    let folder = project().env("ANSIBLE_BECOME_ALLOW_SAME_USER", "true");
    folder.play(&play_on("near", tasks), []).succeeds();
    let same_user = "{shell: 'test -z \"$BADGE\"', become: true, become_method: badge}";
    project().play(&play_on("near", same_user), []).succeeds();
}

#[test]
fn a_dead_process_a_dead_connection_and_a_timeout_each_end_in_one_result() {
    let tasks = "{raw: 'true', vars: {relay_fault: crash}, ignore_errors: true}, \
                 {raw: 'true', vars: {relay_fault: down}, ignore_unreachable: true}, \
                 {raw: 'sleep 600', timeout: 1, ignore_errors: true}, raw: 'true'";
    let outcome = project().play(&play_on("far", tasks), []).succeeds().says("ignored=3");
    outcome.says("Python process died").says("the relay is down").says("timedout");
}

#[test]
fn clear_host_errors_brings_back_a_host_that_an_earlier_play_has_lost() {
    let lose = play_on("far,near", "{raw: 'true', vars: {relay_fault: down}}");
    let clear =
        play_on("far,near", "meta: clear_host_errors, debug: 'msg=is-{{ inventory_hostname }}'");
    project().play(&format!("{lose}\n{clear}"), []).succeeds().says("is-far").says("is-near");
}

#[test]
fn ctrl_c_stops_the_command_and_its_outcome_is_then_unknown() {
    let folder = project();
    let running = until_waiting(&folder, WAITS);
    running.signal(Signal::INT);
    running.finish().exits_with(99).says("PLAY RECAP");
    until_gone(&folder);
    folder.write("go", "");
    folder.run(["resume"]).exits_with(4).says("its outcome cannot be known");
    folder.run(["resume", "--rerun-unknown"]).succeeds().says("runs again");
    assert_eq!(words(&folder, "log"), "began began");
}

#[test]
fn a_resumed_run_waits_for_the_same_job() {
    let folder = project();
    let mut running =
        folder.start_play(&play_on("far", &format!("{{{WAITS}, async: 600, poll: 1}}")), []);
    running.wait_for("ASYNC POLL");
    running.signal(Signal::KILL);
    running.finish();
    folder.write("go", "");
    folder.run(["resume"]).succeeds().says("changed=1");
    assert_eq!(words(&folder, "log"), "began");
}

#[test]
fn a_resumed_run_repeats_only_what_has_changed() {
    let folder = project();
    let tasks = "raw: 'echo plain >>log', raw: 'echo {{ lookup(\"pipe\", \"echo piped\") }} >>log', \
                 template: {src: greeting.j2, dest: first}, copy: {src: original, dest: second}, \
                 raw: test -e go";
    folder.write("original", "old");
    let flags = ["-e", "greeting=old", "-e", "ansible_password=old"];
    folder.play(&play_on("far", tasks), flags).exits_with(2);
    let folder = folder.file("go", "").file("original", "new");
    let outcome = folder.run(["resume", "--", "-e", "greeting=new", "-e", "ansible_password=new"]);
    outcome.succeeds().says("'template' runs again").says("'copy' runs again");
    let written = ["log", "first", "second"].map(|file| words(&folder, file));
    assert_eq!(written, ["plain piped", "new far", "new"]);
}

#[test]
fn what_a_host_cannot_have_is_refused_before_the_run() {
    let folder = project();
    let tasks = play_on("near,far", "shell: echo ran >log");
    folder.play(&tasks, ["--queue"]).exits_with(4).says("--queue needs the agent on far");
    folder
        .play(&tasks, ["-e", "ansible_connection=wish"])
        .exits_with(4)
        .says("'wish' was not found");
    let folder = folder.env("UNDERSTUDY_PYTHON", "none");
    folder.play(&tasks, []).exits_with(4).says("'relay' needs ansible-core");
    assert!(!folder.path("log").exists());
}

#[test]
fn each_item_of_a_loop_runs_once_and_only_at_its_turn() {
    let tasks = "{shell: 'echo {{ item }} >>chance # {{ 60 | random }}', loop: [a, b, c]}, \
        {shell: 'echo {{ item }} >>failing; test {{ item }} != b', loop: [a, b, c], ignore_errors: true}, \
        {shell: 'echo {{ item }} >>skipping', loop: [a, b, c], register: last, \
         when: last is not defined or last is not changed}";
    let folder = project();
    folder.play(&play_on("far", tasks), []).succeeds();
    let written = ["chance", "failing", "skipping"].map(|file| words(&folder, file));
    assert_eq!(written, ["a b c", "a b c", "a c"]);
}
