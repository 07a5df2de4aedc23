- name: Build the starting state of {{ case_name }}
  vars:
    case: "{{ cases[case_name] }}"
    runs:
      - "{{ case.task | combine(keywords, {'check_mode': true}) }}"
      - &observe {import_tasks: "{{ playbook_dir }}/note.yml"}
      - "{{ case.task | combine(keywords) }}"
      - *observe
      - "{{ case.task | combine(keywords) }}"
      - *observe
    keywords: {register: result, ignore_errors: true}
    script: |
      set -e
      printf %s {{ runs | to_json | quote }} >/differential/{{ case_name }}.json
      rm -rf /case; mkdir /case; cd /case
      {{ case.given | default('') }}
  set_fact:
    printed: "{{ lookup('pipe', script) }}"
    notes: []

- include_tasks: /differential/{{ case_name }}.json

- name: Keep the outcome
  set_fact:
    outcomes: "{{ outcomes | combine({case_name: dict(['check', 'first', 'second'] | zip(notes))}) }}"
