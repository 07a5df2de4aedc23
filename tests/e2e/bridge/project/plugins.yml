- hosts: all
  gather_facts: false
  vars:
    plain: 1
    is_lazy: "{{ ansible_version.minor >= 19 }}"
    nested: "{{ plain + 1 }}"
    broken: "{{ nothing.at.all }}"
    shapes: [null, 1.5, {1: a, trusted: b}, 2020-01-02]
    partial: {fine: "{{ nested }}", undefined: "{{ nope }}", broken: "{{ 1 / 0 }}"}
    latin: "{{ 'Y2Fm6Q==' | b64decode }}"
  tasks:
    - name: Filters, tests and lookups
      assert:
        that:
          - "'a' | wrap('[', right=']') == '[a]'"
          - "['a', 'b'] | map('wrap') | join == '<a><b>'"
          - "'a/b' | basename == 'replaced' and 'a/b' | ansible.builtin.basename == 'b'"
          - lookup('lines', 'a') == 'replaced'
          - shapes | same == shapes
          - "'inventory_hostname' | of_host | map('string') | list == ['2', inventory_hostname]"
          - 4 | demo.kit.twice == 8 and 4 | demo.kit.former == 8
          - "'abc' is longer_than(2) and 'abc' is not longer_than(3)"
          - "'wrap' is filter and 'unheard_of' is not filter"
          - lookup('rendered', 'nested') | int == 2
          - query('rendered', 'plain', 'shapes') == [1, shapes]

    - name: Nothing is altered on the way
      assert:
        that:
          - latin | same == latin and latin | hexadecimal == '636166e9'
          - latin | raw | hexadecimal == '636166e9'
          - (-7 ** 99) | same == -7 ** 99
          - "'%s-%s' % ('a' | pair) == 'a-2'"
          - "{'a': 1} | dictsort | map('fill', '%s=%s') | list == ['a=1']"
          - (('2020-01-03 00:00:00' | to_datetime - '2020-01-01 00:00:00' | to_datetime) | double).days == 4

    - name: What a lookup keeps in its process lasts for one task
      assert:
        that: lookup('counted', 'a') == 1 and lookup('counted', 'b') == 2
    - assert:
        that: lookup('counted', 'c') == 1

    - name: What a plugin does not read may be missing
      when: is_lazy
      block:
        - assert:
            that: partial | pick('fine') == 2 and partial | pick('undefined') is undefined
        - debug: {msg: "{{ partial | pick('broken') | default(0) }}"}
          register: picked
          ignore_errors: true
        - assert:
            that: "'division by zero' in picked.msg"

    - name: A plugin's error is the task's
      debug: {msg: "{{ 'this' | refuse }}"}
      register: refused
      ignore_errors: true
    - assert:
        that: "'no good: this' in refused.msg"

    - name: What a host says is no template, wherever it has been
      probe:
      register: said
    - set_fact:
        routes:
          - "{{ said.template | same }}"
          - "{{ said.template | wrap('', '') }}"
          - "{{ lookup('rendered', 'said').template }}"
          - "{{ lookup('rendered', 'alias') }}"
      vars:
        alias: "{{ said.template }}"
    - assert:
        that: routes | map('length') | list == [11, 11, 11, 11]

    - name: A template of ours that an action plugin hands back is still one, and no other is
      hand_back: {variable: nested}
      register: ours
      ignore_errors: true
      tags: [marked]
    - assert:
        that: ours.keywords == [true, ['marked']]
    - assert:
        that: ours.value == 2 and handed == 2 and ours.built | length == 11
      when: is_lazy
    - hand_back: {variable: said}
      register: theirs
    - assert:
        that: theirs.value.template | length == 11 and handed.template | length == 11

    - name: An action plugin
      round_trip: {src: note.txt}
      register: trip
    - stat: {path: "{{ trip.folder }}"}
      register: left
    - round_trip:
      register: empty
      ignore_errors: true
    - assert:
        that:
          - trip.text.splitlines() == ['a note', 'and more']
          - trip.rendered[0] | int == 2 and trip.rendered[1] | length == 11
          - not left.stat.exists
          - empty is failed and 'src is required' in empty.msg
