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
    recorded_with: "2.19" # Later releases crash on bytes that are not UTF-8.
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
    task: {lineinfile: {path: /case/f, line: b, owner: daemon}}
  failed_validation:
    given: *settings
    task: {lineinfile: {path: /case/f, line: c, validate: false %s}}
  the_line_is_its_own_anchor:
    given: *settings
    task: {lineinfile: {path: /case/f, line: a=2, insertafter: ^a=}}
  the_line_is_below_the_first_anchor:
    given: *settings
    task: {lineinfile: {path: /case/f, line: b=3, insertafter: '^\[s', firstmatch: true}}
  the_line_is_there_but_not_matched:
    given: *settings
    task: {lineinfile: {path: /case/f, regexp: ^z, line: a=1, insertbefore: ^b}}
  no_match_for_back_references:
    given: *settings
    task: {lineinfile: {path: /case/f, regexp: ^z(.), line: '\1', backrefs: true}}
  a_match_with_no_line_end:
    given: printf 'a=1' >f
    task: {lineinfile: {path: /case/f, regexp: ^a, line: a=1}}
  several_lines_at_once:
    given: *settings
    task: {lineinfile: {path: /case/f, line: "x\ny", insertafter: BOF}}
  an_empty_line:
    given: *settings
    task: {lineinfile: {path: /case/f, line: ""}}
  before_the_word_eof:
    given: printf 'a\nEOF\n' >f
    task: {lineinfile: {path: /case/f, line: b, insertbefore: EOF}}
  a_number:
    given: touch f
    task: {lineinfile: {path: /case/f, line: 1.0}}
  a_backup_beside_the_link:
    given: echo a >t; ln -s t f
    task: {lineinfile: {path: /case/f, line: b, backup: true}}
