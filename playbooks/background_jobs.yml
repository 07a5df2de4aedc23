# Starts three jobs side by side, does something else, and then joins them.
- name: Background jobs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start a job for each region
      ansible.builtin.shell: sleep 1; echo "{{ item }} is backed up"
      loop: [north, south, west]
      async: 60
      poll: 0
      register: started

    - name: Do other work meanwhile
      ansible.builtin.debug:
        msg: "{{ started.results | length }} jobs are running"

    # The wait ends when the job does, however long the delay is.
    - name: Wait for the jobs
      ansible.builtin.async_status:
        jid: "{{ job.ansible_job_id }}"
      loop: "{{ started.results }}"
      loop_control:
        loop_var: job
        label: "{{ job.item }}"
      register: joined
      until: joined is finished
      retries: 6
      delay: 10

    - name: Check what they printed
      ansible.builtin.assert:
        that: joined.results | map(attribute='stdout') | list == expected
      vars:
        expected: [north is backed up, south is backed up, west is backed up]
