# Checks itself. Its assertions hold under ansible-playbook 2.22 too.
- hosts: all
  gather_facts: false
  tasks:
    - name: Projections see the item and the results so far
      debug:
      loop: [a, b, c]
      when: seen | default(0) != 1
      register: {seen: _task.loop_result.results | length, last: item, all: _task.loop_result}
    - assert: {that: [seen == 3, last == 'c', 'all.results | select("skipped") | length == 1']}

    - name: The lists of notices are always under _task
      ping:
      failed_when: _task.result.warnings + _task.result.deprecations != []
    - {debug: {var: nothing}, register: it}
    - assert: {that: it.warnings | length == 1}

    - name: A var that is not the user's own
      debug: {var: !unsafe inventory_hostname}
      ignore_errors: true
      register: it
    - assert: {that: it.msg is search 'untrusted'}

    - name: A verdict that cannot be reached
      ping: {data: crash}
      changed_when: 1 / 0
      ignore_errors: true
      register: it
    - assert:
        that:
          - it.msg is search "A 'changed_when' expression failed. Error rendering expression. div"
          - it.changed_when_suppressed_exception is defined

    - name: Arguments from one template
      action: {module: ping, args: "{{ {'data': 'given'} }}"}
      register: it
    - assert: {that: it.ping == 'given'}
    - {ping: "{{ [1] }}", ignore_errors: true, register: it}
    - assert: {that: it.msg is search "must resolve to a 'dict' not 'list'"}

    - name: first_found looks where the task would
      include_vars: "{{ lookup('first_found', 'found.yml') }}"
    - assert: {that: place == 'vars'}
    - name: It passes over an undefined name inside a variable
      debug:
      with_first_found: "{{ names }}"
      vars: {names: ["{{ nothing }}.yml", found.yml]}
      register: it
    - assert: {that: "it.results[0].item is search '/files/found.yml$'"}

    - block: [include_tasks: imports_nothing.yml]
      rescue: [set_fact: {was_rescued: true}]
    - assert: {that: was_rescued}

    - setup: {gather_subset: ["!all"], filter: "*cpe*"}
    - assert:
        that:
          - "'distribution_cpe_name' in ansible_facts"
          - listed | from_json(profile='inventory_legacy') == {'a':'b'}
      vars: {listed: '{"a": {"__ansible_unsafe": "b"}}'}

    - {command: "false", failed_when: true, ignore_errors: true, register: it}
    - assert: {that: [it.exception is defined, it.failed_when_suppressed_exception is defined]}

    - {ping: , timeout: -1, ignore_errors: true, register: it}
    - assert: {that: [it is failed, it is not timedout, "'Timeout -1 is invalid' in it.msg"]}

    - {shell: ulimit -n, vars: {ansible_python_module_rlimit_nofile: 77}, register: it}
    - assert: {that: it.stdout == '77'}
    - {shell: ulimit -n; ulimit -Hn, vars: {ansible_python_module_rlimit_nofile: -1}, register: it}
    - assert: {that: it.stdout_lines | unique | length == 1}
    - {ping: , vars: {ansible_python_module_rlimit_nofile: many}, ignore_errors: true, register: it}
    - assert: {that: [it is failed, "'python_module_rlimit_nofile' in it.msg"]}

    - name: A bad column is a mistake even where no row has the key
      debug: {msg: "{{ lookup('csvfile', 'absent file=found.yml col=one') }}"}
      ignore_errors: true
      register: it
    - assert: {that: [it is failed, "'is no integer' in it.msg"]}

    - {pause: {seconds: 1}, register: it}
    - assert: {that: "it.stop | to_datetime('%Y-%m-%d %H:%M:%S.%f') > it.start | to_datetime('%Y-%m-%d %H:%M:%S.%f')"}

    - name: A label that a skipped item cannot fill costs a warning
      ping:
      loop: [{name: a}, {}]
      loop_control: {label: "{{ item.name }}"}
      when: item.name is defined
      register: it
    - assert: {that: ["it.results[1] is skipped", "'no attribute' in it.results[1].warnings[0]"]}
