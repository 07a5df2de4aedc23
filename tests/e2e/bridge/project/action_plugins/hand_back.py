import decimal
import sys
import threading
from typing import Any

from ansible.plugins.action import ActionBase


def unsendable(kind: str) -> object:
    ring: list[object] = []
    ring.append(ring)
    return {
        "lock": threading.Lock(),
        "decimal": decimal.Decimal("1.5"),
        "function": unsendable,
        "file": sys.stdin,
        "generator": (number for number in [1]),
        "key": {(1, 2): 3},
        "ring": ring,
        "huge": 1 << 9_000_000,
    }[kind]


class ActionModule(ActionBase):  # type: ignore[misc]
    """Returns a variable as it was written, or what cannot be sent."""

    def run(self, tmp: object = None, task_vars: Any = None) -> dict[str, Any]:
        arguments = self._task.args
        if "kind" in arguments:
            return {"deep": [{"down": unsendable(arguments["kind"])}]}
        value = task_vars[arguments["variable"]]
        keywords = [self._task.ignore_errors, self._task.tags]
        return {"value": value, "ansible_facts": {"handed": value}, "built": "{{ plain }}", "keywords": keywords}
