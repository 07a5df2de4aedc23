"""Become plugins that only build a command, which the engine can put around its agent."""

from __future__ import annotations

import re
from typing import Any

from ansible import constants
from ansible.plugins import loader as plugins
from ansible.plugins.become import BecomeBase

from .environment import new_templar
from .messages import Request
from .wire import Variables

# What a plugin makes of the quote in this command shows how deeply it quotes any other.
PROBE = "UNDERSTUDY ' COMMAND"
AROUND_PROBE = re.compile("(?P<before>.*)UNDERSTUDY (?P<quote>.*) COMMAND(?P<after>.*)", re.DOTALL)
AWKWARD = "a 'b' \"c\" $d `e` \\f !g; h\n%i {j}"
SHELL = "ansible_shell_executable"


class Become(Request):
    """Gives the variables that the plugin's options come from, and its command if that is all that it makes."""

    name: str
    keywords: dict[str, Any]

    def answer(self) -> dict[str, Any]:
        plugin = plugins.become_loader.get(self.name)
        if plugin is None:
            return {}
        variables = Variables(0)
        templar = new_templar(variables)
        names = [*constants.config.get_plugin_vars("become", plugin._load_name), SHELL]
        given = {name: templar.template(variables[name]) for name in names if name in variables}
        plugin.set_options(task_keys=self.keywords, var_options=given)
        shell = plugins.get_shell_plugin("sh", given.get(SHELL) or constants.DEFAULT_EXECUTABLE)
        return {"variables": names, "command": describe(plugin, shell)}


def describe(plugin: Any, shell: Any) -> dict[str, Any] | None:
    user, password = (option(plugin, name) for name in ("become_user", "become_pass"))
    found = AROUND_PROBE.fullmatch(command(plugin, shell, PROBE))
    if not found or not only_builds_command(plugin, password):
        return None
    wrapped = found["before"] + AWKWARD.replace("'", found["quote"]) + found["after"]
    is_faithful = wrapped == command(plugin, shell, AWKWARD)
    return {"user": user, "password": password, **found.groupdict()} if is_faithful else None


def option(plugin: Any, name: str) -> Any:
    return plugin.get_option(name) if plugin.has_option(name) else None


def command(plugin: Any, shell: Any, inner: str) -> str:
    """Without the plugin's random marks, so that the next task finds the same agent."""
    built = str(plugin.build_become_command(inner, shell) or "")
    return built.replace(plugin._id, "understudy") if plugin._id else built


def only_builds_command(plugin: Any, password: object) -> bool:
    """The engine takes a line that ends in a colon for a prompt, and keeps no other rule."""
    checks = ["check_success", *(["check_password_prompt"] if password else [])]
    has_own_checks = any(getattr(type(plugin), name) is not getattr(BecomeBase, name) for name in checks)
    has_usual_prompt = not password or str(plugin.prompt).rstrip().endswith(":")
    takes_input = getattr(plugin, "pipelining", True) and not plugin.require_tty
    return takes_input and has_usual_prompt and not has_own_checks
