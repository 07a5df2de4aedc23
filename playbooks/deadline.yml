# A job that overruns is stopped, says so, and keeps what it had printed.
- name: A deadline
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Migrate, or give up
      block:
        - name: Run a migration that hangs
          ansible.builtin.shell: echo "step 1 done"; sleep 600
          async: 2
          poll: 15
          register: migration

      rescue:
        - name: Check that it was the deadline
          ansible.builtin.assert:
            that:
              - migration is timedout
              - migration.stdout == 'step 1 done'
            success_msg: "It timed out after '{{ migration.stdout }}'"
