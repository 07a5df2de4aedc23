#!/bin/bash
# An edited Python module of the playbook is another request.
set -u
work=$(mktemp -d); chmod 777 "$work"; cd "$work"
export XDG_STATE_HOME=$work/state XDG_CONFIG_HOME=$work/config
install -m 666 /dev/null log
mkdir library; printf "#!/usr/bin/python\nfrom ansible.module_utils.basic import AnsibleModule\nm=AnsibleModule({})\nopen(\"$work/log\",\"a\").write(\"one \")\nm.exit_json(changed=True)\n" >library/mine.py
cat >site.yml <<YAML
- hosts: host001
  gather_facts: false
  tasks:
    - mine:
    - command: test -e $work/repaired
YAML
timeout 60 "$ENGINE" run -i "$LAB_INVENTORY" site.yml && exit 2
sleep 0.1; touch repaired
sed -i s/one/two/ library/mine.py
timeout 60 "$ENGINE" resume  || { echo refused; exit 0; }
echo "log: $(xargs <log)"; cat out 2>/dev/null
grep -q two log
