"""Makes Ansible's library see what the engine sees: its folders, its vault and its terminal."""

from __future__ import annotations

import base64
import gc
import re
from importlib import import_module
from typing import Any

from ansible import constants
from ansible.module_utils.common.text.converters import to_text
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret
from ansible.plugins import loader as plugins
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display

from . import release
from .messages import Decrypt, Defaults, Deprecate, Say, Warn
from .wire import Variables, View, line

# Passwords stay in the engine. Ansible refuses to decrypt unless it believes that it has one.
SECRETS = [("default", VaultSecret(b"held by the engine"))]

# Colours and cursor movements, which the engine's reporters would show as text.
TERMINAL_CODES = re.compile(r"\r|\x1b\[[0-9;]*[A-Za-z]")

known_folders: list[str] = []


def prepare() -> None:
    release.load_plugins()
    release.admit_to_templates(Variables, View)
    release.use_vault_secrets(SECRETS)
    # Before any plugin is imported, which would keep Ansible's own function.
    release.use_module_defaults(lambda module: line.ask(Defaults(module)))
    VaultLib.decrypt_and_get_vault_id = decrypt
    # This reads Ansible's long table of redirects, which would else take each worker a tenth of a second.
    import_module("ansible_collections.ansible.builtin")
    # A worker's collector would touch, and so copy, every page that it shares with this process.
    gc.freeze()
    gc.enable()


def forward_display() -> None:
    Display.display = display
    Display.verbose = lambda _, msg, host=None, caplevel=2: say_if_verbose(caplevel + 1, msg, host)
    Display.warning = lambda _, msg, *args, **kwargs: line.send(Warn(str(msg)))
    Display.deprecated = deprecated


def display(_: object, msg: object, *args: object, log_only: bool = False, **kwargs: object) -> None:
    if not log_only:
        line.send(Say(0, TERMINAL_CODES.sub("", str(msg))))


def say_if_verbose(level: int, message: object, host: object) -> None:
    if Display().verbosity >= level:
        line.send(Say(level, str(message) if host is None else f"<{host}> {message}"))


def deprecated(_: object, msg: object, *args: object, **kwargs: object) -> None:
    if constants.DEPRECATION_WARNINGS:
        line.send(Deprecate(str(msg)))


def decrypt(_: object, vaulttext: Any, *args: object, **kwargs: object) -> tuple[Any, ...]:
    return base64.b64decode(line.ask(Decrypt(to_text(vaulttext)))), *SECRETS[0]


def add_folders(folders: list[str]) -> None:
    """The folders of playbooks and roles. The engine sends each only once."""
    for folder in folders:
        plugins.add_all_plugin_dirs(folder)
    if folders:
        known_folders.extend(folder for folder in folders if folder not in known_folders)
        AnsibleCollectionConfig.playbook_paths = known_folders


def new_loader(basedir: str | None) -> Any:
    loader = DataLoader()
    loader.set_vault_secrets(SECRETS)
    loader.set_basedir(basedir or ".")
    return loader


def new_templar(variables: Variables) -> Any:
    return Templar(loader=new_loader(variables.get("playbook_dir")), variables=variables)
