use crate::support::Folder;

#[test]
fn facts_agree_with_the_hosts_own_tools() {
    let playbook = r#"
- hosts: localhost
  tasks:
    - assert:
        that:
          - ansible_kernel == lookup('pipe', 'uname -r')
          - ansible_facts.nodename == lookup('pipe', 'uname -n')
          - ansible_user_uid == lookup('pipe', 'id -u') | int
          - ansible_processor_nproc == lookup('pipe', 'nproc') | int
          - ansible_lo.ipv4.address == '127.0.0.1' and 'lo' in ansible_interfaces
          - ansible_memtotal_mb > ansible_memfree_mb
          - ansible_date_time.epoch | int <= lookup('pipe', 'date +%s') | int
          - gather_subset == ['all'] and module_setup
"#;
    Folder::new().play(playbook, []).succeeds();
}

#[test]
fn a_play_chooses_its_subsets_and_its_local_facts() {
    let playbook = r#"
- hosts: localhost
  gather_subset: ['!all', network]
  fact_path: "{{ playbook_dir }}/facts.d"
  tasks:
    - assert:
        that:
          - ansible_interfaces is defined and ansible_mounts is undefined
          - ansible_local.text == {'main':{'key':'1'} }
          - ansible_local.program.marks == '{' ~ '{ 1 + 1 }' ~ '}'
    - setup: {filter: [system, ansible_os_*]}
      register: filtered
    - assert:
        that: filtered.ansible_facts | list == ['ansible_os_family', 'ansible_system']
"#;
    let folder = Folder::new()
        .file("facts.d/text.fact", "[main]\nKey = 1\n")
        .file("facts.d/broken.fact", "nonsense")
        .script("facts.d/program.fact", "#!/bin/sh\necho '{\"marks\": \"{{ 1 + 1 }}\"}'\n");
    folder.play(playbook, []).succeeds().says("error loading facts as JSON or ini");
}

#[test]
fn other_fact_modules_are_merged_and_their_failures_named() {
    let playbook = r#"
- hosts: localhost
  gather_facts: false
  tasks:
    - gather_facts: {gather_subset: min}
      vars: {ansible_facts_modules: [smart, getent]}
      module_defaults: {getent: {database: passwd, key: root}}
    - assert:
        that: [getent_passwd.root.1 == '0', ansible_system == 'Linux', ansible_mounts is undefined]
    - gather_facts: {gather_subset: nonsense}
      register: bad
      ignore_errors: true
    - assert:
        that: "'Bad subset' in bad.failed_modules['ansible.legacy.setup'].msg"
"#;
    Folder::new().play(playbook, []).succeeds();
}

#[test]
fn smart_gathering_does_not_take_a_partial_setup_for_its_own() {
    let playbook = r#"
- {hosts: localhost, gather_facts: false, tasks: [setup: {gather_subset: min}]}
- {hosts: localhost, tasks: [assert: {that: ansible_mounts is defined}]}
- {hosts: localhost, gather_subset: [min], tasks: [assert: {that: "gather_subset == ['all']"}]}
"#;
    Folder::new().env("ANSIBLE_GATHERING", "smart").play(playbook, []).succeeds();
}
