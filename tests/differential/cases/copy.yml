setup: |
  mkdir -p /source/tree/sub /source/tree/empty /source/one; cd /source
  echo one >file; chmod 750 file; echo a >tree/a; echo b >tree/sub/b; chmod 700 tree/sub/b tree/a
  ln -s a tree/link; echo only >one/only; seq 50000 >large; printf 'a\0b' >binary
cases:
  content:
    task: {copy: {content: "hé\n", dest: /case/a, mode: "0600", owner: daemon}, diff: true}
  structured_content:
    task: {copy: {content: {b: [1, true], a: é}, dest: /case/a}}
  content_into_a_directory:
    task: {copy: {content: x, dest: /case}}
  keeps_the_old_attributes:
    given: echo old >a; chown daemon:bin a; chmod 640 a
    task: {copy: {src: /source/file, dest: /case/a, backup: true}, diff: true}
  only_the_mode_differs:
    given: echo one >a
    task: {copy: {src: /source/file, dest: /case/a, mode: preserve}}
  into_a_new_directory:
    task: {copy: {src: /source/file, dest: /case/a/b/, directory_mode: "0711", owner: daemon}}
  a_large_file_into_a_directory:
    task: {copy: {src: /source/large, dest: /case}, diff: true}
  binary:
    given: echo old >a
    task: {copy: {src: /source/binary, dest: /case/a}, diff: true}
  missing_parent:
    task: {copy: {src: /source/file, dest: /case/a/b}}
  not_forced:
    given: echo old >a
    task: {copy: {src: /source/file, dest: /case/a, force: false, mode: "0600"}}
  replaces_a_link:
    given: echo one >real; chmod 646 real; ln -s real a
    task: {copy: {src: /source/file, dest: /case/a}}
  follows_a_link:
    given: echo old >real; ln -s real a
    task: {copy: {src: /source/file, dest: /case/a, follow: true}}
  failed_validation:
    given: echo old >a
    task: {copy: {content: new, dest: /case/a, validate: grep -q old %s}}
  wrong_checksum:
    task: {copy: {src: /source/file, dest: /case/a, checksum: abc}}
  neither_source_nor_content:
    task: {copy: {dest: /case/a}}
  tree:
    task: {copy: {src: /source/tree, dest: /case/a, mode: "0640", directory_mode: "0750", owner: daemon}}
  tree_contents_over_old_ones:
    recorded_with: "2.19" # Later releases pass over a folder that is there and holds files.
    given: mkdir -p a/sub a/empty; echo old >a/sub/b; touch a/extra
    task: {copy: {src: /source/tree/, dest: /case/a, local_follow: false, directory_mode: "0750", group: bin}}
  tree_of_one_file:
    task: {copy: {src: /source/one, dest: /case}}
  remote_file:
    task: {copy: {src: /source/file, dest: /case/a, remote_src: true}}
  remote_file_over_an_old_one:
    given: echo old >a; chown daemon a; chmod 646 a
    task: {copy: {src: /source/file, dest: /case/a, remote_src: true}}
  remote_file_not_forced:
    given: echo old >a
    task: {copy: {src: /source/file, dest: /case/a, remote_src: true, force: false}}
  remote_file_missing:
    task: {copy: {src: /source/none, dest: /case/a, remote_src: true}}
  remote_tree:
    task: {copy: {src: /source/tree, dest: /case/a, remote_src: true, owner: daemon, mode: "0751"}}
  tree_with_a_final_dot:
    task: {copy: {src: /source/tree/sub/., dest: /case/a}}
  remote_tree_with_a_final_dot:
    task: {copy: {src: /source/tree/sub/., dest: /case/a, remote_src: true}}
  remote_tree_contents:
    given: mkdir -p a/sub; echo old >a/sub/b; touch a/extra
    task: {copy: {src: /source/tree/, dest: /case/a, remote_src: true, local_follow: false}}
  tree_over_folders_that_hold_files:
    recorded_with: "2.19" # Later releases pass over a folder that is there and holds files.
    given: mkdir -p a/sub a/empty; cp /source/tree/a a; cp /source/tree/a a/link; cp /source/tree/sub/b a/sub
    task: {copy: {src: /source/tree/, dest: /case/a, directory_mode: "0700"}, diff: true}
  tree_with_its_modes:
    task: {copy: {src: /source/tree/, dest: /case/a, mode: preserve}}
  empty_tree:
    task: {copy: {src: /source/tree/empty, dest: /case/a}}
  contents_of_an_empty_tree:
    task: {copy: {src: /source/tree/empty/, dest: /case/a}}
  content_not_forced:
    given: echo old >a
    task: {copy: {content: new, dest: /case/a, force: false}}
  a_number_as_content:
    task: {copy: {content: 1.50, dest: /case/a}}
  empty_content:
    task: {copy: {content: "", dest: /case/a}}
  missing_source:
    task: {copy: {src: /source/none, dest: /case/a}}
    varies: [msg]
  onto_a_dangling_link:
    given: ln -s real a
    task: {copy: {src: /source/file, dest: /case/a, follow: true}}
  remote_file_into_a_new_directory:
    task: {copy: {src: /source/file, dest: /case/a/b/, remote_src: true, mode: preserve, directory_mode: "0700"}, diff: true}
  remote_tree_into_a_directory:
    given: mkdir a
    task: {copy: {src: /source/tree, dest: /case/a, remote_src: true, local_follow: true, group: bin}}
  remote_tree_contents_into_a_new_directory:
    task: {copy: {src: /source/tree/, dest: /case/a/b, remote_src: true, local_follow: false}}
  remote_empty_tree_into_a_new_directory:
    task: {copy: {src: /source/tree/empty/, dest: /case/a/, remote_src: true}}
  another_owner_clears_the_set_id_bits:
    given: echo old >a; chmod 6755 a
    task: {copy: {content: new, dest: /case/a, owner: daemon}}
  validated_by_running_it:
    task: {copy: {content: "#!/bin/sh\n", dest: /case/a, mode: +x, validate: "%s"}}
