# Whatever kept a user from a file, that user cannot read the file that replaces it.
- hosts: all
  become: true
  gather_facts: false
  vars:
    here: /srv/readers
  tasks:
    - user: {name: outsider}
    - shell: |
        mkdir -m 755 {{ here }}; cd {{ here }}; mkdir -m 700 closed
        touch source by_acl by_group closed/file plain; chmod 644 source by_* closed/file plain
        setfacl -m u:outsider:--- by_acl plain
        chgrp outsider by_group; chmod 604 by_group
        ln -s by_acl a; ln -s by_group b; ln -s closed/file c; echo new >source
    - copy: {content: secret, dest: "{{ here }}/{{ item }}"}
      loop: [a, b, c]
    - copy: {src: "{{ here }}/source", dest: "{{ here }}/plain", remote_src: true}
    - command: test ! -r {{ here }}/{{ item }} -a -s {{ here }}/{{ item }}
      become_user: outsider
      loop: [a, b, c, plain]
