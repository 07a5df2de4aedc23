# An entry that nobody reads may be undefined or broken.
- hosts: localhost
  gather_facts: false
  vars:
    release: 1
    app:
      port: "{{ release + 80 }}"
      users: [ann]
      undefined: "{{ nope }}"
      broken: "{{ 1 / 0 }}"
    watched:
      port: 1
      unread: "{{ lookup('pipe', 'touch was_read') }}"
  tasks:
    - assert:
        that:
          - lookup('vars', 'app').port == 81 and lookup('vars', 'watched').port == 1
          - lookup('vars', 'app').undefined is undefined
          - "lookup('template', 'port.j2', template_vars={'it': app}) | int == 81"
          - lookup('template', 'port.j2', template_vars=dict(it=watched)) | int == 1
          - (playbook_dir ~ '/was_read') is not exists
          - lookup('list', app).port == 81 and lookup('random_choice', app).port == 81
          - query('items', [app])[0].port == 81 and query('indexed_items', [app])[0][1].port == 81
          - "query('dict', {'a': app})[0].value.port == 81"
          - query('nested', [app], [1])[0][0].port == 81
          - query('together', [app], [1])[0][0].port == 81
          - query('subelements', [app], 'users')[0][1] == 'ann'
    - debug: {msg: "{{ lookup('vars', 'app').broken | default(0) }}"}
      register: read
      ignore_errors: true
    - debug:
      with_vars: [app]
      register: whole
      ignore_errors: true
    - include_vars: {file: over.yml, hash_behaviour: merge}
    - set_fact: {release: 2}
    - assert:
        that:
          - read is failed and whole is failed
          - app.port == 82 and app.workers == 4 and app | length == 5
