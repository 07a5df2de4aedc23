"""Understudy alone, on large inventories, files and plays. Each function gives rows of the table."""

import json
import os
import re
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import lab
from timing import PLAYBOOKS, Run, Setup

HEADING = ["Scale", "Time", "Peak memory"]
ONE_TASK = PLAYBOOKS / "one_task.yml"

Rows = Iterator[list[str]]


def row(what: str, run: Run) -> list[str]:
    return [what, f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB"]


def large_fleet(setup: Setup) -> Rows:
    yield row("`fleet.yml` on 5,000 hosts", setup.understudy.play(lab.local_hosts(5000), PLAYBOOKS / "fleet.yml"))


def logins(setup: Setup) -> Rows:
    inventory = lab.ssh_hosts(500)
    for state in ("first contact", "again"):
        yield row(f"500 SSH hosts, `-f 500`, {state}", setup.understudy.play(inventory, ONE_TASK, "-f", "500"))


def many_jobs(setup: Setup) -> Rows:
    yield row("1,000 jobs at once on one host", setup.understudy.play(lab.ssh_hosts(1), PLAYBOOKS / "many_jobs.yml"))


def start(setup: Setup) -> Rows:
    inventory = lab.local_hosts(1)
    runs = [setup.understudy.play(inventory, ONE_TASK) for _ in range(21)]
    milliseconds = statistics.median(run.seconds for run in runs) * 1000
    yield ["A one-task local play", f"{milliseconds:.0f} ms", f"{runs[-1].megabytes:.0f} MB"]


def transfer(setup: Setup, round_trip: float = 0) -> Rows:
    inventory = lab.ssh_hosts(1, round_trip)
    link = f" over {round_trip * 1000:.0f} ms" if round_trip else ""
    with tempfile.TemporaryDirectory(dir=setup.work) as disk:
        # The host's user may not be allowed to walk to the repository.
        files = lab.STATE / "files"
        files.mkdir()
        lab.run("mount", "--bind", disk, files)
        files.chmod(0o777)
        with (files / "original").open("wb") as original:
            original.writelines(os.urandom(1 << 20) for _ in range(1024))
        for direction, source, destination in [("copy", "original", "copied"), ("fetch", "copied", "fetched")]:
            variables = f"direction={direction} source={files / source} destination={files / destination}"
            run = setup.understudy.play(inventory, PLAYBOOKS / "transfer.yml", "-e", variables)
            lab.run("cmp", files / "original", files / destination)
            (agent,) = re.findall(r"VmHWM\D+(\d+) kB", run.output)
            what, seconds, memory = row(f"A 1 GB `{direction}`{link}", run)
            yield [what, seconds, f"{memory}, and {int(agent) / 1024:.0f} MB on the host"]
        lab.run("umount", files)


def growth(setup: Setup) -> Rows:
    def play(steps: Sequence[object], hosts: int = 1, **keywords: object) -> Run:
        playbook = Path("growth.yml")
        playbook.write_text(json.dumps([{"hosts": "lab", "gather_facts": False, "tasks": steps} | keywords], indent=1))
        runs = [setup.understudy.play(lab.local_hosts(hosts), playbook) for _ in range(setup.runs)]
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]

    def messages(tasks: int = 1, items: int = 1) -> list[object]:
        task = {"debug": {"msg": "{{ inventory_hostname }} {{ item }}"}, "loop": f"{{{{ range({items}) | list }}}}"}
        return [task | {"register": f"result_{number}"} for number in range(tasks)]

    Path("included.yml").write_text("- debug: {var: item}")
    Path("settings.yml").write_text("".join(f"name_{number}: {number}\n" for number in range(2000)))
    own_include = {"include_tasks": "included.yml", "loop": ["{{ inventory_hostname }}"]}
    sizes: list[tuple[str, int, Callable[[int], Run]]] = [
        ("tasks", 1000, lambda count: play(messages(tasks=count))),
        ("items", 5000, lambda count: play(messages(items=count))),
        ("hosts", 2000, lambda count: play(messages(), count)),
        ("hosts, each with an include of its own", 500, lambda count: play([own_include], count)),
        ("hosts, ten tasks and `vars_files`", 500, lambda count: play(messages(10), count, vars_files="settings.yml")),
    ]
    for what, count, run in sizes:
        few, many = run(count), run(count * 10)
        yield [
            f"{count:,} and {count * 10:,} {what}",
            f"{few.seconds:.2f} and {many.seconds:.2f} s ({many.seconds / few.seconds:.1f}×)",
            f"{few.megabytes:.0f} and {many.megabytes:.0f} MB ({many.megabytes / few.megabytes:.1f}×)",
        ]


LINES: dict[str, Callable[[Setup], Rows]] = {
    "large-fleet": large_fleet,
    "logins": logins,
    "many-jobs": many_jobs,
    "start": start,
    "transfer": transfer,
    "far-transfer": lambda setup: transfer(setup, round_trip=0.05),
    "growth": growth,
}
