# Arithmetic, comparison, subscripts, formatting and the global functions.
vars:
  l: [1, 2, 3, 4, 5]
  s: héllo
  d: {a: 1, items: 2, keys: 3, 1: one, _private: 4, __dunder__: 5, "0": zero, count: 6}
  day: 2024-02-29
  t1: 2024-02-29 10:20:30
  t2: 2024-03-02 01:00:00.25
  utc: 2024-02-29T10:20:30Z
  east: 2024-02-29T12:20:30+02:00
  n: 5
  raw: !unsafe "{{ n }}"
  holes: [1, "{{ nope }}"]
expressions: |
  [1 + 2, 1 - 2.5, 2 * 3, 7 / 2, 6 / 2, 7 // 2, -7 // 2, 7.5 // 2, -7 % 3, 7 % -3, 5.5 % -2]
  [2 ** 10, 2 ** -1, 2 ** 0.5, 2 ** 3 ** 2, -2 ** 2, 0 ** 0, 2 ** 100]
  [true + true, true * 3, -true, +n, - - n, +1.5, 1 - +1, 1 + 2 * 3, 1 ~ 2 * 3]
  -n | abs
  1 / 0
  1 // 0
  1 % 0
  1.0 % 0
  0 ** -1
  10.0 ** 400
  1 + 'a'
  'a' + 1
  1 + 2 ~ 3
  none + 1
  -'a'
  +'a'
  ['a' + 'b', 'ab' * 2, 2 * 'ab', 'a' * -1, [1] + [2], [1] * 2, (1,) + (2,), 2 * (1,)]
  [1] + (2,)
  [1] + 'a'
  {} + {}
  'a' * 1.5
  'a' - 'a'
  [1] - [1]
  {'a': 1, 'b': 2}.keys() - ['a']
  [1 == 1.0, true == 1, '1' == 1, [1] == [1], [1] == (1,), {'a': 1, 'b': 2} == {'b': 2, 'a': 1}, none == none, none != 0]
  [1 < 2, 2 <= 2.0, 'a' < 'B', [1, 2] < [1, 3], [1] < [1, 0], (2,) >= (1, 5), 1 < 2 < 3, 3 > 2 > 2, false < true]
  'a' < 1
  none < 1
  {} < {}
  [1] < ['a']
  [1 in l, 9 not in l, 'll' in s, '' in s, 'a' in d, 1 in d, 'z' in d, [1] in [[1]], 1 in (1,), 2 in range(3)]
  1 in 'a1'
  1 in 1
  'a' in none
  [1] in d
  [0 or 'a', 1 and [], '' or none, not 0, not 'a', not 1 == 2, 1 or 1 / 0, 0 and 1 / 0]
  [1 if 0 else 2 if 0 else 3, 'a' if [] else 'b', 'a' if {} else 'b', 'a' if 0.0 else 'b', 'a' if '0' else 'b']
  [l[0], l[-1], l.1, l[true], s[1], s[-1], [[1, 2]].0.1, (1, 2)[1]]
  [l[1:], l[:2], l[-2:], l[::2], l[::-1], l[3:1:-1], l[9:], l[-9:2], l[none:none], l[:-9:-2], l[4:1]]
  [s[1:3], s[::-1], s[:-1], s[9:], (1, 2, 3)[1:] | string]
  l[::0]
  l['a':]
  n[1:]
  l['0']
  l[1.0]
  l[[]]
  {(1, 2): 'a'}[1, 2]
  {[1]: 2}
  {1: 'a', 1.0: 'b', true: 'c', none: 'd'}
  [d.a, d['items'], d[1], d.1, d['0'], d._private, d.count]
  d.__dunder__
  d.0
  d.keys() | length
  d.items is callable
  {'a': 1}['keys'] is callable
  {'a': 1}.values is defined
  s.upper is defined
  s.__class__
  [n.real, n.imag, n.bit_length(), (1.5).is_integer(), (2.0).is_integer()]
  n()
  '%s and %s' % ('a', [1])
  '%s' % [1, 2]
  '%s' % none
  '%s' % {'a': 1}
  '%(a)s %(b)03d %%' % {'a': 'x', 'b': 7}
  '%5s|%-5s|%.2s|%r|%c%c|%a' % ('a', 'b', 'xyz', 'q', 65, 'z', 'é')
  '%d|%5d|%-5d|%05d|%+d|% d|%i|%.3d|%d' % (1, 2, 3, -4, 5, 6, 7.9, 8, true)
  '%x|%X|%#x|%o|%#o|%04o|%#06x' % (255, 255, 255, 8, 8, 420, -255)
  '%f|%.2f|%8.3f|%e|%.1E|%g|%g|%G|%.3g|%#g|%.0f' % (1.5, 2.675, 3, 12345.678, 0.00012, 1e-5, 100000, 1e20, 1234.5, 1.5, 2.5)
  '%*d|%.*f' % (4, 1, 1, 2.25)
  '%d' % 'a'
  '%x' % 1.5
  '%s %s' % 'a'
  '%s' % (1, 2)
  'a' % 1
  'a' % {}
  '%y' % 1
  '%' % ()
  '%(z)s' % {'a': 1}
  '{} {}'.format('a', [1])
  '{1} {0} {k} {{}}'.format('a', 'b', k=none)
  '{0[a]} {1[0]}'.format(d, l)
  '{!r} {!s:>4}'.format('a', true)
  '{:5}|{:<5}|{:^5}|{:*>5}|{:.2}|{:5}|{:05}'.format('a', 1, 'b', 'c', 'xyz', 1, 'a')
  '{:d}|{:03d}|{:+d}|{:,}|{:_}|{:b}|{:#o}|{:#X}|{:c}|{:=+6}|{:08,}|{:_b}'.format(1, 2, 3, 1234567, 1000, 5, 8, 255, 65, 7, 1234, 255)
  '{:f}|{:.1f}|{:8.2e}|{:g}|{:.1%}|{:,.2f}|{:.3}|{:.3}|{:6}|{:.2f}'.format(1.5, 0.25, 1234.5, 1e-7, 0.256, 1234567.891, 1.0, 1234.5, 1.5, 3)
  '{:{}}|{:{w}.{p}f}'.format('a', 3, 1.25, w=6, p=1)
  '{}|{:5}|{:d}'.format(true, true, false)
  '{:%Y/%m}'.format(t1)
  '{a}'.format_map(d)
  '{:d}'.format('a')
  '{:d}'.format(1.5)
  '{:5}'.format(none)
  '{} {}'.format(1)
  '{z}'.format(a=1)
  '{'.format()
  '}'.format()
  [range(3) | list, range(1, 4) | list, range(5, 0, -2) | list, range(3, 1) | list, range(10)[2], range(200000) | length]
  range(1, 2, 0)
  range('3')
  range(1.5)
  range()
  [dict(), dict(a=1), dict([('a', 1), ['b', 2]]), dict({'a': 1}, a=2), dict(**{'k': 1}), dict(['ab'])]
  dict([1])
  dict([(1, 2, 3)])
  [t1.year, t1.month, t1.day, t1.hour, t1.minute, t1.second, t2.microsecond, day.year, t1.tzinfo]
  [t1.weekday(), t1.isoweekday(), day.weekday(), t1.isoformat(), t2.isoformat(' '), day.isoformat(), east.isoformat(), t1.date(), day.toordinal()]
  [t1.strftime('%d.%m.%Y %H:%M'), day.strftime('%j %a'), t1.ctime(), t1.isocalendar()[1], t2.isoformat(timespec='seconds')]
  [utc.timestamp(), east.timestamp(), t1.replace(year=2020, hour=0), day.replace(day=1), east.replace(tzinfo=none)]
  t1.replace(year=2023)
  [(t2 - t1).days, (t2 - t1).seconds, (t2 - t1).microseconds, (t2 - t1).total_seconds(), (t1 - t2).days, (day - day).days]
  [(t2 - t1) | string, (t1 - t2) | string, (t1 - t1) | string, [t2 - t1] | string, ((t2 - t1) * 2) | string, east.utcoffset() | string]
  [t1 + (t2 - t1), t2 - (t2 - t1), day + (t2 - t1), t1 < t2, utc == east, (t2 - t1) > (t1 - t1), (t2 - t1) / (t2 - t1)]
  [utc, east] | string
  t1 - utc
  t1 < utc
  t2 - t1
  t1.strptime('2020-01-02', '%Y-%m-%d')
  [now().year > 2000, now(utc=true, fmt='%Y') | length, now(true).tzinfo, now() is string]
  lookup('list', 'a')
  lookup('list', 'a', 'b')
  lookup('list', 1, 2)
  lookup('list', 'a', 2)
  lookup('list', 1, 'a')
  lookup('list', 1)
  lookup('list', [1])
  lookup('list')
  lookup('items', [])
  lookup('list', 'a', wantlist=true)
  [query('list', 'a', 'b'), q('items', [1, 2], 3), q('list')]
  lookup('absent')
  lookup('list', nope)
  lookup('list', nope) | default('x')
  lookup('list', nope, errors='ignore')
  lookup('list', '{{ n }}')
  lookup('list', 'a{{ n }}', 'b' ~ '{{ n }}')
  lookup('list', ['{{ n }}'])
  lookup('list', raw)
  lookup(1)
  lookup()
differences:
  # 2.18 ran these, and 2.19 refuses them.
  "s.__class__": "<class 'AnsibleUnicode'>"
  "{'a': 1, 'b': 2}.keys() - ['a']": "['b']"
  "t2 - t1": "'1 day, 14:39:30.250000'"
