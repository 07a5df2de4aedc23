#!/usr/bin/env bash
# A host with no agent is taken over in the middle of a loop, refuses --queue, and resumes as a hosted host.
set -eu
cd "$(mktemp -d)"
chmod o-w /var/tmp /tmp /dev/shm
mount -t tmpfs -o noexec,uid="$(id -u host001)",mode=755 home /home/host001
cat >play.yml <<'PLAY'
- hosts: host001
  gather_facts: false
  vars: {ansible_pipelining: true}
  tasks:
    - {shell: "echo {{ item }} >>~/log", loop: [a, b]}
    - shell: echo {{ lookup('pipe', 'echo c') }} >>~/log
    - raw: test -e ~/go
PLAY
if "$ENGINE" run -i "$LAB_INVENTORY" --queue play.yml >said 2>&1; then exit 1; fi
grep -e '--queue needs the agent on host001' said
if "$ENGINE" run -v -i "$LAB_INVENTORY" play.yml >said; then exit 1; fi
test "$(grep -c "hosted: Ansible's plugins serve host001" said)" = 1
touch /home/host001/go
"$ENGINE" resume
test "$(xargs </home/host001/log)" = 'a b c'
