# Ansible's filters and tests over lists, dictionaries, numbers and times.
vars:
  low: {a: 1, list: [1, 2, 2], inner: {x: 1, list: [1, 2]}, kind: {was: map}}
  high: {b: 2, list: [2, 3], inner: {y: 2, list: [2, 3]}, kind: text}
  users:
    - {name: ann, id: 1, keys: [a, b], db: {hosts: [x]}}
    - {name: bob, id: 2, keys: [], db: {}}
  holes: {good: 1, bad: "{{ nope }}"}
  gaps: [1, "{{ nope }}"]
  omitted: {a: "{{ omit }}", c: 3}
  day: 2020-01-02
expressions: |
  low | combine(high)
  low | combine(high, recursive=true)
  low | combine(high, list_merge='keep')
  low | combine(high, list_merge='append')
  low | combine(high, list_merge='prepend', recursive=true)
  low | combine(high, list_merge='append_rp', recursive=true)
  low | combine(high, list_merge='prepend_rp', recursive=true)
  low | combine(low, list_merge='append')
  low | combine(high, list_merge='nope')
  low | combine(high, deep=true)
  [low, high, {'kind': {'is': 'map'} }] | combine(recursive=true)
  {'a': 1} | combine([{'b': 2}, {'c': 3}], {'a': 4})
  {'a': 1} | combine
  [] | combine
  {'a': 1} | combine(none)
  none | combine({'a': 1})
  {'a': 1} | combine('text')
  'text' | combine
  {'a': 1} | combine(nope)
  {'a': 1} | combine(nope) | default('none')
  {'a': 1} | combine(omitted)
  {'a': 1} | combine({'a': omit})
  (holes | combine({'c': 1})).good
  holes | combine({'bad': 1})
  {'a': 1} | combine(holes)
  low | dict2items
  {'a': 1} | dict2items(key_name='k', value_name='v')
  {} | dict2items
  [] | dict2items
  low | dict2items | items2dict
  users | items2dict(key_name='name', value_name='id')
  users | items2dict('id', 'name')
  users | items2dict
  [1] | items2dict
  low | items2dict
  users | rekey_on_member('name')
  {'x': users[0]} | rekey_on_member('id')
  [users[0], users[0]] | rekey_on_member('id')
  [{'k': 1, 'v': 1}, {'k': 1, 'v': 2}] | rekey_on_member('k', duplicates='overwrite')
  users | rekey_on_member('nope')
  users | rekey_on_member('id', 'nope')
  'text' | rekey_on_member('id')
  users | subelements('keys')
  users | subelements('db.hosts')
  users | subelements('db.hosts', skip_missing=true)
  users | subelements(['db', 'hosts'], true)
  {'x': users[0]} | subelements('keys') | map('last')
  users | subelements('name')
  users | subelements('name.x')
  1 | subelements('a')
  'a' | extract(low)
  'inner' | extract(low, 'x')
  'inner' | extract(low, ['list', -1])
  [0, 1] | map('extract', users, morekeys='name')
  'nope' | extract(low)
  'nope' | extract(low, 'x') | default('none')
  5 | extract(users) | default('none')
  'good' | extract(holes)
  [1, [2, [3, [4]]], (5, 6), 'ab', {'c': [7]}] | flatten
  [1, [2, [3, [4]]]] | flatten(1)
  [1, [2, [3, [4]]]] | flatten(levels=2)
  [1, [2]] | flatten(0)
  [1, [2, [3]]] | flatten('1')
  [none, 'None', 'null', '', [none], 0] | flatten
  [none, 'None', [none]] | flatten(skip_nulls=false)
  [[[none]]] | flatten(1)
  'ab' | flatten
  {'a': [1]} | flatten
  1 | flatten
  gaps | flatten
  [1, 2, 3] | zip('ab')
  [1, 2] | zip([3, 4], [5, 6])
  [1, 2] | zip
  [1, 2] | zip([3], strict=true)
  dict(['a', 'b'] | zip([1, 2]))
  [1] | zip(1)
  [1, 2, 3] | zip_longest('a')
  [1] | zip_longest('ab', [], fillvalue=0)
  [1, 2] | product('ab')
  [1, 2] | product(repeat=2)
  [1, 2] | product([])
  [1, 2] | product(repeat=0)
  ['a', 'b'] | product(['.org']) | map('join')
  [1, 2, 3] | permutations
  [1, 2, 3] | permutations(2)
  [1] | permutations(0)
  [1] | permutations(2)
  [1, 2, 3] | combinations(2)
  [1, 2] | combinations(0)
  [1, 2] | combinations(-1)
  [1, 2] | combinations
  [3, 1, 2, 1] | union([100, 8, 2])
  [443, 80, 22, 8080] | union([53])
  [443, 80, 22, 8080] | intersect([8080, 22, 1])
  [443, 80, 22, 8080, -1] | difference([80])
  [443, 80, 22] | symmetric_difference([80, 9, 1000])
  ['b', 'a', 'b'] | union(['c']) | sort
  ['b', 'a'] | intersect(['a', 'A'])
  ['b', 'a', 'b'] | difference(['a'])
  ['b', 'a'] | symmetric_difference(['a', 'b'])
  [{'a': 2}, {'a': 1}, {'a': 2}] | union([{'a': 3}, {'a': 1}])
  [[2], [1], [2]] | intersect([[1], [2]])
  [[2], [1], [2]] | difference([[1]])
  [[2], [1]] | symmetric_difference([[1], [3]])
  ['a', 'A', [1]] | union(['b'])
  {'a': 1, 'b': 2} | difference(['a'])
  ['a', 'ab'] | difference('ab')
  [1] | union(none)
  [1, 2] is subset([1, 2, 3])
  [1, 4] is issubset([1, 2, 3])
  [] is subset([])
  [1, 2] is superset([2])
  'ab' is issuperset('abc')
  [1, 2] is contains(2)
  'text' is contains('ex')
  low is contains('nope')
  1 is contains(1)
  users | selectattr('keys', 'defined') | selectattr('name', 'contains', 'o') | length
  [true, 'yes', 'ON', 'True', '1', 1, 1.0] | map('bool')
  [false, 'no', 'off', '0', 0, '', 'y', 't', 2, 'text', ' yes', none, [], [1]] | map('bool')
  nope | bool
  [true, false, none, '', 'no', [0]] | map('ternary', 'y', 'n')
  [true, false, none] | map('ternary', 'y', 'n', 'neither')
  true | ternary('y', nope)
  false | ternary('y', nope)
  nope | ternary('y', 'n')
  true | ternary(true_val=1, false_val=2)
  true | ternary(1)
  {'a': false | ternary(1, omit)}
  1 | mandatory
  none | mandatory
  nope | mandatory
  nope | mandatory('Set it.')
  low.nope | mandatory | default(1)
  [1, 1.5, 'a', true, none, [], {}, low, users, day] | map('type_debug')
  (1, 2) | type_debug
  nope | type_debug
  omit | type_debug
  [1, 'a'] is all
  [1, ''] is all
  [] is all
  [0, 'a'] is any
  [] is any
  gaps is any
  ['', 'no', 0, 1, [], none] | select('truthy')
  ['', 'no', 'yes', 'text', 0, 2, 'n'] | select('truthy', convert_bool=true)
  ['', 'no', 0, 1] | select('falsy')
  'off' is falsy(convert_bool=true)
  8 | log(2)
  1000 | log(10)
  10 | log
  0 | log
  8 | log(1)
  'a' | log
  2 | pow(10)
  2 | pow(-0.5)
  -8 | pow(0.5)
  10 | pow(400)
  '2' | pow(2)
  16 | root
  27 | root(3)
  -1 | root
  4 | root(0)
  'nan' | float is nan
  1 is isnan
  'a' is nan
  [0, 1, 1023, 1024, 1536, 1048576, 10 ** 12, 2 ** 90, 0.5, -5] | map('human_readable')
  [1, 2048] | map('human_readable', isbits=true)
  1048576 | human_readable(unit='K')
  1048576 | human_readable(unit='g')
  1048576 | human_readable(unit='B')
  1048576 | human_readable(true, 'M')
  1024 | human_readable(unit='nope')
  '1024' | human_readable
  ['1', '1B', '1K', '1 KB', '1.5M', '2g', '1T', '.5k', 10, 1.5, '1 megabyte', '1Y'] | map('human_to_bytes')
  '1' | human_to_bytes(default_unit='M')
  '1Kb' | human_to_bytes(isbits=true)
  '1Kb' | human_to_bytes
  '1KB' | human_to_bytes(isbits=true)
  '1KiB' | human_to_bytes
  '1X' | human_to_bytes
  '-1' | human_to_bytes
  '1K trailing' | human_to_bytes
  '%Y-%m-%d %H:%M:%S' | strftime(86400, utc=true)
  '%a %A %b %B %j %U %w %y %I %p %e %%' | strftime(1700000000, true)
  '%F %T %D %R %z %Z' | strftime('1700000000', true)
  '%-d %-m %c %x %X %G-%V-%u' | strftime(1700000000.9, true)
  '%Y' | strftime(-1, true)
  '%T.%f%:z' | strftime(1700000000.25, true)
  '%Y' | strftime('nope')
  '%Y' | strftime | length
  '2020-01-02 03:04:05' | to_datetime
  '2020-01-02 03:04:05' | to_datetime | string
  '2.1.20' | to_datetime('%d.%m.%y')
  'Jan  2 03:04:05 2020 GMT' | to_datetime('%b %d %H:%M:%S %Y %Z')
  '20200102030405Z' | to_datetime(format='%Y%m%d%H%M%SZ')
  '2020-01-02T03:04:05.25+0100' | to_datetime('%Y-%m-%dT%H:%M:%S.%f%z') | string
  '3 PM' | to_datetime('%I %p')
  '2020-02-30' | to_datetime('%Y-%m-%d')
  '2020-01-02' | to_datetime
  (('2020-03-01 12:00:00' | to_datetime) - ('2020-01-01' | to_datetime('%Y-%m-%d'))).days
  (('2020-03-01 12:00:00' | to_datetime) - ('2020-03-01 00:00:01' | to_datetime)).total_seconds()
  ('2020-01-02 03:04:05' | to_datetime).strftime('%d/%m')
  60 | random(seed='web1')
  ['a', 'b', 'é'] | map('hash') | map('random', seed='x')
  range(5) | map('string') | list | random(seed=7)
  100 | random(start=10, step=5, seed='a')
  100 | random(1, 10, 'a')
  0 | random(10, -2, seed=1)
  (10 ** 30) | random(seed='a')
  1000 | random(seed=0)
  1000 | random(seed='')
  1000 | random(seed=-5)
  1000 | random(seed=1.5)
  1000 | random(seed=2 ** 70)
  1000 | random(seed='é')
  1000 | random(seed=[1])
  range(10, 20) | random(seed='a')
  range(2 ** 31, 2 ** 32) | random(seed='a')
  range(10 ** 12, 0, -7) | random(seed='a')
  1 | random
  0 | random
  [] | random
  [1] | random(start=1)
  1.5 | random
  range(10) | shuffle(seed='web1')
  range(10) | list | shuffle(seed=42)
  'abc' | shuffle(seed=1)
  [1, 2, 3] | shuffle | sort
  1 | shuffle
