# Where 2.18 gives other values than 2.19.
vars:
  n: 5
  f: 1.5
  yes_: true
  nothing: null
  s: text
  l: [1, a]
  d: {a: 1}
  digits: "5"
  listy: "[1, 2]"
  sum: "{{ n + 1 }}"
  same: "{{ n }}"
  inner: {v: "{{ n + 1 }}"}
  built: "[{% for x in [1, 2] %}'{{ x }}',{% endfor %}]"
  test: "n == 4"
  word: "false"
  raw: !unsafe "[1]"
  day: 2024-02-29
expressions: |
  n
  f
  yes_
  nothing
  digits
  listy
  raw
  day
  n + 1
  n | int
  f * 2
  d.a
  l
  l + [none, 1.5]
  d
  n > 1
  none
  d.get('z')
  'True'
  'true'
  'None'
  '[1, 2]'
  "{'a': (1, 2), 'b': None}"
  '{"a": true}'
  '{"a": "b"}'
  '[1, 2] '
  ' [1, 2]'
  '[a]'
  '[-1, +2.5, 1e3, 0x10, "a" "b", u"c"]'
  '[1 + 2]'
  '[none]'
  '(1, 2)'
  (1, 2)
  [(1, 2)]
  [day]
  l | string
  d | tojson
  d | to_json
  d | to_json | trim
  l | pprint
  sum
  [sum, same, inner.v]
  sum + 1
  built
  built | length
  range(3)
  d.keys()
  d.items()
  l | map('string')
  1 if false
  (1 if false) | default('x')
  nope
  nope.a | default(1)
  [nope is none, nope is string, nope is mapping, nope is number, nope is sameas false]
  true or 1 | upper
  lookup('list', '{{ n }}')
  lookup('list')
  lookup('list', 1)
templates:
  - "{{ n }}\n"
  - "{{n}}"
  - "{{ l }}\n"
  - "{{ n > 1 }}\n"
  - "{{ nothing }}\n"
  - "a{{ nothing }}b"
  - "a {{ (1, 2) }} {{ d.items() | list }}"
  - "[{{ n }}, {{ n }}]"
  - "[{{ s }}]"
  - "{ 'a': {{ l }} }"
  - "{% if false %}a{% endif %}"
  - "{% if false %}a{% endif %}\n"
  - "{% if true %}True{% endif %}"
  - "{% if true %}{{ n }}{% endif %}"
  - "{% set x = 1 %}{{ l }}"
  - "{% set x = 1 %} {{ l }}"
  - "{% set x = 1 %}\n\n{{ l }}"
  - "{% set x %}{{ l }}{% endset %}{{ x | length }}"
  - "{% set x %}{{ n }}{% endset %}{{ [x] }}"
  - "{% macro m() %}{% endmacro %}{{ [m()] }}"
  - "{% macro add(to) %}{{ to.append(1) }}{% endmacro %}{% set r = [] %}{{ add(r) }}{{ r }}"
  - "{% set r = [] %}{% set e = {} %}{{ r.append(e) }}{{ e.update(x=1) }}{{ r }}"
  - "{% set r = {} %}{{ r.__setitem__('a', 1) }}{{ r }}"
files:
  - "{{ n }}"
  - "{% if false %}a{% endif %}\n"
  - "#jinja2: trim_blocks: \"false\", lstrip_blocks: \"True\"\n  {% if true %}\na\n{% endif %}\n"
conditions: |
  n
  s
  word
  test
  nothing
  {{ test }}
  {{ word }}
  {{ n }} == 5
  {{ n }} > 1 and {{ n }} < 3
  '{{ s }}' == 'text'
  {{ 'n == 4' }}
  {{ nothing }}
  {{ l }}
  {% if n %}true{% else %}false{% endif %}
  1 if false
  sum == '6'
differences:
  # A list stays a list, whatever it holds.
  "[day]": "[datetime.date(2024, 2, 29)]"
