"""Notices what probes cannot: files opened, variables missed, what is loaded, and uncaught errors."""

from __future__ import annotations

import atexit
import os
import sys

from . import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any

INSTALL_AS_EDITABLE = (
    "Install the project in editable mode (pip install -e .), so that its tests load the checkout."
)

# As the process found it, before a runner or the project added anything.
environment_at_start = dict(os.environ)
# Dropped variables that the project asked for, since the runner last took them.
asked: set[str] = set()

_started_in = os.getcwd() if record.plan["modules"] else ""
_dropped = {os.fsencode(name) for name in record.plan["dropped"]}
_watched = record.plan["watched"]
_watched_names = {path.rpartition("/")[2] for path in _watched}
_reported: set[tuple[str, ...]] = set()


def callers() -> Iterator[str]:
    """The project's files on the stack, back to the nearest import."""
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and "importlib._bootstrap" not in frame.f_code.co_filename:
        if path := record.relative(frame.f_code.co_filename):
            yield path
        frame = frame.f_back


def _report_opened(file: str, caller: str) -> None:
    if (file, caller) not in _reported:
        _reported.add((file, caller))
        record.emit({"event": "opened", "file": file, "by": caller})


def _on_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int):
        return
    path = os.fsdecode(arguments[0])
    if path.rpartition("/")[2] not in _watched_names:
        return
    file = record.relative(os.path.realpath(path))
    if file is not None and file in _watched:
        for caller in callers():
            # What a build script reads, such as a README, goes into the package's description.
            if caller.rpartition("/")[2] != "setup.py":
                _report_opened(file, caller)


class _Variables(dict):  # type: ignore[type-arg]
    def __missing__(self, name: bytes) -> bytes:
        if name in _dropped and any(callers()):
            asked.add(os.fsdecode(name))
        raise KeyError(name)


def _is_in_another_member(path: str, changed: str) -> bool:
    """Two members of a workspace may have packages of one name, and each runs in its own folder."""
    member, loaded = record.relative(_started_in + "/"), record.relative(path)
    return bool(member and loaded and loaded.startswith(member) and not changed.startswith(member))


def report_other_copies() -> None:
    for module in record.plan["modules"]:
        file = module["file"]
        tail = module["tail"]
        try:
            path = object.__getattribute__(sys.modules[module["name"]], "__dict__")["__file__"]
            if not path.endswith("/" + tail) or os.path.samefile(path, f"{record.ROOT}/{file}"):
                continue
            if _is_in_another_member(path, file):
                continue
            # A lone module may merely share its name with an installed one.
            if "/" in tail or os.path.getsize(path) == module["baseSize"]:
                record.emit({"event": "otherCopy", "file": file, "path": path, "cure": INSTALL_AS_EDITABLE})
        except (KeyError, AttributeError, OSError):
            continue


def _is_loaded_from_a_package(name: str) -> bool:
    """The project may have a module of the same name."""
    try:
        path = object.__getattribute__(sys.modules[name], "__dict__")["__file__"]
    except (KeyError, AttributeError):
        return False
    return isinstance(path, str) and record.relative(path) is None


def report_packages() -> None:
    packages = record.plan["packages"].items()
    if loaded := [name for name, modules in packages if any(map(_is_loaded_from_a_package, modules))]:
        record.emit({"event": "loaded", "packages": loaded})


def _at_exit() -> None:
    report_other_copies()
    report_packages()
    error = getattr(sys, "last_value", None)
    if error is None or record.hits.in_test():
        return
    import traceback

    from . import failures

    files = [record.relative(frame.filename) for frame in traceback.extract_tb(error.__traceback__)]
    if own := [file for file in files if file]:
        text = "".join(traceback.format_exception(type(error), error, error.__traceback__))
        record.emit({"event": "uncaught", "file": own[-1], "failure": failures.of_loading(text, error)})


def report_source_as_text() -> None:
    """Has the project's own reading of any file of its source reported, which a later change may edit."""

    def on_open(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path = os.fsdecode(arguments[0])
            file = record.relative(os.path.realpath(path)) if path.endswith(".py") else None
            if file is not None and (caller := next(callers(), None)):
                _report_opened(file, caller)

    sys.addaudithook(on_open)


def install() -> None:
    atexit.register(_at_exit)
    if _watched:
        sys.addaudithook(_on_open)
    if _dropped:
        variables = _Variables(vars(os.environ)["_data"])
        vars(os.environ)["_data"] = vars(os.environb)["_data"] = variables
