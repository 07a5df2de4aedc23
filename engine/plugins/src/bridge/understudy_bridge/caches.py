"""Cache plugins, which keep facts between runs."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import cache_loader

from .messages import Request


class OpenCache(Request):
    plugin: str

    def answer(self) -> Any:
        self.opened()

    def opened(self) -> Any:
        """A new one each time: a plugin remembers what it has read, and another worker may change that."""
        found = cache_loader.get(self.plugin)
        if found is None:
            raise AnsibleError("it was not found")
        return found


class LoadFacts(OpenCache):
    host: str

    def answer(self) -> Any:
        cache = self.opened()
        return cache.get(self.host) if cache.contains(self.host) else None


class StoreFacts(OpenCache):
    host: str
    facts: dict[str, Any]

    def answer(self) -> None:
        self.opened().set(self.host, self.facts)


class ClearFacts(OpenCache):
    host: str

    def answer(self) -> None:
        cache = self.opened()
        if cache.contains(self.host):
            cache.delete(self.host)
