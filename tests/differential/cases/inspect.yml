# The modules that look at files and change none, and tempfile.
cases:
  stat_a_file:
    given: echo hello >a; chmod 2754 a
    task: {stat: {path: /case/a, checksum_algorithm: sha256}}
    varies: &flags [attributes, attr_flags]
  stat_a_link:
    given: mkdir real; ln -s real a
    task: {stat: {path: /case/a}}
  stat_through_a_link:
    given: mkdir real; ln -s real a
    task: {stat: {path: /case/a, follow: true, get_attributes: false}}
  stat_nothing:
    task: {stat: {path: /case/a}}
  stat_below_a_file:
    given: touch a
    task: {stat: {path: /case/a/b}}
  slurp:
    given: printf 'a\0\377' >a
    task: {slurp: {path: /case/a}}
  slurp_nothing:
    task: {slurp: {src: /case/a}}
  slurp_a_directory:
    task: {slurp: {src: /case}}
  tempfile:
    task: {tempfile: {path: /case, state: directory, prefix: p., suffix: .s}}
    varies: [path]
    observe: find . -name 'p.????????.s' -printf '%M\n'
  find_by_pattern:
    given: &tree mkdir -p d/e; echo needle >d/a.txt; touch d/.b.txt d/e/c.log; ln -s d link
    task: {find: {paths: /case, patterns: "*.txt", recurse: true, get_checksum: true}}
  find_by_depth:
    given: *tree
    task: {find: {paths: /case, recurse: true, depth: 2, file_type: directory, excludes: d}}
  find_a_link:
    given: *tree
    task: {find: {paths: [/case, /case/none], file_type: link}}
  find_by_content:
    given: *tree
    task: {find: {paths: /case/d, patterns: '.*\.txt', use_regex: true, hidden: true, contains: nee}}
  find_by_age_size_and_mode:
    given: echo x | tee old new >other; touch -d 2001-01-01 old other empty; chmod 600 other
    task: {find: {paths: /case, age: 2w, size: 1b, mode: "u=rw,go=r"}}
  find_to_a_negative_depth:
    given: *tree
    task: {find: {paths: /case, recurse: true, depth: -1}}
  find_with_a_signed_age:
    task: {find: {paths: /case, age: "+0"}}
  find_with_a_bad_age:
    task: {find: {paths: /case, age: soon}}
  find_in_text_that_is_not_utf_8:
    given: printf '\304\343\n' >f
    task: {find: {paths: /case, contains: 你, encoding: utf-8}}
  find_in_an_unknown_encoding:
    given: echo x >f
    task: {find: {paths: /case, contains: x, encoding: none}}
