"""Follows the ways in which one test can bear on another, for `--reuse`.

A whole run says what ran for more than one test, and which tests started processes. A part of a suite also
says what each test left behind, in memory or on disk.
"""

from __future__ import annotations

import os
import sys
from importlib import _bootstrap
from typing import TYPE_CHECKING, Any

from . import record, watch
from .effects_on_disk import PROCESS_EVENTS, altered_path
from .record import emit, hits
from .state import State

if TYPE_CHECKING:
    from .session import Test

TEMPORARY_EVENTS = ("tempfile.mkdtemp", "tempfile.mkstemp")


class Current:
    test: Test | None = None
    # Absent in a whole run.
    state: State | None = None
    # For each stretch under way that serves more than one test, the hits from before it.
    shared: list[list[int]] = []  # noqa: RUF012
    # How many of those are a fixture's set-up or tear-down.
    fixtures = 0
    # The paths that the running test altered, each with whether it existed before.
    altered: dict[str, bool] = {}  # noqa: RUF012
    # The temporary files and folders that the running test made for itself.
    private: list[str] = []  # noqa: RUF012


def begin_test(test: Test) -> None:
    Current.test = test
    Current.altered.clear()
    Current.private.clear()
    if Current.state is not None:
        Current.state.settle()


def end_test() -> None:
    _report_changes()
    private = tuple(Current.private)
    for path, existed in sorted(Current.altered.items()):
        if not path.startswith(private) and (existed or os.path.lexists(path)):
            _report_left_behind(record.relative(path) or path)
            break
    Current.test = None


def _report_left_behind(place: str) -> None:
    if (test := Current.test) is not None:
        emit({"event": "leftBehind", "file": test.file, "name": test.name, "place": place})


def _report_changes() -> None:
    if Current.state is not None and Current.test is not None and (place := Current.state.settle()):
        _report_left_behind(place)


def _begin_shared() -> None:
    Current.shared.append(hits.drain())


def _end_shared() -> None:
    """Reports the stretch's hits, and puts all of them back for whoever counts the test's."""
    own = hits.drain()
    if own:
        emit({"event": "lasting", "hits": own})
    for slot in own + Current.shared.pop():
        hits.map[slot] = 1


def begin_fixture() -> None:
    """A shared fixture's set-up or tear-down begins. What it alters is not the running test's doing."""
    _report_changes()
    _begin_shared()
    Current.fixtures += 1


def end_fixture(fixture: object, name: str, value: object) -> None:
    """`value` is what the fixture's users get, or None once it is torn down."""
    Current.fixtures -= 1
    _end_shared()
    if Current.state is not None:
        Current.state.share(fixture, f"the fixture {name}", value)


def _follow_imports() -> None:
    """A module that one test loads stays loaded for the next."""
    load = vars(_bootstrap)["_load_unlocked"]

    def load_for_all(spec: Any) -> Any:
        if Current.test is None:
            return load(spec)
        _begin_shared()
        try:
            return load(spec)
        finally:
            _end_shared()
            if Current.state is not None:
                Current.state.add_module(spec.name)

    # Warnings pass over the frames of that file when they name who imported a module.
    load_for_all.__code__ = load_for_all.__code__.replace(co_filename=load.__code__.co_filename)
    vars(_bootstrap)["_load_unlocked"] = load_for_all


def _note_process() -> None:
    if Current.test is not None and not Current.shared:
        emit({"event": "startedProcess", "file": Current.test.file, "name": Current.test.name})
    elif any(watch.callers()):
        emit({"event": "startedProcess", "file": None, "name": None})


def _note_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event in TEMPORARY_EVENTS:
        Current.private.append(os.path.abspath(os.fsdecode(arguments[0])))
    elif path := altered_path(event, arguments):
        # Below that folder pytest has one for the session, and in it one for each `tmp_path`.
        _, is_pytests, below = path.partition("/pytest-of-")
        if is_pytests and below.count("/") < 2:
            return
        if is_pytests and below.count("/") == 2 and event in ("os.mkdir", "os.symlink"):
            Current.private.append(path)
        elif event != "os.mkdir" or not os.path.lexists(path):
            Current.altered.setdefault(path, os.path.lexists(path))


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in PROCESS_EVENTS:
        _note_process()
    elif Current.state is not None and Current.test is not None and not Current.fixtures:
        _note_file(event, arguments)


def install(*, is_partial: bool) -> None:
    Current.state = State() if is_partial else None
    _follow_imports()
    sys.addaudithook(_on_event)
    watch.report_source_as_text()
