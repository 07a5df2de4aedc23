- name: Results
  hosts: [one, two]
  gather_subset: [min]
  vars_prompt:
    - {name: answer, prompt: Which colour, private: false}
  roles: [web]
  tasks:
    - name: Skip one host
      debug: {var: inventory_hostname}
      when: inventory_hostname == 'one'
    - name: Loop
      command: test {{ item }} = a
      with_items: [a, b, c]
      when: item != 'c'
      ignore_errors: true
    - name: Hide a secret
      command: echo hunter2
      no_log: true
    - name: Hide a loop of secrets
      debug: {msg: "{{ item }}"}
      loop: [hunter2]
      no_log: true
    - include_tasks: included.yml
      loop: [x, y]
    - meta: flush_handlers
    - name: Retry
      command: "false"
      register: tried
      until: tried is success
      retries: 1
      delay: 0
      ignore_errors: true
    - block:
        - fail: {msg: on purpose}
      rescue:
        - set_stats: {data: {release: 7}, aggregate: false}
    - name: Show a diff
      copy: {content: "new\n", dest: "{{ playbook_dir }}/{{ inventory_hostname }}.txt"}
      diff: true
      check_mode: true
    - name: Remember
      set_fact: {colour: "{{ answer }}", cacheable: true}
- hosts: nobody
- name: Batches
  hosts: all
  serial: 1
  gather_facts: false
  tasks:
    - name: Job
      command: sleep 1.5
      async: 20
      poll: 1
      when: inventory_hostname == 'one'
    - meta: noop
    - name: Failing job
      command: "false"
      async: 20
      poll: 1
      when: inventory_hostname == 'two'
