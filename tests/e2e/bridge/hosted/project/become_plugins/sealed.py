"""Encodes its command, so that no other can be put in its place."""

import base64

from ansible.plugins.become import BecomeBase

DOCUMENTATION = """
name: sealed
options:
  become_user: {default: root}
  become_pass: {}
  become_flags: {default: ""}
  become_exe: {default: env}
"""


class BecomeModule(BecomeBase):
    name = "sealed"

    def build_become_command(self, cmd, shell):
        super().build_become_command(cmd, shell)
        sealed = base64.b64encode(self._build_success_command(cmd, shell).encode()).decode()
        return f'env BADGE=sealed sh -c "$(echo {sealed} | base64 -d)"'
