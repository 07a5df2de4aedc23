cases:
  replaces_the_last_match:
    given: &settings printf 'a=1\n[s]\na=2\n[s]\nb=3\n' >f
    task: {lineinfile: {path: /case/f, regexp: ^a=, line: a=9, backup: true}, diff: true}
  replaces_the_first_match:
    given: *settings
    task: {lineinfile: {path: /case/f, search_string: a=, line: a=9, firstmatch: true}}
  after_an_anchor:
    given: *settings
    task: {lineinfile: {path: /case/f, line: c, insertafter: '^\[s', mode: "0600"}}
  before_the_first_anchor:
    given: *settings
    task: {lineinfile: {path: /case/f, line: c, insertbefore: '^\[s', firstmatch: true}}
  at_the_start:
    given: *settings
    task: {lineinfile: {path: /case/f, line: c, insertbefore: BOF}}
  after_a_last_line_without_an_end:
    given: printf 'a\377' >f
    task: {lineinfile: {path: /case/f, line: c}}
  back_references:
    given: *settings
    task: {lineinfile: {path: /case/f, regexp: '^b=(\d)$', line: 'c=\1\g<1>', backrefs: true}}
  carriage_returns:
    given: printf 'a\r\nb\r\n' >f
    task: {lineinfile: {path: /case/f, line: a}}
  creates:
    task: {lineinfile: {path: /case/d/f, line: a, create: true, owner: daemon}}
  missing_file:
    task: {lineinfile: {path: /case/f, line: a}}
  removes:
    given: *settings
    task: {lineinfile: {path: /case/f, regexp: ^a, state: absent}}
  removes_from_a_missing_file:
    task: {lineinfile: {path: /case/f, line: a, state: absent}}
  through_a_link:
    given: echo a >real; ln -s real f
    task: {lineinfile: {path: /case/f, line: b, mode: "0600"}}
  failed_validation:
    given: *settings
    task: {lineinfile: {path: /case/f, line: c, validate: false %s}}
