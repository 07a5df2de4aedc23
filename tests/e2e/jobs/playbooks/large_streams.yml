- hosts: all
  gather_facts: false
  tasks:
    - command: {cmd: cat, stdin: "{{ 'x' * 600000 }}"}
      register: echoed
    - shell: head -c 17000000 /dev/zero | tr '\0' x
      register: large
    - command: head -c 268435457 /dev/zero
      register: flood
      ignore_errors: true
      no_log: true
    - assert:
        that:
          - echoed.stdout | length == 600000
          - large.stdout | length == 17000000 and large.output_truncated is undefined
          - flood is failed and flood.rc == 0 and flood.output_truncated
          - flood.msg is search('more than 256 MiB')

    - shell: printf 'caf\351'
      register: latin
    - name: Bytes that are not UTF-8 go back as an argument, a variable and input
      shell: printf %s "$WORD" '{{ latin.stdout }}' "$(cat)" | od -An -tx1 | tr -d ' '
      args: {stdin: "{{ latin.stdout }}"}
      environment: {WORD: "{{ latin.stdout }}"}
      register: returned
    - assert: {that: returned.stdout == '636166e9' * 3}
