# The real pip takes a second for each call. This one keeps a list and prints the same key words.
setup: |
  cat >/usr/bin/small-pip <<'END'
  #!/bin/sh
  touch /case/list; verb=$1; shift
  for word; do
    name=${word%%[=<>]*}
    case $verb:$word in
      *:-*) ;;
      *:unknown) echo no such package >&2; exit 1 ;;
      install:*) grep -q ^$name= /case/list || { echo $name==1.0 >>/case/list; echo Successfully installed $name; } ;;
      uninstall:*) ! grep -q ^$name= /case/list || { sed -i /^$name=/d /case/list; echo Successfully uninstalled $name; } ;;
    esac
  done
  case $verb in list|freeze) cat /case/list ;; esac
  END
  printf '#!/bin/sh\nfor last; do :; done; [ $last != --help ] || exit 0; mkdir -p $last/bin; touch $last/bin/activate; ln -s /usr/bin/small-pip $last/bin/pip; echo made\n' >/usr/bin/small-venv
  chmod +x /usr/bin/small-pip /usr/bin/small-venv
cases:
  installs:
    given: &listed echo one==1.0 >list
    task: {pip: {name: [one, "two>=0.5,<2"], executable: small-pip, extra_args: --no-index -q}}
  version:
    given: *listed
    task: {pip: {name: one, version: "1.0", executable: small-pip}}
  latest:
    given: *listed
    task: {pip: {name: one, state: latest, executable: small-pip}}
  removes:
    given: *listed
    task: {pip: {name: one, state: absent, executable: small-pip}}
  requirements:
    given: *listed
    task: {pip: {requirements: two, executable: small-pip, chdir: /case}}
  fails:
    given: *listed
    task: {pip: {name: unknown, executable: small-pip}}
  new_environment:
    given: *listed
    task: {pip: {name: two, virtualenv: /case/env, virtualenv_command: small-venv, virtualenv_python: python3}}
  no_names:
    task: {pip: {name: [], executable: small-pip}}
  version_of_several:
    task: {pip: {name: [one, two], version: "1", executable: small-pip}}
