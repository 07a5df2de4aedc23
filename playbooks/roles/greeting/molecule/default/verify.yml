- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Read the greeting
      ansible.builtin.slurp:
        src: "{{ greeting_folder }}/greeting.txt"
      register: greeting

    - name: Everybody is greeted
      ansible.builtin.assert:
        that: (greeting.content | b64decode).splitlines() == ['Hello, web!', 'Hello, db!']

    - name: The handler has recorded its checksum
      ansible.builtin.command:
        cmd: sha256sum --check greeting.sha256
        chdir: "{{ greeting_folder }}"
      changed_when: false
