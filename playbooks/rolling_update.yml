# Updates four hosts two at a time. They are all this machine, and nothing on it changes.
- name: Make up a fleet
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Add the web servers
      ansible.builtin.add_host:
        name: web{{ item }}
        groups: web
        ansible_connection: local
      loop: "{{ range(1, 5) }}"

- name: Roll the release out
  hosts: web
  serial: 2
  throttle: 1
  gather_facts: false
  tasks:
    - name: Install it
      ansible.builtin.command: echo 2.0
      register: installed
      notify: Restart

    - name: Check the batch
      ansible.builtin.assert:
        that: ansible_play_batch | map('extract', hostvars, ['installed', 'stdout']) | list == ['2.0', '2.0']
        quiet: true
      run_once: true

  handlers:
    - name: Restart
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} runs {{ installed.stdout }}"
