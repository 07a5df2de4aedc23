"""Runs commands on the controller, and writes down what it is asked to do."""

import os

from ansible.errors import AnsibleConnectionFailure
from ansible.plugins.connection import local

DOCUMENTATION = """
name: relay
extends_documentation_fragment: [connection_pipelining]
options:
  ledger: {default: /dev/null, vars: [{name: relay_ledger}]}
  password: {vars: [{name: ansible_password}]}
  fault: {vars: [{name: relay_fault}]}
  become_success_timeout: {type: int, default: 30}
  become_strip_preamble: {type: bool, default: true}
"""


class Connection(local.Connection):
    def note(self, word):
        with open(self.get_option("ledger"), "a") as ledger:
            print(word, file=ledger)

    def _connect(self):
        if self.get_option("fault") == "down":
            raise AnsibleConnectionFailure("the relay is down")
        if not self._connected:
            self.note(f"open:{self.get_option('password')}")
        return super()._connect()

    def exec_command(self, cmd, in_data=None, sudoable=True):
        if self.get_option("fault") == "crash":
            os._exit(1)
        return super().exec_command(cmd, in_data, sudoable)

    def reset(self):
        self.note("reset")

    def close(self):
        if self._connected:
            self.note("close")
        super().close()
