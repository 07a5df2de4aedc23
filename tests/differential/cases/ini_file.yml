cases:
  creates:
    task: {ini_file: {path: /case/d/f, section: s, option: a, value: 1, mode: "0600"}}
  changes_an_option:
    given: &ini printf 'top = 0\n[s]\n; a = old\nb=2\nb = 3\nflag\n\n# note\n[t]\na = 1' >f
    task: {community.general.ini_file: {path: /case/f, section: s, option: b, value: 9, backup: true}, diff: true}
  an_empty_option_is_none:
    task: {ini_file: {path: /case/f, section: s, option: "", value: v}}
  revives_a_comment:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: a, value: new, no_extra_spaces: true}}
  leaves_a_comment:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: a, value: new, modify_inactive_option: false}}
  several_values:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: b, values: [3, 4, 5]}}
  adds_a_value:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: b, value: 4, exclusive: false}}
  ignores_spaces:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: b, values: [2, 3], ignore_spaces: true}}
  outside_any_section:
    given: *ini
    task: {ini_file: {path: /case/f, option: other, value: ""}}
  without_a_value:
    given: *ini
    task: {ini_file: {path: /case/f, section: t, option: a, allow_no_value: true}}
  new_section:
    given: *ini
    task: {ini_file: {path: /case/f, section: u, option: a, value: 1}}
  only_a_section:
    given: touch f
    task: {ini_file: {path: /case/f, section: u}}
  removes_an_option:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: b, state: absent}}
  removes_a_value:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, option: b, value: 3, state: absent, exclusive: false}}
  removes_a_section:
    given: *ini
    task: {ini_file: {path: /case/f, section: s, state: absent}}
  picks_a_section_by_value:
    given: printf '[p]\nid = 1\n[p]\nid = 2\n' >f
    task: {ini_file: {path: /case/f, section: p, section_has_values: [{option: id, value: 2}], option: a, value: x}}
  no_section_has_the_value:
    given: printf '[p]\nid = 1\n' >f
    task: {ini_file: {path: /case/f, section: p, section_has_values: [{option: id, value: 2}], option: a, value: x}}
  value_is_missing:
    task: {ini_file: {path: /case/f, section: s, option: a}}
  removes_from_a_missing_file:
    task: {ini_file: {path: /case/f, section: s, option: a, state: absent}}
  a_section_alone:
    given: *ini
    task: {ini_file: {path: /case/f, section: u, allow_no_value: true}}
  no_section_in_a_new_file:
    task: {ini_file: {path: /case/f, option: a, value: 1}}
  a_comment_above_the_option:
    given: printf '[s]\n#a = 0\n  a=1\r\n' >f
    task: {ini_file: {path: /case/f, section: s, option: a, value: 2}}
  replaces_a_link:
    given: echo '[s]' >real; ln -s real f
    task: {ini_file: {path: /case/f, section: s, option: a, value: 1}}
