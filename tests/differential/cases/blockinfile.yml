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
