"""Takes the bridge's package from the engine, and runs it from memory."""

import sys

# The working directory is first on the path of `python -c`, and anything may lie there.
sys.path[:] = [entry for entry in sys.path if entry not in ("", ".")]

import gc
import json
import os
import socket
import types

# What is imported now stays for good, so looking for garbage in it is wasted.
gc.disable()
control = socket.socket(fileno=os.dup(0))
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
package = sys.modules["understudy_bridge"] = types.ModuleType("understudy_bridge")
package.__path__ = []
for name, source in json.loads(control.recv(int(sys.argv[1]), socket.MSG_WAITALL)):
    module = types.ModuleType(f"{package.__name__}.{name}")
    module.__package__ = package.__name__
    sys.modules[module.__name__] = module
    setattr(package, name, module)
    exec(compile(source, f"<{module.__name__}>", "exec"), vars(module))
package.server.serve(control)
