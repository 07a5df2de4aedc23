# What roles commonly do with maps, pairs, ranges and numbers.
vars:
  s: text
  n: 5
  keys: {"{{ s }}": 1}
  l: [3, 1]
  d: {b: 1, a: {x: 2}}
  day: 2024-02-29
  big: 1.0e+16
  raw: !unsafe "{{ n }}"
  uk: !unsafe {"{{ s }}": 1}
expressions: |
  keys | list
  keys | first
  keys | dict2items
  keys.keys()
  keys.items()
  keys | dictsort
  keys | join
  keys | map('upper')
  keys | to_json
  keys | combine({})
  keys.keys() | first | upper
  (keys | dict2items)[0].key | upper
  keys | dict2items | map(attribute='key') | join
  'text' in keys.keys()
  uk | list
  query('list', keys | first)
  l | sort(attribute=none)
  d | dictsort | map('first')
  d.items() | map('join', '=')
  d.items() | list | string
  d.items() | selectattr('0', 'eq', 'b') | list
  d | items | sort | first | type_debug
  l | zip(l) | map('list')
  l | zip(l) | first + (1,)
  l | zip(l) | first + [1]
  l | product(l) | map('join')
  dict(l | zip(l))
  d.keys() | sort
  d.keys() == ['b', 'a']
  d.values() | list
  l | batch(1) | first + [2]
  l | reverse | first
  day | string
  day.isoformat() | type_debug
  day < day
  day ~ ''
  [day] | to_json
  s | int(default=none)
  s | length is odd
  s[0] | upper ~ s[1:]
  s.split('x') | last
  s * 2 | length
  s is match('t') | ternary(1, 2)
  n / 2
  n // 2.0
  2 ** 62 + 0.5
  big | int
  n | round(1)
  (n / 3) | round(2) | string
  (n / 3) | round(0, 'ceil') | int
  '%.2f' | format(n)
  '%s' % (n,)
  '%s-%s' % l
  '%d%%' % n
  '%s' % day
  '%05.1f' % -2.55
  none | length
  none | join
  none | default('a', true)
  none | int
  none | trim
  none is sequence
  d is sequence
  d.a is iterable
  range(3) is sequence
  range(1, 4) | map('string') | join
  range(3) | random is number
  range(3) | last
  range(3) | reverse
  [range(2)] | flatten
  l.index(1)
  l | select('gt', 1) | first
  l | select('gt', 9) | first | default('x')
  l | select('gt', 9) is truthy
  'y' if l | select('gt', 9) else 'n'
  l | map('regex_replace', '(\d)', '<\1>')
  l | map('ansible.builtin.string') | map('replace', '3', 'x')
  [d] | map(attribute='a.x') | sum
  [d] | selectattr('a.x', 'in', [2]) | length
  [d] | selectattr('a', 'contains', 'x') | length
  [d] | map(attribute='keys') | length
  [{'items': 1}] | map(attribute='items')
  [{'a.b': 1}] | map(attribute='a.b') | select('defined')
  [{'1': 1}] | map(attribute='1') | select('defined')
  {'items': [1]}.items is callable
  {'update': 1}.update is callable
  {'pop': 1}.pop is callable
  {'copy': 1}['copy']
  {'clear': 1, 'values': 2}.clear is callable
  s.title is callable
  'a' if s.startswith(('t', 'u')) else 'b'
  s.encode('utf-8') | b64encode
  s.encode('utf-16-le') | b64encode
  'a\nb'.split('\n')
templates:
  - "{% for k in keys %}{{ k }}{% endfor %}"
  - "{% for k in keys %}{{ k }}!{% endfor %}"
  - "{% for k, v in keys.items() %}{{ k }}!{% endfor %}"
  - "{% for k in keys.keys() %}{{ k }}!{% endfor %}"
  - "{% for k, v in keys | dictsort %}{{ k }}!{% endfor %}"
  - "{% for e in keys | dict2items %}{{ e.key }}!{% endfor %}"
  - "{{ keys }}!"
  - "{{ l | zip(l) | list }}!"
  - "{{ d.items() | first }}!"
  - "{{ d | dictsort }}!"
