"""stage.py ENGINE...: plays the cases on its input in one run, and prints what each did.

It changes the whole machine, so `generator.py` starts it on a throwaway overlay.
"""

import base64
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tree
from case import Case, Json
from families import FAMILIES

PLAYBOOK, RESULTS = Path("/run/play.json"), Path("/run/results.json")


def spelled(value: Any) -> Any:
    """YAML cannot hold bytes that are not UTF-8, but a filter can give them."""
    if isinstance(value, dict):
        return {key: spelled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [spelled(item) for item in value]
    if isinstance(value, str) and any("\udc80" <= character <= "\udcff" for character in value):
        return f"{{{{ '{base64.b64encode(os.fsencode(value)).decode()}' | b64decode }}}}"
    return value


def script(case: Case, moment: str, text: str) -> Iterator[Json]:
    """A lookup starts far sooner than a module."""
    if text:
        path = f"/run/{case.name}.{moment}"
        Path(path).write_bytes(os.fsencode(f"cd {case.path()}\n{text}\n"))
        yield {"set_fact": {"printed": f"{{{{ lookup('pipe', 'sh -e {path} >{path}.out') }}}}"}}


def tasks(cases: list[Case]) -> Iterator[Json]:
    for number, case in enumerate(cases):
        yield from script(case, "before", case.before)
        keywords = {"name": case.name, "register": f"result{number}", "ignore_errors": True}
        yield {case.module: spelled(case.arguments)} | case.keywords | keywords
        yield from script(case, "after", case.after)
    results = ", ".join(f"result{number}" for number in range(len(cases)))
    yield {"copy": {"content": f"{{{{ [{results}] | to_json }}}}", "dest": str(RESULTS)}}


def outcome(case: Case, start: Json, result: Json) -> Json:
    printed = os.fsdecode(Path(f"/run/{case.name}.after.out").read_bytes()) if case.after else ""
    files = tree.observe(case)
    return {"result": result, "files": files, "printed": printed.splitlines(), "untouched": files == start}


def main() -> None:
    cases = [Case.from_json(fields) for fields in json.load(sys.stdin)]
    os.umask(0o022)
    for setup in dict.fromkeys(FAMILIES[case.name.rpartition("-")[0]].setup for case in cases):
        subprocess.run(["sh", "-ec", setup], stdout=sys.stderr, check=True)
    for case in cases:
        tree.build(case)
    starts = [tree.observe(case) for case in cases]
    PLAYBOOK.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": list(tasks(cases))}]))
    command = [*sys.argv[1:], "-i", "localhost,", "-c", "local", str(PLAYBOOK)]
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, umask=cases[0].umask, cwd="/run", check=True)
    results = json.loads(RESULTS.read_bytes())
    json.dump([outcome(*each) for each in zip(cases, starts, results, strict=True)], sys.stdout)


if __name__ == "__main__":
    main()
