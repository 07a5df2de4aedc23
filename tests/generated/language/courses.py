"""Runs projects, and reduces the output to each one's course: its results in order, and its recap."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from projects import NAMES, Mode, Project

Course = list[str]

INPUTS = ["-i", "inventory", "-e", "@extra.yml"]
COMMON_FLAGS = [*INPUTS, "-c", "local", "--skip-tags", "skipped"]
FLAGS = {Mode.TAGS: ["--tags", "chosen,untagged"], Mode.FORCED: ["--force-handlers"]}
SETTINGS = {Mode.PRIVATE: "private_role_vars = true", Mode.MERGE: "hash_behaviour = merge"}
COMMON_SETTINGS = """[defaults]
gathering = explicit
error_on_missing_handler = false
forks = 1
nocolor = true
"""
# Ansible keeps the names of dependencies in a set, so they have no order.
MAGIC = {
    "item": "item",
    "role": "role_name",
    "path": "role_path",
    "parents": "ansible_parent_role_names",
    "roles": "ansible_play_role_names",
    "dependencies": "ansible_dependent_role_names | sort",
    "hosts": "ansible_play_hosts",
    "batch": "ansible_play_batch",
    "search": "ansible_search_path",
}
# Ansible renders a name before it forks. Each task would otherwise load these filters again.
WARM_UP = {"name": "{{ {} | default({}) | dictsort | flatten | reject('eq', 1) | sort | join }}", "hosts": "localhost"}

BANNER = re.compile(r"(PLAY(?= \[p\d)|TASK|RUNNING HANDLER) \[(.*)\]")
RESULT = re.compile(r"(ok|changed|skipping|fatal|failed): \[(.*?)\]")
MESSAGE = re.compile(r' +"msg": "(.*)"')
UNSET = re.compile(r"\w+=(\[\])?( |$)")
RECAP = re.compile(r"(p\d+)\w +: ok=")


def extra_variables(mode: Mode) -> dict[str, object]:
    """`seen` is what each probe prints."""
    merges = mode is Mode.MERGE
    finish = "default({}) | dictsort | flatten | reject('eq', 1) | join('+')" if merges else "default('')"
    shown = {name: f"{name} | {finish}" for name in NAMES}
    shown |= {name: f"{expression} | default('')" for name, expression in MAGIC.items()}
    seen = " ".join(f"{name}={{{{ {expression} }}}}" for name, expression in shown.items())
    return {"seen": seen, NAMES[-1]: {"last": "extra"} if merges else "extra"}


def write(folder: Path, projects: list[Project]) -> None:
    """Projects of one mode, and `all.yml`, which imports them."""
    mode = projects[0].mode
    for project in projects:
        project.write(folder)
    imports = [{"import_playbook": f"{project.name}/site.yml"} for project in projects]
    (folder / "all.yml").write_text(json.dumps([WARM_UP, *imports]))
    (folder / "ansible.cfg").write_text(COMMON_SETTINGS + SETTINGS.get(mode, ""))
    (folder / "extra.yml").write_text(json.dumps(extra_variables(mode)))


def start(words: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "UNDERSTUDY_PYTHON": "none"}
    return subprocess.run(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def run(program: list[str], projects: list[Project]) -> dict[str, Course]:
    """Runs projects of one mode in one process. Those that it did not reach are left out."""
    mode = projects[0].mode
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        write(folder, projects)
        ended = start([*program, *COMMON_FLAGS, *FLAGS.get(mode, []), "all.yml"], folder)
    if "PLAY RECAP" not in ended.stdout:
        # One project broke the run, and took the recap of the others with it.
        if len(projects) > 1:
            return run(program, projects[: len(projects) // 2])
        return {projects[0].name: [f"broke: {ended.stderr.strip()}"]}
    return read(re.sub(rf"{re.escape(str(folder))}/p\d+", ".", ended.stdout))


def read(output: str) -> dict[str, Course]:
    courses: dict[str, Course] = {}
    course: Course = []
    banner = ""
    for line in output.splitlines():
        if found := BANNER.match(line):
            banner = found[2]
            if found[1] == "PLAY":
                course = courses.setdefault(banner, [])
                course.append("play")
        elif found := RESULT.match(line):
            if not banner.endswith("meta"):
                course.append(f"{found[2]} {found[1]} [{banner}]")
        elif found := MESSAGE.match(line):
            without_quotes = found[1].replace("', '", ",").replace("'", "")
            course[-1] += " " + UNSET.sub("", without_quotes).strip()
        elif found := RECAP.match(line):
            courses[found[1]].append(" ".join(line.split()))
    return courses
