# Ansible's filters and tests over strings: comments, encodings, paths, URLs and words.
vars:
  two: "first\nsecond"
  gap: "first\n\nthird\n"
  newline: "\n"
  crlf: "\r\n"
  rule: "#####\n#"
  spaced: " a \t b\n c "
  wrapped: "YWJj\nZGVm\n"
  drive: 'C:\Users\ann\notes.txt'
  share: '\\server\share\folder\file'
  url: "https://ann:pw@Example.org:8443/a/b;p?x=1&y=2#top"
expressions: |
  'one' | comment
  two | comment
  gap | comment
  '' | comment
  two | comment('c')
  two | comment('cblock')
  gap | comment('cblock')
  two | comment('erlang')
  two | comment('xml')
  two | comment(style='xml')
  two | comment('nope')
  two | comment(decoration='; ')
  two | comment(decoration='')
  two | comment(decoration='--')
  two | comment('plain', prefix=rule, postfix=rule)
  two | comment(prefix='', postfix='')
  two | comment(prefix=newline)
  two | comment(prefix_count=0, postfix_count=0)
  two | comment(prefix_count=2, postfix_count=3)
  two | comment(beginning='<#', end='#>')
  two | comment(newline=crlf)
  two | comment('cblock', decoration='   ', prefix='', postfix_count=0)
  two | comment(unknown=1)
  1 | comment
  'hello é' | b64encode
  'hello é' | b64encode(encoding='utf-16-le')
  'é' | b64encode('latin-1')
  'é' | b64encode('ascii')
  'a' | b64encode('nope')
  '???>>>' | b64encode
  '???>>>' | b64encode(urlsafe=true)
  12 | b64encode
  [1, 'a'] | b64encode
  none | b64encode
  '' | b64encode
  'aGVsbG8gw6k=' | b64decode
  'aABpAA==' | b64decode(encoding='utf-16-le')
  'Pz8_Pj4-' | b64decode(urlsafe=true)
  wrapped | b64decode
  'YQ' | b64decode
  'YQ==YQ==' | b64decode
  'Y Q=!=' | b64decode
  '/w==' | b64decode | b64encode
  '/w==' | b64decode | hash('md5')
  'a' | hash
  'é' | hash('md5')
  'a' | hash('sha224')
  'a' | hash('sha256')
  'a' | hash('SHA256')
  'a' | hash('sha384')
  'a' | hash(hashtype='sha512')
  'a' | hash('sha3_256')
  'a' | hash('sha512_256')
  'a' | hash('blake2b')
  'a' | hash('blake2s')
  'a' | hash('nope')
  1 | hash
  {'a': [1, none]} | hash
  none | hash
  'a' | md5
  'a' | sha1
  'a' | checksum
  [1] | checksum
  'host' | to_uuid
  'é' | to_uuid
  1 | to_uuid
  'host' | to_uuid(namespace='11111111-2222-3333-4444-555555555555')
  'host' | to_uuid('{11111111222233334444555555555555}')
  'host' | to_uuid('nope')
  ['/a/b.c', '/a/b/', 'a', '', '/', '//a'] | map('basename')
  ['/a/b.c', '/a/b/', 'a', '', '/', '//a', '/a//b'] | map('dirname')
  1 | basename
  none | dirname
  ['a.tar.gz', '.profile', 'a.', 'a.b/c', '..a', ''] | map('splitext')
  ('a.b' | splitext)[1]
  ['a//b/./c/..', '', '/../a', '../../a', '//a', '///a/', 'a/..'] | map('normpath')
  ['a', 'b', 'c'] | path_join
  ('/a', '/b', 'c/') | path_join
  ['a/', '', 'b', ''] | path_join
  'a/b' | path_join
  [] | path_join
  ['a', 1] | path_join
  1 | path_join
  ['/a/b/c', '/a/b/d', '/a/bc'] | commonpath
  ['a/b', 'c'] | commonpath
  ['/a', 'a'] | commonpath
  [] | commonpath
  '/a/b/c' | relpath('/a/d')
  '/a' | relpath('/a/')
  'a/b' | relpath(start='a')
  '' | relpath('/')
  '~no-such-user/a' | expanduser
  'a/~' | expanduser
  '$NO_SUCH_NAME/${NO_SUCH_NAME}/$' | expandvars
  [drive, share, 'C:', 'C:a', 'a/b', 'C:/'] | map('win_basename')
  [drive, share, 'C:', 'C:a', 'a/b', 'C:/'] | map('win_dirname')
  [drive, share, 'C:', 'a', '//a'] | map('win_splitdrive')
  ['/a', 'a', '', '~'] | select('abs')
  '/a' is is_abs
  url | urlsplit
  ['hostname', 'port', 'netloc', 'username', 'password', 'path', 'query', 'fragment', 'scheme'] | map('extract', url | urlsplit)
  url | urlsplit('port')
  url | urlsplit(query='hostname')
  url | urlsplit('nope')
  'example.org/a' | urlsplit
  'example.org:80' | urlsplit
  'http://[::1]:80/' | urlsplit
  'http://[::1/' | urlsplit
  'http://a:port/' | urlsplit('path')
  'http://a:99999/' | urlsplit
  'git@example.org:a/b.git' | urlsplit
  '' | urlsplit
  'a%20b+c%C3%A9%zz%ff' | urldecode
  ['http://a', 'file:///a', 'mailto:a@b', 'urn:isbn:1', 'a/b', '', 1] | select('url')
  ['http://a', 'file:///a', 'mailto:a@b', 'urn:isbn:1', 'a/b', '', 1] | select('uri')
  ['http://a', 'urn:isbn:1', 'URN:a'] | select('urn')
  ['http://a', 'ftp://a'] | select('url', ['ftp'])
  'mailto:a' is uri(schemes=['http'])
  ['a', 'a b', '', "it's", 'a=b,c:d/e@f%g+h-i.j', '$a', 'é', '~', 1, none, true] | map('quote')
  [1, 'a'] | quote
  spaced | split
  spaced | split(none, 1)
  spaced | split(maxsplit=0)
  'a,b,,c' | split(',')
  'a,b,,c' | split(',', 1)
  'a::b' | split(sep='::')
  '' | split
  '' | split(',')
  'a' | split('')
  1 | split
  ['a b', 'c'] | map('split')
