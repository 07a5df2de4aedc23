- name: A role's files come before the playbook's
  assert:
    that:
      - lookup('file', 'b.txt') == "the role's"
      - lookup('file', 'top.txt') == 'top'
      - lookup('file', 'note.txt') == 'beside the tasks'
      - query('fileglob', '*.txt') == [role_path ~ '/files/b.txt']
