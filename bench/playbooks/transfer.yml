# Moves the file `source` to `destination` with the module `direction`, and shows the agent's peak memory.
- hosts: lab
  gather_facts: false
  tasks:
    - copy: {src: "{{ source }}", dest: "{{ destination }}"}
      when: direction == 'copy'
    - fetch: {src: "{{ source }}", dest: "{{ destination }}", flat: true}
      when: direction == 'fetch'
    - shell: grep VmHWM /proc/$PPID/status
      register: peak
    - debug: {var: peak.stdout}
