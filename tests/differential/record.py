#!/usr/bin/env python3
"""Records what ansible-core does with the cases, as the values that the tests expect.

Run it as root with the Python of an environment that has Ansible:

    $VENV/bin/python tests/differential/record.py [--all] [NAME...]

NAME is a file in cases/, without its extension. Only new and edited cases are run, unless --all
is given. A case with `recorded_with` is left to that release, and one with `declined` is never run.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent

REFERENCE = "2.22"
RELEASE = version("ansible-core")

# The test accepts any value in place of this one, but still wants the key.
VARIES = "<varies>"

# Keys whose values differ from run to run, at any depth of any result.
ALWAYS_VARIES = {
    *("atime", "mtime", "ctime", "inode", "dev", "blocks", "block_size", "version"),
    *("start", "end", "delta", "elapsed", "date"),
}

# Keys that tell how Ansible ran the module, and nothing of what the module did.
DROPPED = {"ansible_parsed", "invocation", "exception", "deprecations", "warnings"}

TEMPORARY_NAME = re.compile(r"\.ansible/tmp|/tmp/(ansible|tmp)|\.\d+\.[\d-]+@[\d:]+~$")


def scrub(value: Any, varies: set[str]) -> Any:
    """Puts VARIES in place of all that would differ in another run."""
    if isinstance(value, dict):
        # The size of a folder is the file system's business.
        is_folder = value.get("state") == "directory" or value.get("isdir") is True
        own = varies | {"size", "nlink"} if is_folder else varies
        return {key: VARIES if key in own else scrub(item, varies) for key, item in value.items()}
    if isinstance(value, list):
        return [scrub(item, varies) for item in value]
    if isinstance(value, str) and TEMPORARY_NAME.search(value):
        return VARIES
    return value


def expectation(case: dict[str, Any], outcome: dict[str, Any]) -> dict[str, Any]:
    varies = ALWAYS_VARIES | set(case.get("varies", []))
    runs = {}
    for run, note in outcome.items():
        result = {key: value for key, value in note["result"].items() if key not in DROPPED}
        ours = case.get("ours", {}).get(run, {})
        runs[run] = {
            "result": scrub(result, varies) | ours.get("result", {}),
            "state": ours.get("state", note["state"]),
        }
    return runs


def fingerprint(case: dict[str, Any]) -> str:
    return hashlib.sha1(json.dumps(case, sort_keys=True).encode()).hexdigest()[:8]


def play(cases_path: Path, names: list[str]) -> dict[str, Any]:
    ansible = Path(sys.executable).parent / "ansible-playbook"
    played = subprocess.run(
        [HERE / "harness/run", cases_path, ansible],
        env=os.environ | {"ONLY": ",".join(names)},
        capture_output=True,
        text=True,
        check=False,
    )
    if played.returncode != 0:
        sys.exit(f"{cases_path.name} did not play:\n{played.stderr[-3000:]}")
    outcomes: dict[str, Any] = json.loads(played.stdout)
    return outcomes


def layout(expected: dict[str, Any]) -> str:
    """One line for each run, so that a change shows as a short diff."""

    def block(case: dict[str, Any]) -> str:
        lines = (f'    "{key}": {json.dumps(case[key], sort_keys=True)}' for key in case)
        return "{\n" + ",\n".join(lines) + "\n  }"

    cases = (f'  "{name}": {block(case)}' for name, case in expected.items())
    return "{\n" + ",\n".join(cases) + "\n}\n"


def record(cases_path: Path, everything: bool) -> None:
    cases = yaml.safe_load(cases_path.read_text())["cases"]
    cases = {name: case for name, case in cases.items() if "declined" not in case}
    expected_path = HERE / "expected" / f"{cases_path.stem}.json"
    known = json.loads(expected_path.read_text()) if expected_path.exists() else {}
    prints = {name: fingerprint(case) for name, case in cases.items()}
    ours = [name for name, case in cases.items() if RELEASE.startswith(case.get("recorded_with", REFERENCE))]
    stale = [name for name in ours if everything or known.get(name, {}).get("case") != prints[name]]
    for name, outcome in (play(cases_path, stale) if stale else {}).items():
        known[name] = {"case": prints[name]} | expectation(cases[name], outcome)
    expected_path.write_text(layout({name: known[name] for name in cases}))
    print(f"{cases_path.stem}: recorded {len(stale)} of {len(cases)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--all", action="store_true", help="record unchanged cases too")
    parser.add_argument("names", nargs="*", metavar="NAME")
    arguments = parser.parse_args()
    named = [HERE / "cases" / f"{name}.yml" for name in arguments.names]
    for cases_path in named or sorted((HERE / "cases").glob("*.yml")):
        record(cases_path, arguments.all)


if __name__ == "__main__":
    main()
