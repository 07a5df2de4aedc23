"""warm_python.py PACKAGE COMMAND...: runs Ansible with a host's Python that has started already.

Most of a module's time goes to starting Python and importing Ansible's library. Here each module
still runs unchanged in a process of its own, but that is a fork of one that has imported the
library, from the folder PACKAGE of the same installation.
"""

import atexit
import gc
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

FOLDER = Path("/run/warm")
INTERPRETER, ASKED, ENDED = FOLDER / "python", FOLDER / "asked", FOLDER / "ended"
LIBRARY = ["ansible.module_utils.basic", "ansible.module_utils.urls", "runpy", "tarfile", "zipfile"]


def import_library(package: str) -> None:
    # As on a host, the package is bare: its own start-up code is the controller's.
    sys.modules["ansible"] = ModuleType("ansible")
    vars(sys.modules["ansible"]).update(__path__=[package], __file__=f"{package}/__init__.py")
    for name in LIBRARY:
        importlib.import_module(name)
    gc.freeze()


def await_module() -> Path:
    """Returns in a new process for each module, with the folder in /proc of the one that asked."""
    while pid := ASKED.read_text().strip():
        if os.fork() == 0:
            return Path("/proc", pid)
        ENDED.write_text(f"{os.waitstatus_to_exitcode(os.wait()[1])}\n")
    sys.exit()


def run_module(caller: Path) -> None:
    for stream, access in enumerate([os.O_RDONLY, os.O_WRONLY, os.O_WRONLY]):
        os.dup2(os.open(caller / f"fd/{stream}", access), stream)
    os.chdir(caller / "cwd")
    os.environ.clear()
    os.environ.update(pair.partition("=")[::2] for pair in (caller / "environ").read_text().split("\0") if pair)
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        exec(open(0, "rb", closefd=False).read(), vars(sys.modules["__main__"]))
    except SystemExit as ending:
        # Taking the interpreter apart would cost as much as the module did.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(int(ending.code or 0))


def main() -> None:
    _, package, *command = sys.argv
    FOLDER.mkdir()
    os.mkfifo(ASKED)
    os.mkfifo(ENDED)
    INTERPRETER.write_text(f"#!/bin/sh\necho $$ >{ASKED}\nread status <{ENDED}\nexit $status\n")
    INTERPRETER.chmod(0o755)
    import_library(package)
    if os.fork() != 0:
        script = f'"$@" -e ansible_python_interpreter={INTERPRETER}; status=$?; echo >{ASKED}; exit $status'
        os.execv("/bin/sh", ["sh", "-c", script, "sh", *command])
    run_module(await_module())


if __name__ == "__main__":
    main()
