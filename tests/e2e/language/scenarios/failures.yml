rescue_and_always_keep_step:
  play: |
    - hosts: all
      tasks:
        - block:
            - {name: first, fail: , when: n == 1}
            - block: [{name: second, fail: , when: n == 2}]
              always: [{name: inner always, debug: msg=inner}]
            - {name: third, debug: msg=third}
          rescue:
            - debug: msg={{ ansible_failed_task.name }}
            - {name: again, fail: , when: n == 2}
          always: [{name: outer always, debug: msg=outer}]
        - debug: msg={{ ansible_play_hosts | join }}
    - hosts: all
      tasks: [debug: "msg={{ ansible_play_hosts_all | join }}"]
a_batch_lists_its_current_and_its_failed_hosts:
  play: |
    - hosts: all
      tasks:
        - {fail: , when: n == 2}
        - {meta: end_host, when: n == 3}
        - debug: msg={{ ansible_current_hosts | join }}-{{ ansible_failed_hosts | join }}
    - hosts: all
      tasks: [debug: "msg=-{{ ansible_failed_hosts | join }}"]
any_errors_fatal_stops_every_host:
  play: |
    - hosts: all
      any_errors_fatal: true
      tasks:
        - block: [{fail: , when: n == 2}, debug: msg=never]
          rescue: [debug: msg=rescued]
        - {fail: , when: n == 3}
        - debug: msg=never
    - hosts: all
      tasks: [debug: msg=never]
max_fail_percentage_is_per_batch:
  play: |
    - hosts: a,b,c
      serial: [1, 2]
      max_fail_percentage: 49
      tasks: [{fail: , when: n == 2}, debug: msg=after]
    - hosts: all
      tasks: [debug: msg=never]
a_failed_batch_ends_the_playbook:
  play: |
    - hosts: a,b,c
      serial: 34%
      tasks: [{fail: , when: n == 2}]
run_once_fails_for_all:
  play: |
    - hosts: all
      tasks:
        - {debug: msg=once, run_once: true, register: once}
        - debug: msg={{ once.msg }}
        - {fail: , run_once: true}
        - debug: msg=never
unreachable_hosts:
  play: |
    - hosts: a,b
      vars: {closed: {ansible_connection: ssh, ansible_port: 1}}
      tasks:
        - {add_host: "{{ closed | combine({'name': '127.0.0.1'}) }}"}
        - {ping: , delegate_to: 127.0.0.1, ignore_unreachable: true, register: result, when: n == 1}
        - debug: msg=is-{{ result is unreachable }}
        - block: [{ping: , delegate_to: 127.0.0.1, when: n == 1}]
          always: [debug: msg=always]
        - meta: clear_host_errors
    - hosts: a
      tasks: [debug: msg=back]
loops_and_conditions:
  play: |
    - hosts: a
      tasks:
        - {fail: , loop: [1, 2], when: item == 1, ignore_errors: true, register: looped}
        - debug: msg={{ looped.msg }}
        - {debug: , loop: "{{ nope }}", when: nope is defined}
        - {debug: , loop: []}
        - {ping: , until: false, retries: 1, delay: 0, failed_when: false, register: tried}
        - debug: msg=is-{{ tried is failed }}
        - {command: "false", failed_when: false, changed_when: false}
        - {debug: "msg=x{{ item }}", loop: [1, 2, 3], loop_control: {break_when: item == 2}}
        - {fail: , loop: [1, 2], ignore_errors: "{{ item == 1 }}"}
meta_ends:
  play: |
    - hosts: a,b,c
      serial: 2
      tasks:
        - {meta: end_host, when: n == 1}
        - debug: msg={{ ansible_play_batch | join }}
        - meta: end_batch
        - debug: msg=never
    - hosts: a,b,c
      serial: 1
      tasks: [debug: msg=first, meta: end_play]
    - hosts: a
      tasks:
        - block: [fail: ]
          always: [meta: clear_host_errors]
        - debug: msg=forgiven
