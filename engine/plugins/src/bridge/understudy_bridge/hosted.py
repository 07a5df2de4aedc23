"""One task on a host that has no agent, through Ansible's own connection, shell, become and action plugins.

The process ends with the task and its loop, as Ansible's own does: plugins keep state in their modules.
"""

from __future__ import annotations

import contextlib
import os
import sys
import sysconfig
from typing import Any

from ansible import constants, context
from ansible.executor.task_executor import TaskExecutor
from ansible.inventory.host import Host
from ansible.module_utils.connection import Connection as PersistentLogin
from ansible.module_utils.connection import ConnectionError as LoginError
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play_context import PlayContext
from ansible.plugins import loader as plugins
from ansible.utils.context_objects import CLIArgs
from ansible.utils.display import Display
from jinja2 import FileSystemLoader

from . import release
from .actions import new_task, run_action, serve_actions
from .environment import new_loader
from .messages import Request
from .wire import Variables


class Ready(BaseException):
    """Leaves Ansible's executor once it has set the plugins up. The rest of a task is the engine's."""


class Seat:
    """What this process holds from one request to the next."""

    connection: Any = None
    action: Any = None
    variables: Variables
    scope = contextlib.ExitStack()
    # The controller's files that the action has used.
    files: list[str] = []


class Executor(TaskExecutor):  # type: ignore[misc]
    _connection: Any

    def _get_action_handler_with_module_context(self, *args: Any, **kwargs: Any) -> Any:
        action, module = super()._get_action_handler_with_module_context(*args, **kwargs)

        def stop(task_vars: Any) -> None:
            del action.run
            # The executor would close its connection, which the next item of a loop takes over.
            Seat.connection, self._connection = self._connection, None
            Seat.action, Seat.variables = action, task_vars
            raise Ready

        action.run = stop
        return action, module


class Delegation:
    """All that the executor asks of a variable manager."""

    def get_delegated_vars_and_hostname(self, templar: Any, task: Any, variables: Any) -> tuple[Any, Any]:
        if not task.delegate_to:
            return {}, None
        return {"ansible_delegated_vars": variables["ansible_delegated_vars"]}, task.delegate_to


class SetUp(Request):
    """Loads the plugins, which connect when they are first used. Gives the socket of a persistent login."""

    host: str
    task: dict[str, Any]
    flags: dict[str, Any]
    passwords: dict[str, Any]
    # That of the plugin which stands in for a transport of the engine's own.
    connection: str | None

    def answer(self) -> Any:
        self.pose_as_command_line()
        serve_actions()
        release.survive_killed_builders()
        variables = Variables(0)
        task = new_task(self.task, variables)
        if self.connection:
            reached = variables["ansible_delegated_vars"][task.delegate_to] if task.delegate_to else variables
            reached["ansible_connection"] = self.connection
        parts = {
            "host": Host(self.host),
            "task": task,
            "job_vars": variables,
            "play_context": PlayContext(task._parent._play, self.passwords),
            "loader": new_loader(variables.get("playbook_dir")),
            "shared_loader_obj": plugins,
            "variable_manager": Delegation(),
        }
        task._loader = parts["loader"]
        Seat.scope.close()
        Seat.scope.enter_context(release.task_scope(task, variables, self.host))
        task.squash()
        executor = release.made_of(Executor, parts)
        executor._connection = Seat.connection
        try:
            failure = executor.run()
        except Ready:
            return getattr(Seat.connection, "socket_path", None)
        raise release.error_of(failure)

    def pose_as_command_line(self) -> None:
        Display().verbosity = self.flags["verbosity"]
        configured = {
            "connection": constants.DEFAULT_TRANSPORT,
            "remote_user": constants.DEFAULT_REMOTE_USER,
            "private_key_file": constants.DEFAULT_PRIVATE_KEY_FILE,
            "become": constants.DEFAULT_BECOME,
            "become_method": constants.DEFAULT_BECOME_METHOD,
        }
        context.CLIARGS = CLIArgs(configured | self.flags)
        # Plugins start the running command again, to ask for a password, or a program beside it.
        schemes = (sysconfig.get_default_scheme(), "posix_user") if sys.version_info >= (3, 10) else ()
        folders = [os.path.dirname(sys.executable), *(sysconfig.get_path("scripts", it) for it in schemes)]
        commands = (os.path.join(folder, "ansible-config") for folder in folders)
        sys.argv[0] = next(filter(os.path.exists, commands), sys.argv[0])


class Act(Request):
    """Runs the action that has been set up."""

    def answer(self) -> Any:
        # The engine must see each variable that the action reads, even if the connection has read it too.
        Seat.variables.forget()
        Seat.files.clear()
        DataLoader.path_dwim_relative_stack = find_file
        FileSystemLoader.get_source = read_template
        result = release.as_registered(run_action(Seat.action, Seat.variables))
        files = [file for file in Seat.files if not file.startswith(constants.DEFAULT_LOCAL_TMP)]
        return {"result": result, "files": files}


ansibles_find_file = DataLoader.path_dwim_relative_stack
jinjas_read_template = FileSystemLoader.get_source


def find_file(*args: Any, **kwargs: Any) -> Any:
    found = ansibles_find_file(*args, **kwargs)
    Seat.files.append(found)
    for folder, folders, files in os.walk(found):
        Seat.files.extend(os.path.join(folder, name) for name in folders + files)
    return found


def read_template(*args: Any) -> Any:
    source = jinjas_read_template(*args)
    Seat.files.append(str(source[1]))
    return source


class LogOut(Request):
    """Ends the login of the connection that has been set up."""

    def answer(self) -> None:
        if socket := getattr(Seat.connection, "socket_path", None):
            end_login(socket)
        else:
            Seat.connection.reset()


class Leave(Request):
    """The task is over."""

    def answer(self) -> None:
        if Seat.connection:
            Seat.connection.close()


class EndLogin(Request):
    """Ends a persistent login, which has a process of its own."""

    socket: str

    def answer(self) -> None:
        end_login(self.socket)


def end_login(socket: str) -> None:
    # It may have ended by itself, having been idle.
    with contextlib.suppress(LoginError):
        PersistentLogin(socket).reset()
