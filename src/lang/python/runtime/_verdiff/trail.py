"""Follows the ways in which one test can bear on another, for `--reuse`.

It reports what ran for more than one test, which tests started processes, and what each test left behind, in
memory or on disk.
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
    state = State()
    # The file and the class of the latest test.
    group = ""
    is_partial = False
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
    # Between two tests of one class, nothing runs that could alter the state.
    group = f"{test.file} {(test.name or '').rpartition('::')[0]}"
    if group != Current.group:
        Current.group = group
        _settle_shared()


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
    if Current.test is not None and (place := Current.state.settle()):
        _report_left_behind(place)


def _settle_shared() -> None:
    """What shared set-up alters is no test's doing. But a whole run says which test to ask for to get it."""
    is_first = not Current.state.modules
    if (place := Current.state.settle()) and not Current.is_partial and not is_first:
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
    Current.state.share(fixture, f"the fixture {name}", value)
    _settle_shared()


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
            Current.state.add_modules([spec.name])

    # Warnings pass over the frames of that file when they name who imported a module.
    load_for_all.__code__ = load_for_all.__code__.replace(co_filename=load.__code__.co_filename)
    vars(_bootstrap)["_load_unlocked"] = load_for_all


def _note_process() -> None:
    if Current.test is not None and not Current.shared:
        emit({"event": "opaque", "file": Current.test.file, "name": Current.test.name})
    elif any(watch.callers()):
        emit({"event": "opaque", "file": None, "name": None})


def _note_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event in TEMPORARY_EVENTS:
        Current.private.append(os.path.abspath(os.fsdecode(arguments[0])))
    elif event == "os.rename":
        _note_file("os.remove", arguments)
        _note_file("os.link", arguments)
    elif path := altered_path(event, arguments):
        # pytest's own are `pytest-of-USER/pytest-0/.lock` and, for each `tmp_path`, a folder beside that.
        depth = len(path.partition("/pytest-of-")[2].split("/")) if "/pytest-of-" in path else None
        if depth == 3 and event == "os.mkdir":
            Current.private.append(path)
        elif (depth is None or depth > 3) and (event != "os.mkdir" or not os.path.lexists(path)):
            Current.altered.setdefault(path, os.path.lexists(path))


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in PROCESS_EVENTS:
        _note_process()
    elif Current.test is not None and not Current.fixtures:
        _note_file(event, arguments)


def install(*, is_partial: bool) -> None:
    Current.is_partial = is_partial
    _follow_imports()
    sys.addaudithook(_on_event)
    watch.report_source_as_text()
