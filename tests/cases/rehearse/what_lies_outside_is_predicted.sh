#!/usr/bin/env bash
# Services, settings, mounts and the name are read from the real host, and later tasks see the
# change that was only recorded.
set -eux
cd "$(mktemp -d)"
mkdir -p /run/systemd/system /etc/systemd/system
rm -f /usr/bin/systemctl
cat >/usr/bin/systemctl <<'SYSTEMCTL'
#!/bin/sh
# A manager that runs old.service, and knows no other.
echo "$1" >>/srv/asked
for unit; do :; done
case $1-${unit%.service} in
  show-old) printf 'Id=old.service\nLoadState=loaded\nActiveState=active\n' ;;
  show-*) printf 'Id=%s.service\nLoadState=not-found\nActiveState=inactive\n' "${unit%.service}" ;;
  is-enabled-*) test -e "/etc/systemd/system/${unit%.service}.service" && echo static ;;
esac
SYSTEMCTL
chmod +x /usr/bin/systemctl
cat >play.yml <<'PLAY'
- hosts: host001
  become: true
  tasks:
    - assert: {that: "'127.9.9.9' in ansible_facts | string"}
    - {systemd: {name: old, state: started}, register: task, failed_when: task is changed}
    - {systemd: {name: new, state: started}, register: task, failed_when: "'Could not find' not in task.msg"}
    - copy: {content: "[Service]\n", dest: /etc/systemd/system/new.service}
    - {command: systemctl reload new, register: task, failed_when: "'is not active' not in task.stderr"}
    - {systemd: {name: new, state: started, daemon_reload: true}, register: task, failed_when: task is not changed}
    - {systemd: {name: new, state: started}, register: task, failed_when: task is changed}
    - wait_for: {port: 9, timeout: 5000}
    - shell: systemctl is-active --quiet new && systemctl restart old.service
    - {sysctl: {name: net.ipv4.ip_default_ttl, value: "33"}, register: task, failed_when: task is not changed}
    - {sysctl: {name: net.ipv4.ip_default_ttl, value: "33"}, register: task, failed_when: task is changed}
    - hostname: {name: renamed}
    - {command: hostname, register: task, failed_when: task.stdout != 'renamed'}
    - {mount: &disk {path: /srv/disk, src: disk, fstype: tmpfs, state: mounted}, register: task, failed_when: task is not changed}
    - {mount: *disk, register: task, failed_when: task is changed}
    - reboot: {reboot_command: /bin/touch /srv/rebooted}
    - uri: {url: "http://127.0.0.1:9/deploy", method: POST}
    - {command: "python3 -c \"import socket; socket.create_connection(('127.0.0.1', 9))\"", retries: 99}
PLAY
ip address add 127.9.9.9 dev lo
state() { cat /proc/sys/net/ipv4/ip_default_ttl /proc/mounts; hostname; ls /srv; }
touch /srv/asked
state >before
"$ENGINE" rehearse -i "$LAB_INVENTORY" play.yml >output || { cat output; exit 1; }
cat output
state | diff before -
test "$(sort -u /srv/asked)" = show
for line in 'start   new' 'restart old' 'set net.ipv4.ip_default_ttl to 33' 'mount /srv/disk' \
  'set the host name to renamed' '5 rehearsed, 12 predicted, 2 not tried; 5 of them uncertain.'; do
  grep -qx "  $line" output
done
grep -qx '+disk /srv/disk tmpfs defaults 0 0' output
grep -q 'not tried: \[host001\] it would send POST' output
