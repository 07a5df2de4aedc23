order_listeners_and_chains:
  play: |
    - hosts: a,b
      pre_tasks: [{debug: , changed_when: n == 1, notify: [two, one]}]
      tasks:
        - {debug: , changed_when: true, notify: topic}
        - {meta: flush_handlers, when: n == 2}
        - {debug: , changed_when: item == 2, loop: [1, 2], notify: "{{ ['', 'one', 'two'][item] }}"}
      handlers:
        - {name: one, debug: msg=one, changed_when: true, notify: three}
        - {name: two, debug: msg=two, listen: topic}
        - {name: two, debug: msg=hidden}
        - {name: three, debug: msg=three}
        - {listen: topic, include_tasks: more.yml}
  files:
    more.yml: "[debug: msg=included]"
forced:
  flags: [--force-handlers]
  play: |
    - hosts: a,b
      tasks:
        - {debug: , changed_when: true, notify: clean}
        - {fail: , when: n == 1}
        - debug: msg=after
      handlers: [{name: clean, debug: msg=clean}]
a_failed_handler_is_rescued:
  play: |
    - hosts: a,b
      tasks:
        - block:
            - {debug: , changed_when: true, notify: [breaks, later]}
            - meta: flush_handlers
          rescue: [debug: msg=rescued]
      handlers:
        - {name: breaks, fail: , when: n == 1}
        - {name: later, debug: msg=later}
of_roles:
  play: |
    - hosts: a
      roles: [web]
      tasks:
        - include_role: name=db
        - {debug: , changed_when: true, notify: ["web : restart", restart]}
  files:
    roles/web/tasks/main.yml: "[{debug: , changed_when: true, notify: restart}]"
    roles/web/handlers/main.yml: "[{name: restart, debug: msg=web}]"
    roles/db/tasks/main.yml: "[]"
    roles/db/handlers/main.yml: "[{name: restart, debug: msg=db}]"
what_a_handler_inherits:
  play: |
    - import_playbook: other.yml
      when: done is not defined
    - hosts: a
      tasks:
        - {import_role: name=outer, when: gone is not defined, delegate_to: b}
  files:
    other.yml: |
      - hosts: a
        tasks: [{set_fact: done=true, changed_when: true, notify: own}]
        handlers: [{name: own, debug: msg=own}]
    roles/outer/tasks/main.yml: "[{import_role: name=inner, vars: {word: imported}}]"
    roles/inner/tasks/main.yml: "[{set_fact: gone=true, changed_when: true, notify: inner}]"
    roles/inner/handlers/main.yml: "[{name: inner, debug: 'msg={{ word }}'}]"
