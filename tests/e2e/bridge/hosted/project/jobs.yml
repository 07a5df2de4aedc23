- hosts: far
  gather_facts: false
  tasks:
    - {command: echo left, async: 60, poll: 0, register: left}
    - {command: echo polled, async: 60, poll: 1, register: polled}
    - {async_status: {jid: "{{ left.ansible_job_id }}"}, register: later, until: later is finished, retries: 60, delay: 1}
    - {command: sleep 20, async: 1, poll: 1, register: late, ignore_errors: true}
    - assert:
        that:
          - later.stdout == 'left'
          - polled.stdout == 'polled' and polled.results_file is not exists
          - late is failed
