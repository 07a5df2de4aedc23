import time
from typing import Any

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):  # type: ignore[misc]
    """With `async` it starts a job and polls it. Otherwise it finds out who it is."""

    _supports_async = True

    def run(self, tmp: object = None, task_vars: Any = None) -> dict[str, Any]:
        if self._task.async_val:
            job = self._execute_module("ping", {}, task_vars=task_vars, wrap_async=True)
            asked = {"jid": job["ansible_job_id"], "mode": "status", "_async_dir": "~/.ansible_async"}
            while not job.get("finished"):
                time.sleep(0.1)
                job = self._execute_module("ansible.builtin.async_status", asked, task_vars=task_vars)
            return {"job": job}
        runs = [self._low_level_execute_command("id -un", sudoable=it) for it in (True, False)]
        return {"users": [run["stdout"].strip() for run in runs], "home": self._remote_expand_user("~/a")}
