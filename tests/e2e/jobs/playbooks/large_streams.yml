- hosts: all
  gather_facts: false
  tasks:
    - command: {cmd: cat, stdin: "{{ 'x' * 600000 }}"}
      register: echoed
    - shell: head -c 17000000 /dev/zero | tr '\0' x
      register: flood
    - assert:
        that:
          - echoed.stdout | length == 600000
          - flood.rc == 0 and flood.output_truncated
          - flood.stdout | length == 16 * 1024 * 1024
