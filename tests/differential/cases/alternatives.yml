setup: |
  mkdir -p /opt/x; touch /opt/x/a /opt/x/b /opt/x/c /opt/x/a.1 /opt/x/b.1
  cat >/usr/bin/offer <<'END'
  rm -f /var/lib/dpkg/alternatives/x /etc/alternatives/x /etc/alternatives/x.1
  while [ $# != 0 ]; do update-alternatives --quiet --install /case/x x /opt/x/$1 $2 --slave /case/x.1 x.1 /opt/x/$1.1; shift 2; done
  END
  chmod +x /usr/bin/offer
cases:
  installs_and_selects:
    <<: &none {given: offer, observe: update-alternatives --query x 2>&1; ls}
    task: {community.general.alternatives: {name: x, path: /opt/x/a, link: /case/x}, diff: true}
  needs_a_link:
    <<: *none
    task: {alternatives: {name: x, path: /opt/x/a}}
  needs_the_program:
    <<: *none
    task: {alternatives: {name: x, path: /opt/x/none, link: /case/x}}
  selects:
    <<: &two {given: offer a 10 b 20, observe: update-alternatives --query x 2>&1; ls}
    task: {alternatives: {name: x, path: /opt/x/a}, diff: true}
  selects_the_best:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/b}}
  only_installs:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/c, state: present, priority: 5}, diff: true}
  installs_the_best:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/c, state: auto}, diff: true}
  changes_the_priority:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/a, priority: 30, state: present}}
  priority_zero:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/a, priority: 0, state: present}}
  another_link:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/a, link: /case/y, state: present}}
  an_empty_link_is_the_group_s:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/c, link: "", state: present}}
  back_to_auto:
    <<: *two
    given: offer a 10 b 20; update-alternatives --set x /opt/x/a
    task: {alternatives: {name: x, path: /opt/x/a, state: auto}, diff: true}
  removes:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/b, state: absent}, diff: true}
  with_followers:
    <<: *none
    task: {alternatives: {name: x, path: /opt/x/a, link: /case/x, subcommands: [{name: x.1, link: /case/x.1, path: /opt/x/a.1}]}, diff: true}
  no_followers:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/a, state: present, subcommands: []}}
  other_followers:
    <<: *two
    task: {alternatives: {name: x, path: /opt/x/a, state: present, slaves: [{name: x.1, link: /case/x.1, path: /opt/x/b.1}]}}
