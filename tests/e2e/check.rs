//! `understudy check` and `understudy graph`.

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
    - include_tasks: "{{ ansible_os_family }}.yml"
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
