"""What a generated case is. Text stands for bytes as in `os.fsdecode`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, Literal, TypeVar

T = TypeVar("T")
Json = dict[str, Any]


@dataclass
class Node:
    """One entry of the starting state. Its path is below the case's folder."""

    path: str
    kind: Literal["file", "folder", "symlink", "hardlink"] = "file"
    # What a file holds, or what a link leads to.
    content: str = ""
    mode: int = 0o644
    uid: int = 0
    gid: int = 0
    # Extended attributes, with their values in hexadecimal.
    xattrs: dict[str, str] = field(default_factory=dict)
    # The bits of `chattr`.
    flags: int = 0


@dataclass
class Case:
    """A task and the state that it meets. All of its folder is compared afterwards."""

    name: str
    module: str = ""
    arguments: Json = field(default_factory=dict)
    keywords: Json = field(default_factory=dict)
    umask: int = 0o022
    nodes: list[Node] = field(default_factory=list)
    # Shell scripts for state outside the folder. They run in the folder, just before and just after
    # the task, and what `after` prints is compared too.
    before: str = ""
    after: str = ""
    # Keys of the result whose values differ from run to run.
    varies: list[str] = field(default_factory=list)

    def path(self, below: str = "") -> str:
        return f"/case/{self.name}/{below}"

    @staticmethod
    def from_json(fields: Json) -> "Case":
        return replace(Case(**fields), nodes=[Node(**node) for node in fields["nodes"]])


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *choices: T) -> T:
        return self.choice(choices)

    def options(self, probability: float, **choices: list[Any]) -> Json:
        """Some of the options, each with one of its values."""
        return {name: self.choice(values) for name, values in choices.items() if self.chance(probability)}


@dataclass
class Family:
    """Cases of one kind. A file in `families` lists its own as `FAMILIES`."""

    name: str
    # Fills in a blank case.
    fill: Callable[[Dice, Case], None]
    # A shell script that runs once, before any of the cases.
    setup: str = ""

    def case(self, seed: int) -> Case:
        name = f"{self.name}-{seed}"
        dice = Dice(name)
        keywords = dice.options(0.15, check_mode=[True], diff=[True])
        case = Case(name, self.name, keywords=keywords, umask=dice.pick(0o022, 0o022, 0o027))
        self.fill(dice, case)
        return case
