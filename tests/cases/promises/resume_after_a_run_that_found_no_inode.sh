#!/bin/bash
# If the latest run found no inode for its journal, a bare resume takes no older run.
set -u
work=$(mktemp -d); chmod 777 "$work"; cd "$work"
export XDG_STATE_HOME=$work/state XDG_CONFIG_HOME=$work/config
mkdir state; mount -t tmpfs -o size=4m,nr_inodes=20 small state || exit 2
echo "[{hosts: host001, gather_facts: false, tasks: [command: test -e $work/later, command: touch $work/old_run_went_on]}]" >old.yml
echo "[{hosts: host002, gather_facts: false, tasks: [command: /bin/false]}]" >new.yml
timeout 60 "$ENGINE" run -i "$LAB_INVENTORY" old.yml
touch later; touch state/f{1..30} 2>/dev/null
timeout 60 "$ENGINE" run -i "$LAB_INVENTORY" new.yml
rm state/f*
timeout 60 "$ENGINE" resume
test ! -e old_run_went_on
