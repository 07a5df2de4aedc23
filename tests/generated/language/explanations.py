"""Holds what `understudy why` says of generated projects against what their tasks see in a run."""

from __future__ import annotations

import json
import re
import tempfile
from pathlib import Path
from typing import Any

import courses
from projects import NAMES, Mode, Project

# A probe's host, its name, and what it printed.
PROBE = re.compile(r"(\w+)(?: -> \w+)? (?:ok|changed) \[(?:\w+ : )?(task\d+)\](.*)")


def labels(value: Any) -> set[str]:
    """The places that went into a value, since each writes its own name."""
    return {*value, value["last"]} - {"last"} if isinstance(value, dict) else {value} - {None, ""}


def is_foreseen(seen: set[str], view: Any, setters: list[Any], mode: Mode) -> bool:
    """It is the value that `why` gives, or one from a task that it names as winning over that."""
    foreseen = labels(view.get("value"))
    if mode is Mode.MERGE:
        added = [labels(setter["written"]) for setter in setters]
        return foreseen <= seen <= foreseen.union(*added)
    return seen == foreseen or any(seen == labels(setters[it]["written"]) for it in view["beaten_by"])


def disagreements(program: Path, project: Project, names: list[str]) -> tuple[int, list[str]]:
    """How many values were compared, and those that differ."""
    course = courses.run([str(program), "run"], [project])[project.name]
    probes = [found.groups() for line in course if (found := PROBE.match(line))]
    compared, differing = 0, []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        courses.write(folder, [project])
        for host, name in {(host, name) for host, _, _ in probes for name in names or NAMES}:
            words = [str(program), "why", *courses.INPUTS, "--format", "json", host, name, "all.yml"]
            answer = json.loads(courses.start(words, folder).stdout)
            for _, task, printed in (probe for probe in probes if probe[0] == host):
                value = dict(word.partition("=")[::2] for word in printed.split()).get(name, "")
                seen = set(value.split("+")) - {"last", ""}
                views = [
                    view for view in answer["views"] if any(it["name"].split()[-1] == task for it in view["tasks"])
                ]
                compared += 1
                if not any(is_foreseen(seen, view, answer["setters"], project.mode) for view in views):
                    said = [view.get("value") for view in views]
                    differing.append(f"seed {project.seed}, {host}, {task}: {name} is {value!r}, and why says {said}")
    return compared, differing
