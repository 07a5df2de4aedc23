# Ansible drops b here, and passes over its `always`.
run_once_takes_no_other_host_into_a_rescue:
  play: |
    - hosts: a,b
      tasks:
        - block: [{fail: , when: n == 1}]
          rescue:
            - block: [{fail: , run_once: true}]
              rescue: [debug: msg=inner]
        - block: [{fail: , when: n == 1}]
          rescue: [debug: msg=outer, {fail: , run_once: true}]
          always: [debug: msg=always]
        - debug: msg=never
