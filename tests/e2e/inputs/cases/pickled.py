"""A cache plugin that keeps each host's facts in a pickle in the current folder."""

import pickle
from pathlib import Path
from typing import Any

from ansible.plugins.cache import BaseCacheModule


class CacheModule(BaseCacheModule):
    def get(self, key: str) -> Any:
        return pickle.loads(Path(f"{key}.pickle").read_bytes())

    def set(self, key: str, value: Any) -> None:
        Path(f"{key}.pickle").write_bytes(pickle.dumps(value))

    def keys(self) -> list[str]:
        return [path.stem for path in Path().glob("*.pickle")]

    def contains(self, key: str) -> bool:
        return key in self.keys()

    def delete(self, key: str) -> None:
        Path(f"{key}.pickle").unlink()

    def flush(self) -> None:
        for key in self.keys():
            self.delete(key)

    def copy(self) -> dict[str, Any]:
        return {key: self.get(key) for key in self.keys()}
