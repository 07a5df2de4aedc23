# Ansible passes this too.
- hosts: all
  gather_facts: false
  tasks:
    - name: Run each case
      action: "{{ item.module | default('command') }}"
      args: "{{ item.args }}"
      environment: {WORD: "two words"}
      ignore_errors: true
      register: ran
      loop:
        - args: {cmd: 'printf %s, $WORD "a b" ${NOPE} *'}
          gives: {stdout: "two words,a b,${NOPE},*,", cmd: [printf, "%s,", $WORD, a b, "${NOPE}", "*"], changed: true}
        - args: {argv: [echo, 1, true, $WORD], expand_argument_vars: false}
          gives: {stdout: 1 True $WORD}
        - args: {cmd: no-such-program a}
          gives: {rc: 2, changed: false, failed: true, msg: Error executing command., cmd: no-such-program a}
        - args: {cmd: /etc/passwd}
          gives: {rc: 13, failed: true}
        - args: {chdir: /}
          gives: {msg: "one of the following is required: _raw_params, cmd, argv"}
        - args: {cmd: a, argv: [b]}
          gives: {msg: "parameters are mutually exclusive: _raw_params|cmd|argv"}
        - args: {cmd: "echo 'a"}
          gives: {failed: true}
        - args: {cmd: pwd, chdir: /etc/passwd}
          gives: {rc: null, msg: Unable to change directory before execution.}
        - args: {cmd: "false", creates: pass*, chdir: /etc}
          gives: {rc: 0, changed: false, stdout: "skipped, since pass* exists", start: null}
        - args: {cmd: "false", removes: /no/such/file}
          gives: {msg: "Did not run command since '/no/such/file' does not exist"}
        - args: {cmd: cat, stdin: "a\r\n\n", strip_empty_ends: false}
          gives: {stdout: "a\r\n\n\n", stdout_lines: [a, "", ""]}
        - args: {cmd: wc -c, stdin: abc, stdin_add_newline: false}
          gives: {stdout: "3"}
        - module: shell
          args: {cmd: "echo $0 $WORD; echo e >&2; exit 3"}
          gives: {rc: 3, stdout: /bin/sh two words, stderr: e, changed: true, msg: The command exited with a non-zero return code.}
        - module: shell
          args: {cmd: echo $0, executable: /bin/bash}
          gives: {stdout: /bin/bash, cmd: echo $0}
        - module: shell
          args: {cmd: kill -9 $$}
          gives: {rc: -9, failed: true}
        - module: ping
          args: {data: there}
          gives: {ping: there, changed: false}
        - module: ping
          args: {data: crash}
          gives: {msg: "Task failed: Module failed: boom"}
    - assert:
        that: item == item | combine(item.item.gives)
        quiet: true
      loop: "{{ ran.results }}"
      loop_control: {label: "{{ item.item.args }}"}

    - check_mode: true
      block:
        - {command: "false", register: unknown}
        - {command: false creates=/no/such/file, register: needed}
        - {command: false creates=/etc/passwd, register: needless}
    - {shell: echo $0, vars: {ansible_shell_executable: /bin/bash}, register: chosen}
    - assert:
        that:
          - unknown is skipped and unknown is not changed
          - needed is changed and needed is not skipped
          - needless.msg == "Would not run command since '/etc/passwd' exists"
          - chosen.stdout == '/bin/bash'
