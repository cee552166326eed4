"""Runs commands and measures their wall time, CPU time and peak memory. Needs Linux."""

from __future__ import annotations

import ctypes
import os
import re
import resource
import shlex
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

PR_SET_CHILD_SUBREAPER = 36
POLL_SECONDS = 0.002
ORPHAN_SECONDS = 2.0


class ScriptError(Exception):
    """Something cannot be prepared or run. The message names the cause."""


@dataclass(frozen=True)
class Run:
    """A finished command. `cpu` includes its descendants; `peak_bytes`, if it was watched, does not."""

    exit_code: int
    stdout: str
    stderr: str
    wall: float
    cpu: float
    peak_bytes: int | None

    def tail(self) -> str:
        """The end of the output, to quote in a message."""
        return "\n".join((self.stdout + self.stderr).splitlines()[-25:])


def run(
    command: Command,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    *,
    watch_memory: bool = False,
) -> Run:
    """Runs a command to its end. CPU time is right only for one command at a time."""
    _adopt_orphans()
    cpu_before = _cpu_of_children()
    start = time.perf_counter()
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise ScriptError(f"cannot run {command[0]}: {error.strerror}") from error
    watcher = _MemoryWatcher(process.pid)
    if watch_memory:
        watcher.start()
    with process:
        stdout, stderr = process.communicate()
    wall = time.perf_counter() - start
    if watch_memory:
        watcher.join()
    _reap_orphans()
    return Run(process.returncode, stdout, stderr, wall, _cpu_of_children() - cpu_before, watcher.peak_bytes)


def check(command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> Run:
    """Runs a command that must succeed."""
    result = run(command, cwd, env)
    if result.exit_code != 0:
        raise ScriptError(f"`{shlex.join(map(str, command))}` failed:\n{result.tail()}")
    return result


def git(repository: Path, *arguments: str) -> str:
    """Runs git without the user's hooks, signing or line-ending settings."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    return check(["git", *arguments], repository, env).stdout


def commit_all(folder: Path, message: str) -> None:
    """Makes a folder a git repository with one commit, packed as a clone would be."""
    git(folder, "init", "--initial-branch=main")
    git(folder, "config", "user.name", "verdiff")
    git(folder, "config", "user.email", "verdiff@example.invalid")
    # Background upkeep would disturb the timings.
    git(folder, "config", "maintenance.auto", "false")
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--message", message)
    git(folder, "repack", "-adq")
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/exclude").write_text("__pycache__/\n.pytest_cache/\n.coverage\n*.egg-info/\n")


def progress(message: str) -> None:
    """Says what is going on, away from the results on stdout."""
    print(message, file=sys.stderr, flush=True)


class _MemoryWatcher(threading.Thread):
    """Follows one process's VmHWM until it ends. rusage would give its largest descendant's instead."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.status = Path(f"/proc/{pid}/status")
        self.peak_bytes: int | None = None

    def run(self) -> None:
        # The kernel keeps the maximum, so only growth after the last look can be missed.
        try:
            while found := re.search(r"VmHWM:\s*(\d+) kB", self.status.read_text()):
                self.peak_bytes = max(self.peak_bytes or 0, int(found[1]) * 1024)
                time.sleep(POLL_SECONDS)
        except (FileNotFoundError, ProcessLookupError):
            return


def _adopt_orphans() -> None:
    # bubblewrap exits without waiting for its sandbox's first process. Unless that process is adopted and
    # reaped here, the CPU time of everything in the sandbox goes uncounted.
    if sys.platform != "linux" or ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise ScriptError("measuring CPU time needs Linux's PR_SET_CHILD_SUBREAPER")


def _reap_orphans() -> None:
    deadline = time.monotonic() + ORPHAN_SECONDS
    try:
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(POLL_SECONDS)
    except ChildProcessError:
        return
    progress("warning: a command left a process running, so CPU times may be wrong")


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
