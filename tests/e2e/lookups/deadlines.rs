//! A task's `timeout` and a signal end a render that would never end, and all that it started.

use std::net::TcpListener;

use rustix::fs::{CWD, FileType, Mode, mknodat};
use rustix::process::Signal;

use crate::bridge::python;
use crate::support::{Folder, Running, wait_until};

/// One process leaves its parent and its session, and one waits. Each writes its number down.
const HANGS: &str = "#!/bin/sh
(setsid sleep 600 >/dev/null 2>&1 & echo $! >>pids)
echo $$ >>pids
exec sleep 600";

const PLUGIN: &str = "
import subprocess
from ansible.plugins.action import ActionBase
from ansible.plugins.lookup import LookupBase

def hang(*_):
    subprocess.run('echo $$ >>pids; exec sleep 600', shell=True, start_new_session=True)

class LookupModule(LookupBase):
    def run(self, terms, variables=None):
        hang()

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        hang()

class FilterModule:
    def filters(self):
        return {'hang': hang}
";

const ENDLESS_LOOP: &str =
    "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";

fn project() -> Folder {
    let folder = Folder::new().script("hangs", HANGS).file("slow.j2", "{{ slow }}");
    mknodat(CWD, folder.path("fifo"), FileType::Fifo, Mode::RWXU, 0).unwrap();
    folder.env("UNDERSTUDY_TEMPLATE_STEPS", "1000000000000")
}

fn play(slow: &str, tasks: &str) -> String {
    format!(r#"- {{hosts: all, gather_facts: false, vars: {{slow: "{slow}"}}, tasks: [{tasks}]}}"#)
}

/// The play passes if the task times out, and the run goes on.
fn start_timed(folder: &Folder, slow: &str, task: &str) -> Running {
    let tasks = format!(
        "{{{task}, timeout: 1, register: it, ignore_errors: true}}, \
         assert: {{that: [it is failed, \"'Timed out after 1 second' in it | string\"]}}"
    );
    folder.start_play(&play(slow, &tasks), [])
}

#[track_caller]
fn assert_nothing_is_left(folder: &Folder) {
    for pid in std::fs::read_to_string(folder.path("pids")).unwrap_or_default().lines() {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        assert!(status.is_empty() || status.contains("zombie"), "{pid} still runs");
    }
}

fn finish_all<const N: usize>(runs: [(Running, Folder); N]) {
    for (running, folder) in runs {
        running.finish().succeeds().says("ignored=1");
        assert_nothing_is_left(&folder);
    }
}

#[test]
fn a_timeout_ends_a_lookup_wherever_it_stands() {
    let tasks = [
        "debug: {msg: '{{ slow }}'}",
        "debug: {var: slow}",
        "debug: {msg: '{{ own }}'}, vars: {own: '{{ slow }}'}",
        "debug: {msg: '{{ slow }}'}, loop: [1]",
        "debug: , when: slow == 1",
        "debug: , loop: '{{ [slow] }}'",
        "debug: , with_lines: ./hangs",
        "debug: , loop: [1], loop_control: {label: '{{ slow }}'}",
        "debug: , changed_when: slow == 1",
        "debug: , until: slow == 1",
        "debug: , delegate_to: '{{ slow }}'",
        "ping: , environment: {A: '{{ slow }}'}",
        "ping: , become: '{{ slow }}'",
        "assert: {that: slow == 1}",
        "include_vars: fifo, failed_when: false",
        "template: {src: slow.j2, dest: out}",
    ];
    finish_all(tasks.map(|task| {
        let folder = project();
        (start_timed(&folder, "{{ lookup('pipe', './hangs') }}", task), folder)
    }));
}

#[test]
fn a_timeout_ends_every_kind_of_slow_render() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url =
        format!("{{{{ lookup('url', 'http://{}', timeout=600) }}}}", silent.local_addr().unwrap());
    let templates = [
        "{{ lookup('pipe', './hangs', errors='ignore') }}",
        "{{ lookup('pipe', './hangs &') | default('') }}",
        "{{ lookup('file', 'fifo') }}",
        "{{ lookup('password', 'fifo') }}",
        "{{ 'a' | password_hash('sha512', rounds=99000000) }}",
        "{{ lookup('hang') }}",
        "{{ 1 | hang }}",
        ENDLESS_LOOP,
        &url,
    ];
    finish_all(templates.map(|slow| {
        let folder = (project().env("UNDERSTUDY_PYTHON", python()))
            .file("lookup_plugins/hang.py", PLUGIN)
            .file("filter_plugins/hang.py", PLUGIN);
        (start_timed(&folder, slow, "debug: {msg: '{{ slow }}'}"), folder)
    }));
}

#[test]
fn a_timeout_ends_all_that_an_action_plugin_started() {
    let folder = project().env("UNDERSTUDY_PYTHON", python());
    let folder = folder.file("action_plugins/hang.py", PLUGIN);
    finish_all([(start_timed(&folder, "", "hang: "), folder)]);
}

#[test]
fn each_item_has_the_whole_timeout_and_so_has_its_action() {
    let tasks = "ping: , {command: 'sleep 1.6{{ slow }}', loop: [1, 2], timeout: 3}";
    project().play(&play("{{ lookup('pipe', 'sleep 1.6') }}", tasks), []).succeeds();
}

#[test]
fn a_named_pipe_is_read_once_its_writer_comes() {
    let folder = project();
    let running =
        folder.start_play(&play("{{ lookup('file', 'fifo') }}", "debug: {var: slow}"), []);
    folder.write("fifo", "at last");
    running.finish().succeeds().says("at last");
}

#[test]
fn a_timeout_ends_the_render_of_a_name() {
    let (folder, task) = (project(), "{name: '{{ slow }}', debug: , timeout: 1}");
    let outcome = folder.play(&play("{{ lookup('pipe', './hangs') }}", task), []);
    outcome.succeeds().says("Timed out after 1 second");
    assert_nothing_is_left(&folder);
}

#[test]
fn one_signal_ends_a_run_that_renders() {
    let pipe = "{{ lookup('pipe', './hangs') }}";
    let busy = format!("{{{{ lookup('pipe', 'touch pids') }}}}{ENDLESS_LOOP}");
    for (signal, slow, task) in [
        (Signal::TERM, pipe, "{command: 'touch ran {{ slow }}'}"),
        (Signal::TERM, pipe, "{command: touch ran, name: '{{ slow }}'}"),
        (Signal::INT, pipe, "{command: touch ran, run_once: '{{ slow }}'}"),
        (Signal::INT, &busy, "{command: touch ran, name: '{{ slow }}'}"),
    ] {
        let folder = project();
        let running = folder.start_play(&play(slow, task), []);
        wait_until("the render has begun", || folder.path("pids").exists());
        running.signal(signal);
        running.finish().exits_with(99).says("PLAY RECAP");
        assert_nothing_is_left(&folder);
        assert!(!folder.path("ran").exists(), "{task}");
    }
}
