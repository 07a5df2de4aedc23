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

HEADING = ["Workload", "Understudy", "Mitogen", "With kept logins", "Ansible, tuned"]
PEERS = ("ansible", "mitogen")
# Now and then Ansible fails the check on its jobs' output. That says nothing of its speed.
PEER_TRIES = 3
FAR = 0.05
ROLES = [f"geerlingguy.{name}" for name in ("security", "nginx", "git", "pip")]


@dataclass(frozen=True)
class Workload:
    summary: str
    playbook: str
    hosts: Callable[[Setup], Path]
    peers: tuple[str, ...] = PEERS
    boots_debian: bool = False


def host_for_roles(setup: Setup, round_trip: float = 0) -> Path:
    if missing := [role for role in ROLES if not (setup.content / role).exists()]:
        lab.run(setup.venv / "bin/ansible-galaxy", "role", "install", "--roles-path", setup.content, *missing)
    os.environ["ANSIBLE_ROLES_PATH"] = str(setup.content)
    return debian.boot(setup.image, round_trip)


def host_for_hardening(setup: Setup, round_trip: float = 0) -> Path:
    if not (setup.content / "ansible_collections/devsec/hardening").exists():
        galaxy = setup.venv / "bin/ansible-galaxy"
        lab.run(galaxy, "collection", "install", "--no-deps", "-p", setup.content, "devsec.hardening")
    os.environ["ANSIBLE_COLLECTIONS_PATH"] = str(setup.content)
    return debian.boot(setup.image, round_trip)


WORKLOADS = {
    "commands": Workload("100 tasks, 1 host", "commands.yml", lambda _: lab.ssh_hosts(1)),
    "converge": Workload("10 hosts", "converge.yml", lambda _: lab.ssh_hosts(10)),
    "wan": Workload("1 host, 50 ms round trip", "converge.yml", lambda _: lab.ssh_hosts(1, FAR)),
    "jobs": Workload("3 s of work, 4 hosts", "jobs.yml", lambda _: lab.ssh_hosts(4)),
    "roles": Workload("four public roles", "roles.yml", host_for_roles, boots_debian=True),
    "roles-wan": Workload("over 50 ms", "roles.yml", lambda it: host_for_roles(it, FAR), boots_debian=True),
    "hardening": Workload("a public collection", "hardening.yml", host_for_hardening, boots_debian=True),
    "hardening-wan": Workload("over 50 ms", "hardening.yml", lambda it: host_for_hardening(it, FAR), boots_debian=True),
    "bridged": Workload("Python content, 10 hosts", "bridged.yml", lambda _: lab.ssh_hosts(10)),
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
    ours = replace(setup.understudy, environment={"UNDERSTUDY_PYTHON": str(setup.venv / "bin/python")})
    engines = {"kept": ours, "new": replace(ours, environment=ours.environment | {"ANSIBLE_SSH_ARGS": ""})}
    engines |= {it: peer(it, setup.venv) for it in workload.peers if it in setup.peers}
    # An engine's first run converges the hosts and fills its caches, and is not timed. Its runs
    # follow each other, since a kept login would expire while another engine has its turn.
    runs = {it: [engines[it].play(inventory, playbook) for _ in range(setup.runs + 1)][1:] for it in engines}
    if len(recaps := {run.recap for timed in runs.values() for run in timed}) > 1:
        sys.exit(f"the recaps differ: {[recap[0] for recap in recaps]}")

    medians = {it: statistics.median(run.seconds for run in runs[it]) for it in engines}

    def cells(own: str, other: str) -> list[str]:
        theirs = f"{medians[other]:.1f} s ({medians[other] / medians[own]:.1f}×)" if other in medians else "not run"
        return [f"{medians[own]:.2f} s", theirs]

    # Mitogen logs in anew in every run, and Ansible keeps its logins.
    return [f"{name}: {workload.summary}", *cells("new", "mitogen"), *cells("kept", "ansible")]
