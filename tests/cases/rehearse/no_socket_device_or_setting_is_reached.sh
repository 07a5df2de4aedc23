#!/usr/bin/env bash
# Each way out works in a real run, and none does in a rehearsal.
set -eux
cd "$(mktemp -d)"
mkdir /srv/out /srv/bound /srv/fixed
mount --bind /srv/out /srv/bound
mount -t tmpfs -o ro fixed /srv/fixed
echo old | tee /srv/single /srv/source /dev/shm/file /run/file
mount --bind /srv/source /srv/single
mknod /srv/out/device c 1 3
mkfifo /srv/out/pipe
cat >listen.py <<'PYTHON'
import os, select, socket
ears = {os.open("/srv/out/pipe", os.O_RDWR): "pipe"}
places = {"file": "/srv/out/socket", "run": "/run/socket", "abstract": "\0out", "udp": ("127.0.0.1", 9999)}
sockets = [socket.socket(socket.AF_INET if name == "udp" else socket.AF_UNIX, socket.SOCK_DGRAM) for name in places]
for ear, (name, place) in zip(sockets, places.items()):
    ear.bind(place)
    ears[ear.fileno()] = name
print("ready", flush=True)
while True:
    for ear in select.select(list(ears), [], [])[0]:
        print("heard", ears[ear], os.read(ear, 99).decode().strip(), flush=True)
PYTHON
python3 listen.py >heard & listener=$!
trap 'kill $listener' EXIT
until grep -q ready heard; do sleep 0.02; done
cat >/srv/say <<'PYTHON'
#!/usr/bin/python3
import socket, sys
place = {"abstract": "\0out", "udp": ("127.0.0.1", 9999)}.get(sys.argv[1], sys.argv[1])
mouth = socket.socket(socket.AF_INET if sys.argv[1] == "udp" else socket.AF_UNIX, socket.SOCK_DGRAM)
mouth.sendto(sys.argv[2].encode(), place)
PYTHON
chmod +x /srv/say
cat >play.yml <<PLAY
- hosts: host001
  become: true
  gather_facts: false
  tasks:
    - shell: "{{ item }}"
      failed_when: false
      loop:
        - /srv/say /srv/out/socket {{ word }}
        - /srv/say /run/socket {{ word }}
        - /srv/say abstract {{ word }}
        - /srv/say udp {{ word }}
        - echo {{ word }} 1<>/srv/out/pipe
        - echo {{ word }} | tee /srv/bound/new /srv/single /dev/shm/file /run/file /proc/1/root/srv/through
        - chmod 600 /dev/full
        - ipcmk -Q
    - shell: "{{ item }}"
      register: tried
      failed_when: (tried.rc == 0) != (word == 'real')
      loop:
        - kill -0 $listener && grep -q listen.py /proc/$listener/cmdline
        - echo >/srv/out/device
        - mknod /dev/made c 1 3 && echo >/dev/made
        - hostname {{ word }}
        - ip address add 127.9.9.9 dev lo
        - mount -t tmpfs {{ word }} /mnt
        - mount -o remount,rw /srv/fixed && touch /srv/fixed/file
        - test -w /proc/sysrq-trigger -o -w /proc/irq/default_smp_affinity -o {{ word }} = real
    - command: find /proc/sys /sys -maxdepth 3 -type f -writable
      register: writable
      failed_when: writable.stdout != ''
PLAY
state() {
  cat /srv/single /dev/shm/file /run/file /proc/mounts
  ls /srv /srv/out; stat -c %a /dev/full; ipcs -q; hostname; ip address
}
state >before
"$ENGINE" rehearse -i "$LAB_INVENTORY" play.yml -e word=rehearsed
state | diff before -
"$ENGINE" run -i "$LAB_INVENTORY" play.yml -e word=real
until test "$(grep -c real heard)" = 5; do sleep 0.02; done
test "$(grep -c heard heard)" = 5
