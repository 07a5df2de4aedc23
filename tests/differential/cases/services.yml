# systemd cannot run here, so this systemctl keeps one unit's state in files.
setup: |
  rm -f /usr/bin/systemctl; cat >/usr/bin/systemctl <<'END'
  #!/bin/sh
  cd /case; words=$*
  while [ "${1#-}" != "$1" ]; do shift; done
  [ -e active ] && active=active || active=inactive
  [ -e enabled ] && file=enabled || file=disabled
  load=loaded; [ ! -e masked ] || load=masked file=masked
  case "$words" in *unknown*) load=not-found file= ;; esac
  case $1 in
    show) printf 'ExecStart={ a ;\n b }\nLoadState=%s\nActiveState=%s\n' $load $active; exit ;;
    is-enabled) echo $file; [ "$file" = enabled ]; exit ;;
    list-unit-files) exit 1 ;;
    start|restart) [ ! -e broken ] || { echo it broke >&2; exit 1; }; touch active ;;
    stop) rm active ;; enable) touch enabled ;; disable) rm enabled ;; mask) touch masked ;; unmask) rm masked ;;
  esac
  echo $words >>calls
  END
  cat >/etc/init.d/old <<'END'
  #!/bin/sh
  ### BEGIN INIT INFO
  # Provides: old
  # Default-Start: 2 3 4 5
  # Default-Stop: 0 1 6
  ### END INIT INFO
  case $1 in status) [ -e /case/active ] || exit 3; exit ;; start) touch /case/active ;; stop) rm -f /case/active ;; esac
  echo $* >>/case/calls
  END
  chmod +x /usr/bin/systemctl /etc/init.d/old
cases:
  starts_and_enables:
    task: {systemd: {name: web, state: started, enabled: true, daemon_reload: true}}
  stops_disables_and_masks:
    given: touch active enabled
    task: {systemd_service: {name: web, state: stopped, enabled: false, masked: true, no_block: true, force: true}}
  reload_starts:
    task: {service: {name: web, state: reloaded, use: systemd, sleep: 1}}
  fails_to_restart:
    given: touch active broken
    task: {systemd: {name: web, state: restarted}}
  unknown_unit:
    task: {systemd: {name: unknown, state: stopped}}
  only_reloads_the_daemon:
    task: {systemd: {daemon_reload: true}}
  pattern_for_a_name:
    task: {systemd: {name: web*, state: started}}
  script_starts:
    task: {service: {name: old, state: started, enabled: true, use: service}}
    observe: &links cat calls; ls /etc/rc2.d | grep old
  script_restarts:
    given: touch active
    task: {service: {name: old, state: restarted, arguments: now, use: service}}
  unknown_script:
    task: {service: {name: unknown, state: started, use: service}}
  sysvinit_stops:
    given: touch active; update-rc.d old defaults; update-rc.d old enable; rm -f calls
    task: {service: {name: old, state: stopped, enabled: false, use: sysvinit}}
    observe: *links
  sysvinit_restarts:
    task: {sysvinit: {name: old, state: restarted, sleep: 0}}
