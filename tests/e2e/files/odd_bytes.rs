//! Names and text that are not UTF-8, where the generated cases do not reach.

use crate::support::Folder;

#[test]
fn bytes_survive_in_facts_tables_and_temporary_names() {
    let playbook = r#"
- hosts: all
  gather_facts: false
  vars:
    odd: "{{ 'Y2Fm6Q==' | b64decode }}"
    here: "{{ playbook_dir }}/{{ odd }}"
  tasks:
    - file: {path: "{{ here }}", state: directory}
    - copy: {dest: "{{ here }}/{{ odd }}.fact", content: "[a]\nb={{ odd }}\n"}
    - setup: {fact_path: "{{ here }}", gather_subset: ['!all', '!min', local]}
    - copy: {dest: "{{ playbook_dir }}/fact", content: "{{ ansible_local[odd].a.b }}"}
    - cron: {cron_file: "{{ here }}/cron", name: job, user: root, job: "{{ odd }}"}
    - mount: {fstab: "{{ here }}/fstab", path: "/{{ odd }}", src: a, fstype: b, state: present}
    - tempfile: {path: "{{ here }}", prefix: "{{ odd }}"}
      register: made
    - file: {path: "{{ made.path }}", state: absent}
    - shell: cat fact caf*/cron caf*/fstab >all; ls caf* | wc -l >>all
      args: {chdir: "{{ playbook_dir }}"}
"#;
    let folder = Folder::new();
    folder.play(playbook, []).succeeds();
    let expected = b"caf\xe9#Ansible: job\n* * * * * root caf\xe9\na /caf\xe9 b defaults 0 0\n3\n";
    assert_eq!(std::fs::read(folder.path("all")).unwrap(), expected);
}
