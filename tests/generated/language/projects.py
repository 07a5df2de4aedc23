"""Makes a random project from a seed: plays, roles, imports, includes, blocks, handlers and variables.

Each value names the place that set it, and each probe task prints all the values that it sees.
"""

from __future__ import annotations

import hashlib
import json
import random
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

NAMES = [f"v{number}" for number in range(12)]
HANDLERS = ["h0", "h1", "h2"]
MOST_RESULTS = 30
DEEPEST = 3


class Mode(Enum):
    """The flags and settings of a run. Projects of one mode can share an Ansible process."""

    PLAIN = "plain"
    TAGS = "tags"
    PRIVATE = "private"
    MERGE = "merge"
    FORCED = "forced"


MODES = [Mode.PLAIN] * 6 + [Mode.TAGS, Mode.PRIVATE, Mode.MERGE, Mode.FORCED]

# The levels of precedence, with how likely each is to compete for a variable.
LEVELS = {
    "defaults": 6,
    "inventory": 2,
    "facts": 1,
    "play": 2,
    "role_vars": 6,
    "entry_vars": 4,
    "block": 3,
    "task": 2,
    "include_vars": 1,
    "set_fact": 2,
    "parameters": 3,
    "import": 4,
    "include": 4,
}


@dataclass
class Project:
    seed: int
    mode: Mode
    files: dict[str, Any] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Of its folder and its group, and the start of the names of its hosts."""
        return f"p{self.seed}"

    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.files, self.links]).encode()).hexdigest()[:12]

    def write(self, parent: Path) -> None:
        for name, content in self.files.items():
            path = (parent / self.name / name).resolve()
            path.parent.mkdir(parents=True, exist_ok=True)
            lines = [f"- {json.dumps(entry)}" for entry in content] if isinstance(content, list) else []
            path.write_text("\n".join(lines or [json.dumps(content)]) + "\n")
        for name, target in self.links.items():
            (parent / self.name / name).symlink_to(target)


@dataclass(frozen=True)
class Place:
    """Where a list of tasks stands."""

    role: int | None = None
    depth: int = 0
    rescued: bool = False


class Author:
    """Writes one project. `cost` is about how many results a host gets from what has been written."""

    def __init__(self, seed: int, dice: random.Random) -> None:
        self.dice = dice
        self.project = Project(seed, MODES[seed % len(MODES)])
        self.hosts = [self.project.name + letter for letter in dice.choice(["a", "a", "a", "ba", "ab", "bca"])]
        self.rivals = {name: dice.choices(list(LEVELS), list(LEVELS.values()), k=dice.randint(1, 4)) for name in NAMES}
        self.role_count = dice.randint(2, 5)
        self.role_costs: dict[int, int] = {}
        self.cost = 0
        self.labels = 0

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def some(self, **options: tuple[float, Any]) -> Entry:
        """Each key with its probability."""
        return {key: value for key, (probability, value) in options.items() if self.chance(probability)}

    def label(self, kind: str) -> str:
        self.labels += 1
        return f"{kind}{self.labels}"

    def variables(self, level: str, label: str) -> Entry:
        value = {"last": label, label: 1} if self.project.mode is Mode.MERGE else label
        return {name: value for name in NAMES if level in self.rivals[name] and self.chance(0.6)}

    def condition(self) -> Any:
        return self.dice.choice([False, True, "inventory_hostname[-1] == 'a'", "inventory_hostname[-1] != 'b'"])

    def keywords(self, level: str, label: str) -> Entry:
        tag = self.dice.choice(["chosen", "chosen", "chosen", "other", "always", "skipped"])
        return self.some(
            vars=(0.5, self.variables(level, label)),
            when=(0.12, self.condition()),
            tags=(0.5 if self.project.mode is Mode.TAGS else 0.08, [tag]),
        )

    def inherited(self) -> Entry:
        return self.some(run_once=(0.03, True), delegate_to=(0.03, self.hosts[-1]), ignore_errors=(0.03, True))

    def notification(self) -> str:
        role = f"r{self.dice.randrange(self.role_count)}"
        return self.dice.choice([*HANDLERS, *HANDLERS, "topic", "topic", f"{role} : {self.dice.choice(HANDLERS)}"])

    def probe(self, _: Place) -> Entry:
        label = self.label("task")
        task = {"name": label, "debug": {"msg": "{{ seen }}"}} | self.keywords("task", label) | self.inherited()
        return task | ({"changed_when": True, "notify": self.notification()} if self.chance(0.3) else {})

    def assignment(self, _: Place) -> Entry:
        level = self.dice.choice(["set_fact", "include_vars", "facts"])
        label = self.label(level)
        variables = self.variables(level, label) | {"assigned": label}
        if level == "include_vars":
            self.project.files[f"vars/{label}.yml"] = variables
            return {"name": label, "include_vars": f"{label}.yml"}
        return {"name": label, "set_fact": variables | ({"cacheable": True} if level == "facts" else {})}

    def failure(self, place: Place) -> Entry:
        """Outside a rescued block one host is spared, so that the run mostly goes on to the next project."""
        task = {"name": self.label("fail"), "fail": {}}
        return task if place.rescued and self.chance(0.7) else task | {"when": "inventory_hostname[-1] == 'b'"}

    def meta(self, place: Place) -> Entry:
        actions = (
            ["flush_handlers"] * 6
            + ["end_host", "end_play", "clear_facts"]
            + ["end_role"] * 3 * (place.role is not None)
        )
        return {"meta": self.dice.choice(actions)} | self.some(when=(0.3, self.condition()))

    def block(self, place: Place) -> Entry:
        inner = Place(place.role, place.depth + 1, place.rescued)
        rescued = self.chance(0.4)
        body = self.tasks(Place(place.role, inner.depth, rescued or place.rescued))
        block = {"block": body} | self.keywords("block", self.label("block")) | self.inherited()
        if rescued:
            block["rescue"] = self.tasks(inner)
        if self.chance(0.3):
            block["always"] = self.tasks(inner)
        return block | self.some(notify=(0.05, self.notification()))

    def dynamic(self, action: str, arguments: Entry, cost_before: int) -> Entry:
        label = self.label("include")
        applied = self.keywords("block", f"{label}.apply") | self.inherited()
        task = {"name": label, action: arguments | self.some(apply=(0.25, applied))} | self.keywords("include", label)
        if self.chance(0.12):
            self.cost += self.cost - cost_before
            task["loop"] = [f"{label}.1", f"{label}.2"]
        return task

    def static(self, action: str, arguments: Entry) -> Entry:
        return {action: arguments} | self.keywords("import", self.label("import")) | self.inherited()

    def task_file(self, place: Place) -> Entry:
        name, cost_before = self.label("file") + ".yml", self.cost
        folder = "" if place.role is None else f"roles/r{place.role}/tasks/"
        self.project.files[folder + name] = self.tasks(Place(place.role, place.depth + 1, place.rescued))
        if self.chance(0.5):
            return self.static("import_tasks", {"file": name})
        return self.dynamic("include_tasks", {"file": name}, cost_before)

    def role_name(self, place: Place) -> str:
        """Roles use only later roles, so there is no cycle."""
        role = self.dice.randrange(0 if place.role is None else place.role + 1, self.role_count)
        self.cost += self.role_costs[role]
        spellings = [f"r{role}", f"roles/r{role}", f"link{role}", f"{{{{ playbook_dir }}}}/roles/r{role}"]
        return self.dice.choices(spellings, [20, 1, 1, 1])[0]

    def role_task(self, place: Place) -> Entry:
        cost_before = self.cost
        arguments = {"name": self.role_name(place)} | self.some(
            public=(0.45, self.chance(0.7)),
            allow_duplicates=(0.3, self.chance(0.2)),
            tasks_from=(0.15, "other"),
            vars_from=(0.08, "other"),
            defaults_from=(0.08, "other"),
            handlers_from=(0.08, "other"),
        )
        if self.chance(0.5):
            return self.static("import_role", arguments)
        return self.dynamic("include_role", arguments, cost_before)

    def role_entry(self, place: Place) -> str | Entry:
        name, label = self.role_name(place), self.label("entry")
        if self.chance(0.5):
            return name
        parameters = self.variables("parameters", f"{label}.parameter") if self.chance(0.5) else {}
        return {"role": name} | self.keywords("entry_vars", label) | self.inherited() | parameters

    def tasks(self, place: Place, most: int = 2) -> list[Entry]:
        nests = place.depth < DEEPEST
        weights = {
            self.probe: 7,
            self.assignment: 1.2,
            self.failure: 4 if place.rescued else 0.3,
            self.meta: 1,
            self.block: 2 * nests,
            self.task_file: 2 * nests,
            self.role_task: 6 if place.role is None else 3 * (place.role + 1 < self.role_count),
        }
        writers = self.dice.choices(list(weights), list(weights.values()), k=self.dice.randint(1, most))
        self.cost += len(writers)
        return [write(place) for write in writers]

    def handler(self, number: int, folder: str) -> Entry:
        """It notifies only handlers of a higher number, so there is no cycle."""
        label = self.label("handler")
        action: Entry = {"debug": {"msg": label + " {{ seen }}"}}
        if self.chance(0.12):
            self.project.files[f"{folder}{label}.yml"] = [{"name": f"in {label}"} | action]
            action = {self.dice.choice(["include_tasks", "import_tasks"]): f"{label}.yml"}
        elif self.chance(0.05):
            action["failed_when"] = "inventory_hostname[-1] == 'b'"
        elif number + 1 < len(HANDLERS) and self.chance(0.25):
            action |= {"changed_when": True, "notify": self.dice.choice(HANDLERS[number + 1 :])}
        handler = action | self.some(name=(0.9, HANDLERS[number]), vars=(0.2, self.variables("task", label)))
        if "import_tasks" not in action and self.chance(0.35):
            handler["listen"] = "topic"
        return {"block": [handler]} if "debug" in action and self.chance(0.1) else handler

    def handlers(self, folder: str) -> list[Entry]:
        numbers = self.dice.choices(range(len(HANDLERS)), k=self.dice.randint(0, 3))
        return [self.handler(number, folder) for number in numbers]

    def role(self, number: int) -> None:
        files, folder, place = self.project.files, f"roles/r{number}", Place(number, 1)
        for name in ["other", "main"]:
            self.cost = 1
            files[f"{folder}/defaults/{name}.yml"] = self.variables("defaults", f"r{number}.defaults.{name}")
            files[f"{folder}/vars/{name}.yml"] = self.variables("role_vars", f"r{number}.vars.{name}")
            files[f"{folder}/handlers/{name}.yml"] = self.handlers(f"{folder}/handlers/")
            tasks = self.tasks(place) if self.chance(0.6) else []
            if self.chance(0.9):
                tasks.insert(self.dice.randint(0, len(tasks)), self.probe(place))
            files[f"{folder}/tasks/{name}.yml"] = tasks
        count = self.dice.choice([0, 0, 1, 1, 2]) if number + 1 < self.role_count else 0
        dependencies = [self.role_entry(place) for _ in range(count)]
        files[f"{folder}/meta/main.yml"] = {"dependencies": dependencies} | self.some(allow_duplicates=(0.2, True))
        self.project.links[f"roles/link{number}"] = f"r{number}"
        self.role_costs[number] = self.cost

    def play(self) -> Entry:
        label, place = self.label("play"), Place()
        self.project.files[f"vars/{label}.yml"] = self.variables("play", f"{label}.file")
        play = {"name": self.project.name, "hosts": self.project.name} | self.some(
            vars=(0.7, self.variables("play", label)),
            vars_files=(0.4, [f"{label}.yml"]),
            order=(0.25, self.dice.choice(["sorted", "reverse_sorted", "reverse_inventory"])),
            serial=(0.12, self.dice.choice([1, 2])),
            any_errors_fatal=(0.03, True),
        )
        if self.chance(0.3):
            play["pre_tasks"] = self.tasks(place, 1)
        play["roles"] = [self.role_entry(place) for _ in range(self.dice.choice([0, 1, 1, 2, 3]))]
        play["tasks"] = self.tasks(place, 3)
        play["post_tasks"] = [*(self.tasks(place, 1) if self.chance(0.2) else []), self.probe(place)]
        return play | {"handlers": self.handlers("")}

    def inventory(self) -> None:
        outer, inner, host = self.project.name, f"{self.project.name}_inner", self.hosts[0]

        def sparse(label: str) -> Entry:
            return self.variables("inventory", label) if self.chance(0.4) else {}

        hosts = {name: sparse("host") for name in self.hosts}
        children = {inner: {"hosts": {host: {}}, "vars": sparse("inner")}}
        # Projects share one inventory folder, since Ansible searches every source's for each task.
        self.project.files[f"../inventory/{outer}.yml"] = {
            outer: {"hosts": hosts, "vars": sparse("outer"), "children": children}
        }
        self.project.files["group_vars/all.yml"] = sparse("playbook.all")
        for folder, label in [("", "playbook"), ("../inventory/", "inventory")]:
            self.project.files[f"{folder}group_vars/{outer}.yml"] = sparse(f"{label}.outer")
            self.project.files[f"{folder}group_vars/{inner}.yml"] = sparse(f"{label}.inner")
            self.project.files[f"{folder}host_vars/{host}.yml"] = sparse(f"{label}.host")

    def write(self) -> Project:
        self.inventory()
        for number in reversed(range(self.role_count)):
            self.role(number)
        self.cost = 0
        plays = [self.play() for _ in range(self.dice.choice([1, 1, 1, 2]))]
        if self.chance(0.15):
            self.project.files["imported.yml"] = [plays.pop()]
            plays.append({"import_playbook": "imported.yml"} | self.keywords("play", self.label("playbook")))
        self.project.files["site.yml"] = plays
        return self.project


def generate(seed: int) -> Project:
    dice = random.Random(seed)
    while True:
        author = Author(seed, dice)
        project = author.write()
        if author.cost * len(author.hosts) <= MOST_RESULTS:
            return project
