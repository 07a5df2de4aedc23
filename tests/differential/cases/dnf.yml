# A small repository, and a package database that knows nothing else.
setup: |
  mkdir -p /repo /etc/rpm /etc/yum.repos.d /etc/dnf/vars; cd /repo
  printf '%%_dbpath /case/db\n%%_rpmdir /repo\n%%_build_name_fmt %%%%{NAME}-%%%%{VERSION}.rpm\n%%__os_install_post %%{nil}\n' >/etc/rpm/macros
  build() { printf "Name: foo\nVersion: $1\nRelease: 1\nSummary: -\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n$2" >spec; rpmbuild --quiet -bb spec; }
  also() { printf '%s' "%%package -n $1\nSummary: -\n$2\n%%description -n $1\n%%files -n $1\n"; }
  build 1.0 "$(also bar 'Epoch: 2\nRequires: lib\nRecommends: extra\nProvides: virtual, tool(bar)')$(also lib)$(also extra)$(also foo-minimal 'Provides: foo')$(also broken 'Requires: nothing')$(also failing)%%pre -n failing -p <lua>\nerror('no')\n"
  build 1.1
  createrepo_c -q --no-database .
  echo 9 >/etc/dnf/vars/releasever
  printf '[main]\ngpgcheck=0\nplugins=0\nclean_requirements_on_remove=True\nbest=True\n' >/etc/dnf/dnf.conf
  printf '[open]\nname=a\nbaseurl=file:///repo\ngpgcheck=0\n[checked]\nname=b\nbaseurl=file:///repo\nenabled=0\n' >/etc/yum.repos.d/test.repo
  cat >/usr/bin/only <<'END'
  rm -rf /var/lib/dnf /var/log/dnf.log; rpm --initdb; for name; do rpm -i --nodeps /repo/$name.rpm 2>/dev/null; done
  END
  rm /usr/bin/dnf; printf '#!/bin/sh\ntouch /case/started; exec dnf-3 "$@"\n' >/usr/bin/dnf
  chmod +x /usr/bin/only /usr/bin/dnf
cases:
  installs:
    <<: &usual {given: only, observe: rpm -qa | sort, unordered: results}
    task: {dnf: {name: "foo, bar", use_backend: dnf4}, diff: true}
  through_package:
    <<: *usual
    task: {package: {name: virtual, state: present, install_weak_deps: false}, vars: &facts {ansible_facts: {pkg_mgr: dnf}}}
  as_yum:
    <<: *usual
    task: {yum: {name: foo, state: installed, exclude: foo-1.1}, vars: *facts}
  installed_starts_no_dnf:
    <<: &converged {given: only foo-1.0 bar-1.0, observe: ls}
    task: {dnf: {name: [foo, foo.noarch, foo-1.0-1, "bar-2:1.0-1.noarch", tool(bar)]}, vars: *facts}
  absent_starts_no_dnf:
    <<: *converged
    task: {dnf: {name: [foo-1.1, lib], state: absent}, vars: *facts}
  only_provided:
    <<: *usual
    given: only foo-minimal-1.0
    task: {dnf: {name: foo}, vars: *facts}
  unknown:
    <<: *usual
    task: {dnf: {name: [foo, nothing, nought]}, vars: *facts}
    varies: [results]
  unmet_dependency:
    <<: *usual
    task: {dnf: {name: broken}, vars: *facts}
  failing_script:
    <<: *usual
    task: {dnf: {name: failing}, vars: *facts}
    varies: [msg, results, failures]
  unsigned:
    <<: *usual
    task: {dnf: {name: foo, enablerepo: checked, disablerepo: "*"}, vars: *facts}
    varies: [msg]
  unsigned_allowed:
    <<: *usual
    task: {dnf: {name: foo, enablerepo: "checked,none", disablerepo: "open,none", disable_gpg_check: true}, vars: *facts}
  present_is_not_upgraded:
    <<: &old {given: only foo-1.0, observe: rpm -qa | sort, unordered: results}
    task: {dnf: {name: [foo, lib], update_cache: true}, vars: *facts}
  newer_version:
    <<: *old
    task: {dnf: {name: foo-1.1}, vars: *facts}
  latest:
    <<: *old
    task: {dnf: {name: [foo, lib], state: latest, nobest: true}, vars: *facts}
  everything:
    <<: *old
    task: {dnf: {name: "*", state: latest}, vars: *facts}
  older_version:
    <<: &new {given: only foo-1.1, observe: rpm -qa | sort, unordered: results}
    task: {dnf: {name: foo-1.0}, vars: *facts}
    declined: downgrade
  downgrades:
    <<: *new
    task: {dnf: {name: foo-1.0, allow_downgrade: true}, vars: *facts}
  removes_and_leaves_the_leaves:
    <<: *usual
    given: only; dnf -qy install bar
    task: {dnf: {name: [lib, nothing], state: absent}, vars: *facts}
  removal_of_what_is_only_provided:
    <<: *usual
    given: only foo-minimal-1.0
    task: {dnf: {name: foo, state: removed}, vars: *facts}
    declined: another package provides
  only_updates_the_cache:
    <<: *usual
    task: {dnf: {update_cache: true}, vars: *facts}
  nothing_named:
    <<: *usual
    task: {dnf: {name: []}, vars: *facts}
  a_group:
    <<: *usual
    task: {dnf: {name: [foo, "@tools"]}}
    declined: "@tools"
  a_file:
    <<: *usual
    task: {dnf: {name: /repo/foo-1.0.rpm}}
    declined: foo-1.0.rpm
