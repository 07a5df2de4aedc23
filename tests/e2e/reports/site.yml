- name: Site <&>
  hosts: all
  gather_facts: false
  tasks:
    - name: Write
      copy: {content: "<b>{{ inventory_hostname }}</b>\n", dest: "{{ inventory_hostname }}.txt"}
      diff: true
    - name: Job
      command: "true"
      async: 30
      poll: 1
    - name: Hidden
      shell: echo {{ word }}; false
      no_log: true
      ignore_errors: true
    - name: Check
      fail: {msg: "<script>\e[2J\"</script>"}
      when: inventory_hostname == 'b'
