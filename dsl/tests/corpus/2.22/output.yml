# What a template returns: native values, text, whitespace, backslashes and trust.
vars:
  n: 5
  nothing: null
  s: text
  lines: "a\nb\n"
  l: [1, a]
  raw: !unsafe "{{ n }}"
  raw_list: !unsafe ["{{ n }}"]
  escaped: "{{ '{{ n }}' }}"
  escaped_list: ["{% raw %}{{ n }}{% endraw %}"]
  day: 2024-02-29
  moment: 2024-02-29 10:20:30
  headed: "#jinja2:variable_start_string:'[%', variable_end_string:'%]'\n[% n %] {{ n }}"
expressions: |
  n
  nothing
  '5'
  '[1, 2]'
  "{'a': 1}"
  'True'
  1, 2
  1,
  (1, 2)
  ()
  {'a': (1, (2,))}
  range(3)
  {'a': 1}.keys()
  {'a': 1}.items()
  1e20
  1.0
  1e-7
  1_000
  0x1f + 0o17 + 0b11
  day
  moment
  raw
  raw ~ ''
  raw_list
  raw_list | first | upper
  escaped
  escaped_list
  escaped_list[0]
  '{{ n }}'
  ['{{ n }}'][0]
  {'a': '{{ n }}'}.a
  '}}'
  {'a': {'b': 1}}
  'a' 'b' "c"
  '\n'
  '\1'
  '\\'
  '\d\.'
  'a\tb' | length
  'it\'s'
  "say \"x\""
  '\x41\u0041'
  '\x'
  'é' ~ "日本"
  (1, 2) | string
  (1, 2) ~ ''
  range(3) | string
  {'a': 1}.keys() | string
  {'a': 1}.items() | string
  nothing ~ 'a'
  nothing | string
  [nothing, true, 1.5, "it's", 'a"b'] | string
  [day, moment] | string
templates:
  - plain
  - ""
  - "{{ n }}{{ n }}"
  - " {{ n }}"
  - "{{ n }} "
  - "{{ n }}\n"
  - "{{ n }}\n\n"
  - "{{ l }}\n"
  - "{{ s }}\n"
  - "{{ s }}\n\n\n"
  - "{{ lines }}"
  - "{{ lines }}\n"
  - "{{ lines }}\n\n"
  - "{{ nothing }}\n"
  - "{{ '' }}\n"
  - "{{ '' }}{{ n }}"
  - "{{ nothing }}{{ n }}"
  - "{{ nothing }}{{ nothing }}"
  - "a{{ nothing }}b"
  - "a {{ [nothing] }}"
  - "a {{ (1, 2) }} {{ {'a': (1,)} }}"
  - "a {{ {'a': 1}.keys() }} {{ {'a': 1}.items() }}"
  - "a {{ 1e20 }} {{ 0.1 + 0.2 }} {{ true }} {{ 10 / 2 }}"
  - "a {{ day }} {{ moment }}"
  - "[{{ n }}, {{ n }}]"
  - "{% if false %}a{% endif %}"
  - "{% if false %}a{% endif %}\n"
  - "{% if true %}a{% endif %}\n"
  - "{% if true %}5{% endif %}"
  - "{% if true %}{{ l }}{% endif %}"
  - "{% if true %}\n{{ l }}\n{% endif %}\n"
  - "{% set x = 1 %}\n{{ l }}\n"
  - "{% set x = 1 %} {{ l }}"
  - "{% for x in [1] %}{{ x }}{% endfor %}"
  - "{% for x in [1, 2] %}{{ x }}{% endfor %}"
  - "{# note #}"
  - "{# note #}{{ n }}"
  - "a{# note #}\nb"
  - "a {#- note -#} b"
  - " {{- n -}} "
  - "a\n  {% if true %}\n  b\n  {% endif %}\nc"
  - "a\n  {%- if true -%}\n  b\n  {%- endif +%}\nc"
  - "{{+ n }}"
  - "{% raw %}{{ n }}{% endraw %}"
  - "{% raw %}\n{{ n }}\n{% endraw %}\nb"
  - "a {%- raw -%} {{ n }} {%- endraw -%} b"
  - "a\r\n{{ n }}\r\nb\rc"
  - "a\r\nb"
  - "{{ s }}\r\n"
  - "{{ 'a\nb' }}"
  - "{{ 'a\r\nb' }}"
  - "{{ n\u00a0+\u00a01 }}"
  - '{% set x = "a\nb" %}{{ x }}'
  - '{% set x = "\1\101\x41\u00e9\U0001F600\a\b\f\v\0\d\/\8" %}{{ x }}'
  - '{% set x = "\x4" %}{{ x }}'
  - '{% set x = "it\"s \\" %}{{ x }}\n{{ "\n" }}'
  - "{% set x = 'a\\\nb' %}{{ x }}"
  - "{{ n"
  - "{{ }}"
  - "{{ n }"
  - "{% if %}"
  - "{% if true %}a"
  - "{% for x in l %}a"
  - "{% endif %}"
  - "{% nope %}"
  - "{# open"
  - "{{ 'open }}"
  - "{{ n }} }} %} #}"
  - "{{ {{ n }} }}"
  - "{% do l.append(1) %}"
  - "{% for x in l %}{% break %}{% endfor %}"
  - "{{ headed }}"
  - "#jinja2:trim_blocks:False\n{% if true %}\na{% endif %}"
  - "#jinja2: lstrip_blocks: True\n  {% if true %}\na{% endif %}"
  - "#jinja2:nope:True\na"
  - "#jinja2:trim_blocks\na"
  - "#jinja2:trim_blocks:True"
files:
  - ""
  - "plain\n"
  - "{{ n }}"
  - "{{ l }}\n"
  - "{{ nothing }}"
  - "{{ nothing }}\n"
  - "{% if false %}a{% endif %}\n"
  - "{% if true %}\na\n{% endif %}\n"
  - "{% if true %}\na\n{% endif %}\n\n"
  - "a {{ 'x\\ty' }} {{ '\\\\1' }} {{ '\\d' }}\n"
  - "a\r\nb\r\n"
  - "a\r\n{{ n }}\r\n"
  - "{{ raw }} {{ escaped }}\n"
  - "#jinja2: trim_blocks: False\n{% if true %}\na\n{% endif %}\n"
  - "#jinja2: trim_blocks: \"false\"\n{% if true %}\na\n{% endif %}\n"
  - "#jinja2: lstrip_blocks: \"True\"\n  {% if true %}\na\n  {% endif %}\n"
  - "#jinja2:lstrip_blocks:true\n  {% if true %}\na\n  {% endif %}\n"
  - "#jinja2:lstrip_blocks: True, trim_blocks: True\r\n\t{% if true %}\r\n  {# c #}\r\n  {%+ if true %}a{% endif %} {% endif %}\n"
  - "#jinja2:lstrip_blocks: True\n  {% raw %}  {% endraw %}a\n  {% raw %}\n b\n  {% endraw %}\n"
  - "#jinja2:lstrip_blocks: True\n{{ n }}  {% if true %}a{% endif %}\n  {{ n }}\n"
  - "#jinja2:block_start_string:'<%', block_end_string:'%>', comment_start_string:'<#', comment_end_string:'#>'\n<% if true %>{% a %}<# c #>{# d #}<% endif %>\n"
  - "#jinja2:variable_start_string:'[[', variable_end_string:']]'\n[[ l[0] ]] [[ [[1]] ]] {{ n }}\n"
  - "#jinja2:newline_sequence:'\\r\\n'\na\n{{ lines }}b\n"
  - "#jinja2:keep_trailing_newline:True\n{{ n }}\n"
  - "#jinja2:line_statement_prefix:'%', line_comment_prefix:'##'\n% for x in l\n{{ x }} ## note\n% endfor\n"
  - "#jinja2:variable_start_string:'{%'\na"
conditions: |
  n == 5
  n
  nothing
  s
  ''
  'false'
  l
  []
  nope
  nope is defined and nope > 1
  true
  False
  yes
  {{ n == 5 }}
  {{ n }} == 5
  '{{ s }}' == 'text'
  "{{ s }}" in ['text']
  s == '{{ s }}'
  {{ 'n == 4' }}
  {{ nothing }}
  {{ l }}
  {{ s }}
  {{ nope }}
  {{ raw }}
  {{ n }} > 1 and {{ n }} < 3
  {% if n %}true{% else %}false{% endif %}
  {% if not n %}true{% else %}false{% endif %}
  raw == '{{ n }}'
  '\n' | length == 1
  '\\' | length == 1
  n ==
  n == 5 }}
  1 if false
  omit
  n, n
  [nope]
differences:
  # 2.18 ran these, and 2.19 refuses them.
  "range(3)": "[0, 1, 2]"
  "{{ n }} == 5": "True"
  "{{ 'n == 4' }}": "False"
  "{{ n }} > 1 and {{ n }} < 3": "False"
  "{% if n %}true{% else %}false{% endif %}": "True"
  "{% if not n %}true{% else %}false{% endif %}": "False"
  "1 if false": "False"
  "n, n": "True"
  "#jinja2: trim_blocks: \"false\"\n{% if true %}\na\n{% endif %}\n": "'a\\n'"
  "#jinja2: lstrip_blocks: \"True\"\n  {% if true %}\na\n  {% endif %}\n": "'a\\n'"
  # A range is a list.
  "range(3) | string": "'[0, 1, 2]'"
