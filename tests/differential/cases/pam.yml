setup: |
  cat >/rules <<'END'
  #%PAM-1.0
  # A note
  @include common-auth

  auth  required pam_env.so
  # About unix
  auth	[success=1 default=ignore]	pam_unix.so nullok  retry=3
  -session optional pam_systemd.so
  session    optional     pam_motd.so  motd=/run/motd.dynamic
  session    optional     pam_motd.so noupdate
  session optional pam_mail.so standard noenv # [1]
  account required pam_succeed_if.so [user ingroup a b] quiet
  END
  cat >/limits <<'END'
  # A note
  
  *   soft  nofile   1024  # old note
  @staff hard nproc unlimited
  root - nice -5
  too few words
  END
  echo 'cat -A f; ls | sed -E "s/[0-9].*~/BACKUP/"; stat -c %a f' | sed 's/cat -A f/cat -A f | sed -E "s|(Ansible - )[0-9T:.-]+|\\1TIME|"/' >/usr/bin/describe; chmod +x /usr/bin/describe
cases:
  removes_each_match:
    <<: &rules {given: cp /rules f; chmod 640 f, observe: describe}
    task: {community.general.pamd: {path: /case, name: f, type: session, control: optional, module_path: pam_motd.so, state: absent, backup: true}}
  removes_the_first_line:
    given: printf 'auth required a.so\nauth required b.so\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: absent}}
  removes_the_last_line:
    given: printf '#a\n# Updated by Ansible - 2020\nauth required b.so\nauth required a.so' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: absent}}
  matches_nothing:
    <<: *rules
    task: {pamd: {path: /case, name: f, type: session, control: optional, module_path: pam_systemd.so, new_control: required, backup: true}}
  updates_a_rule:
    <<: *rules
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: pam_env.so, new_type: -session, new_control: "[default=die success=2]", new_module_path: b.so}}
  refuses_a_control:
    <<: *rules
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: pam_env.so, new_control: "[sucess=ok]"}}
    declined: sucess
  updates_the_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: &unix {type: auth, control: "[success=1 default=ignore]", module_path: pam_unix.so}, module_arguments: "a b=1"}}
  updates_with_a_list:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, module_arguments: [retry=3, nullok, "[e f]"]}}
  updates_the_order_of_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, module_arguments: [retry=3, nullok]}}
  updates_to_no_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, module_arguments: ""}}
  updates_to_the_same:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, new_type: auth, new_control: "[success=1 default=ignore]"}}
  control_in_another_order:
    <<: *rules
    task: {pamd: {path: /case, name: f, type: auth, control: "[default=ignore success=1]", module_path: pam_unix.so, state: absent}}
  inserts_before:
    <<: *rules
    task: {pamd: {path: /case, name: f, state: before, <<: [*unix, &new {new_type: auth, new_control: requisite, new_module_path: new.so}], module_arguments: "a b"}}
  inserts_before_the_first_line:
    given: printf 'auth required a.so\nauth required b.so\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: before, <<: *new}}
  inserts_before_each:
    <<: *rules
    task: {pamd: {path: /case, name: f, type: session, control: optional, module_path: pam_motd.so, state: before, <<: *new}}
  inserts_after:
    <<: *rules
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: pam_env.so, state: after, <<: *new}}
  inserts_after_the_last_rule:
    given: printf '#\nauth required a.so\n# end\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: after, <<: *new}}
  neighbours_across_notes_and_includes:
    given: printf '#\nauth required a.so\n\n#\nauth requisite new.so x\nauth required a.so\n@include b\nauth requisite new.so\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: after, <<: *new}}
  earlier_neighbours:
    given: printf '#\nauth requisite new.so x\n\n#\nauth required a.so\nauth requisite new.so\n@include b\nauth required a.so\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: before, <<: *new}}
  insertion_needs_a_rule:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, state: after}}
  adds_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, state: args_present, module_arguments: "retry=5 a=b nullok sha512"}}
  adds_a_value_to_a_bare_argument:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, state: args_present, module_arguments: [nullok=1, retry]}}
  has_the_argument_after_another_value:
    <<: *rules
    given: echo 'auth required a.so k=1 k=2' >f
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: args_present, module_arguments: [k=2]}}
  has_the_argument_before_another_value:
    <<: *rules
    given: echo 'auth required a.so k=2 k=1' >f
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: a.so, state: args_present, module_arguments: [k=2]}}
  has_the_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, state: args_present, module_arguments: [retry=3]}}
  removes_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, state: args_absent, module_arguments: [nullok, retry, other]}}
  removes_the_last_arguments:
    <<: *rules
    task: {pamd: {path: /case, name: f, <<: *unix, state: args_absent, module_arguments: "nullok retry=3"}}
  odd_spacing:
    given: printf '# a \n \t\n@include  b \n  auth required a.so x = y  \r\nauth required b.so\n\n\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: b.so, module_arguments: a}}
  odd_lines:
    given: printf '#\nauth required b.so\nAuth required a.so\nwhat is this\n' >f
    observe: describe
    task: {pamd: {path: /case, name: f, type: auth, control: required, module_path: b.so, module_arguments: a}}
    declined: Auth required
  service_is_a_link:
    given: cp /rules g; ln -s g f
    observe: describe; head -2 g | cut -c-9
    task: {pamd: {path: /case, name: f, <<: *unix, state: absent}}
  no_such_service:
    task: {pamd: {path: /case, name: f, <<: *unix, state: absent}}

  limit_in_a_new_file:
    observe: describe
    task: {community.general.pam_limits: {dest: /case/f, domain: "*", limit_type: hard, limit_item: core, value: "0", comment: No dumps}, diff: true}
  limit_added:
    <<: &limits {given: cp /limits f; chmod 640 f, observe: describe}
    task: {pam_limits: {dest: /case/f, domain: a, limit_type: "-", limit_item: nofile, value: 10, backup: true}}
  limit_changed:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: &nofile {domain: "*", limit_type: soft, limit_item: nofile}, value: 10}}
  limit_with_a_new_comment:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 10, comment: new note}}
  limit_differs_only_in_its_comment:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 1024, comment: new note}}
  limit_at_least:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 999, use_max: true}}
  limit_raised_to_none:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: infinity, use_max: true}}
  limit_at_most:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: -1, use_min: true}}
  limit_lowered:
    <<: *limits
    task: {pam_limits: {dest: /case/f, domain: "@staff", limit_type: hard, limit_item: nproc, value: 5, use_min: true}}
  limit_none_either_way:
    <<: *limits
    task: {pam_limits: {dest: /case/f, domain: "@staff", limit_type: hard, limit_item: nproc, value: -1, use_max: true}}
  limit_none_at_most:
    <<: *limits
    task: {pam_limits: {dest: /case/f, domain: "@staff", limit_type: hard, limit_item: nproc, value: -1, use_min: true}}
  limit_of_niceness:
    <<: *limits
    task: {pam_limits: {dest: /case/f, domain: root, limit_type: "-", limit_item: nice, value: -1, use_min: true}}
  limit_repeated:
    given: printf ' \040# z\nb soft core 1\040#x#y\n* soft nofile 1\n * soft nofile 3\n* soft core 1' >f
    observe: describe
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 3}}
  limit_after_an_open_line:
    given: printf '* soft core 1' >f
    observe: describe
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 3}}
    varies: [diff]
    ours: {first: &closed {state: ["* soft core 1$", "*^Isoft^Inofile^I3$", f, "644"]}, second: {<<: *closed, result: {changed: false}}}
  limit_is_no_number:
    <<: *limits
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: many}}
    varies: [msg]
  limit_beside_a_bad_one:
    given: echo 'a soft core many' >f
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 1}}
    declined: a soft core many
  limit_through_a_link:
    given: cp /limits g; ln -s g f
    task: {pam_limits: {dest: /case/f, <<: *nofile, value: 1}}
