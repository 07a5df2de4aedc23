cases:
  creates:
    task: {blockinfile: {path: /case/d/f, block: "a\nb", create: true, mode: "0600"}}
  updates:
    given: &marked printf 'x\n# BEGIN ANSIBLE MANAGED BLOCK\nold\n# END ANSIBLE MANAGED BLOCK\ny' >f
    task: {blockinfile: {path: /case/f, block: new, backup: true}, diff: true}
  removes:
    given: *marked
    task: {blockinfile: {path: /case/f, state: absent}}
  own_markers_with_blank_lines:
    given: printf 'x\ny\nz' >f
    task:
      blockinfile:
        path: /case/f
        block: new
        marker: <{mark}>
        marker_begin: in
        marker_end: out
        insertafter: ^x
        prepend_newline: true
        append_newline: true
  before_several_lines:
    given: printf 'x\ny\nz\ny\n' >f
    task: {blockinfile: {path: /case/f, block: new, insertbefore: '(?m)y\nz'}}
  missing_file:
    task: {blockinfile: {path: /case/f, state: absent}}
  at_the_start:
    given: echo x >f
    task: {blockinfile: {path: /case/f, block: "a\n\n", insertbefore: BOF, append_newline: true}}
  after_several_lines:
    given: printf 'x\ny\nz\n' >f
    task: {blockinfile: {path: /case/f, block: new, insertafter: '(?m)x\ny\n'}}
  nothing_to_remove_and_no_last_line_end:
    given: printf x >f
    task: {blockinfile: {path: /case/f, state: absent}}
  a_marker_without_a_mark:
    given: echo x >f
    task: {blockinfile: {path: /case/f, block: new, marker: ""}}
  a_marker_with_a_backslash:
    given: echo x >f
    task: {blockinfile: {path: /case/f, block: new, marker: '\n{mark}', marker_begin: 'a\tb'}}
  carriage_returns:
    given: printf '# BEGIN ANSIBLE MANAGED BLOCK\r\nold\r\n# END ANSIBLE MANAGED BLOCK\r\n' >f
    task: {blockinfile: {path: /case/f, block: new}}
