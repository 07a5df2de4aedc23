# JSON and YAML, read and written.
vars:
  site:
    name: web
    ports: [80, 443]
    tls: {enabled: true, cert: null, ratio: 0.5}
    users: [{name: ann, groups: [a, b]}, {name: bob, groups: []}]
    empty: {}
    url: "http://{{ host }}/"
  host: example.org
  words: [yes, "yes", "no", "on", "~", "null", "", " ", "1", "1.0", "1e3", "0644", "0o644", "1_000", "1:30", "2020-01-02", "=", "<<", "y", "0x1f", ".inf", "+1", "1.2.3"]
  marks: ["a: b", "a:b", "a #b", "a#b", "- a", "-a", "-", "? a", "*a", "&a", "!a", "|", ">", "%a", "@a", "`a", "[a", "a]", "a,b", "'a", "a'b", '"a', "---", "... a", " a", "a ", "a\\b"]
  lines: ["a\nb", "a\nb\n", "a\n\nb\n\n", " a\nb", "a \nb", "a\tb", "a\r\nb", "\n", "a\n b"]
  wide: ["é", "日本語", "😀", "\x01", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff"]
  long: "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
  numbers: [0, -1, 1.0, 1.5e+20, 1.0e+16, 1.0e-7, 0.1, -0.0, 123456789012345678901234567890]
  odd: [.inf, -.inf, .nan]
  day: 2020-01-02
  moment: 2020-01-02 03:04:05
  zoned: 2020-01-02T03:04:05.25+01:00
  keys: {2: b, 10: c, 1: a}
  mixed: {b: 1, 1: 2, null: 3, 1.5: 4}
  anchored: {a: &shared {x: 1}, b: *shared}
  small: {x: [1]}
  holes: {a: 1, b: "{{ nope }}"}
  omitted: {a: 1, b: "{{ omit }}"}
  raw: !unsafe "{{ raw }}"
  text: "a: 1\nb: [x, '{{ '{{ y }}' }}']\nc: 0644\nd: 2020-01-02\ne: yes\n"
  documents: "---\na: 1\n---\n- 2\n---\n"
  control: "\"a\tb\""
  crlf: "\r\n"
expressions: |
  site | to_json
  site | to_json(indent=2)
  site | to_json(indent=0)
  site | to_json(indent='..', sort_keys=true)
  site | to_json(separators=[',', ':'])
  site | to_json(separators=(',', ':'), indent=1)
  site | to_nice_json
  site | to_nice_json(2)
  site | to_nice_json(indent=2, sort_keys=false)
  site | to_nice_json(indent=none)
  site | to_nice_json(indent='2')
  site | ansible.builtin.to_json
  site | to_json(colour=true)
  wide | to_json
  wide | to_json(ensure_ascii=false)
  wide | to_nice_json(ensure_ascii=false)
  lines | to_json
  marks | to_json
  numbers | to_json
  odd | to_json
  odd | to_json(allow_nan=false)
  [day, moment, zoned] | to_json
  keys | to_json
  keys | to_nice_json
  mixed | to_json
  mixed | to_nice_json
  {true: 1} | to_json
  [none, true, (1, 2), [], {}] | to_nice_json
  'a' | to_json
  none | to_json
  raw | to_json
  range(3) | to_json
  small.keys() | to_json
  small.items() | to_json
  holes | to_json
  nope | to_json
  omitted | to_json
  '{"b": 1, "a": [1.0, 1e3, null, true, "\u00e9\ud83d\ude00"], "b": 2}' | from_json
  ' [NaN, -Infinity, 12345678901234567890123] ' | from_json
  '"{{ host }}"' | from_json
  '' | from_json
  '{a: 1}' | from_json
  '[1,]' | from_json
  '1 2' | from_json
  '01' | from_json
  control | from_json
  control | from_json(strict=false)
  site | from_json
  none | from_json
  site | to_json | from_json == site
  site | to_yaml
  site | to_nice_yaml
  site | to_nice_yaml(2)
  site | to_nice_yaml(indent=2, sort_keys=false)
  site | to_nice_yaml(indent=8)
  site | to_nice_yaml(indent=1)
  site | to_nice_yaml(indent=20)
  site | to_yaml(indent=4)
  site | to_yaml(default_flow_style=false)
  site | to_yaml(default_flow_style=true)
  site | to_yaml(default_flow_style=true, width=30)
  site | to_nice_yaml(default_flow_style=true)
  site | to_nice_yaml(explicit_start=true, explicit_end=true)
  site | to_nice_yaml(default_style='"')
  site | to_nice_yaml(default_style="'")
  site | to_yaml(default_style='|')
  small | to_yaml(canonical=true)
  small | to_nice_yaml(line_break=crlf)
  wide | to_yaml(allow_unicode=false)
  small | to_yaml(colour=true)
  words | to_yaml
  words | to_nice_yaml
  marks | to_yaml
  marks | to_nice_yaml
  lines | to_yaml
  lines | to_nice_yaml
  lines | to_nice_yaml(default_style='|')
  [long, lines[7]] | to_nice_yaml(default_style='>')
  {wide[2]: (long ~ wide[2]) * 2} | to_nice_yaml
  wide | string
  wide | to_nice_yaml
  dict(marks | zip(lines)) | to_nice_yaml
  dict(lines | zip(marks)) | to_nice_yaml
  {'k': long} | to_nice_yaml
  {'k': long} | to_nice_yaml(width=40)
  {'k': long} | to_nice_yaml(width=1000)
  {'k': long} | to_nice_yaml(width=-1)
  {'k': long ~ ':'} | to_nice_yaml
  {'k': long ~ wide[3]} | to_nice_yaml
  {long ~ long: 1, '': 2} | to_nice_yaml
  long.split() | to_yaml
  numbers | to_nice_yaml
  odd | to_yaml
  [day, moment, zoned] | to_nice_yaml
  [day, moment, zoned] | to_yaml
  keys | to_yaml
  mixed | to_nice_yaml
  [[1, [2]], [[]], [{}], (1, 2)] | to_nice_yaml
  anchored | to_nice_yaml
  'a' | to_yaml
  'a' | to_nice_yaml
  '' | to_yaml
  '1' | to_yaml
  1 | to_yaml
  none | to_yaml
  true | to_nice_yaml
  [] | to_nice_yaml
  {} | to_nice_yaml
  lines[1] | to_yaml
  raw | to_yaml
  holes | to_nice_yaml
  omitted | to_nice_yaml
  text | from_yaml
  '' | from_yaml
  '# only a comment' | from_yaml
  'plain' | from_yaml
  '{"a": 1e3}' | from_yaml
  '{a: 1, a: 2}' | from_yaml
  '{a: &x {k: 1}, b: {<<: *x, j: 2}}' | from_yaml
  'a: [' | from_yaml
  '!unknown a' | from_yaml
  documents | from_yaml
  small | from_yaml
  none | from_yaml
  1 | from_yaml
  documents | from_yaml_all
  documents | from_yaml_all | list
  '' | from_yaml_all
  none | from_yaml_all
  small | from_yaml_all
  site | to_nice_yaml | from_yaml == site
