# Python's methods on strings, lists and dictionaries. Those that change them are in statements.yml.
vars:
  s: " a,b  c,é "
  l: [1, 2, 1]
  d: {a: 1, b: null}
  text: "a\nb\r\n\nc\n"
  tabs: "a\tbc\td"
expressions: |
  [s.split(), s.split(','), s.split(',', 1), s.split(none, 1), s.split(maxsplit=0), ''.split(), ''.split(','), s.split(sep='  ')]
  [s.rsplit(), s.rsplit(',', 1), s.rsplit(none, 1), 'aaa'.rsplit('aa')]
  s.split('')
  s.split(1)
  [text.splitlines(), text.splitlines(true), ''.splitlines()]
  [s.strip(), s.lstrip(), s.rstrip(), s.strip(' aé'), s.lstrip(none), text.rstrip()]
  [s.partition(','), s.rpartition(','), s.partition('z'), s.rpartition('z')]
  s.partition('')
  [s.find('b'), s.find('z'), s.rfind(','), s.find(',', 3), s.find(',', 0, 2), s.find(' ', -1), s.index('é'), s.rindex(' '), s.find('', 99)]
  s.index('z')
  [s.count(','), s.count(''), s.count(' ', 2), 'aaa'.count('aa')]
  [s.startswith(' a'), s.startswith(('x', ' ')), s.endswith('é '), s.startswith('a', 1), s.endswith('a', 0, 2), s.endswith(())]
  s.startswith(['a'])
  [s.replace(',', ';'), s.replace(' ', '', 2), 'ab'.replace('', '-'), 'ab'.replace('', '-', 2), 'aa'.replace('a', 'b', -1)]
  s.replace(1, 2)
  [s.upper(), 'ÀB'.lower(), 'aB cD'.capitalize(), "they're a-b 1x".title(), 'aB'.swapcase(), 'Straße'.casefold(), 'ß'.upper()]
  ['a'.center(4), 'ab'.center(5, '*'), 'é'.ljust(3, '.'), 'a'.rjust(3), 'abc'.ljust(1), '42'.zfill(5), '-4'.zfill(4), ''.zfill(2)]
  'a'.center(4, 'xy')
  ['ab'.removeprefix('a'), 'ab'.removeprefix('b'), 'ab'.removesuffix('b'), tabs.expandtabs(), tabs.expandtabs(2)]
  [','.join(['a', 'b']), '-'.join('abc'), ','.join(d), ''.join([])]
  ','.join([1, 2])
  ['12'.isdigit(), ''.isdigit(), '1.2'.isdigit(), '²'.isdigit(), '12'.isdecimal(), '½'.isnumeric(), '½'.isdigit(), 'aé'.isalpha(), 'a1'.isalnum(), 'a_'.isalnum()]
  [' '.isspace(), ''.isspace(), 'a1'.islower(), '1'.islower(), 'A B'.isupper(), 'Ab Cd'.istitle(), 'AB'.istitle(), 'é'.isascii(), ''.isascii(), 'a_1'.isidentifier(), '1a'.isidentifier(), text.isprintable()]
  ['abc'.translate(''.maketrans('ab', 'xy', 'c')), 'abc'.translate({97: 'zz', 98: none})]
  ['é'.encode('utf-8') | length, 'é'.encode().decode('latin-1'), 'é'.encode().hex()]
  'é'.encode()
  'é'.encode('ascii')
  'a'.decode()
  s.upper(1)
  [l.index(1), l.index(1, 1), l.count(1), (1, 2).index(2), (1, 1).count(1), l.copy()]
  l.index(9)
  [d.get('a'), d.get('z'), d.get('z', 2), d.get('b', 2), d.keys(), d.values(), d.items(), d.copy()]
  [d.keys() | list + ['z'], d.items() | first, d.values() | length, 'a' in d.keys(), {}.fromkeys(['a', 'b'], 0)]
  d.keys()[0]
  d.has_key('a')
  d.iteritems()
  d.get()
differences:
  # Bytes leave a template as text.
  "'é'.encode()": "'\u00e9'"
