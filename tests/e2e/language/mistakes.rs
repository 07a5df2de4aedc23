//! A mistake in a playbook is named, placed, and found before any host is touched.

use super::assert_snapshot;
use crate::support::Folder;

const MISTAKES: &[&str] = &[
    "- hosts: all\n  taks: []\n",
    "- name: a task\n  ping:\n",
    "- hosts: all\n  tasks:\n    - ping:\n      regster: result\n",
    "- hosts: all\n  tasks:\n    - name: nothing to do\n",
    "- hosts: all\n  tasks:\n    - ping:\n      debug:\n",
    "- hosts: all\n  tasks:\n    - meta: flush_handler\n",
    "- hosts: all\n  tasks:\n    - import_tasks: play.yml\n      loop: [1]\n",
    "- hosts: all\n  tasks:\n    - import_tasks: itself.yml\n",
    "- hosts: all\n  tasks:\n    - include_tasks: itself.yml\n      become: true\n",
    "- hosts: all\n  roles: [webs]\n",
    "- hosts: all\n  strategy: fastest\n",
    "- hosts: all\n  vars: {a-b: 1}\n",
    "- hosts: '{{ nobody }}'\n",
];

#[test]
fn each_is_shown_in_its_place() {
    let folder = Folder::new()
        .file("itself.yml", "- import_tasks: itself.yml")
        .file("roles/web/tasks/main.yml", "");
    let shown =
        MISTAKES.iter().map(|play| folder.play(play, []).exits_with(4).never_says("TASK").stderr);
    let shown = shown
        .collect::<Vec<_>>()
        .join("\n")
        .replace(&folder.root().display().to_string(), "[ROOT]");
    assert_snapshot("mistakes", &shown);
}

#[test]
fn a_missing_playbook_is_no_mistake_in_one() {
    Folder::new().run(["run", "nope.yml"]).exits_with(1).says("nope.yml could not be found");
}

#[test]
fn a_missing_handler_ends_the_run() {
    let play = "- {hosts: all, gather_facts: no, tasks: [{command: 'true', notify: restar}, debug: ], \
                handlers: [{name: restart, ping: }]}";
    Folder::new().play(play, []).exits_with(1).says("did you mean 'restart'?").never_says("Hello");
}

#[test]
fn a_vars_file_cannot_wait_for_a_variable_once_facts_are_there() {
    let play = "
        - hosts: all
          gather_facts: no
          vars_files: ['{{ stage }}.yml']
          tasks: [debug: msg=before, setup: 'gather_subset=!all,!min', debug: msg=behind]";
    let outcome = Folder::new().play(play, []).exits_with(1);
    outcome.says("skipping the vars_files item").says("Cannot render").never_says("\"behind\"");
}

#[test]
fn the_handler_of_a_role_within_a_role_stays_secret_and_dry() {
    let handlers = "[{listen: go, debug: msg=hunter2}, {listen: go, command: touch made}]";
    let folder = Folder::new()
        .file("roles/outer/tasks/main.yml", "[import_role: name=inner]")
        .file("roles/inner/tasks/main.yml", "[{debug: , changed_when: true, notify: go}]")
        .file("roles/inner/handlers/main.yml", handlers);
    let play = "
        - hosts: all
          gather_facts: no
          tasks: [{import_role: name=outer, no_log: true, check_mode: true}]";
    folder.play(play, []).succeeds().says("RUNNING HANDLER").never_says("hunter2");
    assert!(!folder.path("made").exists());
}

#[test]
fn a_jump_host_that_only_mitogen_knows_is_refused() {
    let folder = Folder::new().file("hosts", "a mitogen_via=gate ansible_connection=local");
    let play = "- {hosts: all, gather_facts: no, tasks: [debug: ]}";
    folder.play(play, []).succeeds();
    let folder = folder.env("ANSIBLE_STRATEGY", "mitogen_linear");
    folder.play(play, []).exits_with(4).says("a sets 'mitogen_via'").never_says("TASK");
}

#[test]
fn an_include_that_never_ends_is_refused() {
    let folder = Folder::new().file("again.yml", "- include_tasks: again.yml");
    let play = "- {hosts: all, gather_facts: no, tasks: [include_tasks: again.yml]}";
    folder.play(play, []).exits_with(4).says("nested more than 1000 deep");
}

#[test]
fn a_panic_fails_one_task_and_keeps_its_secrets() {
    let play = "
        - hosts: all
          gather_facts: no
          tasks:
            - {debug: , vars: {understudy_fault: panic}, ignore_errors: true, register: broken}
            - assert: {that: \"'the worker panicked' in broken.msg\"}
            - block: [{debug: , vars: {understudy_fault: panic}, no_log: true}]
              rescue: [debug: msg=rescued]";
    Folder::new().play(play, []).succeeds().says("censored").says("rescued=1");
}

#[test]
fn a_setting_turns_a_stray_keyword_into_a_warning() {
    let play = "- {hosts: all, gather_facts: no, tasks: [{include_tasks: a.yml, become: yes}, {ping: , listen: x}]}";
    let folder = Folder::new().file("a.yml", "[debug: ]");
    let outcome = folder.env("ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED", "false").play(play, []);
    let outcome = outcome.succeeds().says("Hello world!");
    outcome.says("Ignoring invalid attribute: become").says("Ignoring invalid attribute: listen");
}

#[test]
fn a_missing_vars_file_and_delimiters_in_a_condition_are_warned_of() {
    let play = "- {hosts: all, gather_facts: no, vars_files: [no.yml], tasks: [{debug: , when: '{{ true }}'}]}";
    let outcome = Folder::new().play(play, ["--compat", "2.18"]).succeeds();
    outcome.says("vars file no.yml was not found").says("{% %}. Found: {{ true }}");
}

#[test]
fn a_false_condition_spares_an_undefined_delegate_but_not_an_empty_one() {
    let play = r#"
        - hosts: all
          gather_facts: no
          tasks:
            - {debug: , delegate_to: "{{ nobody }}", when: nobody is defined}
            - {debug: , delegate_to: "{{ '' }}", when: false}"#;
    Folder::new().play(play, []).exits_with(2).says("Empty hostname").says("skipped=1");
}

#[test]
fn a_module_that_the_administrator_rejects_stops_the_playbook_before_it_starts() {
    let play = "- {hosts: localhost, gather_facts: false, tasks: [ping: , tempfile: ]}";
    let folder = Folder::new().file("ansible.cfg", "[defaults]\nplugin_filters_cfg = filters.yml");
    folder.write("filters.yml", "{filter_version: '1.0', module_rejectlist: [tempfile]}");
    folder.play(play, []).exits_with(4).says("'tempfile' is rejected by ").never_says("TASK");

    folder.write("filters.yml", "{filter_version: '1.0', module_rejectlist: tempfile}");
    folder.play(play, []).says("module_rejectlist must be a list").never_says("TASK");
}

#[test]
fn a_start_that_no_task_matches_is_named() {
    let play = "- {hosts: all, gather_facts: false, tasks: [{name: First, ping: }]}";
    let folder = Folder::new();
    folder.play(play, ["--start-at-task", "Firts"]).says(r#"No matching task "Firts""#);
    folder.play(play, ["--start-at-task", "First"]).succeeds().never_says("No matching task");
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let folder = Folder::new().file("play.yml", "- {hosts: all, tasks: [ping: ]}");
    for words in ["run --list-tasks", "check --format sarif", "graph"] {
        let mut command = folder.command(words.split(' ').chain(["-i", "a,", "play.yml"]));
        let output = command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{words}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("Cannot write the output"));
    }
}

#[test]
fn a_failed_ad_hoc_command_leaves_no_retry_file() {
    let folder = Folder::new().env("ANSIBLE_RETRY_FILES_ENABLED", "true");
    folder.run("adhoc all -i a, -c local -a false".split(' ')).exits_with(2).never_says("retry");
    assert!(!folder.path("<adhoc>.retry").exists());
}

#[test]
fn hosts_that_render_blank_are_refused_and_never_stand_for_all() {
    for hosts in ["{{ nope | default('') }}", " ", "{{ ['all', ''] }}", "{{ '' }}:{{ '' }}"] {
        let play = format!(r#"- {{hosts: "{hosts}", gather_facts: false, tasks: [ping: ]}}"#);
        Folder::new().play(&play, []).exits_with(4).says("empty values").never_says("TASK");
    }
    let play = "- {hosts: 'all:!{{ none | default(\"\", true) }}', tasks: [ping: ]}";
    Folder::new().play(play, []).exits_with(4).says("nothing after '!'").never_says("TASK");
    Folder::new().run(["adhoc", "", "-i", "a,", "-c", "local", "-m", "ping"]).never_says("pong");
}

#[test]
fn what_is_blank_never_stands_for_another_host_or_user() {
    let folder = Folder::new();
    for (keywords, cause) in [
        (
            "vars: {ansible_connection: ssh, ansible_host: '', ansible_ssh_executable: 'false'}",
            "ansible_host is empty",
        ),
        ("connection: '{{ none }}'", "ansible_connection is empty"),
        ("become: true, become_method: ''", "ansible_become_method is empty"),
        ("vars: {ansible_become: ture}", "must be true or false, not 'ture'"),
    ] {
        let play = format!(
            "- {{hosts: all, gather_facts: false, tasks: [{{command: touch ran, {keywords}}}]}}"
        );
        folder.play(&play, []).exits_with(2).says(cause);
    }
    let play =
        "- {hosts: all, gather_facts: false, serial: '{{ none }}', tasks: [command: touch ran]}";
    folder.play(play, []).exits_with(4).says("'serial' takes numbers");
    folder.write("none.yml", "# Nothing yet\n");
    folder.play(&play.replace("none", "1"), ["-e@none.yml"]).says("none.yml is empty");
    assert!(!folder.path("ran").exists());
}

#[test]
fn null_turns_become_and_diff_off_but_lifts_no_guard() {
    let play = "- {hosts: all, gather_facts: false, no_log: true, tasks: [
        {copy: {content: hush, dest: file}, no_log: false, diff: null, check_mode: null, become: '{{ none }}'},
        {debug: {msg: hush}, no_log: '{{ none }}'}]}";
    let folder = Folder::new().env("ANSIBLE_BECOME_EXE", "false");
    let flags = ["--diff", "--check", "-b", "--become-user", "nobody"];
    folder.play(play, flags).succeeds().never_says("hush");
    assert!(!folder.path("file").exists());
}
