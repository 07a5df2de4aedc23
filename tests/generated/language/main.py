"""Records the course of generated projects under ansible-core, and replays them under Understudy."""

from __future__ import annotations

import argparse
import itertools
import json
import sys
from pathlib import Path

import courses
import explanations
from projects import Mode, generate

# The seeds below 1,000 that differ on purpose. docs/compatibility.md has each reason.
ON_PURPOSE = {
    536: "all hosts of a task see the same ansible_play_hosts",
    637: "a dependency is not run again under a conditional import_playbook",
    668: "every host goes through the rescue of a run_once task",
    801: "hosts stay in step when a handler notifies an earlier one",
}


def record(program: Path, seeds: range, recording: Path) -> None:
    projects = [generate(seed) for seed in seeds]
    with recording.open("a") as file:
        for mode in Mode:
            waiting = [project for project in projects if project.mode is mode]
            # A project that loses all of its hosts ends the run, and the rest start again.
            while waiting:
                found = courses.run([str(program)], waiting)
                for project in waiting[: len(found)]:
                    entry = {"seed": project.seed, "digest": project.digest(), "course": found[project.name]}
                    print(json.dumps(entry), file=file, flush=True)
                waiting = waiting[len(found) :]


def first_difference(theirs: courses.Course, ours: courses.Course) -> str:
    """Without the values on which the two agree."""
    pairs = itertools.zip_longest(theirs, ours, fillvalue="(nothing)")
    number, lines = next((number, pair) for number, pair in enumerate(pairs) if pair[0] != pair[1])
    agreed = {word for word in lines[0].split() if "=" in word and word in lines[1].split()}
    left, right = (" ".join(word for word in line.split() if word not in agreed) for line in lines)
    return f"{number:3} ansible:    {left}\n    understudy: {right}"


def replay(program: Path, recordings: list[Path], seeds: list[int] | None) -> bool:
    entries = [json.loads(line) for path in recordings for line in path.read_text().splitlines()]
    entries = [entry for entry in entries if seeds is None or entry["seed"] in seeds]
    differing = []
    for entry in entries:
        project = generate(entry["seed"])
        if project.digest() != entry["digest"]:
            sys.exit(f"Seed {project.seed} no longer gives the project that was recorded: record it again.")
        ours = courses.run([str(program), "run"], [project])[project.name]
        if ours == entry["course"]:
            continue
        if project.seed in ON_PURPOSE:
            print(f"=== seed {project.seed} differs on purpose: {ON_PURPOSE[project.seed]}")
        else:
            differing.append(project.seed)
            print(f"=== seed {project.seed}, {project.mode.value}")
            print(first_difference(entry["course"], ours))
    print(f"{len(differing)} of {len(entries)} differ:", *differing)
    return bool(entries) and not differing


def explain(program: Path, seeds: range, names: list[str]) -> bool:
    outcomes = [explanations.disagreements(program, generate(seed), names) for seed in seeds]
    compared, differing = sum(count for count, _ in outcomes), [line for _, lines in outcomes for line in lines]
    print(*differing, f"{len(differing)} of {compared} values differ", sep="\n")
    return compared > 0 and not differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    recorder = commands.add_parser("record", help="add the seeds from FIRST up to END to a recording")
    recorder.add_argument("ansible_playbook", type=Path)
    recorder.add_argument("first", type=int)
    recorder.add_argument("end", type=int)
    recorder.add_argument("recording", type=Path)
    replayer = commands.add_parser("replay", help="show where Understudy differs from recordings")
    replayer.add_argument("understudy", type=Path)
    replayer.add_argument("recordings", type=Path, nargs="+")
    replayer.add_argument("--seeds", type=int, nargs="+")
    explainer = commands.add_parser("why", help="show where `why` differs from a run, from seed FIRST up to END")
    explainer.add_argument("understudy", type=Path)
    explainer.add_argument("first", type=int)
    explainer.add_argument("end", type=int)
    explainer.add_argument("--names", nargs="+", default=[], help="only these variables")
    writer = commands.add_parser("write", help="write one project into a folder, to look at it")
    writer.add_argument("seed", type=int)
    writer.add_argument("folder", type=Path)
    given = parser.parse_args()
    if given.command == "record":
        record(given.ansible_playbook.absolute(), range(given.first, given.end), given.recording)
    elif given.command == "write":
        generate(given.seed).write(given.folder)
    elif given.command == "why":
        sys.exit(not explain(given.understudy.absolute(), range(given.first, given.end), given.names))
    elif not replay(given.understudy.absolute(), given.recordings, given.seeds):
        sys.exit(1)


if __name__ == "__main__":
    main()
