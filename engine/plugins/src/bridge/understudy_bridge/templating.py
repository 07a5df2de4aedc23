"""Filters, tests and lookups. Ansible's own templar calls them, so each gets what it expects."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader as plugins

from . import release
from .environment import new_templar
from .wire import Variables


def file_of(kind: str, name: str) -> str | None:
    """Where Ansible finds the plugin, if it does."""
    loader = getattr(plugins, f"{kind}_loader")
    try:
        found = loader.get(name, class_only=True) if kind == "lookup" else loader.get(name)
    except KeyError:
        return None
    return None if found is None else str(getattr(found, "_original_path", ""))


def apply(kind: str, name: str, value: Any, positional: list[Any], named: dict[str, Any]) -> Any:
    operator = {"filter": "|", "test": "is"}[kind]
    names = {"_value": value, "_positional": positional, "_named": named}
    try:
        return evaluate(f"_value {operator} {name}(*_positional, **_named)", names)
    except AnsibleError as error:
        # The engine says which plugin failed, so Ansible's words for that are taken off.
        if error.__cause__ and error.message.startswith(f"The {kind} plugin "):
            raise error.__cause__ from None
        raise


def lookup(name: str, terms: list[Any], options: dict[str, Any]) -> Any:
    names = {"_name": name, "_terms": terms, "_options": options}
    return evaluate("query(_name, *_terms, **_options)", names)


def evaluate(expression: str, names: dict[str, Any]) -> Any:
    return release.evaluate(new_templar(Variables(0)), expression, names)
