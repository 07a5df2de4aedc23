"""The same playbook on the same hosts, by each engine."""

import os
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import debian
import lab
from timing import PLAYBOOKS, Engine, Setup

HEADING = ["Workload", "Understudy", "With new logins", "Ansible, tuned", "Mitogen"]
PEERS = ("ansible", "mitogen")
# Now and then Ansible fails the check on its jobs' output. That says nothing of its speed.
PEER_TRIES = 3
ROLES = [f"geerlingguy.{name}" for name in ("security", "nginx", "git", "pip")]


@dataclass(frozen=True)
class Workload:
    summary: str
    playbook: str
    hosts: Callable[[Setup], Path]
    peers: tuple[str, ...] = PEERS


def host_for_roles(setup: Setup) -> Path:
    if missing := [role for role in ROLES if not (setup.roles / role).exists()]:
        lab.run(setup.venv / "bin/ansible-galaxy", "role", "install", "--roles-path", setup.roles, *missing)
    os.environ["ANSIBLE_ROLES_PATH"] = str(setup.roles)
    return debian.boot(setup.image)


WORKLOADS = {
    "commands": Workload("100 tasks, 1 host", "commands.yml", lambda _: lab.ssh_hosts(1)),
    "converge": Workload("10 hosts", "converge.yml", lambda _: lab.ssh_hosts(10)),
    "wan": Workload("1 host, 50 ms round trip", "converge.yml", lambda _: lab.ssh_hosts(1, round_trip=0.05)),
    "jobs": Workload("3 s of work, 4 hosts", "jobs.yml", lambda _: lab.ssh_hosts(4)),
    "roles": Workload("four public roles", "roles.yml", host_for_roles),
    # No task of it leaves the controller, so Mitogen has nothing to speed up.
    "fleet": Workload("500 hosts, controller only", "fleet.yml", lambda _: lab.local_hosts(500), ("ansible",)),
}


def peer(name: str, venv: Path) -> Engine:
    ansible = Engine([str(venv / "bin/ansible-playbook")], tries=PEER_TRIES)
    if name == "ansible":
        return ansible
    plugins = next(venv.glob("lib/*/site-packages/ansible_mitogen/plugins/strategy"))
    strategy = {"ANSIBLE_STRATEGY": "mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS": str(plugins)}
    return replace(ansible, environment=strategy)


def measure(name: str, setup: Setup) -> list[str]:
    workload = WORKLOADS[name]
    inventory, playbook = workload.hosts(setup), PLAYBOOKS / workload.playbook
    ours = setup.understudy
    engines = {"kept": ours, "new": replace(ours, environment=ours.environment | {"ANSIBLE_SSH_ARGS": ""})}
    engines |= {it: peer(it, setup.venv) for it in workload.peers if it in setup.peers}
    # An engine's first run converges the hosts and fills its caches, and is not timed. Its runs
    # follow each other, since a kept login would expire while another engine has its turn.
    runs = {it: [engines[it].play(inventory, playbook) for _ in range(setup.runs + 1)][1:] for it in engines}
    if len(recaps := {run.recap for timed in runs.values() for run in timed}) > 1:
        sys.exit(f"the recaps differ: {[recap[0] for recap in recaps]}")

    medians = {it: statistics.median(run.seconds for run in runs[it]) for it in engines}
    kept, new = medians["kept"], medians["new"]
    others = [f"{medians[it]:.1f} s ({medians[it] / kept:.1f}×)" if it in medians else "not run" for it in PEERS]
    return [f"{name}: {workload.summary}", f"{kept:.2f} s", f"{new:.2f} s", *others]
