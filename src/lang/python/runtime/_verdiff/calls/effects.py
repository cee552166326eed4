"""Sees what else a call does: the files that it writes, its output, and whom it calls back."""

from __future__ import annotations

import os
import random
import sys
import threading
import types
from typing import TYPE_CHECKING, Any

from .. import record
from .kinds import is_a
from .texts import shortened, show

if TYPE_CHECKING:
    from .observation import Observation

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
NO_EFFECTS = ("/dev/", record.RUN)
# The audit events that a call on a made-up input must not get past.
FORBIDDEN = (
    *("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.link", "os.symlink", "os.truncate", "os.chmod"),
    *("os.chown", "os.utime", "os.kill", "os.killpg", "os.fork", "os.exec", "os.system", "os.posix_spawn"),
    *("subprocess.Popen", "socket.connect", "socket.bind", "socket.sendto", "sqlite3.connect"),
)
MOST_CALLBACKS = 12


class Forbidden(BaseException):
    """Ends a nearby call that is about to have an effect."""


class Stack(threading.local):
    """The watched calls that are under way, outermost first. One that is not recorded is None."""

    def __init__(self) -> None:
        self.calls: list[Observation | None] = []

    def recorded(self) -> list[Observation]:
        return [call for call in self.calls if call is not None]


stack = Stack()


class Guard:
    is_on = False
    was_tripped = False


class Looking:
    """While values are taken apart, what runs is none of the test's doing, and is not followed."""

    depth = 0

    def __enter__(self) -> None:
        Looking.depth += 1
        self.was_profiling = sys.getprofile() is profile
        if self.was_profiling:
            sys.setprofile(None)

    def __exit__(self, *_: object) -> None:
        Looking.depth -= 1
        if self.was_profiling:
            sys.setprofile(profile)


class Effects:
    """Those of one call."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self.files: set[str] = set()
        self.output: list[str] = []
        functions = {
            path: getattr(value, "__func__", value)
            for path, value in arguments.items()
            if is_a(value, types.FunctionType, types.MethodType)
        }
        self.callbacks = {
            function.__code__: path for path, function in functions.items() if hasattr(function, "__code__")
        }
        # Each call counts once, as a function that only computes may be asked any number of times.
        self.called_back: dict[str, set[str]] = {path: set() for path in self.callbacks.values()}

    def as_leaves(self) -> dict[str, str]:
        leaves = {"the output": shortened(repr("".join(self.output)))} if self.output else {}
        for path, calls in self.called_back.items():
            leaves[f"the record of calls to `{path}`"] = shortened(" ".join(sorted(calls)) or "none")
        for file in self.files:
            if os.path.isfile(file):
                # The name of a temporary folder is never the same twice.
                name = shortened(os.path.basename(file))
                leaves[f"the file `{name}`"] = shortened(repr(record.read(file).decode("utf-8", "replace")))
        return leaves


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and stack.calls and is_a(arguments[0], str, bytes, os.PathLike):
        file = os.path.abspath(os.fsdecode(arguments[0]))
        is_effect = (
            not file.startswith(NO_EFFECTS) and not file.endswith(".log") and "__pycache__" not in file
        )
        if arguments[2] & WRITING and (is_effect or Guard.is_on):
            _stop_if_guarded()
            for call in stack.recorded():
                call.effects.files.add(file)
    elif Guard.is_on and event in FORBIDDEN:
        _stop_if_guarded()
    elif event in ("os.rename", "os.link"):
        for call in stack.recorded():
            call.effects.files.add(os.path.abspath(os.fsdecode(arguments[1])))


def _stop_if_guarded() -> None:
    if Guard.is_on:
        Guard.was_tripped = True
        raise Forbidden


def profile(frame: types.FrameType, event: str, _: object) -> None:
    """Sees a call to what the caller handed in, which so stays the very object that it was."""
    for call in stack.recorded() if event == "call" else ():
        path = call.effects.callbacks.get(frame.f_code)
        if path is not None and len(call.effects.called_back[path]) < MOST_CALLBACKS:
            given = {
                name: value for name, value in frame.f_locals.items() if name in frame.f_code.co_varnames
            }
            shown = [f"{name}={show(value)}" for name, value in given.items() if name != "self"]
            call.effects.called_back[path].add(f"({', '.join(shown)})")


class NotedOutput:
    """Stands in for `sys.stdout` while a recorded call runs."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def write(self, text: str) -> Any:
        for call in stack.recorded():
            call.effects.output.append(str(text))
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


class Chance:
    """Two ways to draw may leave the generator in one state, so draws of whole numbers are counted too."""

    whole_draws = 0

    @classmethod
    def position(cls) -> tuple[object, int]:
        return random.getstate()[1], cls.whole_draws


def _count_whole_draws() -> None:
    generator = random.seed.__self__  # type: ignore[attr-defined]
    draw = generator.getrandbits

    def counted(bits: int) -> Any:
        Chance.whole_draws += 1
        return draw(bits)

    generator.getrandbits = counted


def install() -> None:
    _count_whole_draws()
    # Each stand-in adds a frame.
    sys.setrecursionlimit(2 * sys.getrecursionlimit() + 100)
    sys.addaudithook(_audit)
