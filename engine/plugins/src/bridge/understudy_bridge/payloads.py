"""Packs a module with the `module_utils` that it needs. Ansible works out which those are."""

import ast
import base64
import hashlib
import io
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ansible
from ansible import constants
from ansible.executor.module_common import modify_module
from ansible.template import Templar

from . import release
from .environment import new_loader
from .messages import Request

SITE = Path(ansible.__file__).parent.parent


class Payload(Request):
    name: str
    path: str

    def answer(self) -> dict[str, Any]:
        wrapper = dict(named_strings(script_for(self.name, self.path)))
        packed = base64.b64decode(wrapper.get("zip_data") or wrapper["ZIPDATA"])
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            files = {name: archive.read(name) for name in sorted(archive.namelist())}
        collections = (name.split("/")[1:3] for name in files if "/plugins/" in name)
        return {
            "archive": base64.b64encode(pack(files)),
            "import_name": wrapper.get("module_fqn") or wrapper["mod_name"],
            "foundation": foundation(files),
            "profile": wrapper.get("profile"),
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
                module_args={},
                templar=Templar(new_loader(None)),
                task_vars={"ansible_python_interpreter": "python"},
            )
        finally:
            constants.DEFAULT_LOCAL_TMP = usual
    return bytes(built[0] if isinstance(built, tuple) else built.b_module_data)


def named_strings(wrapper: bytes) -> Iterator[tuple[str | None, str]]:
    """The constants that Ansible has written into the script that it would send."""
    for node in ast.walk(ast.parse(wrapper)):
        match node:
            case ast.keyword(arg=name, value=ast.Constant(value=str(text))):
                yield name, text
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))):
                yield name, text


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
