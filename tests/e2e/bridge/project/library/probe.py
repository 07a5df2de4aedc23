#!/usr/bin/python
"""Reports what it sees, or misbehaves in the way that it is told to."""

import importlib.util
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from ansible.module_utils import basic
from ansible.module_utils.common.respawn import has_respawned, respawn_module
from ansible.module_utils.greeting import GREETING


def main() -> None:
    options = {"act": {}, "text": {}, "path": {}, "secret": {"no_log": True}}
    module = basic.AnsibleModule(options, supports_check_mode=True)
    act = module.params["act"]
    if act == "raise":
        raise ValueError("boom")
    if act == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if act == "kill_parent":
        os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)
    if act == "hang":
        Path(module.params["path"]).write_text(str(os.getpid()))
        time.sleep(600)
    if act == "daemon":
        subprocess.Popen(["sleep", "20"])
    if act == "respawn" and not has_respawned():
        respawn_module(sys.executable)
    if act == "warn":
        module.warn("be careful")
    runs = vars(basic)["probe_runs"] = vars(basic).get("probe_runs", 0) + 1
    module.exit_json(
        runs=runs,
        greeting=GREETING,
        text=module.params["text"],
        secret=module.params["secret"],
        template="{{ 6 * 7 }}",
        check=module.check_mode,
        colour=os.environ.get("COLOUR"),
        has_late=importlib.util.find_spec("late") is not None,
        parent=os.getppid(),
        user=os.geteuid(),
    )


main()
