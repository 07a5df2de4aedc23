# A byte that is not UTF-8, through the modules and lookups that take a name or a text.
- hosts: all
  gather_facts: false
  vars:
    odd: "{{ 'Y2Fm6Q==' | b64decode }}"
    dir: "{{ playbook_dir }}/work/{{ odd }}"
    f: "{{ dir }}/{{ odd }}.txt"
    big: 1461501637330902918203684832716283019655932542975
  tasks:
    - file: {path: "{{ dir }}", state: directory}
      register: r
      failed_when: r.path != dir
    - shell: "test -d {{ playbook_dir }}/work/$(printf 'caf\\351')"
    - command: {argv: [printf, "%s", "{{ odd }}"]}
      register: r
      failed_when: r.stdout != odd or r.stdout_lines != [odd] or r.cmd[2] != odd
    - shell: "printf %s {{ odd | quote }} | od -An -tx1"
      register: r
      failed_when: r.stdout.split()[-1] != 'e9'
    - command: {cmd: "od -An -tx1", stdin: "{{ odd }}", stdin_add_newline: false}
      register: r
      failed_when: r.stdout.split()[-1] != 'e9'
    - shell: "printf %s \"$A\" | od -An -tx1"
      environment: {A: "{{ odd }}"}
      register: r
      failed_when: r.stdout.split()[-1] != 'e9'
    - command: {cmd: pwd, chdir: "{{ dir }}"}
      register: r
      failed_when: r.stdout != dir
    - command: {cmd: "false", creates: "{{ dir }}"}
    - raw: "printf %s {{ odd }} | od -An -tx1; printf 'caf\\351'"
      register: r
      failed_when: "'e9' not in r.stdout or odd not in r.stdout"
    - shell: "printf %s {{ odd }}"
      async: 10
      poll: 1
      register: r
      failed_when: r.stdout != odd
    - copy: {content: "{{ odd }}\n", dest: "{{ dir }}/{{ odd }}.txt", backup: true}
      register: r
      failed_when: r.dest != dir ~ '/' ~ odd ~ '.txt'
    - copy: {content: "{{ odd }}=1\n", dest: "{{ dir }}/{{ odd }}.txt", backup: true, validate: "test -f %s"}
      diff: true
      register: r
      failed_when: not r.backup_file.startswith(dir)
    - copy: {src: "{{ f }}", dest: "{{ dir }}/a/"}
      register: r
      failed_when: r.dest != dir ~ '/a/' ~ odd ~ '.txt'
    - copy: {src: "{{ dir }}", dest: "{{ playbook_dir }}/work/tree/"}
    - copy: {src: "{{ f }}", dest: "{{ f }}.2", remote_src: true}
      register: r
      failed_when: r.dest != f ~ '.2'
    - template: {src: "{{ f }}", dest: "{{ f }}.3"}
      register: r
      failed_when: r.dest != f ~ '.3' or r.size != 7
    - stat: {path: "{{ f }}"}
      register: r
      failed_when: not r.stat.exists or r.stat.path != f
    - file: {src: "{{ f }}", dest: "{{ f }}.l", state: link}
      register: r
      failed_when: r.src != f or r.dest != f ~ '.l'
    - file: {src: "{{ f }}", dest: "{{ f }}.l", state: link}
      register: r
      failed_when: r is changed
    - stat: {path: "{{ f }}.l"}
      register: r
      failed_when: r.stat.lnk_target != f or r.stat.lnk_source != f
    - slurp: {src: "{{ f }}"}
      register: r
      failed_when: "r.source != f or r.content | b64decode != odd ~ '=1\n'"
    - find: {paths: "{{ dir }}", patterns: "{{ odd }}.t?t"}
      register: r
      failed_when: r.files | map(attribute='path') | list != [f]
    - lineinfile: {path: "{{ f }}", regexp: '[^ -~]=', line: "{{ odd }}=2"}
    - replace: {path: "{{ f }}", regexp: "{{ odd }}=2", replace: "{{ odd }}=3"}
    - blockinfile: {path: "{{ f }}", block: "{{ odd }}"}
    - ini_file: {path: "{{ f }}.ini", section: "{{ odd }}", option: a, value: "{{ big }}"}
    - assert:
        that:
          - lookup('file', f).splitlines()[0] == odd ~ '=3'
          - lookup('file', f).splitlines()[2] == odd
    - wait_for: {path: "{{ f }}", search_regex: '(caf\xe9)', timeout: 2}
      register: r
      failed_when: r.match_groups != [odd] or r.path != f
    - tempfile: {path: "{{ dir }}", prefix: "{{ odd }}"}
      register: r
      failed_when: not r.path.startswith(dir ~ '/' ~ odd) or r.path is not exists
    - fetch: {src: "{{ f }}", dest: "{{ dir }}/fetched"}
      register: r
      failed_when: r.dest is not exists or not r.dest.endswith(odd ~ '.txt')
    - assemble: {src: "{{ dir }}/a", dest: "{{ f }}.4", regexp: "{{ odd }}"}
      register: r
      failed_when: r.size != 7
    - command: "tar -C {{ dir }} -cf {{ f }}.tar a"
    - unarchive: {src: "{{ f }}.tar", dest: "{{ dir }}/fetched", remote_src: true, list_files: true, mode: "0700"}
      register: r
      failed_when: "'a/' ~ odd ~ '.txt' not in r.files"
    - unarchive: {src: "{{ f }}.tar", dest: "{{ dir }}/fetched", mode: "0700"}
      register: r
      failed_when: r is changed
    - get_url: {url: "file://{{ f }}", dest: "{{ f }}.5"}
      register: r
      failed_when: r.dest != f ~ '.5'
    - copy: {content: "#!/bin/sh\nprintf %s \"$1\"\n", dest: "{{ f }}.sh"}
    - script: "{{ f }}.sh {{ odd }}"
      register: r
      failed_when: r.stdout != odd
    - copy: {content: "{{ {'v': odd, 'n': big} | to_json }}", dest: "{{ f }}.json"}
    - include_vars: "{{ f }}.json"
    - assert:
        that:
          - v == odd
          - n == big
    - copy: {content: "- set_fact: {inc: 1}", dest: "{{ f }}.yml"}
    - include_tasks: "{{ f }}.yml"
    - copy: {content: "{{ {'v': odd, 'n': big} | to_json }}", dest: "{{ dir }}/x.fact", mode: "644"}
    - setup: {fact_path: "{{ dir }}", gather_subset: [local, env, "!all", "!min"]}
      environment: {A: "{{ odd }}"}
    - assert:
        that:
          - "ansible_local.x == {'v': odd, 'n': big}"
          - ansible_env.A == odd
    - assert:
        that:
          - query('fileglob', dir ~ '/*.txt') == [f]
          - lookup('first_found', [f]) == f
          - lookup('pipe', 'printf %s ' ~ odd) == odd
          - query('lines', 'echo ' ~ odd) == [odd]
          - lookup('template', f ~ '.2') | trim == odd ~ '=1'
          - lookup('ini', 'a', file=f ~ '.ini', section=odd) == big | string
          - lookup('password', f ~ '.pw') and (f ~ '.pw') is file
          - f is file and dir is directory and (f ~ '.l') is link
          - (f ~ '.l') | realpath == f
          - (f ~ '.l') is same_file(f)
    - as_json: {v: "{{ odd }}", n: "{{ big }}"}
      register: r
      failed_when: r.v != odd or r.n != big
    - as_words: {v: "{{ odd }}", n: "{{ big }}"}
      register: r
      failed_when: r.v != odd or r.n != big
    - file: {path: "{{ dir }}", state: absent}
      register: r
      failed_when: r is not changed or dir is exists
