# Each task sends a secret down another route. None may reach any output.
- hosts: all
  gather_facts: false
  vars_files: [secrets.yml, inline.yml]
  vars:
    both: "{{ from_file }} {{ inline }}"
  tasks:
    - no_log: true
      ignore_errors: true
      ignore_unreachable: true
      diff: true
      block:
        - {name: output, shell: "echo {{ both }}; echo {{ both }} >&2; exit 1", register: printed}
        - {name: loop, command: "echo {{ item }}", loop: ["{{ both }}"]}
        - {name: label, debug: {var: item}, loop: [1], loop_control: {label: "{{ both }}"}}
        - {name: skipped item, ping: , loop: ["{{ both }}"], when: false}
        - {name: bad loop, ping: , loop: "{{ both }}"}
        - {name: retries, command: "echo {{ both }}", register: tried, until: false, retries: 1, delay: 0}
        - {name: job, shell: "echo {{ both }}; exit 1", async: 30, poll: 1}
        - {name: environment, shell: echo $S, environment: {S: "{{ both }}"}}
        - {name: bad environment, ping: , environment: "{{ both }}"}
        - {name: diff, copy: {content: "{{ both }}", dest: ./copied}}
        - {name: missing file, template: {src: "{{ both }}", dest: ./copied}}
        - {name: bad argument, file: {path: ., state: "{{ both }}"}}
        - {name: missing program, command: "{{ from_file }}"}
        - {name: module warning, find: {paths: "/{{ both }}"}}
        - {name: lookup warning, debug: {msg: "{{ lookup('file', both, errors='warn') }}"}}
        - {name: lookup error, debug: {msg: "{{ lookup('file', both) }}"}}
        - {name: filter error, debug: {msg: "{{ both | from_json }} {{ both | to_datetime }}"}}
        - {name: undefined key, debug: {msg: "{{ {}[both] }}"}}
        - {name: condition, ping: , when: "{}[both]"}
        - {name: string condition, ping: , when: both}
        - {name: changed when, ping: , changed_when: "{}[both]"}
        - {name: assert, assert: {that: false, fail_msg: "{{ both }}"}}
        - {name: fail, fail: {msg: "{{ both }}"}}
        - {name: fact, set_fact: {kept: "{{ both }}"}}
        - {name: variables, include_vars: secrets.yml}
        - {name: include, include_tasks: inner.yml, loop: ["{{ both }}"]}
        - {name: delegate, ping: , delegate_to: "{{ from_file }}", vars: {ansible_connection: local}}
        - {name: keyword, ping: , timeout: "{{ both }}"}
        - {name: pause, pause: {seconds: "{{ both }}"}}
        - {name: add host, add_host: {name: new, password: "{{ both }}"}}
        - {name: "name {{ 1 }}", debug: {var: printed}}
        - name: literal
          command: echo MARKER-literal {{ nothing }}
        - name: rescued
          ignore_errors: false
          block: [fail: {msg: "{{ both }}"}]
          rescue: [ping: ]
    - name: option that is a password
      uri: {url: "file:///absent", url_username: me, url_password: "{{ both }}", timeout: x}
      ignore_errors: true
    - {name: the secrets were there, assert: {that: both | length == 33}}
    - {command: echo MARKER-literal, no_log: true}
    - {name: a failure beside a secret line, fail: }
