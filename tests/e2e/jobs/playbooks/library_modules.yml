- hosts: all
  gather_facts: false
  vars:
    ansible_sh_interpreter: /bin/sh
  tasks:
    - {old_style: {text: "it's $HOME"}, check_mode: true, register: old}
    - {want_json: {list: [1, two]}, register: wanted}
    - {json_args: {text: a b}, register: written_in, ignore_errors: true}
    - {want_json: {list: []}, async: 60, poll: 60, register: job}
    - {json_args: {}, async: 60, poll: 60, register: failed_job, ignore_errors: true}
    - assert:
        that:
          - old is changed and old.said == "it's $HOME" and old.check == 'True'
          - wanted is not changed and wanted.given.list == [1, 'two']
          - wanted.given.told_module_name == 'want_json' and not wanted.given.told_check_mode
          - "'its own' in wanted.warnings and wanted.warnings | select('search', 'a farewell') | list != []"
          - written_in is failed and written_in.given.text == 'a b'
          - job is finished and job.given.list == [] and job.stderr_lines == ['a remark']
          - failed_job is failed and failed_job is finished and failed_job is started
