//! The bridge, with the real ansible-core whose interpreter `UNDERSTUDY_TEST_PYTHON` names.
//!
//! The playbooks in `project` check themselves, and pass under ansible-playbook too.

mod faults;
mod hosted;

use crate::support::{Folder, Sshd};

const PROJECT: &str = "tests/e2e/bridge/project";

pub fn python() -> String {
    std::env::var("UNDERSTUDY_TEST_PYTHON").expect(
        "set UNDERSTUDY_TEST_PYTHON to the interpreter of a virtual environment that has \
         ansible-core, and ansible-runner 2.4",
    )
}

fn with_ansible(folder: Folder) -> Folder {
    let folder = folder.copy_of(PROJECT).env("ANSIBLE_PYTHON_INTERPRETER", python());
    folder.env("UNDERSTUDY_PYTHON", python())
}

fn project() -> Folder {
    with_ansible(Folder::new())
}

/// A play on every host, of tasks written as the inside of a YAML flow list.
fn play(tasks: &str) -> String {
    format!("- {{hosts: all, gather_facts: false, tasks: [{tasks}]}}")
}

#[test]
fn python_modules_run_over_ssh() {
    let sshd = Sshd::start();
    let folder = with_ansible(sshd.folder(&["web"]));
    let outcome = folder.run(["run", "-v", "-i", "hosts", "modules.yml"]).succeeds();
    outcome
        .says("bridge: demo.kit.double on web")
        .says("be careful")
        .says("demo.kit.former has been deprecated. Use double.")
        .never_says("hunter2");
}

#[test]
fn a_plugin_s_failed_fetch_leaves_the_old_file() {
    let plugin = "from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        self._connection.fetch_file('/nowhere', task_vars['playbook_dir'] + '/kept')";
    let folder = project().file("action_plugins/grab.py", plugin).file("kept", "old");
    folder.play(&play("grab: "), []).exits_with(2).says("cannot read /nowhere");
    assert_eq!(folder.read("kept"), "old");
}

#[test]
fn python_is_discovered_again_once_the_facts_are_cleared() {
    let folder = project().env("ANSIBLE_PYTHON_INTERPRETER", "auto");
    let wrapper = format!("#!/bin/sh\nexec {} \"$@\"", python());
    let folder = folder.script("old", &wrapper).script("new", &wrapper).file(
        "host_vars/localhost.yml",
        "ansible_python_interpreter: auto
ansible_interpreter_python_fallback: ['{{ playbook_dir }}/old', '{{ playbook_dir }}/new']",
    );
    let tasks = "demo.kit.double: {number: 1}, command: rm old, meta: clear_facts, \
        demo.kit.double: {number: 1}, \
        assert: {that: ansible_facts.discovered_interpreter_python is search('new$')}";
    folder.play(&play(tasks), []).succeeds();
}

#[test]
fn what_a_module_leaves_for_its_exit_is_done() {
    let module = "#!/usr/bin/python
import atexit, pathlib, threading
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({'folder': {}})
folder = pathlib.Path(module.params['folder'])
unclosed = open(folder / 'unclosed', 'w')
unclosed.write('done')
atexit.register((folder / 'handler').write_text, 'done')
threading.Timer(0.1, (folder / 'thread').write_text, ['done']).start()
module.exit_json()";
    let folder = project().file("library/leaves.py", module);
    folder.play(&play("leaves: {folder: '{{ playbook_dir }}'}"), []).succeeds();
    assert_eq!(["unclosed", "handler", "thread"].map(|name| folder.read(name)), ["done"; 3]);
}

#[test]
#[ignore = "needs an ansible-core that supports the Python in UNDERSTUDY_TEST_HOST_PYTHON"]
fn a_module_runs_under_an_old_python() {
    let old = std::env::var("UNDERSTUDY_TEST_HOST_PYTHON").unwrap();
    let module = "#!/usr/bin/python
import sys
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({'word': {}})
module.exit_json(word=module.params['word'], python=sys.executable)";
    let folder = project().file("library/asks.py", module).env("ANSIBLE_PYTHON_INTERPRETER", &old);
    let check = format!("assert: {{that: [\"it.word == 'é'\", it.python == '{old}']}}");
    let now = format!("{{asks: {{word: é}}, register: it}}, {check}");
    let as_job = format!("{{asks: {{word: é}}, async: 30, poll: 1, register: it}}, {check}");
    folder.play(&play(&format!("{now}, {as_job}")), []).succeeds();
}

#[test]
fn an_action_plugin_may_hide_its_result() {
    let plugin = "from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {'word': 'hunter' + '2', '_ansible_no_log': True}";
    let folder = project().file("action_plugins/shy.py", plugin);
    let tasks = play("{shy: , register: it, failed_when: it.word | length != 7}");
    folder.play(&tasks, ["-v"]).succeeds().says("censored").never_says("hunter2");
}

#[test]
fn an_action_plugin_that_bypasses_the_host_loop_runs_once_for_all() {
    let plugin = "from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    BYPASS_HOST_LOOP = True
    def run(self, tmp=None, task_vars=None):
        return {'host': task_vars['inventory_hostname']}";
    let folder = project().file("action_plugins/once.py", plugin).file("hosts", "a\nb");
    folder.play(&play("{once: , register: it}, assert: {that: it.host == 'a'}"), []).succeeds();
}

#[test]
fn short_names_go_to_the_playbooks_collection_and_the_innermost_keyword() {
    let module = |owner| format!("#!/bin/sh\n# WANT_JSON\necho '{{\"owner\": \"{owner}\"}}'");
    let owns = |owner| format!("{{whose: , register: it, failed_when: it.owner != '{owner}'}}");
    let kit = "found/ansible_collections/my/kit";
    let folder = project()
        .env("ANSIBLE_COLLECTIONS_PATH", "found")
        .file("library/whose.sh", module("library"))
        .file(&format!("{kit}/plugins/modules/whose.sh"), module("kit"))
        .file(&format!("{kit}/playbooks/roles/plain/tasks/main.yml"), format!("[{}]", owns("kit")))
        .file(&format!("{kit}/playbooks/site.yml"), play("import_role: {name: plain}"));
    folder.run(["run", "-i", "localhost,", "-c", "local", "my.kit.site"]).succeeds();
    folder.run(["adhoc", "localhost", "--playbook-dir", kit, "-m", "whose"]).says("\"kit\"");
    let inner = format!("{{collections: [my.other], block: [{}]}}", owns("library"));
    let outer = format!("{{collections: [my.kit], block: [{}, {inner}]}}", owns("kit"));
    folder.play(&play(&outer), []).succeeds();
}

#[test]
fn controller_plugins_run_and_trust_nothing_from_a_host() {
    let folder = project();
    folder.play(&folder.read("plugins.yml"), []).succeeds();
}

#[test]
fn an_action_plugin_polls_its_job_and_chooses_who_runs_a_command() {
    let playbook = "
- hosts: all
  gather_facts: false
  tasks:
    - {errands: , become: true, become_user: daemon, register: it}
    - assert: {that: [it.users | join == 'daemonroot', it.home == '/usr/sbin/a']}
    - {errands: , async: 60, poll: 0, register: it}
    - assert: {that: it.job.ping == 'pong'}";
    project().play(playbook, []).succeeds();
}

#[test]
fn an_action_plugin_that_calls_a_module_for_the_user_gives_it_its_defaults() {
    let folder =
        project().file("action_plugins/own.py", "from ansible.plugins.action.package import *");
    let tasks = "{own: {use: ping}, module_defaults: {ping: {data: kept}}, register: it}, \
                 assert: {that: it.ping == 'kept'}";
    folder.play(&play(tasks), []).succeeds();
}

#[test]
fn the_users_default_action_runs_native_modules_too() {
    let plugin = "
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {'ping': 'intercepted'}
";
    let tasks = "{ping: , register: it}, assert: {that: it.ping == 'intercepted'}";
    project().file("action_plugins/normal.py", plugin).play(&play(tasks), []).succeeds();
}

#[test]
fn inventory_and_vars_plugins_add_to_earlier_sources() {
    let arguments = ["run", "-i", "first,", "-i", "sources/counted.yml", "sources/play.yml"];
    project().run(arguments).succeeds().says("node2");
}

#[test]
fn a_callback_plugin_gets_the_events_and_no_secret() {
    let folder = project().env("ANSIBLE_CALLBACK_PLUGINS", "callbacks");
    let tasks = "{name: Greet, debug: {msg: hi}}, {debug: {msg: hunter2}, no_log: true}, \
                 {fail: , ignore_errors: true}";
    let outcome = folder.play(&play(tasks), []).succeeds().never_says("hunter2");
    outcome
        .says("heard Greet on localhost: hi")
        .says("heard a failure, ignored")
        .says("heard 3 ok");
}

#[test]
fn an_ad_hoc_command_has_callback_plugins_only_on_request() {
    let ping = ["adhoc", "localhost", "-m", "ping"];
    let folder = project().env("ANSIBLE_CALLBACK_PLUGINS", "callbacks");
    folder.run(ping).succeeds().never_says("heard");
    let folder = folder.env("ANSIBLE_LOAD_CALLBACK_PLUGINS", "true");
    folder.run(ping).succeeds().says("heard 1 ok").says("localhost | SUCCESS");
}

#[test]
fn a_stdout_plugin_shows_retries_includes_and_only_the_diffs_that_are_asked_for() {
    let plugin = "
from ansible.plugins.callback import default

DOCUMENTATION = 'extends_documentation_fragment: [default_callback, result_format_callback]'

class CallbackModule(default.CallbackModule):
    CALLBACK_NAME = 'own'
";
    let module = r#"#!/bin/sh
echo '{"changed": true, "diff": {"prepared": "what differs"}}'"#;
    let folder = (project().env("ANSIBLE_STDOUT_CALLBACK", "own"))
        .file("callback_plugins/own.py", plugin)
        .file("library/differs", module)
        .file("more.yml", "- differs:");
    let tasks = "{name: Again, ping: , until: false, retries: 1, delay: 0, ignore_errors: true}, \
                 {include_tasks: more.yml, loop: [one]}";
    let outcome = folder.play(&play(tasks), []).succeeds().never_says("WARNING");
    outcome
        .says("FAILED - RETRYING: [localhost]: Again (1 retries left).")
        .says("more.yml for localhost => (item=one)")
        .never_says("what differs");
    folder.play(&play(tasks), ["--diff"]).succeeds().says("what differs");
}

#[test]
fn a_callback_plugin_hears_of_prompts_jobs_and_notifications() {
    let plugin = "
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, 'notification', 'own'

    def v2_playbook_on_vars_prompt(self, varname, private=True, prompt=None, *rest, **more):
        print('asked for', varname, private, prompt)

    def v2_runner_on_async_poll(self, result):
        print('polled', bool(result._result['ansible_job_id']))

    def v2_runner_on_async_ok(self, result):
        print('ended with', result._result['stdout'])

    def v2_runner_on_async_failed(self, result):
        print('failed with', result._result['rc'])

    def v2_playbook_on_notify(self, handler, host):
        print('notified', handler.get_name(), 'on', host.name)
";
    let play = "
- hosts: all
  gather_facts: false
  vars_prompt: [{name: colour, prompt: 'Which?', private: false, default: red}]
  tasks:
    - {shell: sleep 2.5; echo fine, async: 60, poll: 1, notify: Restart}
    - {shell: exit 3, async: 60, poll: 1, ignore_errors: true}
  handlers: [{name: Restart, ping: }]";
    let outcome = project().file("callback_plugins/own.py", plugin).play(play, []).succeeds();
    outcome
        .says("asked for colour False Which?")
        .says("polled True")
        .says("ended with fine")
        .says("failed with 3")
        .says("notified Restart on localhost");
}

#[test]
fn what_a_native_module_declines_goes_to_the_bridge() {
    let task = "uri: {url: 'file://{{ playbook_dir }}/files/note.txt', use_gssapi: true}";
    let outcome = project().play(&play(&format!("{{{task}, ignore_errors: true}}")), ["-v"]);
    outcome.succeeds().says("bridge: ansible.builtin.uri on localhost: the option 'use_gssapi'");
}

#[test]
fn under_2_18_an_uncaught_exception_is_a_traceback() {
    let folder = project().env("UNDERSTUDY_COMPAT", "2.18");
    let outcome = folder.play(&play("probe: {act: raise}"), []).exits_with(2);
    outcome.says("MODULE FAILURE").says("ValueError: boom");
}

#[test]
fn a_plugin_reads_a_vault_through_the_engine() {
    let folder = project().file("password", "open sesame").file("files/secret.yml", "pin: 1234");
    let password = ["--vault-password-file", "password"];
    folder.run(["vault", "encrypt", "files/secret.yml"].into_iter().chain(password)).succeeds();
    let task = r#"assert: {that: "lookup('rendered', 'secret.yml', file=true).pin == 1234"}"#;
    folder.play(&play(task), password).succeeds();
}

#[test]
fn a_payload_is_built_again_when_its_module_utils_change() {
    let folder = project();
    let greet = play("{probe: , register: it}, debug: {msg: '{{ it.greeting }}!'}");
    folder.play(&greet, []).succeeds().says("hello!");
    folder.write("module_utils/greeting.py", "GREETING = 'howdy'");
    folder.play(&greet, []).succeeds().says("howdy!");
}

#[test]
fn the_interpreter_stays_warm_and_sees_what_a_task_has_installed() {
    let folder = project();
    std::fs::create_dir(folder.path("packages")).unwrap();
    let playbook = "
- hosts: all
  gather_facts: false
  environment: {PYTHONPATH: '{{ playbook_dir }}/packages'}
  tasks:
    - {probe: , register: before}
    - command: touch packages/late.py
    - {probe: , register: after}
    - assert: {that: [not before.has_late, after.has_late, before.parent == after.parent]}";
    folder.play(playbook, []).succeeds();
}

#[test]
fn the_interpreter_is_discovered_once() {
    let folder = project().env("ANSIBLE_PYTHON_INTERPRETER", "auto_silent");
    let playbook = "
- hosts: all
  gather_facts: false
  vars: {ansible_interpreter_python_fallback: [python0, '{{ ansible_playbook_python }}']}
  tasks:
    - {probe: , register: first}
    - {probe: , register: second}
    - assert:
        that:
          - first.ansible_facts.discovered_interpreter_python == ansible_playbook_python
          - second.ansible_facts is undefined";
    folder.file("hosts", "here ansible_connection=local").play(playbook, []).succeeds();
}

#[test]
fn gathering_facts_discovers_a_python_unless_one_is_named() {
    let playbook = "
- hosts: all
  tasks:
    - assert: {that: discovered_interpreter_python == ansible_python.executable}
    - {setup: , vars: {ansible_python_interpreter: python3}, register: named}
    - assert: {that: named.ansible_facts.discovered_interpreter_python is undefined}";
    let folder = project().env("ANSIBLE_PYTHON_INTERPRETER", "auto");
    folder.file("hosts", "here ansible_connection=local").play(playbook, []).succeeds();
}
