# Undefined names, omit, and variables that are rendered only when they are read.
vars:
  d: {a: 1, b: "{{ d.a }}", c: "{{ d.get('b') + 1 }}", n: "{{ d | length }}"}
  l: [1, 2, 3]
  s: text
  nothing: null
  holes: {good: 1, bad: "{{ nope }}"}
  broken: {good: 1, bad: "{{ 1 / 0 }}", worse: "{{ ( }}"}
  gaps: [1, "{{ nope }}", 3]
  alias: "{{ holes }}"
  indirect: "{{ nope }}"
  in_text: "a {{ nope }} b"
  sum: "{{ nope + 1 }}"
  zero: "{{ 1 / 0 }}"
  syntax: "{{ a b }}"
  circle: "{{ circle }}"
  ping: "{{ pong }}"
  pong: "x{{ ping }}"
  nest: {me: "{{ nest }}", a: 1}
  people: [{name: a, x: {y: 1}}, {name: b}, {name: c, x: {y: 0}}]
  omitted: "{{ omit }}"
  some_omitted: {a: 1, b: "{{ omit }}", c: [1, "{{ nope | default(omit) }}"]}
  keys: {"{{ s }}": 1}
  dice: "{{ 1000000000 | random }}"
  dices: {a: "{{ 1000000000 | random }}"}
expressions: |
  nope
  nope.a.b
  nope['a'][0]
  nope.a.b | default('x')
  nope[1:] | default('x')
  nope() | default('x')
  nope.split(',') | default('x')
  d.nope
  d['nope']
  d[1]
  d[nope]
  d[nope] | default('x')
  l[5]
  l[5] | default('x')
  l.nope
  s.nope
  s[10]
  nothing.a
  nothing[0]
  nothing.a.b | default('x')
  (1).a
  d.nope()
  s.nope()
  s.nope() | default('x')
  nope | upper
  nope | upper | default('x')
  s | replace(nope, 'a') | default('x')
  s.split(nope) | default('x')
  range(nope) | default('x')
  dict(a=nope) | default('x')
  dict(a=nope).a | default('x')
  nope | length > 0
  nope | default(other) | default('x')
  s | default(nope)
  nope + 1
  (nope + 1) | default('x')
  (1 + nope) | default('x')
  (nope ~ 'a') | default('x')
  ('a' ~ nope) | default('x')
  ('%s' % nope) | default('x')
  (-nope) | default('x')
  (nope == 1) | default('x')
  (1 != nope) | default('x')
  (nope < 1) | default('x')
  (not nope) | default('x')
  (nope or 1) | default('x')
  (0 or nope) | default('x')
  (1 and nope) | default('x')
  (1 if nope else 2) | default('x')
  (nope if true else 2) | default('x')
  (nope in l) | default('x')
  (nope in []) | default('x')
  (1 in nope) | default('x')
  nope is defined
  nope.a is undefined
  nope is not defined
  nope is none
  nope is string
  nope is mapping
  (nope is string) | default('x')
  nope is sameas false
  (nope | int) is defined
  1 is eq nope
  [nope]
  [nope] | length
  [nope, 1] | last
  [nope, 1][1]
  [nope] | default('x')
  [nope] | join | default('x')
  [nope] | string | default('x')
  ([nope] == [1]) | default('x')
  [nope, 1] | select('defined')
  [nope, 1] | select | default('x')
  [nope, 1] | map('default', 2)
  [nope, 1] | reject('undefined') | first
  {'a': nope}
  {'a': nope}.keys()
  {nope: 1} | default('x')
  [] | first
  [] | first | default('x')
  [] | last | default('x')
  [] | max | default('x')
  people | map(attribute='x.y')
  people | map(attribute='x.y') | select('defined')
  people | map(attribute='x.y') | map('default', 9)
  people | map(attribute='x.y', default=7)
  people | map(attribute='x') | length
  people | map(attribute='x') | list | default('x')
  people | selectattr('x.y', 'defined') | map(attribute='name')
  people | selectattr('x.y') | default('x')
  people | selectattr('x.y', 'eq', 1)
  people | selectattr('x.y', 'eq', 1) | default('x')
  people | rejectattr('x', 'undefined') | length
  people | sort(attribute='x.y') | default('x')
  nope | map('upper') | default('x')
  nope | list | default('x')
  d
  d.b
  d.c
  holes.good
  holes.bad
  holes.bad | default('x')
  holes.bad is defined
  holes is defined
  holes is mapping
  holes
  holes | length
  holes.keys()
  holes | list
  'bad' in holes
  holes.get('bad', 2) | default('x')
  holes.values() | select('defined')
  holes | default({}) | length
  alias.good
  broken.good
  broken.bad
  broken.bad | default('x')
  broken.bad is defined
  broken.worse
  broken | length
  gaps[0]
  gaps | first
  gaps | length
  gaps[::2]
  gaps | select('defined')
  (gaps + [4]) | last
  1 in gaps
  3 in gaps
  indirect
  indirect | default('x')
  indirect is defined
  in_text | default('x')
  sum | default('x')
  zero | default('x')
  zero is defined
  syntax | default('x')
  1 if true else zero
  circle
  circle | default('x')
  ping
  nest.a
  nest.me.me.a
  nest
  keys
  keys.text
  dice == dice
  dices.a == dices.a
  undef()
  undef('why') | default('x')
  undef(hint='why') is defined
  1 if false
  (1 if false) | default('x')
  (1 if false) is defined
  (1 if false) ~ 'a'
  (1 if false) | upper
  (1 if false) | length
  [1 if false]
  not (1 if false)
  (1 if false) + 1
  [omit, 1]
  {'a': omit, 'b': 1}
  some_omitted
  some_omitted | length
  some_omitted.b == omit
  omitted == omit
  omitted is defined
  omit is defined
  omit != 1
  [omit | default(1)]
  [omit | default(1, true)]
  1 if omit else 2
  omit is string
  omit | string
  'a' ~ omit
  [omit.a]
  [1, omit] | reject('eq', omit) | length
  [1, omit] | length
  [1, omit] | join(',')
  1 if true else 1 | no_such_filter
  1 if true else 1 is no_such_test
  1 | no_such_filter
  1 is no_such_test
  true or 1 | no_such_filter
  nope | no_such_filter | default(1)
  [] | map('no_such_filter')
  [1] | map('no_such_filter')
  [1] | select('no_such_test')
templates:
  - "a {{ nope }}"
  - "a {{ 1 if false }} b"
  - "{{ 1 if false }}{{ 2 }}"
  - "a {{ [nope] }}"
  - "a {{ omit }} b"
  - "[{{ omit }}{{ omit }}]"
  - "a {{ some_omitted }}"
  - "{% if nope %}a{% endif %}"
  - "{% if holes %}a{% endif %}"
  - "{% for x in nope %}a{% endfor %}"
  - "{% for x in gaps %}a{% endfor %}"
  - "{% for x in gaps %}{{ x | default('-') }}{% endfor %}"
  - "{% for x in gaps if x is defined %}{{ x }}{% endfor %}"
  - "{% for k, v in holes.items() %}{{ k }}{% endfor %}"
  - "{% for k in broken %}{{ k }}{% endfor %}"
  - "{% set x = nope %}ok"
  - "{% set x = nope %}{{ x | default('d') }}"
  - "{% set x = nope.a %}{{ x }}"
  - "{% set x = nope + 1 %}ok"
  - "{% set x = broken %}{{ x.good }}"
  - "{% set x = zero %}ok"
  - "{% macro m(a) %}{{ a | default('d') }}{% endmacro %}{{ m(nope) }}"
  - "{% macro m(a) %}{{ a | default('d') }}{% endmacro %}{{ m() }}"
  - "{% macro m(a) %}ok{% endmacro %}{{ m(nope) }}"
  - "{% macro m() %}{{ nope }}!{% endmacro %}{{ m() | default('d') }}"
  - "{% macro m() %}{{ nope + 1 }}{% endmacro %}{{ m() | default('d') }}"
  - "{% set x %}a{{ nope }}{% endset %}{{ x | default('d') }}"
  - "{% set ns = namespace(a=nope) %}{{ ns.a | default('d') }}"
  - "{% set x = [] %}{% set _ = x.append(nope) %}{{ x | length }}"
  - "{% if false %}{{ 1 | no_such_filter }}{% endif %}ok"
  - "{% if false %}{{ 1 is no_such_test }}{% endif %}ok"
  - "{% if false %}{{ 1 | no.such.filter }}{% endif %}ok"
differences:
  # 2.18 ran these, and 2.19 refuses them.
  "nope is none": "False"
  "nope is string": "False"
  "nope is mapping": "False"
  "nope is sameas false": "False"
  "(nope is string) | default('x')": "False"
  "1 if false": "''"
  "(1 if false) | default('x')": "'x'"
  "[1 if false]": "['']"
  # An undefined item matters only once something reads it.
  "people | map(attribute='x') | list | default('x')": "Undefined"
  "holes.values() | select('defined')": "[1]"
  "{% for k, v in holes.items() %}{{ k }}{% endfor %}": "'goodbad'"
  # A filter is looked for only when it is reached.
  "true or 1 | no_such_filter": "True"
