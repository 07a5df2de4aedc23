# Each expression asks for too much, and is refused with a message that holds `says`.
- hosts: localhost
  gather_facts: false
  vars:
    wide: "{{ range(3000) | list }}"
    greedy:
      sequence: "{{ query('sequence', '999999999999') }}"
      password: "{{ lookup('password', '/dev/null length=999999999999') }}"
      nested: "{{ query('nested', wide, wide, wide) }}"
      pipe: "{{ lookup('pipe', 'cat /dev/zero') }}"
      file: "{{ lookup('file', '/dev/zero') }}"
      range: "{{ range(10 ** 12) | map('string') }}"
      permutations: "{{ wide | permutations }}"
      product: "{{ [1] | product(repeat=100000) }}"
      split: "{{ (',' * 5000000) | split(',') }}"
      backtracking: "{{ ('a' * 80) is match('(a|aa)+\\1(?=c)') }}"
      replacing: "{{ ('a' * 100000) | regex_replace('.+', '\\g<0>' * 100000) }}"
      comment: "{{ 'a' | comment(prefix_count=10 ** 12) }}"
      indent: "{{ [1] | to_json(indent=10 ** 12) }}"
      json: "{{ ('[' * 100000) | from_json }}"
      query: "{{ [] | json_query('!' * 100000) }}"
      rounds: "{{ 'a' | password_hash('sha512', rounds=999999999) }}"
  tasks:
    - debug:
        msg: "{{ greedy[item.key] | length }}"
      ignore_errors: true
      register: refusals
      with_dict:
        sequence: more than 4000000 items
        password: more than 4000000 items
        nested: more than 4000000 items
        pipe: longer than 128 MiB
        file: limit of 128 MiB
        range: more than 4000000 items
        permutations: more than 4000000 items
        product: at most 1000 factors
        split: more than 4000000 items
        backtracking: backtracks too much
        replacing: too large
        comment: longer than 128 MiB
        indent: longer than 128 MiB
        json: more than 200 deep
        query: more than 300 operators
        rounds: between 1000 and 100000000

    - assert:
        that: item is failed and item.item.value in item.msg
        fail_msg: "{{ item.msg }}"
        quiet: true
      loop: "{{ refusals.results }}"
      loop_control: {label: "{{ item.item.key }}"}
