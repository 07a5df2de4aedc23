- ping:
  register: own
- ansible.builtin.ping:
  register: builtin
- assert:
    that:
      - own.ping == "the role's own"
      - builtin.ping == 'pong'
