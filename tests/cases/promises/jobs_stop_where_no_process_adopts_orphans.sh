#!/usr/bin/env bash
# Linux before 3.4 and older qemu refuse PR_SET_CHILD_SUBREAPER. Jobs still run, and stop whole.
set -eux
cd "$(mktemp -d)"
cat >refuse.py <<'PYTHON'
import ctypes, os, struct, sys
LOAD, IF_EQUAL, GIVE, ALLOW, EINVAL = 0x20, 0x15, 0x06, 0x7FFF0000, 0x50016
prctl = {"x86_64": 157, "aarch64": 167}[os.uname().machine]
steps = [(LOAD, 0, 0, 0), (IF_EQUAL, 0, 3, prctl), (LOAD, 0, 0, 16), (IF_EQUAL, 2, 0, 36), (IF_EQUAL, 1, 0, 37),
         (GIVE, 0, 0, ALLOW), (GIVE, 0, 0, EINVAL)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0 and libc.prctl(36, 1) == -1
os.execv(sys.argv[1], sys.argv[1:])
PYTHON
cat >play.yml <<'PLAY'
- hosts: localhost
  gather_facts: false
  tasks:
    - {command: echo done, async: 60, poll: 1, register: job, failed_when: job.stdout != 'done'}
    - shell: (setsid sleep 4343 >/dev/null 2>&1 &); sleep 4344
      async: 1
      poll: 1
      register: job
      failed_when: not job.timed_out
PLAY
python3 refuse.py "$ENGINE" run play.yml
test -z "$(pgrep -f 'sleep 434[34]')"
