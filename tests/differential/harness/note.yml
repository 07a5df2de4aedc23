- name: Note the result and the state that it left
  vars:
    script: "cd /case\n{{ cases[case_name].observe | default(playbook_dir ~ '/observe') }}\ntrue"
  set_fact:
    notes: "{{ notes + [{'result': result, 'state': lookup('pipe', script).splitlines()}] }}"
