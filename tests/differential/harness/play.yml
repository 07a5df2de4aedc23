# Either engine plays this. Scripts run through the pipe lookup, which Ansible starts far sooner
# than a module.
- hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: /usr/bin/python3
    file: "{{ lookup('file', lookup('env', 'CASES')) | from_yaml }}"
    only: "{{ lookup('env', 'ONLY') | split(',') | select | list }}"
  tasks:
    - name: Set up what the cases share
      set_fact:
        cases: "{{ file.cases }}"
        outcomes: {}
        printed: "{{ lookup('pipe', 'set -e; ' ~ file.setup | default('true')) }}"

    - include_tasks: case.yml
      loop: "{{ only or cases | list }}"
      loop_control:
        loop_var: case_name

    - name: Write the outcomes
      copy:
        content: "{{ outcomes | to_json }}"
        dest: /differential/outcomes.json
