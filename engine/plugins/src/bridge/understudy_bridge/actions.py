"""Action plugins. Whatever one does to its host, the engine does for it."""

from __future__ import annotations

import base64
import os
import sys
from dataclasses import dataclass
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.module_utils.common.text.converters import to_bytes, to_text
from ansible.playbook.block import Block
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins import loader as plugins
from ansible.plugins.action import ActionBase
from ansible.plugins.connection import ConnectionBase
from ansible.utils.display import Display

from . import release
from .environment import new_loader, new_templar
from .messages import AddHost, Fetch, GroupBy, Module, Put, Request, Reset, SetVariables, Shell
from .wire import Variables, line

ansibles_execute_module = ActionBase._execute_module
ansibles_expand_user = ActionBase._remote_expand_user


class Connection(ConnectionBase):  # type: ignore[misc]
    """The task's session, which runs as the become user unless a command says otherwise."""

    transport = "ssh"
    has_pipelining = True

    def __init__(self, context: Any, transport: str, options: dict[str, Any]) -> None:
        # Old releases want a stream for input as well.
        super().__init__(context, None)
        self.transport = self._load_name = self.ansible_name = transport
        self._remote_is_local = transport == "local"
        self._options = options

    def get_option(self, option: str, hostvars: object = None) -> Any:
        return self._options[option]

    def set_option(self, option: str, value: object) -> None:
        self._options[option] = value

    def exec_command(self, cmd: Any, in_data: Any = None, sudoable: bool = True) -> tuple[Any, ...]:
        data = None if in_data is None else base64.b64encode(to_bytes(in_data))
        command, folder = to_text(cmd), self._shell.tmpdir
        # The temporary folder is the become user's, so nobody else could work in it.
        becomes = sudoable or bool(folder and folder.rstrip("/") in command)
        result = line.ask(Shell(command, data, bool(becomes)))
        return result["rc"], to_bytes(result["stdout"]), to_bytes(result["stderr"])

    def put_file(self, in_path: Any, out_path: Any) -> None:
        line.ask(Put(os.path.abspath(in_path), out_path))

    def fetch_file(self, in_path: Any, out_path: Any) -> None:
        line.ask(Fetch(in_path, os.path.abspath(out_path)))

    def reset(self) -> None:
        line.ask(Reset())

    def _connect(self) -> Connection:
        return self

    def close(self) -> None:
        """The session is the engine's."""


@dataclass
class Role:
    """As much of a role as action plugins look at."""

    _role_name: str
    _role_path: str

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return self._role_name


def execute_module(
    self: Any,
    module_name: str | None = None,
    module_args: dict[str, Any] | None = None,
    tmp: object = None,
    task_vars: Any = None,
    persist_files: bool = False,
    delete_remote_tmp: object = None,
    wrap_async: bool = False,
    ignore_unknown_opts: bool = False,
) -> Any:
    name = module_name or self._task.action
    arguments = dict(self._task.args if module_args is None else module_args)
    if not isinstance(self._connection, Connection):
        # The plugin has opened a connection of its own, as synchronize does to the controller.
        task_vars = {} if task_vars is None else task_vars
        task_vars.setdefault("ansible_python_interpreter", sys.executable)
        return ansibles_execute_module(self, name, arguments, None, task_vars, wrap_async=wrap_async)
    arguments["_ansible_check_mode"] = bool(self._task.check_mode)
    arguments["_ansible_diff"] = bool(self._task.diff)
    arguments["_ansible_ignore_unknown_opts"] = ignore_unknown_opts
    arguments["_ansible_tmpdir"] = self._connection._shell.tmpdir
    result = line.ask(Module(name, arguments, bool(wrap_async)))
    for stream in ("stdout", "stderr"):
        if isinstance(result.get(stream), str):
            lines = [release.untrusted(text) for text in result[stream].splitlines()]
            result.setdefault(f"{stream}_lines", lines)
    return result


def make_tmp_path(self: Any, remote_user: object = None) -> str:
    """The become user makes the folder, so nothing in it has to be handed over."""
    made = self._low_level_execute_command('mktemp -d "${TMPDIR:-/tmp}/ansible-tmp-XXXXXXXXXX"')
    if made["rc"] != 0 or not made["stdout_lines"]:
        raise AnsibleError(f"Failed to create temporary directory: {made['stderr']}")
    folder: str = made["stdout_lines"][-1] + "/"
    self._cleanup_remote_tmp = True
    self._connection._shell.tmpdir = folder
    return folder


def expand_user(self: Any, path: str, sudoable: bool = True, pathsep: str | None = None) -> Any:
    """Ansible would ask a become plugin whose home `~` is, and here there is none."""
    if sudoable and self._task.become and path.partition("/")[0] == "~":
        path = f"~{self._task.become_user}{path[1:]}"
    return ansibles_expand_user(self, path, sudoable, pathsep)


def register_host_variables(self: Any, variables: dict[str, Any], layer: Any = None) -> None:
    line.ask(SetVariables("REGISTER_VARS" if layer is None else layer.name, variables))


def add_host(self: Any, host_name: str, *, host_vars: Any = None, parent_group_names: Any = None) -> Any:
    arguments = {**(host_vars or {}), "name": host_name, "groups": parent_group_names}
    return line.ask(AddHost(arguments))["changed"]


def add_group(self: Any, group_name: str, *, parent_group_names: Any = None) -> Any:
    return line.ask(GroupBy({"key": group_name, "parents": parent_group_names or ["all"]}))["changed"]


def new_task(attributes: dict[str, Any], variables: Variables) -> Any:
    search_path = variables.get("ansible_search_path") or []
    Task.get_search_path = lambda _: list(search_path)
    task = Task(block=Block(play=Play()))
    for name, value in attributes.items():
        setattr(task, name, value)
    if task.collections and not {"ansible.builtin", "ansible.legacy"} & set(task.collections):
        task.collections = [*task.collections, "ansible.legacy"]
    if "role_path" in variables:
        task._role = Role(variables["role_name"], variables["role_path"])
    if task.delegate_to:
        variables["ansible_delegated_vars"] = {task.delegate_to: Variables(1)}
    return task


def serve_actions() -> None:
    """Has the engine answer for the run's variables and inventory."""
    for method in (register_host_variables, add_host, add_group):
        if hasattr(ActionBase, method.__name__):
            setattr(ActionBase, method.__name__, method)


def run_action(action: Any, variables: Variables) -> object:
    try:
        return release.handed_back(action.run(task_vars=variables))
    except AnsibleConnectionFailure:
        raise
    except AnsibleError as error:
        result = release.contributed_result(error)
        if result is None:
            raise
        return release.handed_back(result)
    finally:
        action.cleanup()
        action._loader.cleanup_all_tmp_files()


class Bypasses(Request):
    name: str

    def answer(self) -> bool:
        return bool(getattr(plugins.action_loader.get(self.name, class_only=True), "BYPASS_HOST_LOOP", False))


class Action(Request):
    """The process ends with the task, so the plugin may change whatever it likes."""

    name: str
    task: dict[str, Any]
    context: dict[str, Any]
    options: dict[str, Any]
    verbosity: int

    def answer(self) -> Any:
        Display().verbosity = self.verbosity
        ActionBase._execute_module = execute_module
        ActionBase._make_tmp_path = make_tmp_path
        ActionBase._remote_expand_user = expand_user
        serve_actions()
        variables = Variables(0)
        task = new_task(self.task, variables)
        context = PlayContext()
        for attribute, value in self.context.items():
            setattr(context, attribute, value)
        connection = Connection(context, context.connection, self.context | self.options)
        connection._shell.set_options(var_options={})
        action = plugins.action_loader.get(
            self.name,
            task=task,
            connection=connection,
            play_context=context,
            loader=new_loader(variables.get("playbook_dir")),
            templar=new_templar(variables),
            shared_loader_obj=plugins,
        )
        if action is None:
            raise AnsibleError(f"the action plugin {self.name!r} was not found")
        return run_action(action, variables)
