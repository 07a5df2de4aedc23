from typing import Any

from ansible.plugins.inventory import BaseInventoryPlugin

DOCUMENTATION = """
name: counted
short_description: Numbered hosts
description: Adds hosts, and marks those that earlier sources gave.
options:
  plugin: {description: This plugin's name., required: true}
  count: {description: How many hosts., type: int}
"""


class InventoryModule(BaseInventoryPlugin):  # type: ignore[misc]
    NAME = "counted"

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        self._read_config_data(path)
        for earlier in list(inventory.hosts):
            inventory.set_variable(earlier, "number", 0)
        inventory.add_group("counted")
        for number in range(1, self.get_option("count") + 1):
            inventory.add_host(f"node{number}", group="counted")
            inventory.set_variable(f"node{number}", "number", number)
