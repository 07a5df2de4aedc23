use crate::support::Folder;

#[test]
fn service_hands_systemd_the_options_that_it_knows() {
    let playbook = r#"
- hosts: localhost
  gather_facts: false
  environment: {PATH: "{{ playbook_dir }}/bin:/usr/bin:/bin"}
  module_defaults: {systemd: {no_block: true}}
  tasks:
    - set_fact: {service_mgr: systemd, cacheable: true}
    - service: {name: web, state: started, daemon_reload: true, sleep: 3}
"#;
    let systemctl = "#!/bin/sh\necho \"$*\" >>\"${0%/*}/calls\"\n\
                     printf 'LoadState=loaded\\nActiveState=inactive\\n'\n";
    let folder = Folder::new().script("bin/systemctl", systemctl);
    folder.play(playbook, []).succeeds().says("Ignoring \"sleep\"");
    let calls = "--no-block daemon-reload\n--no-block show web\n--no-block start web\n";
    assert_eq!(folder.read("bin/calls"), calls);
}

#[test]
fn a_fact_can_name_only_a_package_manager() {
    let playbook = r#"
- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact: {pkg_mgr: ping, cacheable: true}
    - package:
"#;
    Folder::new().play(playbook, []).exits_with(2).says("Could not detect a package manager");
}

#[test]
fn another_package_manager_needs_the_bridge() {
    let playbook = r#"
- hosts: localhost
  gather_facts: false
  vars: {ansible_package_use: zypper}
  tasks: [package: {name: a}]
"#;
    Folder::new().env("UNDERSTUDY_PYTHON", "none").play(playbook, []).exits_with(2).says("zypper");
}
