cases:
  below_the_hosts_name:
    given: echo x >a
    task: {fetch: {src: /case/a, dest: /case/out}}
  flat_into_a_folder:
    given: seq 50000 >a
    task: {fetch: {src: /case/a, dest: /case/out/, flat: true}}
  flat_onto_a_folder:
    given: echo x >a; mkdir out
    task: {fetch: {src: /case/a, dest: /case/out, flat: true}}
    varies: [msg]
  missing:
    task: {fetch: {src: /case/a, dest: /case/out}}
  missing_and_tolerated:
    task: {fetch: {src: /case/a, dest: /case/out, fail_on_missing: false}}
  a_directory:
    task: {fetch: {src: /case, dest: /case/out}}
  onto_a_folder_of_the_same_name:
    given: echo x >a; mkdir -p out/a
    task: {fetch: {src: /case/a, dest: /case/out/, flat: true}}
  a_list_as_the_source:
    task: {fetch: {src: [a], dest: /case/out}}
