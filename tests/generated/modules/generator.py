#!/usr/bin/env python3
"""Generates cases for the modules, records what ansible-core does, and holds Understudy to it. Needs root."""

import argparse
import json
import subprocess
import sys
import sysconfig
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from case import Case, Json
from compare import differences, scrubbed
from families import FAMILIES
from intended import excuse

HERE = Path(__file__).resolve().parent
ISOLATE = HERE.parents[1] / "differential/harness/isolate"
PYTHON = "/usr/bin/python3"
ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "HOME": "/root",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "ANSIBLE_PIPELINING": "1",
    # Without these two, Ansible fails a task whose arguments or result are not UTF-8.
    "ANSIBLE_NO_TARGET_SYSLOG": "1",
    "ANSIBLE_MODULE_STRICT_UTF8_RESPONSE": "0",
    "UNDERSTUDY_PYTHON": "none",
}


def play(cases: list[Case], engine: list[str], home: Path) -> dict[str, Json]:
    """The outcome of each case, by its name. The engine lies in `home`. Cases of one umask share a run."""
    outcomes = {}
    for umask in {case.umask for case in cases}:
        batch = [case for case in cases if case.umask == umask]
        played = subprocess.run(
            [ISOLATE, PYTHON, "-B", HERE / "stage.py", *engine],
            input=json.dumps([asdict(case) for case in batch]).encode(),
            env=ENVIRONMENT | {"ISOLATE_SHOW": f"{HERE}:{home}"},
            capture_output=True,
            cwd="/",
            check=False,
        )
        if played.returncode != 0:
            sys.exit(f"The cases did not play:\n{played.stderr[-3000:].decode(errors='replace')}")
        for case, outcome in zip(batch, json.loads(played.stdout), strict=True):
            outcomes[case.name] = scrubbed(case, outcome)
    return outcomes


def record(arguments: argparse.Namespace) -> None:
    seeds = range(arguments.first, arguments.first + arguments.count)
    cases = [FAMILIES[name].case(seed) for name in arguments.families or FAMILIES for seed in seeds]
    package, ansible = f"{sysconfig.get_path('purelib')}/ansible", f"{sysconfig.get_path('scripts')}/ansible-playbook"
    outcomes = play(cases, [PYTHON, str(HERE / "warm_python.py"), package, ansible], Path(sys.prefix))
    lines = (json.dumps({"case": asdict(case), "outcome": outcomes[case.name]}) + "\n" for case in cases)
    arguments.recording.write_text("".join(lines))


def read(recording: Path) -> list[tuple[Case, Json]]:
    entries = map(json.loads, recording.read_text().splitlines())
    return [(Case.from_json(entry["case"]), entry["outcome"]) for entry in entries]


def replay(arguments: argparse.Namespace) -> None:
    verdicts: Counter[str] = Counter()
    engine = arguments.engine.resolve()
    for recording in arguments.recordings:
        recorded = [(case, theirs) for case, theirs in read(recording) if case.name.startswith(arguments.only)]
        outcomes = play([case for case, _ in recorded], [str(engine), "run"], engine.parent)
        for case, theirs in recorded:
            verdicts[judge(case, theirs, outcomes[case.name])] += 1
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    sys.exit(not verdicts or "different" in verdicts)


def judge(case: Case, theirs: Json, ours: Json) -> str:
    found = differences(theirs, ours)
    excuses = [excuse(case, theirs, ours, difference) for difference in found]
    faults = [difference for difference, reason in zip(found, excuses, strict=True) if reason is None]
    if not faults:
        return f"on purpose: {excuses[0]}" if found else "same"
    print(ascii(case), *faults, sep="\n    ")
    return "different"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    recorder = commands.add_parser("record", help="run this with the Python that has Ansible")
    recorder.add_argument("recording", type=Path)
    recorder.add_argument("families", nargs="*", help=f"by default, all of: {', '.join(FAMILIES)}")
    recorder.add_argument("--first", type=int, default=0, help="the first seed")
    recorder.add_argument("--count", type=int, default=10, help="how many cases of each family")
    recorder.set_defaults(command=record)
    replayer = commands.add_parser("replay", help="compare Understudy with recordings")
    replayer.add_argument("engine", type=Path)
    replayer.add_argument("recordings", nargs="+", type=Path)
    replayer.add_argument("--only", default="", help="the start of the cases' names, such as copy-17")
    replayer.set_defaults(command=replay)
    arguments = parser.parse_args()
    arguments.command(arguments)


if __name__ == "__main__":
    main()
