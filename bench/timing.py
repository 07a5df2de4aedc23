"""One timed run of a playbook."""

import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

PLAYBOOKS = Path(__file__).resolve().parent / "playbooks"

# What a user who cares for speed sets.
TUNING = {"ANSIBLE_PIPELINING": "true", "ANSIBLE_FORKS": "50", "PYTHONWARNINGS": "ignore", "LC_ALL": "C.UTF-8"}


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak memory of its largest process."""
    output: str

    @property
    def recap(self) -> tuple[str, ...]:
        return tuple(sorted(" ".join(line.split()) for line in re.findall(r"^\S+\s+: ok=.*", self.output, re.M)))


@dataclass(frozen=True)
class Engine:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    tries: int = 1

    def play(self, inventory: Path, playbook: Path, *flags: str) -> Run:
        """Ends the benchmark's row if every try fails."""
        command = [*self.command, "-i", str(inventory), str(playbook), *flags]
        for _ in range(self.tries):
            if run := self.attempt(command):
                return run
        sys.exit(1)

    def attempt(self, command: list[str]) -> Run | None:
        environment = os.environ | TUNING | self.environment
        with tempfile.TemporaryFile() as log:
            started = time.monotonic()
            child = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.monotonic() - started
            child.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            run = Run(seconds, usage.ru_maxrss / 1024, log.read().decode(errors="replace"))
        if child.returncode or not run.recap:
            print(f"{run.output[-3000:]}\n{' '.join(command)} exited with {child.returncode}", file=sys.stderr)
            return None
        return run


@dataclass(frozen=True)
class Setup:
    work: Path
    engine: Path
    venv: Path
    content: Path
    image: Path
    peers: list[str]
    runs: int

    @property
    def understudy(self) -> Engine:
        return Engine([str(self.engine), "run"], {"UNDERSTUDY_PYTHON": "none"})
