setup: |
  mkdir -p /source/folder; cd /source; printf one >1.conf; echo two >2.conf; echo x >3.bak; echo h >.4.conf
cases:
  on_the_host:
    given: echo old >a
    task: {assemble: {src: /source, dest: /case/a, delimiter: '--\t', mode: "0600"}}
  from_the_controller:
    task: {assemble: {src: /source, dest: /case/a, remote_src: false, regexp: conf$, ignore_hidden: true}}
  a_delimiter_with_its_own_line_end:
    task: {assemble: {src: /source, dest: /case/a, delimiter: "--\n", regexp: '^\d.conf'}}
  missing_source:
    task: {assemble: {src: /none, dest: /case/a}}
