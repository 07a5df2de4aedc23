"""Filters, tests and lookups. Ansible's own templar calls them, so each gets what it expects."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader as plugins
from ansible.template import Templar

from . import release
from .environment import new_loader, new_templar
from .wire import Variables


def exists(kind: str, name: str) -> bool:
    if kind == "lookup":
        return plugins.lookup_loader.has_plugin(name) is True
    try:
        return bool(
            release.evaluate(Templar(new_loader(None)), f"_name is {kind}", {"_name": name})
        )
    except KeyError:
        return False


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
