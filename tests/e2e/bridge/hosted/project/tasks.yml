# It checks itself, and passes under ansible-playbook too.
- hosts: far,near
  gather_subset: ["!all", "!min", user]
  vars:
    greeting: hello
    file: "{{ playbook_dir }}/{{ inventory_hostname }}.txt"
  module_defaults:
    stat: {checksum_algorithm: md5}
  tasks:
    - {template: {src: greeting.j2, dest: "{{ file }}"}, notify: Count}
    - {copy: {content: other, dest: "{{ file }}"}, check_mode: true, diff: true, register: dry}
    - {stat: {path: "{{ file }}"}, register: found}
    - shell: echo "$WORD" '{{ "{{ 1 }}" }}'; exit 3
      environment: {WORD: "{{ greeting }}"}
      register: said
      failed_when: said.rc != 3
    - {raw: echo $0, delegate_to: far, register: delegated}
    - {command: echo hunter2, no_log: true}
    - assert:
        that:
          - ansible_facts.user_uid is number
          - dry is changed
          - found.stat.checksum == ('hello ' ~ inventory_hostname ~ '\n') | hash('md5')
          - said.stdout_lines == ['hello {' ~ '{ 1 }' ~ '}']
          - delegated.stdout is search('sh')
  handlers:
    - {name: Count, debug: {msg: "handled {{ inventory_hostname }}"}}
