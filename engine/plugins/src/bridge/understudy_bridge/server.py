"""Imports Ansible once, and forks a worker for each line that the engine hands over."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
from typing import NoReturn

from ansible.errors import AnsibleConnectionFailure, AnsibleUndefinedVariable
from jinja2 import UndefinedError

from . import environment
from .messages import Done, Failed, Request, Started, Undefined, Unreachable
from .wire import line

SERVE = b"="


def serve(control: socket.socket) -> None:
    environment.prepare()
    workers: set[int] = set()
    while (received := socket.recv_fds(control, 1, 1))[1]:
        order, descriptors, *_ = received
        workers = {pid for pid in workers if os.waitpid(pid, os.WNOHANG)[0] == 0}
        with socket.socket(fileno=descriptors[0]) as engine:
            if order == SERVE:
                serve_one(engine)
                continue
            if (pid := os.fork()) == 0:
                control.close()
                work(engine)
        workers.add(pid)
    # The engine has gone, perhaps killed, and a worker that is stuck would not notice.
    for pid in workers:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def serve_one(engine: socket.socket) -> None:
    """What the request imports stays, for every worker that is forked from now on."""
    line.connect(engine)
    line.send(Started(os.getpid()))
    if request := line.receive():
        answer(request)


def work(engine: socket.socket) -> NoReturn:
    try:
        os.setsid()
        engine.set_inheritable(False)
        line.connect(engine)
        environment.forward_display()
        line.send(Started(os.getpid()))
        while request := line.receive():
            answer(request)
    finally:
        # The handlers that Ansible has left for the exit are the server's to run.
        os._exit(0)


def answer(request: Request) -> None:
    try:
        environment.add_folders(request.folders)
        line.send(Done(request.answer()))
    except (AnsibleUndefinedVariable, UndefinedError) as error:
        line.send(Undefined(str(error)))
    except AnsibleConnectionFailure as error:
        line.send(Unreachable(str(error)))
    except Exception as error:  # A plugin may raise anything.
        line.send(Failed(str(error) or type(error).__name__))
