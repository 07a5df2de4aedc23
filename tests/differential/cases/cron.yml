# This crontab keeps its tables where the cases can see them.
setup: |
  cat >/usr/bin/crontab <<'END'
  #!/bin/sh
  table=/case/root
  [ "$1" != -u ] || { table=/case/$2; shift 2; }
  case $1 in -l) cat $table ;; -r) rm $table ;; *) cat $1 >$table ;; esac
  END
  chmod +x /usr/bin/crontab; rm -rf /etc/cron.d; ln -s /case /etc/cron.d
cases:
  adds:
    task: {cron: {name: a, job: ls, minute: 5, dow: 1-5}, diff: true}
  updates:
    given: &table "printf 'A=1\\n#Ansible: a\\n* * * * * old\\n#Ansible: b\\n@daily b\\n' >daemon"
    task: {cron: {name: a, job: new, special_time: reboot, disabled: true, user: daemon, backup: true}}
    varies: [backup_file]
  removes:
    given: *table
    task: {cron: {name: a, state: absent, user: daemon}}
  a_file_needs_a_user_that_is_not_empty:
    task: {cron: {name: a, job: ls, cron_file: file, user: ""}}
  empty_options_are_not_given:
    task: {cron: {name: A, value: b, env: true, user: "", insertafter: ""}}
  adopts_an_unnamed_job:
    given: printf '* * * * * ls' >root
    task: {cron: {name: a, job: ls}}
  adds_a_variable:
    given: *table
    task: {cron: {name: B, env: true, value: x y, insertafter: A, user: daemon}}
  changes_a_variable:
    given: *table
    task: {cron: {name: A, env: true, value: 2, user: daemon}}
  no_such_neighbour:
    task: {cron: {name: B, env: true, value: x, insertbefore: Z}}
  adds_a_file:
    task: {cron: {name: a, job: ls, cron_file: own, user: daemon}, diff: true}
  empties_a_file:
    given: "printf '#Ansible: a\\n* * * * * root ls\\n' >own"
    task: {cron: {name: a, cron_file: own, state: absent}, diff: true}
  file_without_a_user:
    task: {cron: {name: a, job: ls, cron_file: own}}
  two_kinds_of_time:
    task: {cron: {name: a, job: ls, hour: 1, special_time: daily}}
  no_job:
    task: {cron: {name: a}}
