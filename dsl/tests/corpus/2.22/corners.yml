# Corners of every topic.
vars:
  n: 5
  s: text
  l: [1, 2]
  d: {b: 1, a: 2}
  users: [{name: a, k: 1}, {name: b}]
  holes: {good: 1, bad: "{{ nope }}"}
  gaps: [1, "{{ nope }}"]
  blank: "{{ 'a' if false }}"
  empty: "{% if false %}a{% endif %}"
  rng: "{{ range(3) }}"
  tup: "{{ (1, 2) }}"
  om: "{{ omit }}"
  lazy_list: "{{ [nope, 1] }}"
  cond: n == 5
  name: n
  built: "{{ name }} == 5"
  lines: "a\nb\n"
  delta: "{{ ('2020-01-02 00:00:00' | to_datetime) - ('2020-01-01 00:00:00' | to_datetime) }}"
  js: '{"a": {{ n }}, "b": true, "c": null}'
  raw: !unsafe "[1]"
  html: "{{ '<' | e }}"
expressions: |
  d.nope[other] | default('x')
  [{}] | unique(case_sensitive=false)
  [[1], [1]] | unique(case_sensitive=true)
  ('a' if false) | default('x') ~ '!'
  ('a' if false) | default('x', true)
  ('a' if false) is undefined
  ('a' if false) is string
  ('a' if false) is none
  ('a' if false) == ''
  ['a' if false, 'b'] | select
  ['a' if false, 'b'] | select('defined')
  ['a' if false, 'b'] | join(',')
  ('a' if false) | list
  ('a' if false) | bool
  blank
  blank ~ '!'
  blank is defined
  blank | default('x')
  blank | length
  empty
  empty | default('x')
  rng | length
  tup | type_debug
  tup + [3]
  lazy_list | length
  delta.days
  js
  js | type_debug
  html | e
  nope | default
  nope | d(1, 1)
  users | groupby('k', default=9)
  users | sort(attribute='k') | default('x')
  users | map(attribute='k') | list | length
  gaps | unique | default('x')
  holes.items() | length
  (holes | combine({})).good
  holes.copy().good
  {'b': 1, 'a': 2} | pprint
  [d] | pprint
  (range(40) | list) | pprint
  d | combine({}) | pprint
  d.get('b', nope)
  d.get('z', nope) | default('x')
  nope | items
  range(3) == [0, 1, 2]
  range(5)[1:3] | list
  l | map('string') | type_debug
  l | select | length
  d.keys() | type_debug
  d.keys() + ['z']
  d.items
  s.upper
  lookup('list', 'a', nope=nope)
  lookup('list', [omit, 1])
  lookup('list', (1, 2))
  lookup('list', none)
  lookup('list', 'a {{ s }}' if n else 'x')
  lookup('list', nope | d('a {{ s }}'))
  lookup('list', none or 'a {{ s }}')
  lookup('list', true | ternary('a {{ s }}', 'x'))
  lookup('list', ['{{ s }}'] + l)
  nope | default(0644)
  [00, 0.5, 0o644, 0x10, 100]
  lookup('list', 'a', none)
  lookup('list', 'a', wantlist='no')
  lookup('file', '/nope', errors='ignore')
  query('file', '/nope', errors='ignore')
  lookup('file', '/nope', errors='warn')
  lookup('file', '/nope', errors='other')
  lookup('absent', errors='ignore')
  lookup('list', {'a': '{{ n }}'})
  lookup('list', 'a{{ nope }}') | default('x')
  '%r' | format(nope)
  nope | string
  nope is iterable
  nope is sequence
  nope is number
  nope is in [1]
  nope is callable
  nope is true
  nope == nope
  nope | type_debug
  nope | length
  nope | list
  nope | trim
  [nope] | length
  [nope] | first | default(1)
  {'a': nope}.a is defined
  true.__class__.__name__
  s.__class__.__name__
  d.__class__.__name__
  l.__len__()
  l.__contains__(1)
  d._x
  1 if n else 2 if n
  n is not divisibleby 2
  n is divisibleby n
  -n.real
  'a' in omit
  omit | length
  omit | upper
  omit | int
  omit | bool
  omit ~ ''
  omit | to_json
  {'a': omit} | to_json
  {'a': omit} | combine({'b': 1}) | length
  [omit] | join
  'a' if omit == om else 'b'
  10 ** 40
  [1, 2] | sum(start=none)
  'a' | center(5) | e
  ('<' | e) + '<'
  ('<' | safe) ~ '<'
  (d | tojson) + '<'
  d | tojson | from_json
  'a,b'.split(',') | map('upper') | join('\n')
  'a\\b' | replace('\\', '/')
  lipsum(1, false, 3, 4) | wordcount
  {1: 2, 'a': 3} | dictsort
  [[2], [1]] | max
  [true, false] | sum
  'Ab' | unique
  [3, 1] | unique(attribute=none)
  1.5 | round | int
  'x' | float(default='y')
  'inf' | int
  n | string | length
  {'a': 1} | first
  {'a': 1} | urlencode
  s | attr('nope') | default(1)
  loop is defined
  caller is defined
conditions:
  - "{{ cond }}"
  - "{{ built }}"
  - "{{ cond | trim }}"
  - " {{ n > 1 }} "
  - "{{ n > 1 }}\n"
  - "{{ n > 1 }} and true"
  - "not {{ n > 1 }}"
  - "{{ name }} is defined"
  - "({{ n }} > 1)"
  - "'{{ nope }}' == 'a'"
  - "'{{ n }}' == '5'"
  - "'{{ n }}' == 5"
  - "'{{ l }}' | length == 2"
  - "'a{{ n }}' in 'a5'"
  - "d['{{ 'a' }}'] == 2"
  - "d['{{ \"a\" }}'] == 2"
  - "'{{ s }}'"
  - "'a\\tb' | length == 3"
  - "'1.2' is match('\\d\\.\\d')"
  - "{{ '' }}"
  - "{{ 'false' }}"
  - "{{ omit }}"
  - "n == 5 # note"
  - "n ==\n5"
  - "{'a': {'b': 1}} | length == 1"
  - "'{#' in s"
  - "'{{' in s"
  - "'{%' not in s"
  - "holes"
  - "gaps or true"
templates:
  - "a{{ blank }}b"
  - "a{{ empty }}b"
  - "{{ omit }}{{ omit }}"
  - "{{ omit }}{{ n }}"
  - "{{ n > 1 }}\n"
  - "{{ l }} "
  - "{{ l }}\n\n"
  - "[{{ n }}]\n"
  - "{{ raw }} "
  - "{{ '[1]' }}"
  - '{"a": {{ n }}, "b": true, "c": null}'
  - "{% set loop = 1 %}{{ loop }}"
  - "{% set self = 1 %}{{ self }}"
  - "{% macro m(self) %}{{ self }}{% endmacro %}{{ m(1) }}"
  - "{% for x in l %}{% set x = x + 1 %}{{ x }}{% endfor %}"
  - "{% set seen = [] %}{% for x in [1, 1, 2] if x not in seen %}{{ seen.append(x) }}{{ x }}{% endfor %}"
  - "{% set seen = [] %}{% for x in [1, 1, 2, 2] if x not in seen %}{{ seen.append(x) }}{{ x }}{{ loop.last }}{% endfor %}"
  - "{% set r = [] %}{% for x in l %}{% set _ = r.append({'a': []}) %}{% set _ = r[-1].a.append(x) %}{% endfor %}{{ r }}"
  - "{% set r = {'a': []} %}{% set q = [] %}{% set _ = q.append(r) %}{% set _ = r.a.append(1) %}{{ q }}"
  - "{% set r = {} %}{% set e = [] %}{% set _ = r.update({'a': e}) %}{% set _ = e.append(1) %}{{ r }}"
  - "{% set r = {} %}{% set e = [] %}{% set _ = r.update(a=e) %}{% set _ = e.append(1) %}{{ r }}"
  - "{% set r = [] %}{% set e = l | list %}{% set _ = r.append(e) %}{% set _ = e.append(3) %}{{ r }}"
  - "{% set r = [] %}{% set e = dict() %}{% set _ = r.append(e) %}{% set _ = e.update(a=1) %}{{ r }}"
  - "{% set r = [] %}{% set e = d.copy() %}{% set _ = r.append(e) %}{% set _ = e.update(z=1) %}{{ r }}"
  - "{% set r = l | sort %}{% set _ = r.append(1) %}{{ r }}"
  - "{% set _ = nope.append(1) %}ok"
  - "{% for k, v in d.items() %}{% set _ = d.update({k: 0}) %}{% endfor %}{{ d }}"
  - "{% for x in ('a' if false) %}x{% endfor %}!"
  - "{% if n %}{% set n = 6 %}{% endif %}{{ n }}"
  - "{% for x in l %}{{ n }}{% set n = 0 %}{% endfor %}"
  - "{% for x in l %}{{ n }}{% endfor %}{% set n = 1 %}"
  - "{% set x %} a {% endset %}{{ x | trim }}"
  - "{% set x = 1, 2 %}{{ x }}"
  - "{% set x = [1] %}{% set x = x + [2] %}{{ x }}"
  - "{% filter upper %}{% endfilter %}"
  - "{% filter indent(2) %}a\nb{% endfilter %}"
  - "{% if n %}a{% else if n %}b{% endif %}"
  - "{% if n %}a{% endif n %}"
  - "{%+ if n +%}\na{% endif %}"
  - "{#- a -#} b {#+ c +#}\nd"
  - "a \u00a0{{- n }}"
  - "a\x0c{{ n }}\x0b\u2028b"
  - "{{ 'a' 'b' | upper }}"
  - "{{ lookup('list', a=1, a=2) }}"
  - "{% set t = 'a {{ n }}' %}{{ lookup('list', t) }} {{ lookup('list', t ~ '!') }} {{ t }}"
  - "{% set t = {'k': ['a {{ n }}']} %}{{ [lookup('list', t), lookup('list', t.k[0])] }}"
  - "{% for t in ['a {{ n }}', 'b'] %}{{ lookup('list', t) }}{% endfor %}"
  - "{% set t = 'a {{ nope }}' %}{% set t = 'b' %}{{ lookup('list', t) }}"
  - "{{ n.0 }}"
  - "{{ d.a.b.c | default('x') }}"
  - "{{ l[0:1][0] }}{{ l [0] }}{{ d . a }}"
  - "{{ n is number and n is not string or 1 }}"
  - "{{ n if n is defined else 0 }}"
  - "{{ n is defined and(n > 1) }}"
  - "{{ not n in l }}{{ n not in l }}{{ not not n }}"
  - "{{ 1 if n in[5] else 0 }}"
  - "{{ n | int + 1 }}{{ - n | abs }}{{ n | string ~ 'a' }}"
  - "{{ d['a'] is in(l) }}"
files:
  - "{{ n }}\n"
  - "{{ n }}\n\n"
  - "#jinja2:newline_sequence:'\\r\\n'\na\n{{ n }}\n\n"
  - "#jinja2:trim_blocks:False\nplain\r\n"
  - "\ufeffa {{ n }}\n"
  - "#jinja2:variable_start_string:'\\\\VAR{', variable_end_string:'}'\n\\VAR{n} {{ n }}\n"
  - "#jinja2:lstrip_blocks:True\n{% raw %}  {% endraw %}a{% raw %}\n  {% endraw %}b"
  - "{% raw %}{% endraw %}\na{% raw %}\n{% endraw %}b"
  - '{"a": {{ n }}}'
differences:
  # 2.18 ran these, and 2.19 refuses them.
  "nope is sequence": "False"
  "nope is number": "False"
  "nope is true": "False"
  "nope | items": "[]"
  "true.__class__.__name__": "'bool'"
  "s.__class__.__name__": "'AnsibleUnicode'"
  "d.__class__.__name__": "'dict'"
  "l.__len__()": "2"
  "l.__contains__(1)": "True"
  "blank": "''"
  "blank | default('x')": "'x'"
  "nope | d(1, 1)": "1"
  "users | groupby('k', default=9)": "[[1, [{'name': 'a', 'k': 1}]], [9, [{'name': 'b'}]]]"
  "users | map(attribute='k') | list | length": "2"
  "d.get('b', nope)": "1"
  "{{ built }}": "True"
  "{{ cond | trim }}": "True"
  "{{ n > 1 }} and true": "True"
  "not {{ n > 1 }}": "False"
  "{{ name }} is defined": "True"
  "({{ n }} > 1)": "True"
  "d['{{ 'a' }}'] == 2": "True"
  "{{ 'false' }}": "False"
  "'{#' in s": "False"
  "'{{' in s": "False"
  "'{%' not in s": "True"
  # An undefined item matters only once something reads it.
  "gaps | list | length": "2"
  "holes.items() | length": "2"
  # A range is a list.
  "range(3) == [0, 1, 2]": "True"
  # A `set` further down hides no variable.
  "{% for x in l %}{{ n }}{% endfor %}{% set n = 1 %}": "'55'"
