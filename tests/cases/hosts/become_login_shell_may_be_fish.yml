# sudo -i works for a user whose login shell is fish.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - command: useradd -m -s /usr/bin/fish angler
    - {command: id -un, become_user: angler, become_flags: -i, register: who}
    - assert: {that: who.stdout == 'angler'}
