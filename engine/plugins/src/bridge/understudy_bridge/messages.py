"""What a worker and the engine say to each other. See `messages.rs`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:

    def dataclass_transform() -> Any:
        """Python has it only since 3.11."""
        return lambda cls: cls


CLASSES: dict[str, type[Message]] = {}


@dataclass_transform()
class Message:
    """Each subclass is a dataclass, which goes by its name."""

    def __init_subclass__(cls) -> None:
        CLASSES[cls.__name__] = dataclass(cls)


class Request(Message):
    """Work for this process. Its subclasses stand beside the code for their kind of plugin."""

    folders: list[str]

    def answer(self) -> object:
        raise NotImplementedError


class Started(Message):
    pid: int


class Done(Message):
    value: Any


class Failed(Message):
    cause: str


class Undefined(Failed):
    """For want of a variable."""


class Unreachable(Failed):
    """For want of a connection."""


class Say(Message):
    level: int
    text: str


class Warn(Message):
    text: str


class Deprecate(Message):
    text: str


class Secrets(Message):
    values: list[str]


class Get(Message):
    handle: int
    key: str


class Keys(Message):
    handle: int


class Decrypt(Message):
    vault_text: str


class Module(Message):
    name: str
    arguments: dict[str, Any]
    may_be_job: bool


class Defaults(Message):
    module: str


class Shell(Message):
    command: str
    input: bytes | None
    becomes: bool


class Put(Message):
    local: str
    remote: str


class Fetch(Message):
    remote: str
    local: str


class SetVariables(Message):
    layer: str
    variables: dict[str, Any]


class AddHost(Message):
    arguments: dict[str, Any]


class GroupBy(Message):
    arguments: dict[str, Any]


class Reset(Message):
    """Ends the login."""
