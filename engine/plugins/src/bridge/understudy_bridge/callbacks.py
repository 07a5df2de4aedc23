"""Callback plugins. The engine's events become the objects that they expect."""

from __future__ import annotations

import contextlib
import io
from typing import Any

from ansible import context
from ansible.executor.stats import AggregateStats
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.inventory.host import Host
from ansible.playbook import Playbook
from ansible.playbook.block import Block
from ansible.playbook.handler import Handler
from ansible.playbook.included_file import IncludedFile
from ansible.playbook.play import Play
from ansible.playbook.play_context import PlayContext
from ansible.plugins import loader as plugin_loader
from ansible.utils.context_objects import CLIArgs
from ansible.utils.display import Display

from . import release
from .environment import new_loader
from .messages import Request
from .playbook import EnginesVariables, new_play, new_task


class Audience:
    """The plugins of one run, in a process of their own."""

    def start(self, stdout: str | None, command_line: dict[str, Any]) -> None:
        Display().verbosity = command_line["verbosity"]
        self._loader = new_loader(None)
        # It comes first, or it would read the extra variables a second time.
        self.variables = EnginesVariables(self._loader)
        context.CLIARGS = CLIArgs(command_line)
        self._play = Play()
        self._tasks: dict[int, Any] = {}
        # A play or a task keeps its id through all its starts.
        self._ids: dict[object, str] = {}
        # The engine does this plugin's work. Merely importing it would put its marks into all that others print.
        plugin_loader._PLUGIN_FILTERS["ansible.plugins.callback"] = frozenset({"awx_display"})
        # Ansible insists on a plugin for standard output. If ours is used, its own is muted.
        self.manager = TaskQueueManager(None, self.variables, self._loader, {}, stdout or "minimal")
        self.manager.load_callbacks()
        plugins = release.callback_plugins(self.manager)
        if stdout is None:
            plugins[0].disabled = True
        for plugin in plugins:
            plugin.set_play_context(PlayContext())

    def playbook(self, path: str) -> Any:
        playbook = Playbook(self._loader)
        playbook._file_name = path
        return playbook

    def play(self, label: dict[str, Any]) -> Any:
        self._play, self._tasks = new_play(label, self.variables), {}
        self._play._uuid = self._ids.setdefault(label["number"], self._play._uuid)
        return self._play

    def task(self, label: dict[str, Any]) -> Any:
        if label["id"] not in self._tasks:
            task = self._tasks[label["id"]] = new_task(label, self._play)
            task._uuid = self._ids.setdefault((self._play._uuid, label["node"], label["path"]), task._uuid)
        return self._tasks[label["id"]]

    def handler(self, name: str) -> Any:
        handler = Handler(block=Block(play=self._play))
        handler.name = name
        return handler

    def host(self, name: str) -> Any:
        return Host(name)

    def result(self, report: dict[str, Any]) -> Any:
        task = self.task(report["task"])
        task.delegate_to, task.loop = report.get("delegate"), report.get("loop")
        task.host = Host(report["host"])
        if "ignore_errors" in report:
            task.ignore_errors = report["ignore_errors"]
        fields = {name: getattr(task, name) for name in ("name", "action", "args", "ignore_errors", "tags")}
        return release.task_result(task.host, task, report["result"], fields)

    def included(self, file: dict[str, Any]) -> Any:
        item = {"_ansible_item_label": file["item"]} if file["item"] else {}
        included = IncludedFile(file["name"], {}, item, self.task(file["task"]))
        for host in file["hosts"]:
            included.add_host(Host(host))
        return included

    def stats(self, recap: dict[str, Any]) -> Any:
        stats = AggregateStats()
        stats.custom = recap["custom"]
        for host, tally in recap["hosts"].items():
            stats.processed[host] = 1
            for counter, count in tally.items():
                getattr(stats, counter).update({host: count} if count else {})
        return stats


audience = Audience()


class StartCallbacks(Request):
    stdout: str | None
    command_line: dict[str, Any]

    def answer(self) -> None:
        audience.start(self.stdout, self.command_line)


class Callback(Request):
    """Each subject is an argument. It stands under its kind, which is a method of `Audience`."""

    method: str
    subjects: dict[str, Any]
    options: dict[str, Any]

    def answer(self) -> dict[str, Any] | None:
        """The start of a play gives what the plugins have set in the inventory."""
        arguments = [getattr(audience, kind)(content) for kind, content in self.subjects.items()]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            audience.manager.send_callback(f"v2_{self.method}", *arguments, **self.options)
        if printed.getvalue():
            Display().display(printed.getvalue())
        return audience.variables.amendments() if "play" in self.subjects else None
