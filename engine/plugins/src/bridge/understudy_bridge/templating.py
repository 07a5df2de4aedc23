"""Filters, tests and lookups. Ansible's own templar calls them, so each gets what it expects."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader as plugins

from . import release
from .environment import new_templar
from .messages import Request
from .wire import KeptTuple, Variables


class Find(Request):
    """Where Ansible finds the plugin, if it does."""

    kind: str
    name: str

    def answer(self) -> str | None:
        loader = getattr(plugins, f"{self.kind}_loader")
        try:
            is_function = self.kind in ("filter", "test")
            found = loader.get(self.name) if is_function else loader.get(self.name, class_only=True)
        except KeyError:
            return None
        except Exception as error:  # Importing a plugin runs its code.
            raise AnsibleError(f"The {self.kind} plugin {self.name!r} failed to load: {error}") from None
        return None if found is None else str(getattr(found, "_original_path", ""))


class Apply(Request):
    kind: str
    name: str
    value: Any
    positional: list[Any]
    named: dict[str, Any]

    def answer(self) -> Any:
        operator = {"filter": "|", "test": "is"}[self.kind]
        names = {"_value": self.value, "_positional": self.positional, "_named": self.named}
        try:
            result = evaluate(f"_value {operator} {self.name}(*_positional, **_named)", names)
        except AnsibleError as error:
            # The engine says which plugin failed, so Ansible's words for that are taken off.
            if error.__cause__ and release.names_its_plugin(error):
                raise error.__cause__ from None
            raise
        return KeptTuple(result) if isinstance(result, tuple) else result


class Lookup(Request):
    name: str
    terms: list[Any]
    options: dict[str, Any]

    def answer(self) -> Any:
        names = {"_name": self.name, "_terms": self.terms, "_options": self.options}
        return evaluate("query(_name, *_terms, **_options)", names)


def evaluate(expression: str, names: dict[str, Any]) -> Any:
    return release.evaluate(new_templar(Variables(0)), expression, names)
