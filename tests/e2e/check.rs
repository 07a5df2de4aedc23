//! `understudy check` and `understudy graph`.

use serde_json::{Value, json};

use crate::language::assert_snapshot;
use crate::support::Folder;

const FAULTY: &str = r#"
- hosts: all
  roles: [absent]
  tasks:
    - comand: uptime
    - file: {path: /tmp/a, stat: directory}
    - command: uptime
      register: uptime_result
      notify: restart ngnix
    - debug: {msg: "{{ uptime_reslt.stdout | uper }}"}
      when: uptime_result is sucess
    - debug: {msg: "{{ uptime_result }"}
    - debug: {msg: "{{ lookup('envv', 'HOME') }}"}
    - template: {src: broken.j2, dest: /tmp/b}
      async: 10
    - include_tasks: jobs.yml
    - include_tasks: "setup-{{ ansible_os_family }}.yml"
    - own_module: {}
  handlers:
    - name: restart nginx
      command: "true"
"#;

const JOBS: &str = r#"
- {command: sleep 1, async: 60, poll: 0}
- {name: Launch, command: sleep 1, async: 600, poll: 0, register: backup}
- name: Join
  async_status: {jid: "{{ backup.ansible_job_id }}"}
  register: status
  until: status.finished
  retries: 10
"#;

const SOUND: &str = r#"
- name: The "web" servers
  hosts: all
  tasks:
    - block:
        - {name: Launch, command: sleep 1, async: 10, poll: 0, register: job, notify: web}
        - name: Join
          async_status: {jid: "{{ job.ansible_job_id }}"}
          register: status
          until: status is finished
      rescue:
        - {name: Recover, include_tasks: again.yml}
      always:
        - {name: Report, debug: {msg: "{{ lookup('pipe', 'touch ran') | upper }}"}, notify: reload a}
  handlers:
    - {name: Restart, command: "true", listen: web}
    - {name: "reload {{ service }}", command: "true"}
"#;

fn sound() -> Folder {
    (Folder::new().env("UNDERSTUDY_PYTHON", "none").file("site.yml", SOUND))
        .file("again.yml", "- {name: Again, include_tasks: again.yml, when: false}")
}

#[test]
fn every_kind_of_problem_is_reported_at_once() {
    let folder = (Folder::new().env("UNDERSTUDY_PYTHON", "none").file("site.yml", FAULTY))
        .file("jobs.yml", JOBS)
        .file("templates/broken.j2", "one\n{% if %}\n")
        .file("library/own_module.py", "from ansible.module_utils.basic import AnsibleModule\n");
    assert_snapshot("check", &folder.run(["check", "site.yml"]).exits_with(4).to_string());
}

#[test]
fn a_sound_playbook_passes_and_nothing_runs() {
    let folder = sound();
    folder.run(["check", "-i", "web,", "site.yml"]).succeeds().says("0 errors, 0 warnings");
    assert!(!folder.path("ran").exists());
}

#[test]
fn the_graph_has_every_kind_of_edge() {
    for format in ["mermaid", "dot"] {
        let drawn = sound().run(["graph", "--format", format, "site.yml"]).succeeds();
        assert_snapshot(&format!("graph_{format}"), &drawn.to_string());
    }
}

fn report(folder: &Folder, words: &str) -> Value {
    let checked = folder.run(["check", "site.yml"].into_iter().chain(words.split(' ')));
    serde_json::from_str(&checked.stdout).unwrap_or_else(|_| panic!("{checked}"))
}

/// The names of the files that have errors.
fn faulty_files(folder: &Folder, flags: &str) -> String {
    let report = report(folder, &format!("-i web, --format json {flags}"));
    let errors =
        report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    let files = errors.map(|it| it["place"]["file"].as_str().unwrap().trim_start_matches("roles/"));
    files.map(|it| it.replace("app/tasks/", "").replace(".yml", "")).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_file_that_an_include_can_mean_is_read() {
    let fault = "- file: {path: /a, stat: directory}\n";
    let folder = (Folder::new().file("site.yml", "- {hosts: all, roles: [app]}"))
        .file("roles/app/defaults/main.yml", "open: a\n")
        .file("roles/app/vars/main.yml", "fixed: a\nfiles: ['os-{{ os }}.yml', b.yml]\n")
        .file("roles/app/tasks/os-list.yml", "packages: [a]\n")
        .file("roles/db-one/tasks/main.yml", fault);
    for name in ["a", "b", "os-one", "os-two"] {
        folder.write(&format!("roles/app/tasks/{name}.yml"), fault);
    }
    for (tasks, files) in [
        ("include_tasks: '{{ role_path }}/tasks/a.yml'", "a"),
        ("include_tasks: '{{ given }}.yml'", "b"),
        ("include_tasks: '{{ fixed }}.yml'", "a"),
        ("include_tasks: '{{ open }}.yml'", "a b os-one os-two"),
        ("set_fact: {fixed: b}\n- include_tasks: '{{ fixed }}.yml'", "a b os-one os-two"),
        ("include_tasks: '{{ role_path }}/tasks/os-{{ os | lower }}.yml'", "os-one os-two"),
        ("include_tasks: \"os-{{ ansible_facts.os | default('none') }}.yml\"", "os-one os-two"),
        ("include_tasks: 'os-{% if os %}one{% else %}two{% endif %}.yml'", "os-one os-two"),
        ("include_tasks: \"{{ 'a.yml' if os else 'b.yml' }}\"", "a b"),
        ("include_tasks: \"{{ lookup('first_found', files) }}\"", "b os-one os-two"),
        (
            "{include_tasks: '{{ item }}', with_first_found: ['os-{{ os }}.yml', a.yml]}",
            "a os-one os-two",
        ),
        ("{include_tasks: '{{ item }}.yml', loop: [b, absent]}", "b main"),
        ("{include_tasks: {file: a.yml, apply: {tags: '{{ item }}'}}, loop: [x]}", "a"),
        ("{include_tasks: {file: a.yml, apply: {tags: '{{ item }}'}}, loop: '{{ later }}'}", ""),
        ("include_tasks: 'no-{{ given }}.yml'", "main"),
        ("{include_tasks: 'no-{{ given }}.yml', when: given != 'b'}", ""),
        ("{command: a, notify: nobody}", "main"),
        ("{command: a, notify: nobody}\n- include_role: {name: '{{ later }}'}", ""),
        ("include_role: {name: 'db-{{ kind }}'}", "db-one/tasks/main"),
        ("include_role: {name: app, tasks_from: 'os-{{ os }}'}", "os-one os-two"),
    ] {
        folder.write("roles/app/tasks/main.yml", format!("- {tasks}\n"));
        assert_eq!(faulty_files(&folder, "-e given=b"), files, "{tasks}");
    }
}

#[test]
fn the_summary_says_what_was_not_seen() {
    let folder = (Folder::new().file("site.yml", "- {hosts: all, roles: [app]}"))
        .file("roles/app/tasks/main.yml", "- include_tasks: \"{{ lookup('pipe', 'touch ran') }}\"")
        .file("roles/app/tasks/spare.yml", "- {block: [ping: ], always: [ping: ]}");
    (folder.run(["check", "site.yml"]).succeeds())
        .says("roles/app/tasks/main.yml:1:3")
        .says("roles/app/tasks/spare.yml")
        .says("1 include that only a run can follow, and 2 tasks in 1 file");
    assert!(!folder.path("ran").exists());
}

#[test]
fn the_path_of_each_host_and_task_is_reported() {
    let play = "- {hosts: linux, tasks: [ping: , expect: {command: a, responses: {}}]}
- {hosts: others, tasks: [ping: , debug: ]}";
    let hosts = "[linux]\nweb\n[others]\njail ansible_connection=relay\n";
    let plugin = include_str!("bridge/hosted/project/connection_plugins/relay.py");
    let folder = Folder::new().file("site.yml", play).file("hosts", hosts);
    folder.write("connection_plugins/relay.py", plugin);
    let without = report(&folder, "-i hosts --format json");
    assert_eq!(without["ansible"], Value::Null);
    assert_eq!(without["tasks"], json!({ "fast": 2, "bridge": 0, "hosted": 0, "cannot_run": 2 }));
    assert_eq!(without["errors"], 2);

    let python = crate::bridge::python();
    let folder = folder.env("UNDERSTUDY_PYTHON", &python);
    let with = report(&folder, "-i hosts --format json");
    assert_eq!(with["ansible"]["python"], *python);
    assert_eq!(with["tasks"], json!({ "fast": 2, "bridge": 1, "hosted": 1, "cannot_run": 0 }));
    let jail = json!({ "name": "jail", "path": "hosted", "reason": "connection relay" });
    assert_eq!(with["hosts"], json!([jail, { "name": "web", "path": "fast", "reason": null }]));

    folder.write("hosts", hosts.replace("relay", "not.installed.relay"));
    let lacking = report(&folder, "-i hosts --format json");
    assert_eq!(lacking["tasks"], json!({ "fast": 2, "bridge": 1, "hosted": 0, "cannot_run": 1 }));
}

const KNOWN: &str = "- hosts: all\n  tasks:\n    - file: {path: /a, stat: directory}\n    - include_tasks: gone.yml\n";
const BASELINE: [&str; 6] = ["check", "-i", "web,", "--baseline", "ci/known.json", "site.yml"];

#[test]
fn a_baseline_accepts_only_what_it_holds_wherever_that_moves() {
    let stored = include_str!("check/baseline-1.json");
    let folder = Folder::new().file("site.yml", KNOWN).file("ci/known.json", stored);
    folder.run(BASELINE).succeeds().says("2 findings accepted, 0 no longer found");
    folder.run(BASELINE.into_iter().chain(["--update-baseline"])).succeeds();
    assert_eq!(folder.read("ci/known.json"), stored);

    let moved = KNOWN.replace("tasks:\n", "tasks:\n    - ping:\n").replace("\n    ", "\n  ");
    let saved_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("site.yml", saved_on_windows(&moved));
    folder.write("ci/known.json", saved_on_windows(stored));
    folder.run(BASELINE).succeeds();

    folder.write(
        "site.yml",
        KNOWN.replace("include_tasks: gone.yml", "file: {path: /a, stat: directory}"),
    );
    folder
        .run(BASELINE)
        .exits_with(4)
        .says("1 finding accepted, 1 no longer found")
        .says("1 error");
}

#[test]
fn a_baseline_that_cannot_be_used_says_why() {
    let folder = Folder::new().file("site.yml", KNOWN);
    folder.run(BASELINE).exits_with(1).says("Could not find").says("--update-baseline");
    for (content, cause) in [
        ("{\n<<<<<<< ours", "at line 2"),
        (r#"{"version": 2}"#, "has version 2"),
        (r#"{"version": 1, "findings": [{"file": "a"}]}"#, "has no 'rule' in its finding 1"),
    ] {
        folder.write("ci/known.json", content);
        folder.run(BASELINE).exits_with(1).says(cause);
    }
}

#[test]
fn json_and_sarif_keep_their_shape() {
    let folder =
        Folder::new().file("site.yml", "- import_playbook: my play.yml").file("my play.yml", KNOWN);
    for format in ["json", "sarif"] {
        let checked =
            folder.run(["check", "-i", "web,", "--format", format, "site.yml"]).exits_with(4);
        let version = format!("\"version\": \"{}\"", env!("CARGO_PKG_VERSION"));
        assert_snapshot(
            &format!("check_{format}"),
            &checked.to_string().replace(&version, "[VERSION]"),
        );
    }
}
