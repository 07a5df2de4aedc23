"""Ansible's own plays, tasks and variable manager, filled from the engine's run, for callback plugins."""

from __future__ import annotations

import contextlib
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.playbook.task import Task
from ansible.plugins.loader import connection_loader
from ansible.vars.manager import VariableManager

from . import inventories, release
from .environment import new_templar
from .wire import Variables


class EnginesVariables(VariableManager):  # type: ignore[misc]
    """Answers from the scene of the current play: see `scene.rs`."""

    def __init__(self, loader: Any) -> None:
        self.enter(None)
        super().__init__(loader)
        self._extra_vars = Variables(0)

    def enter(self, scene: Any) -> None:
        self._scene = scene
        self._filled: Any = None

    @property
    def _inventory(self) -> Any:
        """It is built when a plugin first asks, since few do and it may be large."""
        if self._filled is None and self._scene is not None:
            self._filled = InventoryManager(self._loader, parse=False)
            inventories.fill(self._filled._inventory, self._scene["inventory"])
        return self._filled

    @_inventory.setter
    def _inventory(self, inventory: Any) -> None:
        self._filled = inventory

    def get_vars(self, play: Any = None, host: Any = None, *args: Any, **kwargs: Any) -> Any:
        view = self._scene["variables"] if host is None else self._scene["hosts"][host.name]
        return view.as_written()

    def amendments(self) -> dict[str, Any] | None:
        """What plugins have set in the inventory, in the form that a script prints."""
        return self._filled and inventories.listing(self._filled._inventory, self._scene["inventory"])


class Labelled:
    """Has the name and the place that the engine has worked out."""

    label: dict[str, Any]

    def get_name(self, include_role_fqcn: bool = True) -> Any:
        return self.label["title"]

    def get_path(self) -> Any:
        return self.label["path"]


class LabelledPlay(Labelled, Play):  # type: ignore[misc]
    pass


class LabelledTask(Labelled, Task):  # type: ignore[misc]
    # That of its latest result.
    host: Any = None

    @property
    def connection(self) -> Any:
        """In full, and as the host's variables have it."""
        variables = self._variable_manager.get_vars(host=self.host)
        name = variables.get("ansible_connection") or self.label["attributes"]["connection"]
        name = new_templar(variables).template(release.trusted(str(name or constants.DEFAULT_TRANSPORT)))
        return connection_loader.find_plugin_with_context(name).resolved_fqcn or name

    @connection.setter
    def connection(self, name: object) -> None:
        """The label has it."""

    @property
    def resolved_action(self) -> Any:
        return self.label["resolved_action"]

    @resolved_action.setter
    def resolved_action(self, name: object) -> None:
        """Old releases set it as a task is made."""


class LabelledHandler(LabelledTask, Handler):  # type: ignore[misc]
    pass


def new_play(label: dict[str, Any], variables: EnginesVariables) -> Any:
    play = labelled(LabelledPlay(), label)
    play._variable_manager, play._loader = variables, variables._loader
    variables.enter(label["scene"])
    # One of them may be a vault value that no password opens.
    with contextlib.suppress(AnsibleError):
        play.vars = label["scene"]["vars"]
    return play


def new_task(label: dict[str, Any], play: Any) -> Any:
    role = None
    if label["role"]:
        role = Role(play=play)
        role._role_name, role._role_path = label["role"]["name"], label["role"]["path"]
        role._role_collection = label["role"]["collection"]
    kind = LabelledHandler if label["is_handler"] else LabelledTask
    task = labelled(kind(block=Block(play=play, role=role), role=role), label)
    task._variable_manager, task._loader = play._variable_manager, play._loader
    return task


def labelled(thing: Any, label: dict[str, Any]) -> Any:
    thing.label = label
    for name, value in label["attributes"].items():
        if value is not None:
            setattr(thing, name, value)
    return thing
