# Bytes that are not UTF-8, and the characters that stand in for them here.
vars:
  latin: "{{ 'Y2Fm6Q==' | b64decode }}"
  private: "a\U0010FFE9"
  binary: !!binary Y2Fm6Q==
expressions: |
  [latin, latin | length, latin[3:], latin | upper, latin | reverse, latin | list, latin | quote]
  [latin | b64encode, (latin ~ 'é') | b64encode, latin | hash('md5'), latin | checksum, latin | b64encode('latin-1')]
  [latin | to_json, {latin: [latin]} | to_nice_json, latin | to_json(ensure_ascii=false), [latin] | string]
  [latin | to_json | from_json == latin, '"\ud83d"' | from_json, '"\ud83d"' | from_json | to_json]
  [latin | regex_replace('[^a-z]', '?'), latin | regex_search('[\udc80-\udcff]'), latin is match('\w+$')]
  [latin | basename, latin | trim, latin | replace('f', latin), latin.split('a'), '%5s' % latin]
  [private, private | length, private | to_json, private | b64encode, private | hash('md5'), private | to_yaml]
  private | b64encode | b64decode == private
  [binary | b64encode, binary | to_yaml, {'a': binary} | to_yaml]
  latin | to_yaml | from_yaml | b64encode
  '&euro;&Aacute; &copy 2020 &ampx &notit; &NotEqualTilde; &#150;&#0;&#1;&#xd800;&#x41 &#; &' | striptags
templates:
  - "{% set text = 'caf\\udce9\\U0010ffe9' %}{{ text | b64encode }}"
differences:
  # Ansible fails. Here the bytes are written as !!binary.
  "latin | to_yaml | from_yaml | b64encode": "'Y2Fm6Q=='"
  # Ansible refuses to read the surrogates that it writes.
  "[latin | to_json | from_json == latin, '\"\\ud83d\"' | from_json, '\"\\ud83d\"' | from_json | to_json]":
    "[True, '\\ud83d', '\"\\\\ud83d\"']"
