"""Packs a module with the `module_utils` that it needs. Ansible works out which those are."""

from __future__ import annotations

import ast
import base64
import hashlib
import io
import json
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ansible
from ansible import constants
from ansible.executor.module_common import modify_module
from ansible.module_utils.common.parameters import PASS_VARS
from ansible.template import Templar

from . import release
from .environment import new_loader
from .messages import Request

SITE = Path(ansible.__file__).parent.parent


# The script is built once, and the agent puts each task's arguments in the place of these.
STAND_INS = {"understudy": 0}
ARGUMENTS_MARK = "__UNDERSTUDY_ARGUMENTS__"


class Payload(Request):
    name: str
    path: str

    def answer(self) -> dict[str, Any]:
        script = script_for(self.name, self.path).decode()
        wrapper = dict(named_strings(script))
        files = unpack(wrapper.get("zip_data") or wrapper.get("ZIPDATA"))
        collections = (name.split("/")[1:3] for name in files if "/plugins/" in name)
        import_name = wrapper.get("module_fqn") or wrapper.get("mod_name")
        return {
            "archive": base64.b64encode(pack(files)),
            "script": script.replace(repr(json.dumps({"ANSIBLE_MODULE_ARGS": STAND_INS})), ARGUMENTS_MARK),
            "import_name": import_name if files and release.can_run_warm() else None,
            "foundation": foundation(files),
            "profile": wrapper.get("profile"),
            "conventions": [f"_ansible_{name}" for name in PASS_VARS],
            "interpreters": release.interpreters(),
            "collections": sorted({".".join(parts) for parts in collections}),
        }


def script_for(name: str, path: str) -> bytes:
    # Ansible's own cache goes by name, and would take one `ping` for another.
    usual = constants.DEFAULT_LOCAL_TMP
    with tempfile.TemporaryDirectory(dir=usual) as constants.DEFAULT_LOCAL_TMP:
        try:
            built = modify_module(
                module_name=name,
                module_path=path,
                module_args=STAND_INS,
                templar=Templar(new_loader(None)),
                task_vars={"ansible_python_interpreter": "python"},
            )
        finally:
            constants.DEFAULT_LOCAL_TMP = usual
    return bytes(built[0] if isinstance(built, tuple) else built.b_module_data)


def named_strings(wrapper: str) -> Iterator[tuple[str | None, str]]:
    """The constants that Ansible has written into the script that it would send."""
    for node in ast.walk(ast.parse(wrapper)):
        if isinstance(node, ast.keyword):
            name = node.arg
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            name = node.targets[0].id
        else:
            continue
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            yield name, node.value.value


def unpack(encoded: str | None) -> dict[str, bytes]:
    if encoded is None:
        return {}
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(encoded))) as archive:
        return {name: archive.read(name) for name in sorted(archive.namelist())}


def pack(files: dict[str, bytes]) -> bytes:
    """With no dates in it, so that the same code has the same hash in every run."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def foundation(files: dict[str, bytes]) -> str:
    """The release, and whichever of its `module_utils` the user has replaced."""
    digest = hashlib.sha256(release.VERSION.encode())
    for name, content in files.items():
        original = SITE / name
        if name.startswith("ansible/module_utils/") and original.is_file():
            digest.update(b"" if original.read_bytes() == content else content)
    return digest.hexdigest()
