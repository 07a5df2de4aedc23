setup: |
  : >/var/lib/dpkg/status
cases:
  diverts:
    <<: &plain {given: ": >/var/lib/dpkg/diversions; echo a >a", observe: "dpkg-divert --list; grep -r . | sort"}
    task: {community.general.dpkg_divert: {path: /case/a}, diff: true}
  moves_aside:
    <<: *plain
    task: {community.general.dpkg_divert: {path: /case/a, divert: /case/b, holder: pkg, rename: true}}
  held_locally:
    <<: *plain
    task: {community.general.dpkg_divert: {path: /case/a, holder: LOCAL, rename: true, force: true}}
  removes:
    <<: &diverted {given: ": >/var/lib/dpkg/diversions; echo a >a; dpkg-divert --package pkg --rename --divert /case/b /case/a", observe: "dpkg-divert --list; grep -r . | sort"}
    task: {community.general.dpkg_divert: {path: /case/a, state: absent, rename: true}, diff: true}
  removes_and_leaves_the_file:
    <<: *diverted
    task: {community.general.dpkg_divert: {path: /case/a, state: absent, holder: other, divert: /case/c}}
  changes_the_holder:
    <<: *diverted
    task: {community.general.dpkg_divert: {path: /case/a, divert: /case/b}}
    declined: another diversion
  in_the_way:
    <<: *plain
    given: ": >/var/lib/dpkg/diversions; echo a >a; echo b >a.distrib"
    task: {community.general.dpkg_divert: {path: /case/a, rename: true}}
    declined: renaming
