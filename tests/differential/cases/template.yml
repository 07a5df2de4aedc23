setup: |
  mkdir /source; cd /source
  printf '{%% for n in [1, 2] %%}\n{{ n }} {{ word | default("é") }}\n{%% endfor %%}\n' >loop.j2
  printf '  <%% if true %%>\n[[ 1 + 1 ]] {{ kept }}\n  <%% endif %%>\n' >marks.j2
  printf '{{ [1, "a"] }}' >list.j2; chmod 750 list.j2; echo '{{ nope }}' >undefined.j2
  echo '{{ 6 * 7 }}' >number.j2; echo '{{ {"a": none} }}' >map.j2; echo '{{ none }}' >none.j2; echo '{{ "a" }}' >text.j2
cases:
  renders:
    given: echo old >a
    task: {template: {src: /source/loop.j2, dest: /case/a, mode: "0600"}, vars: {word: hi}, diff: true}
  line_ends_and_encoding:
    task: {template: {src: /source/loop.j2, dest: /case/, newline_sequence: '\r\n', output_encoding: latin-1}}
  own_delimiters:
    task:
      template:
        src: /source/marks.j2
        dest: /case/a
        block_start_string: <%
        block_end_string: "%>"
        variable_start_string: "[["
        variable_end_string: "]]"
        lstrip_blocks: true
  a_list_with_the_sources_mode:
    task: {template: {src: /source/list.j2, dest: /case/a, mode: preserve}}
  undefined_variable:
    task: {template: {src: /source/undefined.j2, dest: /case/a}}
    varies: [msg]
  only_a_number:
    task: {template: {src: /source/number.j2, dest: /case/a}}
  only_a_map:
    task: {template: {src: /source/map.j2, dest: /case/a}}
  only_none:
    task: {template: {src: /source/none.j2, dest: /case/a}}
  only_a_text:
    task: {template: {src: /source/text.j2, dest: /case/a}}
