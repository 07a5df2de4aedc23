- hosts: all
  gather_facts: false
  tasks:
    - {command: printenv WHEN, register: first, notify: Handle}
    - set_fact: {kinds: [1, 1.5, true, null, 2020-01-02, {when: "{{ first.stdout }}"}], cacheable: true}
    - {set_fact: {marked: "{{ first.stdout }}"}, delegate_to: localhost, delegate_facts: true}
    - add_host: name=added groups=new
    - group_by: key={{ first.stdout }}
    - set_stats: {data: {runs: 1}}
    - meta: noop
    - {fail: , ignore_errors: true}
    - {debug: , when: false}
    - shell: "{{ item }}"
      loop:
        - printenv WHEN
        - test $WHEN = now || kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)
      register: looped
    - assert:
        that:
          - kinds[:4] == [1, 1.5, true, none] and kinds[4].year == 2020 and kinds[5].when == 'then'
          - ansible_facts.kinds == kinds and hostvars.localhost.marked == 'then'
          - groups.new == ['added'] and 'then' in group_names
          - looped.results[0].stdout == 'then'
    - debug:
  handlers:
    - {name: Handle, debug: {msg: "handled {{ first.stdout }}"}}
