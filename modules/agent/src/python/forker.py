"""A warm interpreter on a host, which forks a process for each task.

It has imported `basic` and parts of the standard library, and never anything else: what a module
finds missing may be installed by the next task. Runs on Python 3.6 and later.
"""

import sys

# The working directory is first on the path of `python -c`, and anything may lie there.
sys.path[:] = [entry for entry in sys.path if entry not in ("", ".")]

import gc

# What is imported here stays for good, so looking for garbage in it is wasted.
gc.disable()

import atexit
import contextlib
import importlib
import inspect
import json
import os
import resource
import runpy
import select
import shutil
import site
import tempfile
import time
from typing import Any, BinaryIO, Dict, List, Optional

Task = Dict[str, Any]

OUTPUT_LIMIT = 256 << 20
BASIC = "ansible.module_utils.basic"
LOADER = "ansible.module_utils._internal._ansiballz._loader"


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(0), "wb")
    # The first task may be in the buffer that this program was read through.
    pending = sys.stdin.buffer.readline()
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    installed, warm_folder = installation(), None
    warm_modules: Dict[str, object] = {}
    atexit.register(spare, warm_modules)
    while pending:
        task = json.loads(pending)
        if warm_folder and installation() != installed:
            send(answers, "stale")
            return
        if task["archive"]:
            unpack(task["archive"], task["folder"])
        if not warm_folder:
            warm_folder = task["folder"]
            try:
                warm_up(task)
            except BaseException:  # `basic` exits under a Python that its release does not support.
                send(answers, "unfit")
                return
            warm_modules.update(sys.modules, itself=warm_modules)
        # Between tasks it keeps no file system busy.
        os.chdir("/")
        out, err = os.pipe(), os.pipe()
        if hasattr(gc, "freeze"):
            gc.freeze()
        gc.enable()
        child = os.fork()
        if child == 0:
            requests.close()
            answers.close()
            os.setpgid(0, 0)
            os.dup2(out[1], 1)
            os.dup2(err[1], 2)
            close(*out, *err)
            move_imports(warm_folder, task["folder"])
            run_module(task)
            return
        close(out[1], err[1])
        report(answers, child, out[0], err[0])
        close(out[0], err[0])
        pending = requests.readline()


def close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def send(answers: BinaryIO, heading: object, *streams: bytearray) -> None:
    answers.writelines([json.dumps(heading).encode(), b"\n", *streams])
    answers.flush()


def installation() -> List[Optional[int]]:
    """Changes when Python is upgraded, or a package is installed or removed."""
    places = [sys.executable, *site.getsitepackages(), site.getusersitepackages()]
    return [os.stat(place).st_mtime_ns if os.path.exists(place) else None for place in places]


def unpack(archive: str, folder: str) -> None:
    """The folder appears whole or not at all, however many tasks unpack it at once."""
    staging = tempfile.mkdtemp(dir=os.path.dirname(folder))
    try:
        shutil.unpack_archive(archive, staging, "zip")
        os.rename(staging, folder)
    except OSError:
        shutil.rmtree(staging, ignore_errors=True)
        if not os.path.isdir(folder):
            raise


def warm_up(task: Task) -> None:
    sys.path.insert(0, task["folder"])
    importlib.import_module(BASIC)
    profile = "ansible.module_utils._internal._json._profiles._module_{}_{}"
    if task["profile"]:
        for name in (LOADER, *(profile.format(task["profile"], way) for way in ("c2m", "m2c"))):
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
    sys.stdout.flush()


def spare(warm_modules: Dict[str, object]) -> None:
    """Hides from Python's exit what no task has imported. Taking that apart costs more than most tasks.

    The dictionary holds itself and is frozen, so it keeps the modules for good.
    """
    for name in warm_modules.keys() - {"sys", "builtins"}:
        sys.modules.pop(name, None)


def move_imports(old: str, new: str) -> None:
    """Makes the packages that are already imported find their other parts in this task's payload."""
    sys.path[sys.path.index(old)] = new
    for name, module in sys.modules.items():
        if name.startswith("ansible") and "__path__" in vars(module):
            module.__path__ = [entry.replace(old, new, 1) for entry in module.__path__]
    importlib.invalidate_caches()


def run_module(task: Task) -> None:
    time.tzset()
    with contextlib.suppress(OSError):
        os.chdir(task["directory"])
    name, folder, arguments = task["name"], task["folder"], task["arguments"].encode()
    if task["open_files"]:
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(task["open_files"], hard), hard))
    # The loader makes a result of an uncaught exception. Without one, that is a traceback on stderr.
    if task["profile"] and task["uses_loader"]:
        run = importlib.import_module(LOADER).run_module
        secrets = {"secrets": frozenset(task["secrets"])} if "secrets" in inspect.signature(run).parameters else {}
        run(
            json_params=arguments,
            profile=task["profile"],
            module_fqn=name,
            modlib_path=folder,
            extensions={},
            **secrets,
        )
    else:
        vars(sys.modules[BASIC]).update(_ANSIBLE_ARGS=arguments, _ANSIBLE_PROFILE=task["profile"])
        # A module reads these two to start itself again under another interpreter.
        whereabouts = {"_module_fqn": name, "_modlib_path": folder}
        runpy.run_module(name, whereabouts, run_name="__main__", alter_sys=True)


def report(answers: BinaryIO, child: int, *pipes: int) -> None:
    """Collects the child's output until it ends. A daemon that keeps a pipe is not waited for."""
    streams = {pipe: bytearray() for pipe in pipes}
    open_pipes, ended, status, truncated = set(pipes), 0, 0, False
    while open_pipes and not ended:
        ended, status = os.waitpid(child, os.WNOHANG)
        for pipe in select.select(open_pipes, [], [], 0 if ended else 0.1)[0]:
            piece = os.read(pipe, 1 << 20)
            if not piece:
                open_pipes.remove(pipe)
            elif len(streams[pipe]) < OUTPUT_LIMIT:
                streams[pipe] += piece
            else:
                truncated = True
    if not ended:
        status = os.waitpid(child, 0)[1]
    rc = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    stdout, stderr = streams.values()
    heading = {"rc": rc, "stdout": len(stdout), "stderr": len(stderr), "truncated": truncated}
    send(answers, {"ended": heading}, stdout, stderr)


serve()
