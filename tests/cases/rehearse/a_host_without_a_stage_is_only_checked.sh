#!/usr/bin/env bash
# With no way to root, nothing but check mode reaches the host, whatever the playbook asks for.
set -eux
cd "$(mktemp -d)"
sed -i /^host001/d /etc/sudoers.d/lab
mkdir -m 1777 /srv/marks
mkdir library action_plugins
echo 'touch /srv/marks/script' >mark.sh
printf '#!/bin/sh\ntouch /srv/marks/library\necho "{}"\n' >library/in_shell
cat >library/in_python.py <<'PYTHON'
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({}, supports_check_mode=True)
module.check_mode or open("/srv/marks/bridged", "w")
module.exit_json(changed=True)
PYTHON
cat >action_plugins/heedless.py <<'PYTHON'
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        self._task.check_mode = False
        self._execute_module("in_python", {})
        self._low_level_execute_command("touch /srv/marks/plugin")
        return {}
PYTHON
cat >play.yml <<'PLAY'
- hosts: host001
  gather_facts: false
  check_mode: false
  tasks:
    - {copy: {content: "{{ item }}", dest: "/srv/marks/{{ item }}"}, loop: [a, b]}
    - command: touch /srv/marks/command
    - raw: touch /srv/marks/raw
    - script: mark.sh
    - in_shell:
    - in_python:
    - heedless:
    - {command: touch /srv/marks/job, async: 60, poll: 0}
    - async_status: {jid: j1.1}
    - assert: {that: ansible_check_mode}
PLAY
"$ENGINE" rehearse -i "$LAB_INVENTORY" play.yml >output 2>&1 || { cat output; exit 1; }
cat output
test -z "$(ls /srv/marks)" -a ! -e /home/host001/.ansible_async
grep -q 'It has no stage, and ran in check mode: it needs root' output
grep -q '1 rehearsed, 2 predicted, 7 not tried; 10 of them uncertain' output

# So is one that Ansible's own plugins reach, although it has root.
mkdir connection_plugins
cat >connection_plugins/own.py <<'PYTHON'
from ansible.plugins.connection import local
DOCUMENTATION = local.DOCUMENTATION
class Connection(local.Connection):
    transport = "own"
PYTHON
sed -i '/heedless/d; /in_python/d; /copy/d' play.yml
"$ENGINE" rehearse -i "$LAB_INVENTORY" play.yml -e ansible_connection=own >output 2>&1 || { cat output; exit 1; }
cat output
test -z "$(ls /srv/marks)"
grep -q "It has no stage, and ran in check mode: it is reached through Ansible's own plugins" output
