# Each case runs `inventory ARGUMENTS` among its files. A file that starts with #! is executable.
# record.py writes what ansible-inventory prints to inventories.json.

ini_values:
  arguments: -i hosts --list
  files:
    hosts: |
      plain a=1 b=-2 c=1.5 d=True e=true f=None g=0644 h=0x1f i=1_000 j=1e3 k=1. l=00 m=1.2.3 n= o=a=b
      quoted a="1" b='"1"' c="x y" d="[1, 'a', None]" e="{'k': {'j': 2}}" f=1,2 g=a,b h="(1)" i="()" # no=1
      odd a=x#y b=2
      escapes a="'\\n\\x41\\d'" b="r'\\n'" c="'a' 'b'" d="{{ x }}" e=1__0 f=- g=.5 h=1e i=0o17 j=09.5 k=+3 l=--1
      [web]
      w1
      [web:vars]
      spaced  =  some text ; stays
      number = 3 # a comment
      text = abc # stays
      quoted = "abc" # a comment
      yes = yes
      false = FALSE
      list = ["a", "b",]
      json = {"a": true}
      unclosed = "abc
      empty =
      windows = C:\new\table
      address = 10.0.0.1
      accent = 'été'

ini_structure:
  arguments: -i hosts --list --export
  files:
    hosts: |
      ; a comment
      lone
      moved
      [late:vars]
      x=1
      [top:children]
      late   # named before it exists
      early
      [early]   # a comment
      e1:2222
      moved
      e1:3333 y=1
      [late:hosts]
        indented
      [all]
      direct
      [all:vars]
      everywhere=1
      [empty]
      [ungrouped:vars]
      z=1

ranges_and_addresses:
  arguments: -i hosts --list
  files:
    hosts: |
      [numbers]
      web[08:11].example.com:22
      n[:2]
      s[1:9:4]
      none[3:1]
      [letters]
      db-[y:B]-[1:2]
      [addresses]
      10.0.0.[1:2]:2200
      [2001:db8::1]:22
      2001:db8::2
      fe80::[a:c] x=1
      under_score:23
      trailing-:24
      user@host:25
      /srv/chroot

yaml_structure:
  arguments: -i hosts.yml --list --export
  files:
    hosts.yml: |
      all:
        hosts: {direct: , "r[1:2]:2222": {a: yes}}
        vars: {when: 2020-01-02, mode: 0644}
        children:
          web: {hosts: lone, vars: {ansible_group_priority: "7"}}
          db: {children: web, hosts: {d1: {}, d2: ""}, stray: {a: 1}}
          nothing:
      outside:
        hosts: {d1: {b: [1, {c: ~}]}}
      skipped: text

yaml_format:
  arguments: -i hosts --list --yaml
  files:
    hosts: |
      [a]
      one x=1 text="é: b"
      [b]
      one
      two
      [parent:children]
      a
      b
      empty
      [other:children]
      a
      [empty]

graph:
  arguments: -i hosts --graph --vars
  files:
    hosts: |
      lone v="[1, 'a']"
      [a]
      two
      one
      [a:vars]
      g=1
      [parent:children]
      a
      [parent]
      three

graph_of_a_group:
  arguments: -i hosts --graph a --limit two
  files: {hosts: "[a]\none\ntwo\n[b]\nthree"}

one_host:
  arguments: -i hosts --host on* -e extra=1
  files: {hosts: "[a]\none x=1\ntwo\n[a:vars]\ny=2"}

limit_from_a_file:
  arguments: -i hosts --list --limit @retry,four
  files: {hosts: "one a=1\ntwo a=2\nthree\nfour", retry: "one\n\n three \n"}

precedence:
  arguments: -i first/hosts -i second --playbook-dir play --list
  files:
    first/hosts: |
      [child]
      one g=host h=host
      [zebra]
      one
      [apple]
      one
      [urgent]
      one
      [parent:children]
      child
      [all:vars]
      a=all
      b=all
      [parent:vars]
      b=parent
      c=parent
      depth=parent
      [child:vars]
      depth=child
      [zebra:vars]
      by_name=zebra
      priority=zebra
      [apple:vars]
      by_name=apple
      [urgent:vars]
      ansible_group_priority=2
      priority=urgent
    first/group_vars/all.yml: "{c: first-all, d: first-all}"
    first/group_vars/child: "{e: first-child, f: first-child, source: first-child}"
    first/host_vars/one.json: '{"h": "first-host", "i": "first-host"}'
    second/hosts: two
    second/group_vars/parent/a.yml: "{source: second-parent, in_folder: a}"
    second/group_vars/parent/sub/b.yaml: "{in_folder: b}"
    second/group_vars/parent/z.txt: "{in_folder: ignored}"
    second/group_vars/parent/.hidden.yml: "{hidden: 1}"
    second/group_vars/ungrouped.yml: "{lonely: true}"
    second/group_vars/unused.yml: "[this is: {never read"
    play/group_vars/all.yml: "{d: play-all, e: play-all}"
    play/group_vars/parent.yml: "{f: play-parent, g: play-parent}"
    play/host_vars/one.yml: "{i: play-host}"

precedence_setting:
  arguments: -i hosts --list
  files:
    ansible.cfg: "[defaults]\nprecedence = groups_inventory, all_inventory\nobsolete = 1\n[unknown]\nx = 1"
    hosts: "[a]\none\n[a:vars]\nx=a\n[all:vars]\nx=all"
    group_vars/a.yml: "y: 1"

merged_maps:
  arguments: -i hosts.yml --list
  environment: {ANSIBLE_HASH_BEHAVIOUR: merge}
  files:
    hosts.yml: |
      all: {vars: {m: {a: 1, deep: {a: 1}}}}
      web: {vars: {m: {b: 2, deep: {b: 2}}}, hosts: {one: {m: {c: 3}}}}
      db: {hosts: {one: {m: {d: 4}}}}

folder:
  arguments: -i inventory --list
  files:
    inventory/01-first.ini: "[a]\none x=1"
    inventory/02-second.yml: "a: {hosts: {one: {x: 2}}}"
    inventory/03-nested/hosts: "[b:children]\na"
    inventory/04.toml: "[c]\nchildren = ['b']\nvars = {t = 1.5}\n[c.hosts]\n't[1:2]' = {d = 2020-01-02}"
    inventory/README.md: not-a-host
    inventory/hosts.orig: not-a-host
    inventory/.hidden: not-a-host
    inventory/empty: ""

folder_from_the_settings:
  arguments: --list
  files:
    ansible.cfg: "[defaults]\ninventory = a, b\n[inventory]\nignore_patterns = ^skip\nignore_extensions = .old"
    a/skipped: not-a-host
    a/hosts.old: not-a-host
    a/hosts.txt: one
    b: two

host_lists:
  arguments: -i a,b:22,,[::2]:23,c[1:2] -i d, --list

advanced_host_list:
  arguments: -i web[1:3]:22,db --list
  environment: {ANSIBLE_INVENTORY_ENABLED: advanced_host_list}

script_with_meta:
  arguments: -i script --list --export
  files:
    script: |
      #!/bin/sh
      [ "$1" = --list ] || exit 1
      echo '{"web": {"hosts": ["w2", "w1"], "vars": {"a": "{{ b }}"}, "children": ["later"]},
             "short": ["s1"], "old": {"x": 1}, "later": {"hosts": ["l1"]},
             "_meta": {"hostvars": {"w1": {"u": {"__ansible_unsafe": "{{ u }}"}}, "absent": {"a": 1}}}}'

script_asked_for_each_host:
  arguments: -i script --list
  files:
    script: |
      #!/bin/sh
      case $1$2 in
        --list) echo '{"web": ["w1", "w2"]}' ;;
        --hostw1) echo '{"name": "w1"}' ;;
      esac

invalid_group_characters:
  arguments: -i hosts.yml --list
  environment: {ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS: silently}
  files: {hosts.yml: "{web-eu.1: {hosts: one}, 2nd: {children: {web-eu.1: }}, été: {hosts: two}}"}

constructed:
  arguments: -i inventory --graph
  files:
    inventory/1.yml: |
      web:
        vars: {tier: front}
        hosts:
          w1.example.com: {tags: {env: prod, note: ""}, roles: [db, "a-b"], zone: eu-1, cpus: 4}
          w2: {tags: {env: test}, zone: ""}
    inventory/group_vars/web.yml: "from_file: yes"
    inventory/2.yml: |
      plugin: constructed
      compose: {big: cpus > 2, broken: nothing.here}
      groups:
        big-ones: big
        named: inventory_hostname_short == 'w1'
        in_web: "'web' in group_names and tier == 'front'"
        unseen: from_file is defined
      keyed_groups:
        - {key: tags, prefix: tag, trailing_separator: false}
        - {key: roles, separator: ""}
        - {key: zone, prefix: zone, default_value: none, parent_group: "{{ tier }}-zones"}
        - {key: zone}
        - {key: missing}
    inventory/3.yml: |
      plugin: ansible.builtin.constructed
      use_vars_plugins: true
      leading_separator: false
      groups: {seen: from_file}
      keyed_groups: [key: tier]

generator:
  arguments: -i hosts.yml --graph --vars
  files:
    hosts.yml: |
      plugin: generator
      hosts:
        name: "{{ app }}_{{ stage }}_runner"
        parents:
          - name: "{{ app }}_{{ stage }}"
            parents: [{name: "{{ app }}", vars: {application: "{{ app }}"}}, name: "{{ stage }}"]
      layers: {app: [web, api], stage: [dev, prod]}

a_missing_source_is_passed_over:
  arguments: -i missing -i one, --list

any_unparsed_is_failed:
  arguments: -i missing -i one, --list
  environment: {ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: "true"}

unparsed_is_failed:
  arguments: -i hosts --list
  environment: {ANSIBLE_INVENTORY_UNPARSED_FAILED: "true"}
  files: {hosts: "[a:children]\nb\n[b:children]\na"}

mismatch_is_an_error:
  arguments: -i one, --list --limit two
  environment: {ANSIBLE_HOST_PATTERN_MISMATCH: error}

no_action:
  arguments: -i one,

two_actions:
  arguments: -i one, --list --graph
