- hosts: localhost
  gather_facts: false
  vars:
    users:
      - {name: ann, ssh: {keys: [a, b]}}
      - {name: bob, ssh: {}}
      - {skipped: true}
  tasks:
    - name: Lookups that rearrange their terms
      assert:
        that:
          - query('list', [1], 2) == [[1], 2]
          - query('items', [1, [2]], 3, none) == [1, [2], 3, none]
          - query('indexed_items', ['a', ['b']], 'c') == [(0, 'a'), (1, ['b']), (2, 'c')]
          - query('dict', dict(a=1), dict(b=2)) == [dict(key='a', value=1), dict(key='b', value=2)]
          - query('nested', [1, 2], ['a', 'b']) == [[1, 'a'], [1, 'b'], [2, 'a'], [2, 'b']]
          - query('nested', [[1, [2, [3, [4]]]]], [[5, [6, [7]]]], [[8, [9]]]) == [[1, 2, [3, [4]], 5, 6, [7], 8, 9]]
          - query('nested', 'ab', dict(k=1)) == [['a', 'k'], ['b', 'k']]
          - query('nested', [], [1]) == []
          - query('together', [1, [2, [3]]], ['a']) == [[1, 'a'], [2, [3], none]]
          - query('cartesian', [1, [2, [3]]], 'ab') == [[1, 'ab'], [2, [3], 'ab']]
          - query('community.general.flattened', [1, [2, [none, 'None']]], 'a') == [1, 2, none, 'a']
          - lookup('random_choice', 'a', 'b') in ['a', 'b']
          - query('random_choice') == []
          - query('subelements', users, 'ssh.keys', dict(skip_missing=true)) == [(ann, 'a'), (ann, 'b')]
          - query('subelements', dict(x=users[0]), 'ssh.keys') | map('last') == ['a', 'b']
          - query('subelements', users[2], 'results') == []
      vars:
        ann: {name: ann, ssh: {}}

    - name: Sequences
      assert:
        that:
          - query('sequence', '2', '5-6') == ['1', '2', '5', '6']
          - query('sequence', '2-10/4:web%02d') == ['web02', 'web06', 'web10']
          - query('sequence', 'start=4 end=0 stride=-2') == ['4', '2', '0']
          - query('sequence', 'start=9 count=3 format=%x') == ['9', 'a', 'b']
          - query('sequence', 'start=5 count=2 stride=-3') == ['5', '2', '-1']
          - query('sequence', 'count=0') == []
          - query('sequence', 'end=3 stride=0') == []
          - query('sequence', start=2, end=3) == ['2', '3']
          - query('sequence', 'end=2 format="n %.1f"') == ['n 1.0', 'n 2.0']

    - {debug: {var: item}, register: by_items, with_items: [[1, 2], "{{ 1 + 2 }}"]}
    - {debug: {var: item}, register: by_scalar, with_items: "{{ users[0].name }}"}
    - {debug: {var: item}, register: by_dict, with_dict: {a: 1}}
    - {debug: {var: item}, register: by_sequence, with_sequence: "end={{ users | length }}"}
    - {debug: {var: item}, register: by_flattened, with_flattened: [[[1]], 2]}
    - {debug: {var: item}, register: by_subelements, with_subelements: ["{{ users[:1] }}", ssh.keys]}
    - name: The same as loops
      assert:
        that:
          - by_items.results | map(attribute='item') == [1, 2, 3]
          - by_scalar.results | map(attribute='item') == ['ann']
          - by_dict.results | map(attribute='item') == [dict(key='a', value=1)]
          - by_sequence.results | map(attribute='item') == ['1', '2', '3']
          - by_flattened.results | map(attribute='item') == [1, 2]
          - by_subelements.results | map(attribute='item.1') == ['a', 'b']
