precedence:
  flags: [-e, v9=extra]
  play: |
    - hosts: a
      vars: {v3: play, v4: play}
      vars_files: [[missing.yml, "{{ inventory_hostname }}.yml"]]
      pre_tasks:
        - include_vars: included.yml
        - set_fact: {v7: fact, v8: fact, v9: fact}
      roles: [{role: r, v8: parameter, v9: parameter}]
      tasks: [debug: "msg={{ v1 }}-{{ v5 }}-{{ v8 }}"]
  files:
    roles/r/defaults/main.yml: "{v1: default, v2: default}"
    group_vars/odd.yml: "{v2: group, v3: group}"
    a.yml: "{v4: file, v5: file}"
    roles/r/vars/main.yml: "{v5: role, v6: role}"
    included.yml: "{v6: included, v7: included}"
    roles/r/tasks/main.yml: |
      - debug: msg={{ [v1, v2, v3, v4, v5, v6, v7, v8, v9] | join('-') }}
      - {debug: "msg={{ v5 }}-{{ v6 }}", vars: {v5: task, v6: task}}
delegation:
  play: |
    - hosts: a
      remote_user: "{{ ansible_user | default('deploy') }}"
      tasks:
        - {set_fact: mine=1, delegate_to: b}
        - {set_fact: theirs=2, delegate_to: b, delegate_facts: true}
        - debug: msg=x{{ mine }}{{ hostvars.b.theirs }}{{ theirs is defined }}{{ hostvars.b.mine is defined }}
        - debug: msg={{ ansible_host }}-{{ ansible_connection }}-{{ hostvars.a.ansible_host is defined }}
        - {debug: "msg=x{{ n }}", delegate_to: "{{ item }}", loop: [b, elsewhere]}
a_loop_sees_its_own_past:
  play: |
    - hosts: a
      tasks:
        - {set_fact: {sum: "{{ sum | default(0) + item }}"}, loop: [1, 2, 3]}
        - debug: msg=x{{ sum }}{{ last.msg | default('') }}{{ ansible_loop.revindex }}{{ i }}
          loop: [a, b]
          loop_control: {extended: true, index_var: i}
          register: last
        - set_fact: {all: "{{ all | default('') ~ item }}"}
          loop: [x, y]
          delegate_to: b
          delegate_facts: true
        - debug: msg={{ hostvars.b.all }}
results_are_never_templates:
  play: |
    - hosts: a
      vars: {raw: !unsafe "{{ 1 + 1 }}"}
      tasks:
        - {command: "printf '%s{ 6 * 7 }}' {", register: printed}
        - set_fact: {joined: "{{ printed.stdout }} {{ raw }}"}
        - {debug: "msg={{ item }}", loop: ["{{ joined }}"]}
        - {debug: msg=secret, no_log: true, loop: [secret]}
argument_specs:
  play: |
    - hosts: a,b
      roles: [{role: r, port: "{{ 80 if n == 1 else 'http' }}"}]
  files:
    roles/r/meta/argument_specs.yml: "argument_specs: {main: {options: {port: {type: int, required: true}}}}"
    roles/r/tasks/main.yml: "[debug: 'msg=x{{ port }}']"
a_delegate_lends_its_connection:
  play: |
    - hosts: a,c
      tasks:
        - {debug: "msg={{ ansible_host }}-{{ ansible_port }}", delegate_to: b}
        - {debug: , delegate_to: b, when: ansible_host == 'own'}
        - {debug: , delegate_to: b, when: ansible_delegated_vars.b.n == 2}
        - debug: msg={{ theirs.ansible_host }}-{{ theirs.inventory_hostname }}
          vars: {theirs: "{{ ansible_delegated_vars.far }}"}
          delegate_to: far
        - {debug: msg=here, delegate_to: "{{ omit }}"}
  files:
    host_vars/a.yml: "ansible_host: own"
    host_vars/b.yml: "{ansible_host: lent, ansible_port: 2}"
vars_files_may_come_and_change:
  play: |
    - hosts: a
      vars_files: [late.yml]
      tasks:
        - debug: msg=x{{ v | default(0) }}
        - copy: {content: "v: 1", dest: late.yml}
        - debug: msg=x{{ v }}
        - copy: {content: "v: b", dest: late.yml}
    - hosts: "{{ v }}"
      vars_files: [late.yml]
      tasks: [debug: ]
a_playbook_may_set_what_describes_a_host:
  play: |
    - hosts: a
      tasks:
        - debug: msg={{ inventory_hostname }}-{{ group_names | join }}
        - debug: msg={{ inventory_hostname }}-{{ group_names | join }}
          vars: {inventory_hostname: other, group_names: [mine]}
        - set_fact: {ansible_facts: {os_family: Mock}}
        - debug: msg={{ ansible_facts.os_family }}
  files:
    group_vars/all.yml: "group_names: [too_weak]"
odd_but_valid_arguments:
  play: |
    - hosts: a
      tasks:
        - {debug: var=rc, vars: {rc: 2}, debugger: ~}
        - {debug: var=failed, vars: {failed: true}}
        - debug: msg={{ lookup('vars', 'unset', default=omit) }}
        - include_vars: {file: plain.yml, name: ""}
        - debug: msg={{ plain }}
        - {command: "true", environment: words}
        - {add_host: "name={{ item }}", loop: [x, y, x]}
        - {nested: , register: result}
        - debug: msg={{ result.inner[0] | join('-') }}
  files:
    plain.yml: "plain: read"
    library/nested: |
      #!/bin/sh
      echo '{"inner": [{"_ansible_secret": 1, "kept": 2}]}'
relations_between_suboptions:
  play: |
    - hosts: a
      tasks:
        - validate_argument_spec:
            argument_spec:
              tls:
                type: dict
                options: {mode: {default: strict}, key: {}, certificate: {}, acme: {}, ca: {}}
                mutually_exclusive: [[key, acme]]
                required_together: [[key, certificate]]
                required_one_of: [[key, acme]]
                required_if: [[mode, strict, [ca]]]
                required_by: {acme: ca}
          vars: {tls: "{{ item }}"}
          loop:
            - {acme: x, ca: x}
            - {mode: lax, key: x, certificate: x}
            - {key: x, certificate: x, acme: x, ca: x}
            - {key: x, ca: x}
            - {ca: x}
            - {key: x, certificate: x}
            - {mode: lax, acme: x}
a_built_in_module_keeps_the_defaults_of_its_short_name:
  play: |
    - hosts: a
      module_defaults: {ping: {data: default}}
      tasks:
        - {ansible.builtin.ping: , register: result}
        - debug: msg={{ result.ping }}
  files:
    library/ping: "#!/bin/sh\necho {}"
hostvars_stand_still_during_a_loop:
  play: |
    - hosts: a
      tasks:
        - set_fact:
            own: "{{ own | default('x') ~ item }}"
            viewed: "{{ hostvars.a.viewed | default('x') ~ item }}"
          loop: [1, 2]
        - debug: msg={{ own }}-{{ viewed }}
the_folder_of_a_host_list:
  flags: [-i, "listed,"]
  play: |
    - hosts: a
      tasks: [debug: "msg={{ hostvars.listed.inventory_dir }}/{{ hostvars.listed.inventory_file }}"]
keywords_that_come_to_nothing:
  play: |
    - hosts: a
      vars: {blank: null}
      tasks:
        - delegate_to: b
          ignore_errors: true
          block:
            - {debug: msg=own, delegate_to: "{{ omit }}"}
            - {debug: msg=nowhere, delegate_to: "{{ blank }}"}
        - {shell: "{{ '' }}", ignore_errors: true}
        - {debug: msg=never, with_items: "{{ omit }}", ignore_errors: true}
        - ignore_errors: true
          block:
            - {fail: , ignore_errors: "{{ omit }}"}
            - {fail: , ignore_errors: "{{ blank }}"}
blank_arguments_of_the_controller_s_actions:
  play: |
    - hosts: a
      vars_prompt:
        - {name: salted, default: word, encrypt: sha256_crypt, salt: abcdefgh, private: false}
        - {name: plain, default: word, encrypt: "", private: false}
      tasks:
        - debug: msg={{ salted[:28] }}-{{ plain }}
        - {include_vars: {dir: ""}, ignore_errors: true}
        - include_vars: {dir: sorted}
        - debug: msg={{ winner }}
        - {add_host: {name: new, groups: "web,"}, ignore_errors: true}
        - {add_host: {name: [x, y]}, ignore_errors: true}
  flags: [-i, more.yml]
  files:
    more.yml: "odd: {vars: {ansible_group_priority: }}"
    sorted/s/a.yml: "winner: first"
    sorted/s/t/a.yml: "winner: inner"
    sorted/s-x/a.yml: "winner: beside"
a_loop_a_delegate_and_meta_come_before_the_connection:
  flags: [-u, deploy]
  play: |
    - hosts: a
      port: 2200
      tasks:
        - {debug: "msg={{ item }}-{{ ansible_user }}", loop: ["{{ ansible_user | default('none') }}"]}
        - {debug: msg=there, delegate_to: "{{ ansible_user | default('b') }}"}
        - {meta: end_host, when: ansible_user is defined}
        - debug: msg=x{{ ansible_port | default(22) }}
environment_lists_the_keywords:
  flags: [-e, environment=prod]
  play: |
    - hosts: a
      environment: {A: one}
      tasks:
        - {debug: "msg={{ environment | map('first') | join }}-{{ environment[1].B }}", environment: {B: "{{ n }}"}}
        - {debug: , when: environment == 'prod'}
