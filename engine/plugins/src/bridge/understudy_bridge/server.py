"""Imports Ansible once, and forks a worker for each line that the engine hands over."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
from collections.abc import Callable
from typing import Any, NoReturn

from ansible.errors import AnsibleConnectionFailure, AnsibleUndefinedVariable
from jinja2 import UndefinedError

from . import actions, caches, callbacks, environment, inventories, payloads, templating
from .wire import line

REQUESTS: dict[str, Callable[..., Any]] = {
    "action": actions.run,
    "apply": templating.apply,
    "cache_check": caches.check,
    "cache_clear": caches.clear,
    "cache_load": caches.load,
    "cache_store": caches.store,
    "callbacks": callbacks.audience.start,
    "event": callbacks.audience.tell,
    "find": templating.file_of,
    "inventory": inventories.parse,
    "lookup": templating.lookup,
    "payload": payloads.build,
    "variables": inventories.variables,
}


def serve(control: socket.socket) -> None:
    environment.prepare()
    workers: set[int] = set()
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        workers = {pid for pid in workers if os.waitpid(pid, os.WNOHANG)[0] == 0}
        with socket.socket(fileno=descriptors[0]) as engine:
            if (pid := os.fork()) == 0:
                control.close()
                work(engine)
        workers.add(pid)
    # The engine has gone, perhaps killed, and a worker that is stuck would not notice.
    for pid in workers:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def work(engine: socket.socket) -> NoReturn:
    try:
        os.setsid()
        engine.set_inheritable(False)
        line.connect(engine)
        environment.forward_display()
        line.send("started", os.getpid())
        while request := line.receive():
            answer(*request)
    finally:
        # The handlers that Ansible has left for the exit are the server's to run.
        os._exit(0)


def answer(folders: list[str], name: str, *arguments: object) -> None:
    try:
        environment.add_folders(folders)
        line.send("ok", REQUESTS[name](*arguments))
    except (AnsibleUndefinedVariable, UndefinedError) as error:
        line.send("undefined", str(error))
    except AnsibleConnectionFailure as error:
        line.send("unreachable", str(error))
    except Exception as error:  # A plugin may raise anything.
        line.send("failed", str(error) or type(error).__name__)
