"""What counts of an outcome, and where two outcomes differ."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from case import Case, Json
from tree import BACKUP, RECENT

VARIES = "<varies>"
ALWAYS_VARIES = {"atime", "ctime", "inode", "dev", "blocks", "block_size", "version"}
# These tell how a module was run, and nothing of what it did.
DROPPED = {"ansible_parsed", "invocation", "exception", "deprecations", "warnings"}
TEMPORARY = re.compile(r"/tmp/(ansible|tmp)|\.ansible/tmp|understudy-")


@dataclass
class Difference:
    # The keys that lead to it, such as ("files", "a.conf", "mode") or ("result", "changed").
    place: tuple[str, ...]
    theirs: Any
    ours: Any

    @property
    def subject(self) -> str:
        """The file's path, or the key of the result."""
        return "".join(self.place[1:2])

    def __str__(self) -> str:
        return f"{' > '.join(self.place)!a}: Ansible has {self.theirs!a}, we have {self.ours!a}"


def scrubbed(case: Case, outcome: Json) -> Json:
    """The outcome without all that would differ in another run."""
    result = {"failed": False} | {key: value for key, value in outcome["result"].items() if key not in DROPPED}
    return outcome | {"result": scrub(result, ALWAYS_VARIES | set(case.varies))}


def scrub(value: Any, varies: set[str]) -> Any:
    if isinstance(value, dict):
        # The size of a folder is the file system's business.
        is_folder = value.get("state") == "directory" or value.get("isdir") is True
        own = varies | {"size", "nlink", "mtime"} if is_folder else varies
        return {key: VARIES if key in own else scrub(item, varies) for key, item in value.items()}
    if isinstance(value, list):
        return [scrub(item, varies) for item in value]
    if isinstance(value, float) and value > RECENT:
        return "<now>"
    if isinstance(value, str):
        return VARIES if TEMPORARY.search(value) else BACKUP.sub(".BACKUP", value)
    return value


def differences(theirs: Json, ours: Json) -> list[Difference]:
    """Where both fail, the words are each engine's own: often Ansible's are a traceback."""
    both_failed = theirs["result"]["failed"] and ours["result"]["failed"]
    parts = ["files", "printed"] if both_failed else ["result", "files", "printed"]
    return [difference for part in parts for difference in compare((part,), theirs[part], ours[part])]


def compare(place: tuple[str, ...], theirs: Any, ours: Any) -> Iterator[Difference]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs | ours:
            yield from compare((*place, key), theirs.get(key, "<nothing>"), ours.get(key, "<nothing>"))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours, strict=True)):
            yield from compare((*place, str(index)), *pair)
    elif theirs != ours and not (theirs == VARIES and ours != "<nothing>"):
        yield Difference(place, theirs, ours)
