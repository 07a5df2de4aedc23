//! Where the modules put their files, and the files that they keep on the way.

use crate::support::Folder;

#[test]
fn an_archive_waits_near_remote_tmp_and_leaves_nothing_there() {
    let playbook = r#"
- hosts: all
  gather_facts: false
  vars: {ansible_remote_tmp: "{{ playbook_dir }}/roomy/not/made"}
  tasks:
    - shell: mkdir roomy out; tar cf packed.tar packed
      args: {chdir: "{{ playbook_dir }}"}
    - unarchive: {src: packed.tar, dest: "{{ playbook_dir }}/out"}
      register: unpacked
    - assert:
        that: [unpacked.src.startswith(playbook_dir ~ '/roomy/'), unpacked.src is not exists]
"#;
    let folder = Folder::new().file("packed", "text");
    folder.play(playbook, []).succeeds();
    assert_eq!(folder.read("out/packed"), "text");
}

#[test]
fn a_tilde_that_an_action_expands_is_the_accounts_home() {
    let playbook = r#"
- hosts: all
  gather_facts: false
  environment: {HOME: /elsewhere}
  tasks:
    - shell: mkdir out; tar cf packed.tar parts
      args: {chdir: "{{ playbook_dir }}"}
    - template: {src: parts/one, dest: ~/rendered}
    - assemble: {src: parts, dest: ~/assembled, remote_src: false}
    - unarchive: {src: packed.tar, dest: ~/out}
    - fetch: {src: ~/rendered, dest: fetched, flat: true}
"#;
    let folder = Folder::new().file("parts/one", "text");
    folder.play(playbook, []).succeeds();
    let made = ["rendered", "assembled", "out/parts/one", "fetched"].map(|name| folder.read(name));
    assert_eq!(made, ["text"; 4]);
}

#[test]
fn the_suffix_of_a_temporary_file_holds_no_path() {
    let playbook = "- {hosts: all, gather_facts: false, tasks: [tempfile: {suffix: /../stray}]}";
    Folder::new().play(playbook, []).exits_with(2).says("suffix must be a valid file name");
}

#[test]
fn a_file_that_cannot_be_seen_does_not_count_as_absent() {
    let playbook = r#"
- hosts: all
  gather_facts: false
  tasks:
    - file: {path: "{{ playbook_dir }}/shut", mode: "0700"}
    - {file: {path: "{{ playbook_dir }}/shut/a", state: absent}, become: true, become_user: daemon}"#;
    let folder = Folder::new().file("shut/a", "there");
    folder.play(playbook, []).exits_with(2).says("Could not inspect").says("Permission denied");
    assert_eq!(folder.read("shut/a"), "there");
}

#[test]
fn a_kernel_file_is_a_source_like_any_other() {
    let playbook = r#"
- hosts: all
  gather_facts: false
  tasks:
    - copy: {src: /proc/sys/kernel/ostype, dest: "{{ playbook_dir }}/copy", remote_src: true}
      loop: [first, second]
      register: runs
    - assert: {that: "runs.results | map(attribute='changed') == [true, false]"}
"#;
    let folder = Folder::new();
    folder.play(playbook, []).succeeds();
    assert_eq!(folder.read("copy"), "Linux\n");
}
