- hosts: localhost
  gather_facts: false
  roles: [outer]
  vars:
    who: world
    files: "{{ playbook_dir }}/files"
    nl: "\n"
  tasks:
    - name: Reading files
      assert:
        that:
          - lookup('file', 'padded.txt') == ' padded'
          - lookup('file', 'padded.txt', lstrip=true, rstrip='no') == 'padded ' ~ nl * 2
          - lookup('ansible.builtin.file', 'files/b.txt', files ~ '/b.txt') == 'b,b'
          - lookup('file', 'secret.txt') == 'top secret'
          - lookup('unvault', 'secret.txt') == 'top secret' ~ nl
          - query('file', 'missing', errors='ignore') == []
          - lookup('file', 'templates/managed.j2') is search('ansible_managed')

    - name: Matching and choosing files
      assert:
        that:
          - query('fileglob', '*.txt') | map('basename') | sort == ['b.txt', 'padded.txt', 'secret.txt']
          - query('fileglob', 'sub/*', 'top*') == [files ~ '/sub/deep.txt', playbook_dir ~ '/top.txt']
          - query('fileglob', '.h*') == [files ~ '/.hidden.txt']
          - query('fileglob', 'su*') == []
          - lookup('first_found', ['missing', 'top.txt']) == playbook_dir ~ '/top.txt'
          - lookup('first_found', dict(files='missing;deep.txt', paths='none:files/sub')) == files ~ '/sub/deep.txt'
          - lookup('first_found', files=['choice.yml'], paths=['vars', 'files']) == playbook_dir ~ '/vars/choice.yml'
          - query('first_found', 'missing', skip=true) == []

    - name: with_first_found skips undefined names, and looks in the folder that suits the task
      include_vars: "{{ item }}"
      with_first_found: ["{{ no_such_variable }}.yml", choice.yml]
    - assert: {that: chosen == 'vars' and item == files ~ '/choice.yml'}
      with_first_found:
        - files: ["{{ no_such_variable }}", choice.yml]

    - name: Tables
      assert:
        that:
          - query('csvfile', 'k1', 'k 2', 'k3', file='table.csv', delimiter=',') == ['v1', 'a "q", b' ~ nl ~ 'c', ' sp']
          - query('csvfile', 'k1 file=table.csv delimiter=, col=2', 'k 2') == ['w1', 'x']
          - lookup('csvfile', 'v1', file='table.csv', delimiter=',', keycol=1, col=-1) == 'w1'
          - query('csvfile', 'k', 'missing') == ['v']
          - lookup('csvfile', 'missing default=x') == 'x'

    - name: INI and properties
      assert:
        that:
          - query('ini', 'KEY', 'path', 'share', 'missing', file='settings.ini') == ['Value ; no comment', '/opt/x', '100%', '']
          - lookup('ini', 'long file=settings.ini') == 'a' ~ nl ~ 'b'
          - query('ini', 'x section=other file=settings.ini', 'base') == ['1', '/opt']
          - lookup('ini', 'rate', section='other', file='settings.ini', interpolation=false) == '5%'
          - query('ini', 'user.* file=settings.ini re=true') == ['1', '2']
          - lookup('ini', 'missing default=a b file=settings.ini') == 'a b'
          - query('ini', 'key', 'Key', file='settings.ini', case_sensitive=true) | map('length') == [0, 18]
          - query('ini', 'b.c', 'bare', type='properties', file='app.properties', allow_no_value=true) == ['two']

    - name: Templates
      assert:
        that:
          - lookup('template', 'greeting.j2') == 'Hello world' ~ nl ~ 'part of greeting.j2' ~ nl
          - lookup('template', 'list.j2', template_vars=dict(who='you')) == ['you', 1]
          - lookup('template', 'brackets.j2', variable_start_string='[%', variable_end_string='%]') is match('world .. kept')
          - lookup('template', 'managed.j2') is match('From managed.j2 in 2[0-9]{3}$')
    - assert: {that: "lookup('template', 'managed.j2') == 'Mine' ~ nl"}
      vars: {ansible_managed: Mine}

    - name: Filters and tests that read the file system
      vars:
        made: "{{ lookup('pipe', 'ln -sfn files/sub link && ln -sfn nowhere broken && pwd') }}"
        link: "{{ made }}/link"
        broken: "{{ made }}/broken"
      assert:
        that:
          - link is link and link is directory and link is exists and link is not file
          - link is is_link and link is is_dir and (link ~ '/deep.txt') is is_file
          - broken is link_exists and broken is not exists
          - link is same_file(files ~ '/sub') and link is not is_same_file(files)
          - "'/' is mount and files is not is_mount"
          - (files ~ '/secret.txt') is vaulted_file and (files ~ '/b.txt') is not vaulted_file
          - (link ~ '/../new') | realpath == (files | realpath) ~ '/new'
          - (files ~ '/*/*.txt') | fileglob == [files ~ '/sub/deep.txt']
