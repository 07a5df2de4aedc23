# A waiter that slept through its interval would make this take an hour.
- hosts: all
  gather_facts: false
  tasks:
    - {command: sleep 0.3, async: 3600, poll: 3600, register: polled}
    - {stat: {path: "{{ polled.results_file }}"}, register: record}
    - {command: sleep 0.5, async: 3600, poll: 0, register: job}
    - async_status: {jid: "{{ job.ansible_job_id }}"}
      register: joined
      until: joined is finished
      retries: 1
      delay: 3600
    - {shell: umask, async: -1, poll: 3600, register: unlimited}
    - {command: "false", async: 60, poll: 3600, check_mode: true, register: checked}
    - {command: no-such-program, async: 60, poll: 0, register: doomed}
    - assert:
        that:
          - polled.job_state == 'finished' and not record.stat.exists
          - joined.rc == 0 and not joined.timed_out
          - unlimited.stdout == '0022'
          - checked is skipped and checked is finished
          - doomed is started and doomed is changed
