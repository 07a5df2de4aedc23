- hosts: all
  gather_facts: false
  tasks:
    - name: Overrun with a child that has left the session and its environment, and ignores SIGTERM
      shell: (trap '' TERM; exec env -i setsid sleep 600 >&- 2>&-) & echo $!; sleep 600
      async: 2
      poll: 60
      register: overrun
      ignore_errors: true
    - name: Finish, and leave a daemon
      shell: setsid sleep 600 >&- 2>&- & echo $!
      async: 60
      poll: 60
      register: finished
    - shell: grep -s '^State:' /proc/{{ overrun.stdout | int }}/status; kill {{ finished.stdout | int }}
      register: left
    - assert:
        that:
          - overrun is timedout and overrun.stdout | int > 0
          - "'sleeping' not in left.stdout"
