# Bytes that are not UTF-8 come back from a job or from `raw`, and go out again as they were.
- hosts: all
  gather_facts: false
  tasks:
    - {shell: printf 'caf\351', async: 60, poll: 60, register: job}
    - {shell: printf 'caf\351'; sleep 60, async: 2, poll: 60, register: stopped, ignore_errors: true}
    - {raw: printf 'caf\351', register: plain}
    - raw: printf %s {{ item.stdout }} | od -An -tx1
      loop: ["{{ job }}", "{{ stopped }}", "{{ plain }}"]
      register: back
      failed_when: back.stdout | trim != '63 61 66 e9'
