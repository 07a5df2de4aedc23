# The host is the controller over SSH, so each item changes what the next one reads.
- hosts: all
  gather_facts: false
  vars:
    here: "{{ playbook_dir }}"
    indirect: "{{ lookup('file', here ~ '/file') }}"
  tasks:
    - shell: sleep 0.2; echo {{ now().timestamp() }}
      loop: [1, 2, 3]
      register: clock
    - shell: printf {{ indirect if item > 1 else '' }}{{ item }} >{{ here }}/file
      loop: [1, 2, 3]
    - shell: touch {{ here }}/made{{ item }}
      when: query('fileglob', here ~ '/made*') | length < 2 and (here ~ '/made9') is not exists
      loop: [1, 2, 3]
      register: globbed
    - command: echo {{ lookup('pipe', 'printf ' ~ item ~ ' >>calls') if item > 1 else '' }}
      loop: [1, 2, 3]
    - command: echo {{ query('varnames', '^listed$') | length }}
      loop: [1, 2]
      register: listed
    - command: echo {{ lookup('vars', 'excused', errors='ignore', default={}).stdout | default(0) | int + 1 }}
      loop: [1, 2, 3]
      register: excused
    - copy: {content: old, dest: "{{ here }}/{{ item }}"}
      loop: [b, c]
    - file: {src: "{{ here }}", dest: "{{ here }}/link", state: link}
    - copy: {src: "{{ item.0 }}", dest: "{{ here }}/link/{{ item.1 }}"}
      loop: [[file, b], [b, c]]
    - shell: printf {{ item }} >{{ here }}/judged
      loop: [a, b, c]
      failed_when: lookup('pipe', 'sleep 0.1; cat judged') != item
    - assert:
        that:
          - clock.results[2].stdout | float - clock.results[1].stdout | float >= 0.2
          - indirect == '123'
          - globbed.results | map(attribute='changed') | list == [true, true, false]
          - lookup('file', 'calls') == '23'
          - listed.results | map(attribute='stdout') | list == ['0', '1']
          - excused.results[-1].stdout == '3'
          - lookup('file', 'c') == '123'
