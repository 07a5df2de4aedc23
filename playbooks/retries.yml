# Tries a command again until its output says that it is ready.
- name: Retries
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Make a counter
      ansible.builtin.tempfile:
      register: counter
      notify: Remove the counter

    - name: Wait for the third try
      ansible.builtin.shell: echo try >> {{ counter.path | quote }}; wc -l < {{ counter.path | quote }}
      register: tries
      until: tries.stdout | int >= 3
      retries: 5
      delay: 0

    - name: Check the count
      ansible.builtin.assert:
        that: tries.attempts == 3

  handlers:
    - name: Remove the counter
      ansible.builtin.file:
        path: "{{ counter.path }}"
        state: absent
