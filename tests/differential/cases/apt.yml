# A small repository, and a package database that knows nothing else.
setup: |
  rm -rf /var/lib/dpkg /var/lib/apt /var/cache/apt /etc/apt /etc/dpkg/dpkg.cfg.d /usr/sbin/policy-rc.d
  mkdir -p /repo /var/lib/dpkg/info /var/lib/dpkg/updates /var/lib/apt/lists/partial /var/cache/apt/archives/partial
  mkdir -p /etc/apt/apt.conf.d /etc/apt/preferences.d /etc/apt/sources.list.d
  cd /repo
  package() {
    mkdir -p /build/DEBIAN /build/etc; rm -f /build/etc/*; echo $1 >/build/etc/$1.conf
    echo /etc/$1.conf >/build/DEBIAN/conffiles
    printf '#!/bin/sh\n[ ! -e /usr/sbin/policy-rc.d ] || /usr/sbin/policy-rc.d || echo $? >/case/policy\n' >/build/DEBIAN/postinst
    chmod +x /build/DEBIAN/postinst
    printf "Package: $1\nVersion: $2\nArchitecture: all\nSection: misc\nMaintainer: none\n$3Description: none\n" >/build/DEBIAN/control
    dpkg-deb -Znone -b /build $1_$2.deb >/dev/null
    { cat /build/DEBIAN/control; printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' $1_$2.deb $(stat -c %s $1_$2.deb) "$(sha256sum $1_$2.deb)"; } >>Packages
  }
  package foo 1.0; package foo 1.1; package lib 1; package extra 1
  package bar 2 'Depends: lib\nRecommends: extra\nProvides: virtual\n'
  package broken 1 'Depends: nothing\n'
  echo 'deb [trusted=yes] file:/repo ./' >/etc/apt/sources.list
  echo 'Dpkg::Use-Pty "0"; Dpkg::Options { "--force-unsafe-io"; };' >/etc/apt/apt.conf
  touch /var/lib/dpkg/status; apt-get -qq update 2>/dev/null
  cat >/usr/bin/only <<'END'
  rm -f /var/lib/dpkg/info/* /var/lib/apt/extended_states /etc/foo.conf /etc/bar.conf; : >/var/lib/dpkg/status
  for name; do dpkg --force-unsafe-io -i /repo/$name.deb >/dev/null; done
  END
  cat >/usr/bin/packages <<'END'
  dpkg-query -Wf '${Package} ${Version} ${Status}\n'; grep -sB2 'Auto-Installed: 1' /var/lib/apt/extended_states | grep Package
  grep -rs . /case /usr/sbin/policy-rc.d
  END
  chmod +x /usr/bin/only /usr/bin/packages
cases:
  installs:
    <<: &usual {given: only, observe: packages, varies: [cache_update_time, stdout, stdout_lines, stderr, stderr_lines]}
    task: {apt: {name: "foo, bar"}, diff: true}
  without_recommends_or_services:
    <<: *usual
    task: {package: {name: bar, state: present, install_recommends: false, policy_rc_d: 101, use: apt}}
  virtual_package:
    <<: *usual
    task: {apt: {name: virtual}}
  unknown_package:
    <<: *usual
    task: {apt: {name: fo.}}
  unmet_dependency:
    <<: &wordy {given: only, observe: packages, varies: [cache_update_time, msg, stdout, stdout_lines, stderr, stderr_lines]}
    task: {apt: {name: broken}}
  marks_as_manual:
    <<: *usual
    given: only lib_1; apt-mark auto lib
    task: {apt: {name: lib}}
  latest:
    <<: *usual
    given: only foo_1.0
    task: {apt: {name: [fo*, lib], state: latest, only_upgrade: true}}
  version_pattern:
    <<: *usual
    given: only foo_1.1
    task: {apt: {name: foo=1.0*, allow_downgrade: true}}
  least_version:
    <<: *usual
    given: only foo_1.0
    task: {apt: {name: foo>=1.1}}
  least_version_out_of_reach:
    <<: *usual
    given: only foo_1.0
    task: {apt: {name: foo>=3}}
  unknown_version:
    <<: *usual
    task: {apt: {name: foo=3}}
  unmatched_pattern:
    <<: *usual
    task: {apt: {name: zz*, state: absent}}
  removes:
    <<: *usual
    given: only foo_1.0 lib_1
    task: {apt: {name: [foo, lib=2, unknown], state: absent}}
  purges_what_was_removed:
    <<: *usual
    given: only foo_1.0; dpkg -r foo
    task: {apt: {name: foo, state: absent, purge: true}}
  autoremove:
    <<: *usual
    given: only lib_1; apt-mark auto lib
    task: {apt: {autoremove: true}}
  autoclean:
    <<: *usual
    task: {apt: {autoclean: true}}
  clean:
    <<: *usual
    task: {apt: {clean: true}}
  upgrade:
    <<: *wordy
    given: only foo_1.0
    task: {apt: {upgrade: true}}
  fixed:
    <<: *usual
    given: only; dpkg --unpack /repo/bar_2.deb
    task: {apt: {state: fixed}}
  fresh_cache:
    <<: *usual
    task: {apt: {cache_valid_time: 3600}}
  stale_cache:
    <<: *usual
    given: only; touch -d yesterday /var/lib/apt/lists
    task: {apt: {update_cache: true, cache_valid_time: 3600}}
  file_with_dependencies:
    <<: *usual
    task: {apt: {deb: /repo/bar_2.deb}}
  older_file:
    <<: *usual
    given: only foo_1.1
    task: {apt: {deb: /repo/foo_1.0.deb}}
  holds:
    <<: *usual
    given: only foo_1.0
    task: {dpkg_selections: {name: foo, selection: hold}}
  holds_an_unknown_package:
    <<: *usual
    task: {dpkg_selections: {name: unknown, selection: hold}}
  facts:
    <<: *usual
    given: only foo_1.0 lib_1; dpkg -r lib
    task: {package_facts: {manager: apt}}
