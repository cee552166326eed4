"""Reads the run's plan, and writes its evidence: events, and the map that probes mark.

The map is a shared file with one byte for each probe, so a hit costs one store, adds no frame, and
outlives a crash. A process shares the map of its nearest ancestor that has one. A test runner takes
a map of its own and empties it after each test, which gives the test its children's hits too.
"""

from __future__ import annotations

import builtins
import mmap
import os
import time
from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .protocol import Event, Plan

RUN = os.environ.get("VERDIFF_RUN", "/run/verdiff/run")
MAP_NAME = "__verdiff__"
# The map's first byte says that a test is running. Whatever starts meanwhile is part of that test.
IN_TEST = 0


class Real:
    """System calls as they were at start-up. Tools that fake them look at modules, not at classes."""

    open = os.open
    read = os.read
    write = os.write
    close = os.close
    getpid = os.getpid
    truncate = os.ftruncate
    clock = time.perf_counter


def read(path: str) -> bytes:
    file = Real.open(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: Real.read(file, 1 << 20), b""))
    finally:
        Real.close(file)


class _JsonSettings:
    """What `json` would tell its scanner."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def load(name: str) -> Any:
    """A part of the plan. It is read without `json`, so that a child's imports stay its own."""
    settings: Any = _JsonSettings
    part, _end = make_scanner(settings)(read(f"{RUN}/plan/{name}.json").decode(), 0)
    return part


plan: Plan = load("python")
ROOT = plan["root"]


def relative(path: str) -> str | None:
    """The path from the project's root, if the file is the project's own."""
    if not path.startswith(ROOT + "/") or "/site-packages/" in path[len(ROOT) :]:
        return None
    return path[len(ROOT) + 1 :]


def _encode(value: object) -> str:
    if isinstance(value, str):
        return encode_basestring_ascii(value.encode("utf-8", "replace").decode())
    if isinstance(value, dict):
        return "{" + ",".join([f"{_encode(key)}:{_encode(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, (list, tuple, set)):
        # Most of what is written is hits.
        if {*map(type, value)} == {int}:
            return repr([*value])
        return "[" + ",".join(map(_encode, value)) + "]"
    return "null" if value is None else repr(value).lower()


class Events:
    # Set in the fork that tries a mutant: its tests' results are not the candidate's.
    muted = False
    # The start of the names of this process's files of events.
    prefix = "events"


def append(name: str, line: bytes) -> None:
    # Opened each time: the code under test may close any descriptor, or fork.
    file = Real.open(f"{RUN}/out/{name}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    try:
        while line:
            line = line[Real.write(file, line) :]
    finally:
        Real.close(file)


def emit(event: Event) -> None:
    if not Events.muted:
        append(f"{Events.prefix}-{Real.getpid()}", (_encode(event) + "\n").encode())


def _open_map(pid: int, flags: int) -> mmap.mmap:
    file = Real.open(f"{RUN}/out/hits-{pid}", os.O_RDWR | flags, 0o666)
    try:
        Real.truncate(file, plan["slots"])
        return mmap.mmap(file, plan["slots"])
    finally:
        Real.close(file)


def _inherited_map() -> mmap.mmap | None:
    pid = os.getppid()
    while pid > 1:
        try:
            return _open_map(pid, 0)
        except FileNotFoundError:
            try:
                pid = int(read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[1])
            except OSError:
                break
    return None


class Hits:
    def __init__(self) -> None:
        self.owner = 0
        self.before_drain: list[Callable[[], None]] = []
        inherited = _inherited_map()
        if inherited is None:
            self.claim()
        else:
            self.use(inherited)

    def use(self, shared: mmap.mmap) -> None:
        self.map = shared
        setattr(builtins, MAP_NAME, shared)

    def claim(self) -> None:
        """Gives this process a map of its own."""
        if self.owner != Real.getpid():
            self.owner = Real.getpid()
            self.use(_open_map(self.owner, os.O_CREAT))
            if plan["switchedOn"]:
                self.map[plan["switchedOn"]] = 1

    def in_test(self) -> bool:
        return self.map[IN_TEST] == 1

    def drain(self) -> list[int]:
        """The probes that were hit since the last call."""
        for flush in self.before_drain:
            flush()
        found = []
        shared = self.map
        end = plan["firstSwitch"]
        slot = shared.find(b"\1", 1, end)
        while slot > 0:
            shared[slot] = 0
            found.append(slot)
            slot = shared.find(b"\1", slot + 1, end)
        return found


hits = Hits()
