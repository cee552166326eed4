"""Reads from the interpreter's audit events what code does outside its own process."""

from __future__ import annotations

import os
from typing import Any

from . import record

PROCESS_EVENTS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "os.forkpty"))
# For each event that alters a file or a folder, the argument that names it.
FILE_EVENTS = {
    **dict.fromkeys(
        ("open", "os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.truncate", "sqlite3.connect"), 0
    ),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 1),
}
WRITING = os.O_WRONLY | os.O_RDWR
# No test reads what is written there.
IDLE_FOLDERS = ("/dev/", "/proc/", f"{record.RUN}/out/", "/__pycache__", "/.hypothesis")


def altered_path(event: str, arguments: tuple[Any, ...]) -> str | None:
    """The absolute path that the event writes, makes or removes, if any test could notice that."""
    if event not in FILE_EVENTS or (event == "open" and not arguments[2] & WRITING):
        return None
    target = arguments[FILE_EVENTS[event]]
    if not isinstance(target, (str, bytes, os.PathLike)) or target == ":memory:":
        return None
    path = os.path.abspath(os.fsdecode(target))
    return None if any(folder in path for folder in IDLE_FOLDERS) else path
