//! Loops over SSH, whose items are sent ahead, give what they would give one by one.

use crate::support::Sshd;

#[test]
fn items_run_in_order_and_see_what_came_before() {
    let play = r#"
        - hosts: all
          gather_facts: no
          vars:
            log: "{{ playbook_dir }}/log"
            previous: "{{ chain.stdout | default('') }}"
          tasks:
            - shell: printf {{ item }} >> {{ log }}; test {{ item }} != 2
              loop: [1, 2, 3, 4]
              when: item != 3
              register: all
              ignore_errors: true
            - assert:
                that:
                  - lookup('file', log) == '124'
                  - all.results | select('failed') | map(attribute='item') | list == [2]
                  - all.results[2] is skipped
            - {command: "echo {{ previous }}{{ item }}", loop: [a, b, c], register: chain}
            - assert: {that: "chain.results[-1].stdout == 'abc'"}
            - copy: {content: "{{ lookup('pipe', 'cat ' ~ log) }}{{ item }}", dest: "{{ log }}"}
              loop: [5, 6, 7]
            - assert: {that: "lookup('file', log) == '124567'"}
            - {command: "echo {{ 1 / item }}", loop: [1, 0, 2], ignore_errors: true, register: divided}
            - assert: {that: "divided.results | map(attribute='failed') | list == [false, true, false]"}
    "#;
    Sshd::start().folder(&["web"]).play(play, []).succeeds();
}
