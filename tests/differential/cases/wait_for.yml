setup: |
  mkdir /source; $HARNESS/server.py
cases:
  an_open_port:
    task: {wait_for: {port: 8000, host: localhost}}
  a_closed_port:
    task: {wait_for: {port: 8001, state: stopped}}
  a_port_that_stays_closed:
    task: {wait_for: {port: 8001, timeout: 0}}
  text_in_a_file:
    given: printf 'a\nready 42\n' >a
    task: {wait_for: {path: /case/a, search_regex: '^(\w+) (?P<n>\d+)$'}}
  text_that_never_comes:
    given: touch a
    task: {wait_for: {path: /case/a, search_regex: x, timeout: 0}}
  an_absent_file:
    task: {wait_for: {path: /case/a, state: absent}}
  only_time:
    task: {wait_for: {timeout: 0}}
  a_port_and_a_path:
    task: {wait_for: {path: /case/a, port: 1}}
