"""Records what ansible-core gives for the cases in this folder. Run it with Ansible's Python."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).parent


def run(command: str, arguments: list[str], case: dict[str, Any]) -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in case.get("files", {}).items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            path.chmod(0o755 if content.startswith("#!") else 0o644)
        done = subprocess.run(
            [str(Path(sys.executable).with_name(command)), *arguments],
            cwd=folder,
            env={"PATH": os.defpath, "HOME": folder, "LANG": "C.UTF-8"} | case.get("environment", {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
    return done.returncode, done.stdout


def inventory(case: dict[str, Any]) -> dict[str, object]:
    status, text = run("ansible-inventory", case["arguments"].split(), case)
    if status != 0:
        return {"status": status}
    return {"status": 0, "output": json.loads(text) if text.startswith("{") else text.rstrip().split("\n")}


def selection(pattern: str, hosts: str) -> str:
    _, text = run("ansible", ["-i", "hosts", "--list-hosts", pattern], {"files": {"hosts": hosts}})
    return " ".join(line.strip() for line in text.splitlines()[1:])


def save(name: str, results: dict[str, Any]) -> None:
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in results.items())
    (HERE / name).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def main() -> None:
    cases = yaml.safe_load((HERE / "inventories.yml").read_text())
    save("inventories.json", {name: inventory(case) for name, case in cases.items()})
    table = yaml.safe_load((HERE / "patterns.yml").read_text())
    save("patterns.json", {pattern: selection(pattern, table["inventory"]) for pattern in table["patterns"]})


if __name__ == "__main__":
    main()
