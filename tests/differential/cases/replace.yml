cases:
  every_match:
    given: &text printf 'a1\n[x]\na2\n[y]\na3\n' >f
    task: {replace: {path: /case/f, regexp: '^a(\d)$', replace: 'b\1', backup: true, mode: "0600"}, diff: true}
  within_a_section:
    given: *text
    task: {replace: {path: /case/f, regexp: a, after: '\[x\]', before: '\[y\]'}}
  no_such_section:
    given: *text
    task: {replace: {path: /case/f, regexp: a, after: nowhere}}
  latin_1:
    given: printf 'caf\351\n' >f
    task: {replace: {path: /case/f, regexp: é, replace: è, encoding: latin-1}}
  missing_file:
    task: {replace: {path: /case/f, regexp: a}}
  carriage_returns:
    given: printf 'a\r\nb\r\n' >f
    task: {replace: {path: /case/f, regexp: ^a, replace: c}}
  not_utf_8:
    recorded_with: "2.19" # Later releases crash on such bytes.
    given: printf 'a\377\n' >f
    task: {replace: {path: /case/f, regexp: a, replace: c}}
  bad_group:
    given: *text
    task: {replace: {path: /case/f, regexp: a, replace: '\3'}}
  an_encoding_that_iconv_does:
    given: printf '\304\343\n' >f
    task: {replace: {path: /case/f, regexp: 你, replace: 好, encoding: gbk}}
