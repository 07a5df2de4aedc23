- name: Note the result and the state that it left
  vars:
    script: "cd /case\n{{ cases[case_name].observe | default(playbook_dir ~ '/observe') }}\ntrue"
    key: "{{ cases[case_name].unordered | default('') }}"
    noted: "{{ result | combine({key: result[key] | sort}) if key in result else result }}"
  set_fact:
    notes: "{{ notes + [{'result': noted, 'state': lookup('pipe', script).splitlines()}] }}"
