- hosts: all
  gather_facts: false
  vars:
    users: [{name: ann, key: "{{ word }}"}]
  ignore_errors: true
  tasks:
    - command: echo {{ item.key | upper }} {{ item.key }}
      loop: "{{ users }}"
      loop_control: &labelled {label: "{{ item.name }}", extended: true}
    - {set_fact: {key: "{{ item.key }}"}, loop: "{{ users }}", loop_control: *labelled}
    - {ping: , when: false, loop: "{{ users }}", loop_control: *labelled}
    - {debug: {msg: hello}, loop: "{{ users }}", loop_control: *labelled}
    - {fail: {msg: "{{ item.name }} has failed"}, loop: "{{ users }}", loop_control: *labelled}
    - {ping: , loop: "{{ users }}", loop_control: {label: "{{ item.misspelt }}"}}
    - shell: echo {{ item.key }}; test -e tried || { touch tried; sleep 1.5; false; }
      async: 60
      poll: 1
      retries: 1
      delay: 0
      loop: "{{ users }}"
      loop_control: *labelled
