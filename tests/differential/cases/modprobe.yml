# The kernel is shared with the machine, so this modprobe only keeps a list, in a /proc of links.
setup: |
  mkdir /real; mount -t proc -o ro proc /real; mount -t tmpfs proc /proc; ln -s /real/* /proc; rm -f /proc/modules
  rm -f /usr/sbin/modprobe /sbin/modprobe; cat >/usr/sbin/modprobe <<'END'
  #!/bin/sh
  case " $* " in
    *missing*) echo "modprobe: FATAL: Module missing not found" >&2; exit 1 ;;
    *" -n "*) ;;
    " -r"*) sed -i "/^$(echo $2 | tr - _) /d" /proc/modules ;;
    *) printf '%s\n' "$@" >>/case/calls; echo "$(echo $1 | tr - _) 1 0 - Live 0x0" >>/proc/modules ;;
  esac
  END
  cat >/usr/bin/loaded <<'END'
  rm -rf /etc/modules-load.d /etc/modprobe.d /lib/modules; mkdir -p /etc/modules-load.d /etc/modprobe.d /lib/modules/$(uname -r)
  echo kernel/fs/built-in.ko >/lib/modules/$(uname -r)/modules.builtin
  for name in other "$@"; do echo "$name 1 0 - Live 0x0"; done >/proc/modules
  END
  echo 'cat calls /proc/modules; for file in /etc/modules-load.d/* /etc/modprobe.d/*; do [ ! -f $file ] || { echo $file; cat -A $file; echo; }; done' >/usr/bin/describe
  chmod +x /usr/sbin/modprobe /usr/bin/loaded /usr/bin/describe
cases:
  loads:
    <<: &usual {given: loaded, observe: describe 2>/dev/null}
    task: {community.general.modprobe: {name: a-b, params: "x=1 y='2 3'"}}
  unloads:
    <<: *usual
    given: loaded a_b
    task: {modprobe: {name: a-b, state: absent}}
  built_in:
    <<: *usual
    task: {modprobe: {name: built-in}}
  missing:
    <<: *usual
    task: {modprobe: {name: missing}}
  persists:
    <<: *usual
    task: {modprobe: {name: a, persistent: present}}
  persists_with_parameters:
    <<: *usual
    task: {modprobe: {name: a, params: x=1 y=2, persistent: present}}
  persists_already:
    <<: *usual
    given: loaded a; printf '# b\n a\040# c\n' >/etc/modules-load.d/z.conf; printf 'options a y=2\noptions a x=1\n' >/etc/modprobe.d/z.conf
    task: {modprobe: {name: a, params: x=1 y=2, persistent: present}}
  persists_on_one_line:
    <<: *usual
    given: loaded a; echo a >/etc/modules-load.d/z; echo 'options a x=1 y=2' >/etc/modprobe.d/z.conf
    task: {modprobe: {name: a, params: x=1 y=2, persistent: present}}
    declined: lines that are there
  persists_with_other_parameters:
    <<: *usual
    given: loaded a; echo a >/etc/modules-load.d/z.conf; printf 'options b x=1\noptions a x=2\n' >/etc/modprobe.d/z.conf
    task: {modprobe: {name: a, persistent: present}}
    declined: lines that are there
  persists_no_longer:
    <<: *usual
    given: loaded a; printf 'a\nab\n' >/etc/modules-load.d/z.conf; printf 'options a x=2\noptions b x=1\n' >/etc/modprobe.d/z.conf
    task: {modprobe: {name: a, state: absent, persistent: absent}}
    declined: lines that are there
  never_persisted:
    <<: *usual
    task: {modprobe: {name: a, state: absent, persistent: absent}}
