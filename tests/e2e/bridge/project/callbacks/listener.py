from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "listener"

    def v2_runner_on_ok(self, result: Any) -> None:
        task, host = result._task.get_name(), result._host.get_name()
        self._display.display(f"heard {task} on {host}: {result._result.get('msg')}")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._display.display(f"heard a failure, {'ignored' if ignore_errors else 'fatal'}")

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self._display.display(f"heard {stats.summarize('localhost')['ok']} ok")
