"""Inventory plugins and vars plugins."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.inventory.manager import InventoryManager
from ansible.plugins.loader import inventory_loader
from ansible.utils.vars import combine_vars, load_extra_vars
from ansible.vars.plugins import get_vars_from_path

from .environment import new_loader
from .messages import Request
from .wire import Variables

PRIORITY = "ansible_group_priority"
SET_BY_THE_ENGINE = ("inventory_file", "inventory_dir")


class Inventory(Request):
    """Takes and gives an inventory in the form that a script prints for `--list`."""

    plugin: str
    source: str
    so_far: dict[str, Any]
    uses_cache: bool

    def answer(self) -> dict[str, Any] | None:
        found = inventory_loader.get(self.plugin)
        if found is None:
            raise AnsibleError(f"The inventory plugin '{self.plugin}' was not found.")
        if not found.verify_file(self.source):
            return None
        constants.INVENTORY_ENABLED = [self.plugin]
        constants.INVENTORY_ANY_UNPARSED_IS_FAILED = False
        manager = InventoryManager(new_loader(None), sources=[self.source], parse=False)
        fill(manager._inventory, self.so_far)
        # Plugins get the extra variables from this function, which would read our command line.
        load_extra_vars.extra_vars = Variables(0)
        try:
            if not manager.parse_source(self.source, cache=self.uses_cache):
                raise AnsibleError(f"it could not read {self.source}")
        finally:
            del load_extra_vars.extra_vars
        return listing(manager._inventory, self.so_far)


def fill(inventory: Any, listed: dict[str, Any]) -> None:
    for host, variables in host_variables(listed).items():
        inventory.add_host(host)
        inventory.hosts[host].vars.update(variables)
    groups = {name: group for name, group in listed.items() if name != "_meta"}
    for name in groups:
        inventory.add_group(name)
    for name, group in groups.items():
        inventory.groups[name].vars.update(group.get("vars", {}))
        inventory.groups[name].set_priority(group.get("vars", {}).get(PRIORITY, 1))
        for host in group.get("hosts", []):
            inventory.add_host(host, group=name)
        for child in group.get("children", []):
            inventory.add_child(name, inventory.add_group(child))


def host_variables(listed: dict[str, Any]) -> dict[str, Any]:
    return dict(listed.get("_meta", {}).get("hostvars", {}))


def changed(now: dict[str, Any], old: dict[str, Any]) -> dict[str, Any]:
    kept = (name for name in now if name not in SET_BY_THE_ENGINE)
    return {name: now[name] for name in kept if name not in old or old[name] is not now[name]}


def listing(inventory: Any, before: dict[str, Any]) -> dict[str, Any]:
    """Variables that the plugin left alone are left out, so that the engine keeps its own."""

    listed: dict[str, Any] = {
        name: {
            "hosts": [host.name for host in group.hosts],
            "children": [child.name for child in group.child_groups],
            "vars": changed(
                {**group.vars, PRIORITY: group.priority}, {PRIORITY: 1, **before.get(name, {}).get("vars", {})}
            ),
        }
        for name, group in inventory.groups.items()
    }
    listed["all"]["hosts"] = list(inventory.hosts)
    known = host_variables(before)
    hostvars = {name: changed(it.vars, known.get(name, {})) for name, it in inventory.hosts.items()}
    return listed | {"_meta": {"hostvars": hostvars}}


class Vars(Request):
    """What the vars plugins other than `host_group_vars`, which is native, say about one entity."""

    folder: str
    stages: list[str]
    name: str
    is_host: bool

    def answer(self) -> Any:
        enabled = constants.VARIABLE_PLUGINS_ENABLED
        enabled[:] = [plugin for plugin in enabled if not plugin.endswith("host_group_vars")]
        entities = [Host(self.name) if self.is_host else Group(self.name)]
        loader = new_loader(self.folder)
        found: dict[str, Any] = {}
        for stage in self.stages:
            found = combine_vars(found, get_vars_from_path(loader, self.folder, entities, stage))
        return found
