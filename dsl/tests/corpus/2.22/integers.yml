# Integers of any size.
vars:
  big: 1461501637330902918203684832716283019655932542975
  hex: 0xffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff
  negative: -340282366920938463463374607431768211457
  edge: 170141183460469231731687303715884105727
  sixty: 99999999999999999999999999999999999999999:30
  odd: 9007199254740993
expressions: |
  [big, hex, negative, sixty]
  [big | type_debug, big is integer, big is number, big is odd, big is divisibleby 5, big | bool]
  [123456789012345678901234567890123456789012345, -340282366920938463463374607431768211456]
  [0xffffffffffffffffffffffffffffffffffff, 1_000_000_000_000_000_000_000_000_000_000_000_000_000]
  [0b11111111111111111111111111111111111, 0o7777777777777777777777777777777777777777777777]
  [3.141592653589793238462643383279502884197169399, 100000000000000000000000000000000000000000.5]
  ['123456789012345678901234567890123456789012345', {'x123456789012345678901234567890123456789': 1}.x123456789012345678901234567890123456789]
  [edge + 1, edge + 1 - 1, -edge - 1, -edge - 2, -(-edge - 1), edge * edge, (-edge - 1) // -1, (-edge - 1) % -1]
  [big // 7, big % 7, big // -7, big % -7, negative // 7, negative % 7, 7 // big, -7 % big]
  [2 ** 200, (-3) ** 101, 1 ** big, (-1) ** big, 0 ** big, big ** -1, 2 ** 5000 % 1000]
  [big / 3, 3 / big, big / negative, odd / 1, (odd * 3) / 3, 10 ** 400 / 10 ** 399, 0 / -big, 1 / 10 ** 400]
  [1 / 3, 2 / 3, -1 / 10, 0 / 5, 1 / 10 ** 310, 10 ** 308 / 1]
  10 ** 400 / 3
  10 ** 400 + 0.5
  (10 ** 400) | float
  big // 0
  [big + 0.5, big * 1.0, big | float, big + true]
  [odd == 9007199254740992.0, odd > 9007199254740992.0, 2 ** 200 == 2.0 ** 200, 2 ** 200 + 1 > 2.0 ** 200]
  [10 ** 400 > 1e308, 10 ** 400 < 'inf' | float, -(10 ** 400) > '-inf' | float, 10 ** 400 < 'nan' | float, -2 > -2.5, 2 < 2.5]
  [big, 1.5, negative, true, 1e60] | sort
  [[big, 1, hex] | max, [big, negative] | min, [big, big, 1] | sum, [2 ** 200, 2.0 ** 200, big] | unique]
  [{2 ** 200: 'a'}[2.0 ** 200], big in [1, big + 0], big in {big: 1}]
  [('f' * 40) | int(base=16), ('f' * 64) | int(base=16) % 60, ('0x' ~ 'f' * 40) | int(base=0), ('z' * 40) | int(0, 36)]
  [('-' ~ '9' * 50) | int, ('9' * 50 ~ '.5') | int, 1e50 | int, big | int, '+-1' | int, '1__0' | int, '-' | int]
  'web1' | hash('sha1') | int(base=16) % 60
  [negative | abs, big | round, big | round(-10), 25 | round(-1), 35 | round(-1), big | round(-60), 5 | round(-400)]
  [big | string, big ~ '', [big] | join, big | pprint, big.bit_length(), big.real, big | filesizeformat]
  ['%d %x %o %s %5.2e' % (big, big, negative, big, big), '%d' % 1e40, '%060d' | format(negative)]
  ['{:,} {:#x} {:_b} {:060} {:.3e}'.format(big, big, hex, negative, big)]
  [{'a': big, big: negative} | to_json, [big] | to_nice_json, {'a': big} | to_yaml, [big] | tojson]
  ['[123456789012345678901234567890123456789012345, 18446744073709551616, -9223372036854775809]' | from_json]
  ('a: ' ~ big) | from_yaml
  [big | random(seed='a'), 60 | random(seed=big), (big + 10) | random(start=big, step=3, seed=1)]
  [range(big, big + 3) | list, range(edge - 1, edge + 3, 2) | list, range(big, big - 4, -2) | list, range(big, 0) | list]
  [[{'n': big}, {'n': big + 1}] | json_query('[?n > `' ~ big ~ '`].n'), {} | json_query('`{"b": 1, "a": 2}`')]
  [big is version(hex, '>'), big | human_readable, big | log(10), big | ternary(1, 2)]
  ['١٢٣' | int, '１０' | int(base=16), '-۴.۵' | float, '𝟡𝟙' | int, '৴' | int(7), '৴'.isdecimal(), '𝟡'.isdecimal()]
conditions:
  - big > 0
