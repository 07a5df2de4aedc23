# Each step notes its start and its end in the host's ledger, which no fault touches.
- hosts: all
  gather_facts: false
  strategy: free
  ignore_errors: true
  vars:
    ledger: /run/ledgers/{{ inventory_hostname }}
    work: >-
      echo began {{ step }} >>{{ ledger }}; sleep {{ seconds }}; echo output of {{ step }};
      echo ended {{ step }} >>{{ ledger }}; exit {{ step }}
    understudy_fault: "{{ 'panic' if step | default(-1) == panic_at | int else '' }}"
  tasks:
    - {shell: "{{ work }}", vars: {step: 0}, register: plain}
    - {shell: "{{ work }}", vars: {step: 1}, async: 100, poll: 5, register: polled}
    - {shell: "{{ work }}", vars: {step: 2}, async: 100, poll: 0, register: launched}
    - {shell: "{{ work }}", vars: {step: "{{ item }}"}, loop: [3, 4], register: looped}
    - async_status: {jid: "{{ launched.ansible_job_id }}"}
      when: launched.ansible_job_id is defined
      register: joined
      until: joined.finished | default(true)
      retries: 100
      delay: 1
    - {shell: "{{ work }}", vars: {step: 5}, register: last}

    - name: Hand over what was reported for each step
      connection: local
      become: false
      ignore_errors: false
      copy:
        dest: "{{ playbook_dir }}/{{ inventory_hostname }}.json"
        content: "{{ reported | to_json }}"
      vars:
        ansible_connection: local
        ansible_become: false
        items: "{{ looped.results | default([looped, looped]) }}"
        job: "{{ launched if joined is skipped else joined }}"
        reported: ["{{ plain }}", "{{ polled }}", "{{ job }}", "{{ items[0] }}", "{{ items[1] }}", "{{ last }}"]
