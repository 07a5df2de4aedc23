setup: |
  cat >/usr/bin/reset-accounts <<'END'
  echo root:x:0:0::/root:/bin/sh >/etc/passwd; echo 'root:*:1:0:99999:7:::' >/etc/shadow
  printf 'root:x:0:\nmail:x:8:\nshadow:x:42:\none:x:501:\ntwo:x:502:\n' >/etc/group; rm -f /etc/gshadow /etc/sub?id
  [ $# = 0 ] || useradd -m -d /case/ann -s /bin/sh -G one -p '$6$old' ann
  END
  cat >/usr/bin/accounts <<'END'
  tail -n +2 /etc/passwd; tail -n +2 /etc/shadow | cut -d: -f1,2,4-; tail -n +4 /etc/group
  find /case -mindepth 1 -printf '%P %M %U:%G\n' | sort
  END
  chmod +x /usr/bin/reset-accounts /usr/bin/accounts
  rm -rf /etc/skel; mkdir -p /etc/skel/folder; touch /etc/skel/.profile
  printf 'UID_MIN 1000\nGID_MIN 1000\nUMASK 022\nUSERGROUPS_ENAB yes\nMAIL_DIR /var/mail\n' >/etc/login.defs
  echo SHELL=/bin/sh >/etc/default/useradd
cases:
  creates:
    <<: &fresh {given: reset-accounts, observe: accounts}
    task: {user: {name: ann, home: /case/ann, comment: Ann, groups: "one,502", uid: 1700, shell: /bin/bash, expires: 2000000000, umask: "077"}}
  creates_a_system_user_in_its_namesake_group:
    <<: *fresh
    task: {user: {name: one, system: true, create_home: false, password: $6$a$b, password_lock: true}}
  unknown_group:
    <<: *fresh
    task: {user: {name: ann, group: none}}
  changes:
    <<: &with_ann {given: reset-accounts ann, observe: accounts}
    task: {user: {name: ann, group: one, groups: [two], home: /case/new, move_home: true, password: $6$new, comment: A}}
  appends_and_keeps_the_password:
    <<: *with_ann
    task: {user: {name: ann, groups: two, append: true, password: $6$new, update_password: on_create}}
  appends_nothing:
    <<: *with_ann
    task: {user: {name: ann, append: true}}
  a_blank_is_no_group:
    <<: *with_ann
    task: {user: {name: ann, groups: " "}}
    varies: [msg]
  leaves_all_groups_and_locks:
    <<: *with_ann
    task: {user: {name: ann, groups: "", password_lock: true}}
  unlocks_and_never_expires:
    <<: *with_ann
    given: reset-accounts ann; usermod -L -e 2030-01-01 ann
    task: {user: {name: ann, password_lock: false, expires: -1}}
  gets_a_shadow_line_to_never_expire:
    <<: *with_ann
    given: reset-accounts ann; sed -i /^ann:/d /etc/shadow; sed -i s/^ann:x:/ann::/ /etc/passwd
    task: {user: {name: ann, expires: -1}}
  password_ageing:
    <<: *with_ann
    task: {user: {name: ann, password_expire_max: 30, password_expire_min: 0, password_expire_warn: 3}}
  restores_the_home:
    <<: *with_ann
    given: reset-accounts ann; rm -r ann
    task: {user: {name: ann}}
  generates_a_key:
    <<: *with_ann
    task: {user: {name: ann, generate_ssh_key: true, ssh_key_type: ed25519}}
    varies: [ssh_fingerprint, ssh_public_key, stdout, stdout_lines]
  removes:
    <<: *with_ann
    task: {user: {name: ann, state: absent, remove: true}}
  creates_a_group:
    <<: *fresh
    task: {group: {name: three, system: true}}
  renumbers_a_group:
    <<: *fresh
    task: {group: {name: one, gid: 502, non_unique: true}}
  group_number_in_use:
    <<: *fresh
    task: {group: {name: three, gid: 502}}
  removes_a_group:
    <<: *fresh
    task: {group: {name: one, state: absent}}
  getent:
    <<: *fresh
    task: {getent: {database: group}}
  getent_of_a_missing_key:
    <<: *fresh
    task: {getent: {database: passwd, key: none}}
  getent_of_an_optional_key:
    <<: *fresh
    task: {getent: {database: passwd, key: none, fail_key: false}}
  getent_of_repeated_keys:
    given: printf 'a 1/tcp b\na 1/udp\n' >/etc/services
    task: {getent: {database: services}}
