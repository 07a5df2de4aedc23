#!/bin/bash
# Ctrl-C lets a Python module's command clean up.
set -u
work=$(mktemp -d); chmod 777 "$work"; cd "$work"
export XDG_STATE_HOME=$work/state XDG_CONFIG_HOME=$work/config
await() { for _ in $(seq 400); do eval "$1" && return; sleep 0.05; done; echo "never happened: $1"; exit 2; }
mkdir library; printf "#!/usr/bin/python\nfrom ansible.module_utils.basic import AnsibleModule\nm=AnsibleModule({\"c\":{}})\nm.run_command(m.params[\"c\"],use_unsafe_shell=True)\nm.exit_json()\n" >library/mine.py
cat >site.yml <<YAML
- hosts: host001
  gather_facts: false
  force_handlers: true
  tasks:
    - block:
        - mine: {c: "trap 'sleep 2; echo cleaning; touch $work/sound; exit 1' TERM HUP INT; touch $work/begun; sleep 9 & wait"}
      always: [command: touch $work/new]
YAML
set -m
"$ENGINE" run -i "$LAB_INVENTORY"  site.yml & run=$!
await 'test -e begun'
kill -INT -- -$run; wait $run; echo "exit $?"; ls; test -e sound || sleep 4
test -e sound -a ! -e new
