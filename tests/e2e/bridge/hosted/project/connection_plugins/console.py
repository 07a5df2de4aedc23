"""A persistent connection to a device that counts its commands."""

import os

from ansible.plugins.connection import NetworkConnectionBase

DOCUMENTATION = """
name: console
options:
  persistent_log_messages: {type: bool, default: false}
  persistent_command_timeout: {type: int, default: 60}
  persistent_connect_timeout: {type: int, default: 120}
"""


class Connection(NetworkConnectionBase):
    transport = "console"
    has_pipelining = True
    commands = 0

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self._sub_plugin = {"type": "external"}

    def _connect(self):
        self._connected = True

    def count(self):
        self.commands += 1
        return {"commands": self.commands, "pid": os.getpid()}
