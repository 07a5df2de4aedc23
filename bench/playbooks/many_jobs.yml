# 1,000 jobs that all run at once: each waits on a lock that is let go only after the last launch.
- hosts: lab
  gather_facts: false
  tasks:
    - name: Close the gate
      shell: flock ~/gate sh -c 'touch ~/closed; until [ -e ~/open ]; do sleep 0.1; done'
      async: 600
      poll: 0
    - wait_for: {path: ~/closed}
    - shell: flock --shared ~/gate echo {{ item }}
      async: 600
      poll: 0
      loop: "{{ range(1000) | list }}"
      register: started
    - name: Open the gate
      file: {path: ~/open, state: touch}
    - async_status: {jid: "{{ item.ansible_job_id }}"}
      loop: "{{ started.results }}"
      register: joined
      until: joined is finished
      retries: 600
      delay: 1
    - assert:
        that: joined.results | map(attribute='stdout') | map('int') | list == range(1000) | list
        quiet: true
