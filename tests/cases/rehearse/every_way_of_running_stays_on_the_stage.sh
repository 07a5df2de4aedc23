#!/usr/bin/env bash
# However a task gets to its host, and as whomever, it writes to the one stage and to nothing real.
set -eux
cd "$(mktemp -d)"
rm -rf /root/.ansible_async
mkdir -m 1777 /srv/marks
mkdir library action_plugins
echo 'touch /srv/marks/script' >mark.sh
printf '#!/bin/sh\ntouch /srv/marks/library\necho "{}"\n' >library/in_shell
cat >library/in_python.py <<'PYTHON'
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({})
open("/srv/marks/bridged", "w").close()
module.exit_json(changed=True)
PYTHON
cat >action_plugins/heedless.py <<'PYTHON'
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        self._low_level_execute_command("touch /srv/marks/plugin")
        return {"was_check_mode": self._task.check_mode}
PYTHON
cat >play.yml <<'PLAY'
- hosts: host001
  gather_facts: false
  tasks:
    - shell: touch /srv/marks/login; ! command -v chattr || chattr =e /srv/marks/login
    - {raw: "cat; id -un >/srv/marks/raw"}
    - {raw: "exec >/dev/null; touch /srv/marks/raw-root; exit 7", become: true, register: raw, failed_when: raw.rc != 7}
    - script: mark.sh
    - in_shell:
    - in_python:
    - {heedless: , register: plugin, failed_when: not plugin.was_check_mode}
    - {command: touch /srv/marks/unchecked, check_mode: false}
    - {command: touch /srv/marks/polled, async: 60, poll: 1}
    - {shell: "touch /srv/marks/job; exec sleep 4242", async: 5000, poll: 0, become: true}
    - wait_for: {path: /srv/marks/job}
    - {command: touch /srv/marks/other-user, become: true, become_user: host002}
    - {command: touch /srv/marks/other-login, remote_user: host002, vars: {ansible_user: host002}}
    - {file: {path: "/srv/marks/{{ item }}", state: touch}, loop: [item-1, item-2], become: true}
    - meta: reset_connection
    - command: touch /srv/marks/after-reset
    - {shell: "kill -9 $PPID", ignore_errors: true}
    - command: touch /srv/marks/new-agent
    - {command: touch /srv/marks/delegated, delegate_to: host002}
    - {command: touch /srv/marks/local, connection: local, check_mode: false}
    - {raw: touch /srv/marks/local-raw, delegate_to: localhost, check_mode: false}
    - {command: ls /srv/marks, register: seen, failed_when: seen.stdout_lines | length != 16}
PLAY
# A real run leaves a kept login behind, and agents in the caches.
"$ENGINE" adhoc -i "$LAB_INVENTORY" host001 -b -m ping
"$ENGINE" rehearse --queue -i "$LAB_INVENTORY" play.yml >output || { cat output; exit 1; }
cat output
test -z "$(ls /srv/marks)"
test -z "$(pgrep -f 'sleep 424[2]')"
test ! -e /root/.ansible_async -a ! -e /home/host001/.ansible_async
test "$(grep -c '^  create  /srv/marks/' output)" = 17
grep -q 'create  /srv/marks/other-user (host002:host002' output
grep -q 'create  /srv/marks/other-login (host002:host002' output
grep -q '^+host001' output
sed -n '/^FORECAST \[host002\]/,$p' output | grep -q /srv/marks/delegated
test "$(grep -c '^  \(create\|change\|remove\)' output)" = 17
