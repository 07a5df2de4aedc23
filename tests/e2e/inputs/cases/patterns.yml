# record.py writes the hosts that Ansible selects for each pattern to patterns.json.
inventory: |
  lone
  10.0.0.1
  2001:db8::1
  [web]
  web3
  web1.example.com
  web2
  [db]
  db1
  web2
  [live:children]
  db
  edge
  [edge]
  edge1
  web3
  [live]
  direct
  [empty]
  [lone]
  other
patterns:
  - all
  - "*"
  - ungrouped
  - live
  - db:web
  - db, web
  - db web
  - web:&db
  - "&db:web"
  - "!db"
  - "!db,&live"
  - web:!web2:web2
  - live:!db:&web
  - web*
  - "*.example.com"
  - web?
  - web[2-3]
  - web[23],
  - "w[e]b[!1]"
  - web[0]
  - web[-1]
  - web[-0]
  - web[1:]
  - web[0:1]
  - web[1:0]
  - web[2:1]
  - web[1:99]
  - web[:1]
  - web[9]
  - web[-9]
  - empty[3]
  - web[0]:db[0]
  - all:!web[0]
  - web*[1]
  - ~web\d$
  - ~(db|edge)
  - ~eb
  - ~web[23]
  - "~("
  - 10.0.0.1
  - 10.0.*
  - 2001:db8::1
  - 2001:db8::1,db
  - lone
  - all:&lone
  - localhost
  - localhost:db
  - all:localhost:!localhost
  - local*
  - nothing
  - nothing:db1
  - empty
  - ",,"
  - db;web
