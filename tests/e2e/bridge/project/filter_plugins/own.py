import os
import threading
import time
from typing import Any

from ansible.errors import AnsibleFilterError
from jinja2 import pass_context


def wrap(text: str, left: str = "<", right: str = ">") -> str:
    return f"{left}{text}{right}"


def refuse(text: str) -> str:
    raise AnsibleFilterError(f"no good: {text}")


def of_host(context: Any, name: str) -> object:
    return [context["nested"], context["hostvars"][context["inventory_hostname"]][name]]


def nest(depth: int) -> object:
    return {"in": nest(depth - 1)} if depth else None


class FilterModule:
    def filters(self) -> dict[str, object]:
        return {
            "wrap": wrap,
            "same": lambda value: value,
            "basename": lambda path: "replaced",
            "refuse": refuse,
            "of_host": pass_context(of_host),
            "crash": os._exit,
            "hang": time.sleep,
            "flood": lambda size: "x" * size,
            "nest": nest,
            "lock": lambda _: threading.Lock(),
            "pick": lambda entries, key: entries[key],
            "double": lambda value: value * 2,
            "pair": lambda value: (value, 2),
            "fill": lambda values, form: form % values,
            "raw": os.fsencode,
            "hexadecimal": lambda text: os.fsencode(text).hex(),
        }
