//! When Ansible is missing, or the bridge crashes or hangs, one task fails and says why.

use rustix::process::Signal;

use super::{PROJECT, play, project};
use crate::support::{Folder, wait_until};

const STILL_WORKS: &str = r#"assert: {that: "'a' | wrap == '<a>'"}"#;

#[test]
fn without_ansible_only_the_task_that_needs_it_fails() {
    let folder =
        Folder::new().copy_of(PROJECT).env("UNDERSTUDY_PYTHON", "").env("PATH", "/nowhere");
    let tasks = "{community.general.ufw: , when: false}, \
                 {community.general.ufw: , ignore_errors: true}, \
                 {probe: , ignore_errors: true}, \
                 {debug: {msg: '{{ 1 | ansible.utils.ipaddr }}'}, ignore_errors: true}";
    let outcome = folder.play(&play(tasks), []).succeeds().says("ignored=3").says("pipx install");
    outcome.says("'community.general.ufw'").says("'probe'").says("'ansible.utils.ipaddr'");
}

#[test]
fn a_missing_collection_is_named() {
    let outcome = project().play(&play("not_here.at_all.thing: "), []).exits_with(4);
    outcome.says("ansible-galaxy collection install not_here.at_all");
}

#[test]
fn a_plugin_that_crashes_fails_one_task() {
    let tasks =
        format!("{{debug: {{msg: '{{{{ 1 | crash }}}}'}}, ignore_errors: true}}, {STILL_WORKS}");
    project().play(&play(&tasks), []).succeeds().says("Python process died").says("ignored=1");
}

#[test]
fn an_answer_past_a_limit_fails_one_task() {
    let failing =
        |expression| format!("{{debug: {{msg: '{{{{ {expression} }}}}'}}, ignore_errors: true}}");
    let tasks = ["(2 ** 28) | flood", "100 | nest", "98 | nest"].map(failing).join(", ");
    let outcome = project().play(&play(&format!("{tasks}, {STILL_WORKS}")), []).succeeds();
    outcome.says("over the limit of 256 MiB").says("more than 200 deep").says("ignored=2");
}

#[test]
fn a_result_that_cannot_be_sent_fails_one_task() {
    let tasks = "{hand_back: {kind: '{{ item }}'}, register: all, ignore_errors: true, \
                  loop: [lock, decimal, function, file, generator, key, ring, huge]}, \
                 {debug: {msg: '{{ 1 | lock }}'}, ignore_errors: true}, \
                 assert: {that: all.results | reject('failed') | length == 0}";
    let outcome = project().play(&play(tasks), []).succeeds().says("ignored=2");
    outcome.says("cannot be sent: Type 'lock' is unsupported").never_says("_thread.lock object");
}

#[test]
fn a_plugin_that_hangs_fails_one_task() {
    // The next task is native: on a busy machine any plugin could miss so short a limit.
    let tasks = "{debug: {msg: '{{ 600 | hang }}'}, ignore_errors: true}, ping: ";
    let folder = project().env("UNDERSTUDY_BRIDGE_TIMEOUT", "2");
    folder.play(&play(tasks), []).succeeds().says("no answer in 2 seconds").says("ignored=1");
}

#[test]
fn a_host_survives_a_dead_interpreter_a_daemon_and_a_wrong_path() {
    let tasks = "{probe: {act: kill_parent}, ignore_errors: true}, \
                 {probe: {act: daemon}, timeout: 15}, \
                 {probe: , vars: {ansible_python_interpreter: /no/python}, ignore_errors: true}";
    let outcome = project().play(&play(tasks), []).succeeds().says("ignored=2");
    outcome.says("The module interpreter '/no/python' was not found");
}

#[test]
fn a_time_limit_stops_the_module() {
    let folder = project();
    let tasks =
        "probe: , {probe: {act: hang, path: pid}, timeout: 2, ignore_errors: true}, probe: ";
    folder.play(&play(tasks), []).succeeds().says("ignored=1");
    let status = format!("/proc/{}/status", folder.read("pid"));
    wait_until("the module has ended", || {
        std::fs::read_to_string(&status).ok().is_none_or(|status| status.contains("zombie"))
    });
}

#[test]
fn a_run_whose_last_callback_hangs_can_be_interrupted() {
    let plugin = "
import time
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, 'notification', 'stuck'

    def v2_playbook_on_stats(self, stats):
        time.sleep(600)
";
    let folder = project().file("callback_plugins/stuck.py", plugin);
    let mut running = folder.start_play(&play("ping: "), []);
    running.wait_for("PLAY RECAP");
    wait_until("a signal has ended it", || {
        running.signal(Signal::INT);
        running.has_ended()
    });
    running.finish().exits_with(99);
}

#[test]
fn callback_plugins_that_cannot_run_are_named() {
    let folder = Folder::new().file("callback_plugins/chat.py", "");
    let outcome = folder.env("ANSIBLE_CALLBACKS_ENABLED", "a.b.mail").play(&play("ping: "), []);
    outcome.succeeds().says("'chat'").says("'a.b.mail'");
}
