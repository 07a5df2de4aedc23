import tempfile
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):  # type: ignore[misc]
    """Sends a file to the host, changes it there, fetches it, and hands it to a module."""

    TRANSFERS_FILES = True

    def run(self, tmp: None = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        if "src" not in self._task.args:
            raise AnsibleActionFail("src is required")
        folder = self._connection._shell.tmpdir
        self._transfer_file(self._find_needle("files", self._task.args["src"]), folder + "in")
        self._low_level_execute_command(f"cat {folder}in - > {folder}out", in_data=b"and more")
        with tempfile.NamedTemporaryFile() as fetched:
            self._connection.fetch_file(folder + "out", fetched.name)
            text = Path(fetched.name).read_text()
        result = self._execute_module("probe", {"text": text}, task_vars=task_vars)
        rendered = self._templar.template([task_vars["nested"], result["template"]])
        return {"text": result["text"], "rendered": rendered, "folder": folder}
