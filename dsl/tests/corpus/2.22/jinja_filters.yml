# Jinja's own filters, with the changes that Ansible makes to them.
vars:
  words: [b, A, c, a]
  nums: [3, 1, 2]
  d: {b: 1, A: 3, c: 2}
  users:
    - {name: Bob, age: 30, city: ny, tags: [x], home: {zip: 2}}
    - {name: alice, age: 25, city: LA, tags: [], home: {zip: 1}}
    - {name: Carl, age: 30, city: NY, tags: [y, z], home: {zip: 3}}
  text: "one\n\ntwo\nthree\n"
  prose: "The quick brown fox-trot jumps over the extraordinarily lazy dog.\nSecond  line here."
  html: "<a href='x'>T&C \"s\"</a>"
  wide: {alpha: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb, cccccccccccccccccccccccc], beta: {z: 1, y: null}}
  day: 2024-02-29
expressions: |
  [-3 | abs, -1.5 | abs, true | abs]
  'a' | abs
  [d | attr('keys') is callable, d | attr('b') is defined, day | attr('year')]
  [range(5) | batch(2), range(5) | batch(2, 'x'), [] | batch(2), 'abc' | batch(linecount=3, fill_with=0)]
  [range(5) | slice(2), range(5) | slice(3, 'x'), [1] | slice(3), range(4) | slice(2, 0)]
  [1] | slice(0)
  ['hELLO wORLD' | capitalize, '' | capitalize, 1 | capitalize]
  ['a' | center(4), 'ab' | center(5), 'a' | center | length, 1 | center(width=3)]
  [nums | count, 'é' | length, d | length, () | length]
  1 | length
  none | length
  [nope | default, nope | d(1), none | default(1), none | default(1, true), '' | d(1, boolean=true), 0 | default(default_value=1)]
  [d | dictsort, d | dictsort(true), d | dictsort(by='value'), d | dictsort(reverse=true)]
  d | dictsort(by='x')
  nums | dictsort
  [html | e, html | escape, 1 | e, none | e, html | forceescape, html | safe]
  [html | e | e, html | safe | e, html | e | forceescape, html | e is escaped, html is escaped, html | safe is string]
  [1 | filesizeformat, 999 | filesizeformat, 1000 | filesizeformat, '1500000' | filesizeformat, 1024 | filesizeformat(true), (10 ** 30) | filesizeformat]
  [nums | first, 'ab' | first, d | first, nums | last, 'ab' | last, d | last]
  1 | first
  '' | first
  ['1.5' | float, ' 2 ' | float, 'abc' | float, '' | float(1), none | float, 3 | float, true | float, '1e3' | float, '1_0' | float, [] | float, 'inf' | float, '.5' | float]
  ['42' | int, ' -7 ' | int, 'abc' | int, '' | int, '3.9' | int, 3.9 | int, -3.9 | int, none | int, true | int, 'x' | int(5), '1e3' | int, '1_000' | int, [] | int, '007' | int, '+1' | int]
  ['ff' | int(base=16), '0xff' | int(0, 16), '0644' | int(base=8), '0b11' | int(base=0), '0x1f' | int, '12' | int(base=2), 12 | int(base=2), 'nan' | int, '1__0' | int]
  ['%s-%03d' | format('a', 7), '%(a)s' | format(a=1), '%s' | format([1]), '%s' | format((1, 2)), 'a' | format]
  '%s' | format(1, a=2)
  '%d' | format('1')
  users | groupby('age') | map('first')
  users | groupby('city') | map(attribute=0)
  users | groupby('city', case_sensitive=true) | map('first')
  users | groupby('home.zip') | first
  users | groupby('age') | map(attribute='grouper')
  (users | groupby('age'))[1].list | length
  users | groupby('nope')
  [text | indent, text | indent(2, true), text | indent(2, blank=true), text | indent(width='> ', first=true, blank=true), '' | indent(2, true), 'a' | indent]
  1 | indent
  [d | items, {} | items]
  nums | items
  [nums | join, nums | join(', '), users | join('/', attribute='name'), 'abc' | join('-'), d | join(d=','), [none, true, [1]] | join(1)]
  1 | join
  none | join
  ['ab' | list, d | list, (1, 2) | list, nums | list]
  1 | list
  none | list
  ['ÀB' | lower, 'àb' | upper, true | lower, none | upper, [1, 'a'] | upper]
  [words | map('upper'), users | map(attribute='home.zip'), words | map('replace', 'a', 'x'), users | map(attribute='tags.0', default='-'), ['1', 'x'] | map('int', default=9)]
  [[[1, 2], [3]] | map('map', 'string'), words | map('ansible.builtin.upper'), none | map('upper'), d | map('upper'), [[1]] | map(attribute=0)]
  users | map(attribute='nope', default=none)
  words | map
  users | map(attribute='name', other=1)
  1 | map('upper')
  [nums | max, nums | min, words | max, words | min, words | min(case_sensitive=true), (users | max(attribute='age')).name, (users | min(attribute='name')).name, 'abc' | max, d | min]
  [1, 'a'] | max
  [d | pprint, 'a' | pprint, none | pprint, (1,) | pprint]
  wide | pprint
  prose | pprint
  [[0, 1, '', 'a', none] | select, [0, 1] | reject, nums | select('odd'), nums | reject('>', 1), nums | select('in', [1, 2]), nums | select('divisibleby', num=3), none | select]
  [users | selectattr('tags') | length, users | rejectattr('tags') | length, users | selectattr('age', '==', 30) | length, users | rejectattr('home.zip', 'lt', 3) | length]
  users | selectattr
  ['aaa' | replace('a', 'b'), 'aaa' | replace('a', 'b', 2), 121 | replace(1, 3), 'a' | replace('a', none), 'ab' | replace(old='a', new='')]
  ['abc' | reverse, nums | reverse, d | reverse, (1, 2) | reverse]
  1 | reverse
  [2.5 | round, 3.5 | round, 2.675 | round(2), 5 | round, 1234 | round(-2), 1250 | round(-2), 1250.0 | round(-2), 2.1 | round(0, 'ceil'), 2.99 | round(1, 'floor'), 5 | round(method='ceil'), -0.4 | round]
  1.5 | round(0, 'x')
  '1.5' | round
  [words | sort, words | sort(case_sensitive=true), words | sort(true), nums | sort(reverse=true), 'cab' | sort, d | sort, [[2, 1], [1, 2]] | sort, [1.5, 1, true] | sort]
  [users | sort(attribute='name') | map(attribute='name'), users | sort(attribute='age,name', reverse=true) | map(attribute='name'), users | sort(attribute='home.zip') | map(attribute='name')]
  [1, 'a'] | sort
  users | sort
  [[{'a': 1}, {'a': 1}] | sort, [none] | sort, [none, none] | sort]
  [1 | string, 1.0 | string, 'a' | string, d | string, day | string]
  [html | striptags, '<p>a  <!-- <b> --> b</p> &amp; &lt;&#65;&#x42;&quot; &nope;' | striptags]
  [nums | sum, [] | sum, [1.5, 1] | sum, users | sum(attribute='age'), [[1], [2]] | sum(start=[]), users | sum('tags', []), nums | sum(start=10), [0.1, 0.2, 0.3] | sum]
  words | sum
  words | sum(start='')
  ["they're bill's a-b (c d) x_y" | title, 'ÉA éa' | title]
  [d | tojson, html | tojson, [1.0, none, true, 'é😀', (1,)] | tojson, {1: 2} | tojson, text | tojson]
  wide | tojson(indent=2)
  {'a': [], 'b': {}} | tojson(1)
  [' a ' | trim, text | trim, 'xax' | trim('x'), 1 | trim, none | trim]
  [prose | truncate(20), prose | truncate(20, true), prose | truncate(20, end='!'), 'abcdefghijkl' | truncate(9), 'abcdefghijkl' | truncate(9, leeway=0), prose | truncate]
  prose | truncate(2)
  [words | unique, words | unique(case_sensitive=true), words | unique(false), [1, 1.0, true, 2] | unique, users | unique(attribute='age') | length, 'aba' | unique]
  [[{'a': 1}, {'a': 1}, {'a': 2}] | unique, [[1], [1]] | unique, ['a', 'A', [1]] | unique]
  ['a b/c?d=é~' | urlencode, {'a b': 'c/d', 'e': 1} | urlencode, [('a', 1), ('b', none)] | urlencode, 1 | urlencode]
  'see www.example.com, (http://a.org/x?y=1&z) or me@b.net.' | urlize
  'https://example.com/a/long/path example.org' | urlize(10, true, target='_blank')
  [prose | wordcount, '' | wordcount]
  [prose | wordwrap(20), prose | wordwrap(10), prose | wordwrap(10, false), prose | wordwrap(20, wrapstring='|', break_on_hyphens=false), text | wordwrap]
  prose | wordwrap(0)
  [{'a': 1, 'b': none, 'c': '<"'} | xmlattr, {'a': 1} | xmlattr(false), {} | xmlattr]
  {'a b': 1} | xmlattr
  [1 | ansible.builtin.string, nope | ansible.builtin.default(1), 1 is ansible.builtin.odd]
  'a' | upper(1)
  'a' | indent(nope=1)
  [1 is boolean, true is boolean, true is integer, 1 is integer, 1.0 is float, 1 is float, true is number, 1.5 is number, '1' is number]
  [true is true, 1 is true, false is false, 0 is false, none is none, 0 is none, 1 is not none]
  ['a' is string, 1 is string, d is mapping, nums is mapping, 'a' is sequence, d is sequence, nums is sequence, 1 is sequence, 'a' is iterable, d is iterable, none is iterable]
  [range is callable, 1 is callable, nums.append is callable, lookup is defined]
  [1 is odd, 2 is odd, -2 is even, 3.0 is odd, 9 is divisibleby 3, 9 is divisibleby(2)]
  'a' is odd
  1 is divisibleby 0
  ['ab' is lower, 'aB' is lower, 'AB' is upper, 1 is upper]
  [1 is eq 1, 1 is equalto(2), 1 is ne 2, 1 is lt 2, 1 is lessthan 1, 1 is le 1, 2 is gt 1, 2 is greaterthan 2, 2 is ge 2, 1 is in nums, 'a' is in 'b']
  [nums | select('!=', 1), nums | select('<', 2), nums | select('<=', 2), nums | select('>=', 2)]
  1 is lt 'a'
  [none is sameas none, true is sameas true, 1 is sameas true, 0 is sameas false, nums is sameas nums, [] is sameas [], 1 is sameas 1]
  ['upper' is filter, 'nope' is filter, 'odd' is test, 'upper' is test, 'ansible.builtin.upper' is filter]
  [1 is odd and 2 is even, not 1 is odd, 1 + 2 is odd, 1 is odd | string, 3 is odd == true]
  1 is odd + 1
  1 is defined if true else 2
templates:
  - "{% for age, group in users | groupby('age') %}{{ age }}:{{ group | length }} {% endfor %}"
  - "{% for g in users | groupby('age') %}{{ g.grouper }}:{{ g.list | length }} {% endfor %}"
  - "{{ html | e }} {{ d | tojson }}"
