#!/usr/bin/env bash
# A collection's connection plugin carries tasks beside an SSH host, and its cache plugin keeps facts.
set -eu
cd "$(mktemp -d)"
kit=collections/ansible_collections/demo/kit/plugins
mkdir -p $kit/connection $kit/cache
cat >$kit/connection/jail.py <<'PLUGIN'
import shutil, subprocess
from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = "{name: jail, options: {root: {vars: [{name: ansible_host}]}}}"


class Connection(ConnectionBase):
    transport = "demo.kit.jail"

    def exec_command(self, cmd, in_data=None, sudoable=True):
        words = ["chroot", self.get_option("root"), "sh", "-c", cmd]
        done = subprocess.run(words, input=in_data, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    def put_file(self, source, target):
        shutil.copy(source, target)

    fetch_file = put_file
    _connect = close = lambda self: None
PLUGIN
cat >$kit/cache/files.py <<'PLUGIN'
from ansible.plugins.cache.jsonfile import DOCUMENTATION, CacheModule
PLUGIN
echo 'jail ansible_host=/ ansible_connection=demo.kit.jail ansible_python_interpreter=/usr/bin/python3' >jail.ini
export ANSIBLE_COLLECTIONS_PATH=$PWD/collections
export ANSIBLE_CACHE_PLUGIN=demo.kit.files ANSIBLE_CACHE_PLUGIN_CONNECTION=$PWD/facts
cat >play.yml <<'PLAY'
- hosts: jail,host001
  gather_facts: false
  tasks:
    - copy: {content: "{{ inventory_hostname }}", dest: "/tmp/seen-{{ inventory_hostname }}"}
    - set_fact: {rack: b7, cacheable: true}
PLAY
"$ENGINE" run -i "$LAB_INVENTORY" -i jail.ini play.yml
test "$(cat /tmp/seen-jail /tmp/seen-host001)" = jailhost001
"$ENGINE" adhoc -i jail.ini jail -m assert -a "that=\"ansible_facts.rack == 'b7'\""
