- hosts: all
  gather_facts: false
  tasks:
    - name: The login's shell reads its file again, between a loop's items too
      shell: echo "$TOOL"; echo export TOOL={{ item }} >~/.bashrc
      loop: [one, two, three]
      register: items
    - assert: {that: "items.results | map(attribute='stdout') == ['', 'one', 'two']"}

    - name: Text is UTF-8, unless the task says otherwise
      shell: printf 'Zoë' | wc -m
      environment: "{{ item }}"
      loop: [{}, {LANG: xx_XX.UTF-8}, {LC_ALL: xx_XX}, {LC_ALL: C}]
      register: counts
    - assert: {that: "counts.results | map(attribute='stdout') == ['3', '3', '3', '4']"}

- hosts: all
  gather_facts: false
  become: true
  tasks:
    - {shell: echo $PPID, register: first}
    - user: {name: bystander}
    - {shell: echo $PPID, register: second}
    - name: A change that does not concern it keeps the agent
      assert: {that: first.stdout == second.stdout}

    - shell: echo session required pam_env.so >>/etc/pam.d/sudo
    - shell: echo FROM_PAM=yes >>/etc/environment
    - command: printenv FROM_PAM
    - copy: {dest: /etc/security/limits.d/files.conf, content: "root - nofile 777\n"}
    - shell: test $(ulimit -n) = 777
    - user: {name: root, groups: users}
    - shell: id -Gn | grep -w users

    - shell: echo A=1 >/etc/site.env; echo Defaults env_file=/etc/site.env >/etc/site.sudo
    - lineinfile: {path: /etc/sudoers, line: "@include site.sudo"}
    - command: printenv A
    - {command: printenv A, become_user: bystander}
    - copy: {dest: /etc/site.env, content: "B=2\n"}
    - {setup: {gather_subset: env}, become_user: bystander}
    - assert: {that: ansible_env.B == '2'}
    - command: printenv B

    - name: A locale counts once it is installed
      command: printenv LANG
      environment: {LANG: xx_XX.UTF-8}
    - shell: >-
        cp -r /usr/lib/locale /run/locale && cp -r /run/locale/C.utf8 /run/locale/xx_XX.utf8
        && mount --bind /run/locale /usr/lib/locale
    - {shell: test $LANG = xx_XX.UTF-8, environment: {LANG: xx_XX.UTF-8}}

    - become_flags: -i
      block:
        - copy: {dest: /root/.profile, content: "[ ! -f ~/tool.env ] || . \"$HOME/tool.env\"\n"}
        - copy: {dest: /root/tool.env, content: "export TOOL=ready\n"}
        - command: printenv TOOL
        - shell: echo echo export LATE=1 >/root/generate; echo 'eval "$(cd; sh generate)"' >>/root/.profile
        - command: printenv LATE
        - replace: {path: /root/generate, regexp: LATE, replace: LATER}
        - command: printenv LATER

    - lineinfile: {path: /etc/sudoers, regexp: ^shaped, state: absent}
    - {ping: , register: revoked, ignore_errors: true}
    - assert: {that: revoked is failed}
