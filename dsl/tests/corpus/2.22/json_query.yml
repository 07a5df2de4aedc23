# json_query, of the collection community.general.
vars:
  data:
    servers:
      - {name: web1, port: 80, up: true, tags: [a, b], load: 0.5}
      - {name: db, port: 5432, up: false, tags: [], load: 2}
      - {name: web2, port: 8080, up: true, tags: [c], extra: {k: v}}
    map: {z: {n: 1}, a: {n: 2}}
    odd key: 0
    grid: [[1, 2], [3, [4]]]
  # The collection's functions refuse the numbers and strings that ansible-core 2.19 reads from YAML.
  servers: "{{ data.servers | to_json | from_json }}"
expressions: |
  data | json_query('servers[0].name')
  data | community.general.json_query('servers[*].port')
  data | json_query('servers[-1].extra.k')
  data | json_query('servers[9]')
  data | json_query('nope.a')
  data | json_query('"odd key"')
  data | json_query('servers[].tags[]')
  data | json_query('servers[*].tags[0]')
  data | json_query('servers[*].extra')
  data | json_query('grid[]')
  data | json_query('grid[][]')
  data | json_query('map.*.n')
  data | json_query('servers[1:].name')
  data | json_query('servers[::-1].name')
  data | json_query('servers[-2:0:-1].name')
  data | json_query('servers[::0]')
  data | json_query("servers[?name=='db'].port")
  data | json_query('servers[?name==`db`].port | [0]')
  data | json_query('servers[?name==`"db"`].port')
  data | json_query('servers[?port > `80` && up].name')
  data | json_query('servers[?port == `80` || !up].name')
  data | json_query('servers[?up == `true`].name')
  data | json_query('servers[?up == `1`].name')
  data | json_query('servers[?load < `1`].name')
  data | json_query("servers[?name >= 'w'].name")
  data | json_query('servers[?tags].name')
  data | json_query('servers[?extra != null].name')
  data | json_query('servers[].{n: name, a: port}')
  data | json_query('servers[].[name, load]')
  data | json_query('nope.{a: a}')
  data | json_query('nope || `{"a": 1, "b": [2.0]}`')
  data | json_query('"odd key" && map.z')
  servers | json_query('[?contains(tags, `a`)].name')
  servers | json_query("[?contains(name, 'eb')].name")
  servers | json_query("[?starts_with(name, 'web') && ends_with(name, '2')].name")
  servers | json_query("join(', ', [].name)")
  servers | json_query('length(@)')
  servers | json_query('[].length(name)')
  servers | json_query('sort_by(@, &name)[].name')
  servers | json_query('sort_by(@, &load)')
  servers | json_query('[max_by(@, &port).name, min_by(@, &port).name]')
  servers | json_query('[sum([].port), avg([].port), max([].name), min([].port)]')
  servers | json_query('reverse(sort([].port))')
  servers | json_query('map(&load, @)')
  servers | json_query('[].[abs(port), type(load), not_null(load, port), to_string(tags)]')
  data | json_query('[ceil(`1.2`), floor(`-1.2`), to_number(`"3"`), to_number(`"x"`), to_array(`1`)]')
  data | json_query('[keys(map), values(map), merge(map.z, `{"m": 1}`)]')
  data | json_query('length(`1`)')
  data | json_query('nope(@)')
  data | json_query('servers[')
  data | json_query('')
  none | json_query('a')
  nope | json_query('a')
