from typing import Any

from ansible.inventory.host import Host
from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):  # type: ignore[misc]
    def get_vars(self, loader: Any, path: str, entities: list[Any]) -> dict[str, str]:
        return {"shouted": entity.name.upper() for entity in entities if isinstance(entity, Host)}
