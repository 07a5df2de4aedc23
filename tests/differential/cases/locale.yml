# No systemd runs here, so timedatectl only answers while /case/zone exists. The clock is the machine's.
setup: |
  rm -f /usr/bin/timedatectl /usr/sbin/hwclock /sbin/hwclock; cat >/usr/bin/timedatectl <<'END'
  #!/bin/sh
  [ -e /case/zone ] || exit 1
  case "$1" in
    set-timezone) echo $2 >/case/zone ;;
    show) cat /case/zone ;;
    *) printf '                Time zone: %s (UTC, +0000)\n          RTC in local TZ: no\n' $(cat /case/zone) ;;
  esac
  END
  printf '#!/bin/sh\necho hwclock "$@" >>/case/calls\n' >/usr/sbin/hwclock
  echo 'echo $1 >/etc/timezone; rm -f /etc/localtime; ln -s /usr/share/zoneinfo/$2 /etc/localtime' >/usr/bin/zone
  echo 'grep -r .; cat -A /etc/timezone; readlink /etc/localtime' >/usr/bin/zones
  cat >/usr/bin/locales <<'END'
  rm -f /usr/lib/locale/locale-archive; printf "# A note\n$1" >/etc/locale.gen
  END
  chmod +x /usr/bin/timedatectl /usr/sbin/hwclock /usr/bin/zone /usr/bin/zones /usr/bin/locales
cases:
  zone_by_systemd:
    given: zone Etc/UTC Etc/UTC; echo Etc/UTC >zone
    task: {community.general.timezone: {name: Asia/Tokyo}, diff: true}
    observe: zones
  zone_by_systemd_alone:
    given: zone Etc/UTC Etc/UTC; echo Etc/UTC >zone; rm /etc/timezone
    task: {timezone: {name: UTC}}
    observe: zones 2>&1
  zone_by_systemd_with_a_stale_file:
    given: zone Etc/UTC Asia/Tokyo; echo Asia/Tokyo >zone
    task: {timezone: {name: Asia/Tokyo}}
    observe: zones
  hardware_clock:
    given: zone Etc/UTC Etc/UTC
    task: {timezone: {name: Asia/Tokyo, hwclock: local}}
    observe: zones
    declined: hwclock
  zone_unknown:
    given: zone Etc/UTC Etc/UTC; echo Etc/UTC >zone
    task: {timezone: {name: Mars/Olympus}}
    observe: zones
  zone_by_files:
    given: zone Etc/UTC Etc/UTC
    task: {timezone: {name: Asia/Tokyo}}
    observe: zones
  zone_by_another_name:
    given: zone Etc/UTC Etc/UTC
    task: {timezone: {name: UTC}}
    observe: zones
  zone_with_a_stale_link:
    given: zone Asia/Tokyo Etc/UTC
    task: {timezone: {name: Asia/Tokyo}}
    observe: zones
  locale_made:
    given: locales '# de_DE ISO-8859-1\n# de_DE.UTF-8 UTF-8\n# de_DE@euro ISO-8859-15\n'
    task: {community.general.locale_gen: {name: de_DE}, diff: true}
    observe: &locales cat -A /etc/locale.gen; locale -a
    ours: {check: {result: {changed: true}}}
  locale_not_listed:
    given: locales '#fr_FR  ISO-8859-1 \n'
    task: {locale_gen: {name: [de_DE@euro, fr_FR]}}
    observe: *locales
    ours: {check: {result: {changed: true}}}
  locale_removed:
    given: locales 'de_DE ISO-8859-1\n'; locale-gen
    task: {locale_gen: {name: de_DE, state: absent}}
    observe: *locales
    ours: {check: {result: {changed: true}}}
  locale_built_in:
    given: locales '# C.UTF-8 UTF-8\n'
    task: {locale_gen: {name: C.UTF-8}}
    observe: *locales
  locale_built_in_stays:
    given: locales '# C.UTF-8 UTF-8\n'
    task: {locale_gen: {name: C.UTF-8, state: absent}}
    observe: *locales
    ours: {check: {result: {changed: true}}}
  locale_unknown:
    given: locales
    task: {locale_gen: {name: [xx_XX, en_US.utf8, C.utf8, POSIX]}}
    observe: *locales
  locales_partly_there:
    given: locales
    task: {locale_gen: {name: [C.UTF-8, fr_FR], state: absent}}
    observe: *locales
    declined: only some
