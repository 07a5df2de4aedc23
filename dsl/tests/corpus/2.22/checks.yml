# Tests of task results and of version numbers.
vars:
  results:
    - {n: 0}
    - {n: 1, changed: true, failed: false}
    - {n: 2, changed: false, failed: true, rc: 1}
    - {n: 3, skipped: true}
    - {n: 4, unreachable: true}
    - {n: 5, results: [{changed: false}, {changed: true}]}
    - {n: 6, changed: false, results: [{changed: true}]}
    - {n: 7, started: 1, finished: 0}
    - {n: 8, started: true, finished: true}
    - {n: 9, timedout: {period: 5}, failed: true}
    - {n: 10, rc: 1}
    - {n: 11, results: [text]}
  releases: ["1.0", "1.0.0", "1.0a1", "1.0b2", "1.0.1", "1.10", "0.9"]
  semantic: [1.0.0-alpha, 1.0.0-alpha.1, 1.0.0-alpha.beta, 1.0.0-beta.2, 1.0.0-beta.11, 1.0.0, 1.0.0+build, 1.0.1]
  python: [1.0.dev1, 1.0a1, 1.0rc1.dev1, 1.0rc1, "1.0", 1.0+local, 1.0.post1, v1.1, 1!0.1]
expressions: |
  results | select('changed') | map(attribute='n')
  results | select('change') | map(attribute='n')
  results | select('failed') | map(attribute='n')
  results | select('failure') | map(attribute='n')
  results | reject('succeeded') | map(attribute='n')
  results | reject('success') | map(attribute='n')
  results | reject('successful') | map(attribute='n')
  results | select('skipped') | map(attribute='n')
  results | select('skip') | map(attribute='n')
  results | select('unreachable') | map(attribute='n')
  results | reject('reachable') | map(attribute='n')
  results | reject('finished') | map(attribute='n')
  results | reject('started') | map(attribute='n')
  results | select('timedout') | map(attribute='n')
  results[7] is started
  results[1] is ansible.builtin.changed
  'text' is failed
  [] is changed
  none is skipped
  nope is succeeded
  '1.10' is version('1.9', '>')
  '1.10' is version('1.9', 'lt')
  '1.0' is version('1.0')
  '1.0' is version('1.0.0', '==')
  '1.01' is version('1.1', 'eq')
  '1.0' is version('1.0', operator='<>')
  '1.0' is version_compare('1.0', 'ge')
  '1.0' is version('1.0', '=>')
  22.04 is version(20.04, '>=')
  12 is version('9', '>')
  'v1.2' is version('v1.10', '<')
  'v1.2' is version('1.10', '<')
  '1.2-3ubuntu1' is version('1.2-3ubuntu2', '<')
  '5.15.0-91-generic' is version('5.4', '>=')
  '1.0a' is version('1.0.1', '<')
  '1.0RC1' is version('1.0rc1', '<')
  'NA' is version('8', '<')
  '' is version('1', '<')
  '1' is version('', '<')
  0 is version('1', '<')
  none is version('1', '<')
  releases | select('version', '1.0', '<', strict=true)
  releases | select('version', '1.0', '==', version_type='strict')
  '1' is version('1.0', strict=true)
  '1.0.0.0' is version('1.0', strict=true)
  '1.0' is version('1.0', strict=true, version_type='loose')
  '1.0' is version('1.0', version_type='nope')
  semantic | select('version', '1.0.0-beta.3', '<', version_type='semver')
  semantic | select('version', '1.0.0-alpha.2', '>', version_type='semantic')
  semantic | select('version', '1.0.0', '==', version_type='semver')
  '1.0' is version('1.0.0', version_type='semver')
  '01.0.0' is version('1.0.0', version_type='semver')
  python | select('version', '1.0rc1', '<', version_type='pep440')
  python | select('version', '1.0.0', '>', version_type='pep440')
  '1.0-RC.1' is version('1.0c1', version_type='pep440')
  'nope' is version('1', version_type='pep440')
