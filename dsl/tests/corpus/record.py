"""Records what ansible-core gives for every case of the corpus.

Usage: PYTHON record.py [TOPIC...]

PYTHON is an interpreter that has ansible-core, whose version picks the folder of cases. Each
TOPIC.yml gets a TOPIC.jsonl beside it. The format is described in docs/templates.md.
"""

import importlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

os.environ.update(
    ANSIBLE_ALLOW_BROKEN_CONDITIONALS="1",
    ANSIBLE_DEPRECATION_WARNINGS="0",
    ANSIBLE_LOCALHOST_WARNING="0",
    TZ="UTC",
)

VAULT_PASSWORD = b"corpus"
# The messages that playbooks match on. For any other error, only its kind is recorded.
UNDEFINED = re.compile(r"'[^']+' is undefined|object of type '\w+' has no attribute \S+$")


def ansible(module: str) -> Any:
    """A module of ansible-core, which ships no types and reads its settings on import."""
    return importlib.import_module(f"ansible.{module}")


VERSION = ".".join(ansible("release").__version__.split(".")[:2])
HAS_TRUST = VERSION != "2.18"


def plain(value: Any) -> Any:
    """The value in Python's own types, whose repr is the recorded form."""
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return value


def cases(topic: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each case of a topic, as its kind and its source."""
    for kind in ("expression", "condition", "template", "file"):
        section = topic.get(f"{kind}s", [])
        if isinstance(section, str):
            section = [line for line in section.splitlines() if line and line[0] != "#"]
        for source in section:
            yield kind, source


class Reference:
    """ansible-core, set up with the variables and the included files of one topic."""

    def __init__(self, path: Path, folder: Path) -> None:
        secrets = [("default", ansible("parsing.vault").VaultSecret(VAULT_PASSWORD))]
        self.loader = ansible("parsing.dataloader").DataLoader()
        self.loader.set_vault_secrets(secrets)
        self.loader.set_basedir(str(folder))
        if HAS_TRUST:
            context = ansible("parsing.vault").VaultSecretsContext
            if not context.current(optional=True):
                context.initialize(context(secrets))
        self.path = path
        self.folder = folder
        self.topic = self.load()
        for name, text in self.topic.get("includes", {}).items():
            (folder / name).write_bytes(text.encode())

    def load(self) -> Any:
        trust = {"trusted_as_template": True} if HAS_TRUST else {}
        return self.loader.load_from_file(str(self.path), **trust)

    def evaluate(self, kind: str, source: str) -> Any:
        # In 2.18 a template can change its variables, so each case gets its own.
        variables = dict((self.topic if HAS_TRUST else self.load()).get("vars", {}))
        variables["ansible_search_path"] = [str(self.folder)]
        templar = ansible("template").Templar(loader=self.loader, variables=variables)
        if kind == "file":
            (self.folder / "case.j2").write_bytes(source.encode())
            source = "{{ lookup('template', 'case.j2') }}"
        elif kind == "expression":
            source = "{{ " + source + " }}"
        if HAS_TRUST:
            source = ansible("template").trust_as_template(source)
        if kind != "condition":
            return templar.template(source)
        if HAS_TRUST:
            return templar.evaluate_conditional(source)
        conditional = ansible("playbook.conditional").Conditional(loader=self.loader)
        conditional.when = [source]
        return conditional.evaluate_conditional(templar, variables)

    def outcome(self, kind: str, source: str) -> dict[str, str]:
        try:
            return {"value": repr(plain(self.evaluate(kind, source)))}
        except Exception as error:  # noqa: BLE001  Every failure is an outcome.
            if os.environ.get("CORPUS_SHOW_ERRORS"):
                print(f"{source!r}: {error}", file=sys.stderr)
            if not isinstance(error, ansible("errors").AnsibleUndefinedVariable):
                return {"error": "other"}
            found = UNDEFINED.search(str(error)) if HAS_TRUST else None
            return {"error": "undefined"} | ({"message": found[0]} if found else {})


def record(path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        reference = Reference(path, Path(folder))
        lines = [
            json.dumps({kind: source} | reference.outcome(kind, source), ensure_ascii=False)
            for kind, source in cases(reference.topic)
        ]
    text = "".join(f"{line}\n" for line in lines)
    path.with_suffix(".jsonl").write_text(text, encoding="utf-8")
    print(f"{path.name}: {len(lines)} cases")


def main() -> None:
    ansible("plugins.loader").init_plugin_loader()
    folder = Path(__file__).resolve().parent / VERSION
    for path in sorted(folder.glob("*.yml")):
        if path.stem in sys.argv[1:] or not sys.argv[1:]:
            record(path)


if __name__ == "__main__":
    main()
