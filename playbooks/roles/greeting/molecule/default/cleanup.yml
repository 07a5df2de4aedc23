- name: Clean up
  hosts: all
  gather_facts: false
  tasks:
    - name: Remove the folder
      ansible.builtin.file:
        path: "{{ greeting_folder }}"
        state: absent
