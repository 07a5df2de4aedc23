# Names, arguments and output that are not UTF-8 pass through lookups as they are.
- hosts: localhost
  gather_facts: false
  vars:
    word: "{{ lookup('pipe', print_word) }}"
    print_word: printf 'caf\351'
    path: "{{ playbook_dir }}/{{ word }}/{{ word }}.txt"
  tasks:
    - assert:
        that:
          - lookup('pipe', 'printf ' ~ word ~ ' | od -An -tx1') | trim == '63 61 66 e9'
          - lookup('pipe', 'mkdir W; printf W >W/W.txt' | replace('W', word)) == ''
          - lookup('file', word ~ '/' ~ word ~ '.txt') == word and lookup('file', path) == word
          - lookup('template', path) == word and lookup('first_found', path) == path
          - query('fileglob', word ~ '/*') == [path] and path | fileglob == [path]
          - path is file and path is same_file(path) and path | realpath == path
