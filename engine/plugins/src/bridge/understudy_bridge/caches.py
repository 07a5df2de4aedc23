"""Cache plugins, which keep facts between runs."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import cache_loader


def opened(plugin: str) -> Any:
    """A new one each time: a plugin remembers what it has read, and another worker may change that."""
    found = cache_loader.get(plugin)
    if found is None:
        raise AnsibleError("it was not found")
    return found


def check(plugin: str) -> None:
    opened(plugin)


def load(plugin: str, host: str) -> Any:
    cache = opened(plugin)
    return cache.get(host) if cache.contains(host) else None


def store(plugin: str, host: str, facts: dict[str, Any]) -> None:
    opened(plugin).set(host, facts)


def clear(plugin: str, host: str) -> None:
    cache = opened(plugin)
    if cache.contains(host):
        cache.delete(host)
