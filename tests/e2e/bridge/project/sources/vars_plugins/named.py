from typing import Any

from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):  # type: ignore[misc]
    def get_vars(self, loader: Any, path: str, entities: list[Any]) -> dict[str, str]:
        hosts = [entity for entity in entities if isinstance(entity, Host)]
        return {"shouted": hosts[0].name.upper()} if hosts else {}
