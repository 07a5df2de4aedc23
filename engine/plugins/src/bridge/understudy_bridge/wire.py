"""The line to the engine: one message on each line. Every JSON object in a message is a tagged value."""

from __future__ import annotations

import datetime
import json
import math
import secrets
import socket
from collections.abc import Callable, Iterator, Mapping, MappingView, MutableMapping, Sequence, Set
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError, AnsibleUndefinedVariable
from jinja2 import Undefined as UndefinedValue

from . import release
from .messages import CLASSES, Done, Get, Keys, Message, Secrets, Undefined, Unreachable

OMIT = f"__omit_place_holder__{secrets.token_hex(20)}"
ERRORS = {Undefined: AnsibleUndefinedVariable, Unreachable: AnsibleConnectionFailure}


class Line:
    """A process has one, which `connect` sets."""

    def connect(self, engine: socket.socket) -> None:
        self._stream = engine.makefile("rwb")
        self._new_secrets = release.watch_secrets()

    def send(self, message: Message) -> None:
        """The secrets that a plugin has registered go first, since the message may hold them."""
        if registered := self._new_secrets():
            self._write(Secrets(registered))
        self._write(message)

    def _write(self, message: Message) -> None:
        fields = {name: encode(value) for name, value in vars(message).items()}
        text = json.dumps({"message": type(message).__name__, **fields}, ensure_ascii=False)
        # A surrogate, which stands for a byte that is not UTF-8, becomes its escape in JSON.
        self._stream.write(text.encode(errors="backslashreplace") + b"\n")
        self._stream.flush()

    def receive(self) -> Any:
        """A message, or None when the engine has hung up."""
        while isinstance(message := json.loads(self._stream.readline() or "null", object_hook=decode), Secrets):
            release.register_secrets(message.values)
        return message

    def ask(self, question: Message) -> Any:
        self.send(question)
        verdict = self.receive()
        if isinstance(verdict, Done):
            return verdict.value
        raise ERRORS.get(type(verdict), AnsibleError)(verdict.cause)


line = Line()


class LazyMap(Mapping[str, Any]):
    """A map that the engine holds. An entry is fetched when it is first read."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        # Each entry is a list of its one value, or an empty list if there is no such key.
        self._known: dict[str, list[Any]] = {}
        self._fetched: dict[str, list[Any]] = {}

    def _entry(self, key: object) -> list[Any]:
        if not isinstance(key, str):
            return []
        if key not in self._known:
            self._known[key] = self._fetched[key] = line.ask(Get(self._handle, key))
        return self._known[key]

    def forget(self) -> None:
        """Each entry that has not been changed here is fetched again."""
        self._known = {key: it for key, it in self._known.items() if it is not self._fetched.get(key)}

    def __getitem__(self, key: str) -> Any:
        for value in self._entry(key):
            return value
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        keys = dict.fromkeys([*line.ask(Keys(self._handle)), *self._known])
        return (key for key in keys if self._known.get(key) != [])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __or__(self, other: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**other, **self}


class View(LazyMap):
    """Finished values, such as those of `hostvars`."""

    # Keeps the releases before 2.19 from walking through all of it, to render what is rendered already.
    __UNSAFE__ = True

    def as_written(self) -> Variables:
        """For a view that the engine has filled with templates."""
        return Variables(self._handle)


class Variables(LazyMap, MutableMapping[str, Any]):
    """A task's variables as they were written. What a plugin changes stays in this process."""

    def _entry(self, key: object) -> list[Any]:
        if key == "vars" and key not in self._known:
            self._known["vars"] = [Variables(self._handle)]
        return super()._entry(key)

    def __setitem__(self, name: str, value: Any) -> None:
        self._known[name] = [value]

    def __delitem__(self, name: str) -> None:
        self._known[name] = []

    def __bool__(self) -> bool:
        return True

    def __or__(self, other: Mapping[str, Any]) -> Variables:
        merged = self.copy()
        merged.update(other)
        return merged

    def copy(self) -> Variables:
        twin = Variables(self._handle)
        twin._known, twin._fetched = dict(self._known), dict(self._fetched)
        return twin

    __copy__ = copy


class KeptTuple(tuple[Any, ...]):
    """It arrives as a tuple. Any other arrives as a list."""


READERS: dict[str, Callable[[Any], Any]] = {
    "map": lambda items: dict(zip(items[::2], items[1::2])),
    "tuple": tuple,
    "trusted": release.trusted,
    "data": release.untrusted,
    "view": View,
    "int": lambda digits: int(digits, 16),
    "float": float,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": lambda micros: datetime.timedelta(microseconds=int(micros)),
    "omit": lambda _: OMIT,
}


def decode(tagged: dict[str, Any]) -> Any:
    if "message" in tagged:
        return CLASSES[tagged.pop("message")](**tagged)
    [(tag, content)] = tagged.items()
    return READERS[tag](content)


def encode(value: object) -> object:
    """Raises for what is not data. Its text would only pass for it."""
    if isinstance(value, UndefinedValue):
        value._fail_with_undefined_error()
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        # Python refuses to spell a very long number in decimal.
        return value if abs(value) < 1 << 63 else {"int": f"{int(value):x}"}
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": repr(float(value))}
    if isinstance(value, str):
        if value == OMIT:
            return {"omit": None}
        return {"trusted": value} if "{" in value and release.is_trusted(value) else value
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="surrogateescape")
    if isinstance(value, datetime.date):
        return {"datetime" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
    if isinstance(value, datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return {"timedelta": str(value // datetime.timedelta(microseconds=1))}
    if isinstance(value, KeptTuple):
        return {"tuple": [encode(item) for item in value]}
    if isinstance(value, Mapping):
        return {"map": [part for key in value for part in (encode_key(key), encode(value[key]))]}
    if (text := release.text_of(value)) is not None:
        return text
    if isinstance(value, (Sequence, Set)) and not isinstance(value, MappingView):
        return [encode(item) for item in value]
    raise unsendable(f"Type '{type(value).__name__}' is unsupported for variable storage")


def encode_key(key: object) -> object:
    encoded = encode(key)
    if isinstance(encoded, list):
        raise unsendable(f"Type '{type(key).__name__}' is unsupported as a key")
    return encoded


def unsendable(cause: str) -> TypeError:
    return TypeError(f"A value of the plugin's cannot be sent: {cause}.")
