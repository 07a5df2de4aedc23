includes_differ_by_host:
  play: |
    - hosts: a,b,c
      tasks:
        - include_tasks: "{{ group_names[0] }}.yml"
        - {include_tasks: {file: item.yml, apply: {when: item != n}}, loop: [1, 2]}
        - {import_tasks: even.yml, when: n > 1}
  files:
    odd.yml: "[debug: msg=odd]"
    even.yml: "[debug: msg=even]"
    item.yml: "[debug: 'msg=x{{ item }}']"
roles_run_once_unless_they_differ:
  play: |
    - hosts: a
      roles: [web, base, {role: base, level: 2}, db]
      tasks:
        - import_role: name=base
        - include_role: {name: web, tasks_from: other}
  files:
    roles/base/tasks/main.yml: "[debug: 'msg=base{{ level | default(0) }}']"
    roles/web/meta/main.yml: "dependencies: [base]"
    roles/web/tasks/main.yml: "[debug: msg=web, meta: end_role, debug: msg=never]"
    roles/web/tasks/other.yml: "[debug: 'msg={{ role_name }}']"
    roles/db/meta/main.yml: "dependencies: [base, {role: base, level: 3}]"
tags:
  flags: [--tags, "x,y", --skip-tags, z]
  play: |
    - hosts: a
      roles: [{role: r, tags: x}]
      tasks:
        - {debug: msg=untagged}
        - {debug: msg=always, tags: always}
        - {debug: msg=never, tags: [never, y]}
        - {debug: msg=skipped, tags: [x, z]}
        - {include_tasks: tagged.yml, tags: x}
        - {import_tasks: tagged.yml, tags: x}
  files:
    roles/r/tasks/main.yml: "[debug: msg=role]"
    tagged.yml: "[debug: msg=plain, {debug: msg=own, tags: y}]"
start_at_task:
  flags: [--start-at-task, sec*, --limit, odd]
  play: |
    - hosts: all
      tasks: [{name: first, debug: }]
    - import_playbook: other.yml
      vars: {word: imported}
  files:
    other.yml: |
      - hosts: all
        order: reverse_sorted
        tasks: [{name: first, debug: }, {name: second, debug: "msg={{ word }}"}]
      - hosts: all
        tasks: [{name: first, debug: }]
the_inventory_grows:
  play: |
    - hosts: all
      tasks:
        - group_by: key=size_{{ n % 2 }} parents=sized
        - {add_host: "name={{ item }} groups=new ansible_connection=local n=9", loop: [x, y]}
    - hosts: size_1:new:!c
      tasks: [debug: "msg={{ group_names | join('+') }}"]
    - hosts: nothing
ways_to_call:
  play: |
    - hosts: a
      module_defaults: {debug: {msg: default}}
      vars: {words: {msg: templated}}
      tasks:
        - debug:
        - debug: {msg: "{{ omit }}"}
        - action: debug msg=action
        - action: {module: "{{ 'de' ~ 'bug' }}", msg: map}
        - local_action: debug msg=local
        - {debug: , args: "{{ words }}"}
        - {debug: , module_defaults: {ansible.builtin.debug: {}}}
        - {debug: "msg=x{{ item }}", with_items: [[1], 2], loop_control: {label: "<{{ item }}>"}}
a_role_that_failed_halfway_runs_again:
  play: |
    - hosts: a
      tasks:
        - block: [import_role: name=web]
          rescue: [set_fact: mended=true]
        - import_role: name=web
        - import_role: name=web
  files:
    roles/web/meta/main.yml: "dependencies: [base]"
    roles/base/tasks/main.yml: "[debug: msg=begun, assert: that='mended is defined', debug: msg=done]"
task_files_of_one_name:
  play: |
    - hosts: a
      roles: [r]
      tasks: [import_tasks: one/list.yml]
  files:
    roles/r/tasks/main.yml: "[include_tasks: sub/list.yml]"
    roles/r/tasks/sub/list.yml: "[include_tasks: same.yml, import_tasks: same.yml]"
    roles/r/tasks/sub/same.yml: "[debug: msg=role-sub]"
    roles/r/tasks/same.yml: "[debug: msg=role]"
    one/list.yml: "[include_tasks: same.yml, include_tasks: two/list.yml]"
    one/same.yml: "[debug: msg=one]"
    one/two/list.yml: "[include_tasks: same.yml, import_tasks: alone.yml]"
    one/two/same.yml: "[debug: msg=two]"
    one/two/alone.yml: "[debug: msg=alone]"
    same.yml: "[debug: msg=top]"
the_hosts_of_a_play_follow_the_inventory:
  flags: [-i, more]
  play: |
    - hosts: a,spare
      gather_facts: false
      order: reverse_sorted
      vars: {shown: "{{ ansible_play_hosts_all | join }}-{{ ansible_play_batch | join }}"}
      tasks:
        - {copy: {dest: more, content: "[spare]\nd\ne\n"}, run_once: true}
        - meta: refresh_inventory
        - {debug: "msg={{ shown }}", run_once: true}
        - {add_host: "name={{ item }} marked=1", loop: [x, b, a]}
        - {debug: "msg={{ shown }}", run_once: true}
  files:
    more: "[spare]\nd\n"
hosts_that_come_to_nothing:
  play: |
    - {name: Empty, hosts: "{{ groups.ungrouped }}", tasks: [debug: msg=wrong]}
    - {name: Default, hosts: "{{ groups.nope | default([]) }}", tasks: [debug: msg=wrong]}
    - {name: Omitted, hosts: "{{ nope | default(omit) }}", tasks: [debug: msg=wrong]}
    - {name: Nothing, hosts: "{{ none }}", tasks: [debug: msg=wrong]}
    - {hosts: a, tasks: [debug: "msg=none{{ query('inventory_hostnames') | join }}"]}
an_import_hands_no_verdict_down:
  play: |
    - hosts: a
      tasks:
        - {import_tasks: passes.yml, changed_when: true, failed_when: true, until: false}
        - {import_tasks: fails.yml, failed_when: false, retries: 1, delay: 0}
  files:
    passes.yml: "[debug: msg=passes]"
    fails.yml: "[fail: ]"
only_the_first_batch_starts_late:
  flags: [--start-at-task, second]
  play: |
    - {hosts: all, serial: 2, tasks: [{name: first, debug: }, {name: second, debug: }]}
a_cleared_host_is_listed_only_from_the_next_play:
  play: |
    - hosts: a,b
      tasks:
        - {fail: , when: n == 1}
        - meta: clear_host_errors
        - debug: "msg={{ ansible_play_hosts | join }}{{ ansible_play_batch | join }}"
    - {hosts: "a,b", tasks: [debug: "msg={{ ansible_play_hosts | sort | join }}"]}
a_delegate_keeps_its_facts_until_it_is_added:
  play: |
    - hosts: a
      tasks:
        - {set_fact: {kept: 1}, delegate_to: later, delegate_facts: true}
        - add_host: name=later
        - group_by: {key: two words}
        - debug: {msg: "{{ hostvars.later.kept }} {{ group_names | join(',') }}"}
