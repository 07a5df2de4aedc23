"""Quotes its command once more, and marks the environment."""

import shlex

from ansible.plugins.become import BecomeBase

DOCUMENTATION = """
name: badge
options:
  become_user: {default: root, vars: [{name: ansible_become_user}], keyword: [{name: become_user}]}
  become_pass: {vars: [{name: ansible_become_password}]}
  become_flags: {default: ""}
  become_exe: {default: env}
  text: {default: shown, vars: [{name: badge_text}]}
"""


class BecomeModule(BecomeBase):
    name = "badge"

    def build_become_command(self, cmd, shell):
        super().build_become_command(cmd, shell)
        command = shlex.quote(self._build_success_command(cmd, shell))
        return f"env BADGE={self.get_option('text')} sh -c {command}"
