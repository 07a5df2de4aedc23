- hosts: all
  gather_facts: false
  vars:
    status: {jid: "{{ job.ansible_job_id }}"}
  tasks:
    - &launch
      shell: trap 'echo stopped; exit' TERM; echo begun; echo careful >&2; sleep 600 & wait
      async: 600
      poll: 0
      vars: {understudy_job: sleeper}
      register: job
    - {<<: *launch, register: twin}
    - async_status: "{{ status }}"
      register: running
      until: running.stdout_so_far != '' and running.stderr_so_far != ''
      retries: 600
      delay: 0.1
    - {async_status: "{{ status | combine({'mode': 'cleanup'}) }}", check_mode: true}
    - {async_status: "{{ status | combine({'mode': 'kill'}) }}", check_mode: true, register: checked}
    - {async_status: "{{ status | combine({'mode': 'kill'}) }}", register: killing}
    - {async_status: "{{ status | combine({'mode': 'kill'}) }}", register: again}
    - {async_status: "{{ status }}", register: killed, ignore_errors: true}
    - {<<: *launch, register: successor}
    - async_status: {jid: "{{ successor.ansible_job_id }}", mode: kill}
    - {async_status: "{{ status | combine({'mode': 'cleanup'}) }}", register: cleaned}
    - {async_status: "{{ status }}", register: gone, ignore_errors: true}
    - assert:
        that:
          - twin.ansible_job_id == job.ansible_job_id and twin.attached and twin is not changed
          - running is not finished and running.stdout == '' and running.job_state == 'running'
          - running.stdout_so_far | trim == 'begun' and running.stderr_so_far | trim == 'careful'
          - checked is changed and checked is not finished
          - killing is changed and killing is finished and again is not changed
          - killed is failed and killed.job_state == 'killed' and not killed.timed_out
          - killed.stdout_lines == ['begun', 'stopped']
          - successor.ansible_job_id != job.ansible_job_id
          - cleaned.erased == job.results_file and cleaned is not finished
          - gone.msg == 'could not find job'
