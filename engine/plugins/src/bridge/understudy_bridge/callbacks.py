"""Callback plugins. The engine's events become the objects that they expect."""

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
from ansible.playbook.task import Task
from ansible.plugins import loader as plugin_loader
from ansible.utils.context_objects import CLIArgs
from ansible.utils.display import Display

from . import release
from .environment import new_loader
from .messages import Request


class LabelledTask(Task):  # type: ignore[misc]
    path = ""

    def get_path(self) -> str:
        return self.path


class Audience:
    """The plugins of one run, in a process of their own."""

    def start(self, stdout: str | None, verbosity: int) -> None:
        Display().verbosity = verbosity
        context.CLIARGS = CLIArgs({"check": False, "diff": False, "verbosity": verbosity})
        self._loader = new_loader(None)
        self._play = Play()
        self._tasks: dict[int, Any] = {}
        # The engine does this plugin's work. Merely importing it would put its marks into all that others print.
        plugin_loader._PLUGIN_FILTERS["ansible.plugins.callback"] = frozenset({"awx_display"})
        # Ansible insists on a plugin for standard output. If ours is used, its own is muted.
        self.manager = TaskQueueManager(None, None, self._loader, {}, stdout or "minimal")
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
        self._play, self._tasks = Play(), {}
        for name in ("name", "hosts", "check_mode", "strategy"):
            setattr(self._play, name, label[name])
        self._play.get_path = lambda: label["path"]
        return self._play

    def task(self, label: dict[str, Any]) -> Any:
        if label["id"] not in self._tasks:
            task = self._tasks[label["id"]] = LabelledTask(block=Block(play=self._play))
            for name in ("name", "action", "check_mode", "path"):
                setattr(task, name, label[name])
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
        return release.task_result(Host(report["host"]), task, report["result"])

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
    verbosity: int

    def answer(self) -> None:
        audience.start(self.stdout, self.verbosity)


class Callback(Request):
    """Each subject is an argument. It stands under its kind, which is a method of `Audience`."""

    method: str
    subjects: dict[str, Any]
    options: dict[str, Any]

    def answer(self) -> None:
        arguments = [getattr(audience, kind)(content) for kind, content in self.subjects.items()]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            audience.manager.send_callback(f"v2_{self.method}", *arguments, **self.options)
        if printed.getvalue():
            Display().display(printed.getvalue())
