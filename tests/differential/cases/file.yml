cases:
  directory_with_parents:
    task: {file: {path: /case/a/b, state: directory, mode: "0750", owner: daemon}}
  directory_over_a_file:
    given: touch a
    task: {file: {path: /case/a, state: directory}}
  directory_through_a_link:
    given: mkdir real; ln -s real a
    task: {file: {path: /case/a, state: directory, mode: 0700}}
  recurse:
    given: mkdir -p a/b; touch a/b/c outside; ln -s ../outside a/link
    task: {file: {path: /case/a, recurse: true, mode: "u=rwX,g=rX,o=", group: daemon}}
  recurse_without_follow:
    given: mkdir a; touch outside; ln -s ../outside a/link
    task: {file: {path: /case/a, recurse: true, follow: false, owner: daemon}}
  attributes_of_a_file:
    given: echo x >a
    task: {file: {dest: /case/a, mode: "4755", owner: "1", group: daemon}}
  missing_file:
    task: {file: {path: /case/a, mode: "0600"}}
  unknown_owner:
    given: touch a
    task: {file: {path: /case/a, owner: no-such-user}}
  bad_mode:
    given: touch a
    task: {file: {path: /case/a, mode: u+q}}
  remove_a_tree:
    given: mkdir -p a/b; touch a/b/c
    task: {file: {path: /case/a, state: absent}, diff: true}
  remove_a_link:
    given: mkdir real; ln -s real a
    task: {file: {path: /case/a, state: absent}}
  remove_a_file_named_as_a_folder:
    given: touch a
    task: {file: {path: /case/a/, state: absent}}
    varies: [msg]
  touch:
    task: {file: {path: /case/a, state: touch, mode: "0600"}}
  touch_preserving_times:
    given: touch a
    task: {file: {path: /case/a, state: touch, access_time: preserve, modification_time: preserve}}
  set_a_time:
    given: touch a
    task: {file: {path: /case/a, modification_time: "202001020304.05"}}
    observe: find a ! -newermt 2021-01-01 -printf '%TY-%Tm-%Td %TT\n'
  link:
    given: touch real
    task: {file: {path: /case/a, src: /case/real, state: link, mode: "0600"}}
  relative_link_with_owner:
    given: touch real
    task: {file: {path: /case/a, src: real, state: link, owner: daemon}}
  retarget_a_link:
    given: touch one two; ln -s one a
    task: {file: {path: /case/a, src: two, state: link, follow: false, owner: daemon}}
  dangling_link:
    task: {file: {path: /case/a, src: nowhere, state: link}}
  forced_link_over_a_directory:
    given: mkdir a
    task: {file: {path: /case/a, src: /nowhere, state: link, force: true}}
  link_over_a_file:
    given: touch a real
    task: {file: {path: /case/a, src: real, state: link}}
  hard_link:
    given: echo x >real
    task: {file: {path: /case/a, src: /case/real, state: hard}}
  hard_link_over_a_file:
    given: echo x >real; touch a
    task: {file: {path: /case/a, src: /case/real, state: hard, force: true}}
  source_without_a_link:
    given: touch a
    task: {file: {path: /case/a, src: /case/b, state: file}}
  new_directory_with_a_diff:
    task: {file: {path: /case/a/, state: directory, mode: "0700"}, diff: true}
  link_without_a_source:
    given: touch real; ln -s real a
    task: {file: {path: /case/a, mode: "0600"}, diff: true}
  hard_link_over_another:
    given: echo x >real; touch a; ln a b
    task: {file: {path: /case/a, src: /case/real, state: hard}}
  touch_in_a_missing_folder:
    task: {file: {path: /case/a/b, state: touch}}
    varies: [msg]
  directory_below_a_file:
    given: touch a
    task: {file: {path: /case/a/b, state: directory}}
    varies: [msg]
