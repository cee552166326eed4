"""Tells whether anything but the project's committed settings chose a pytest session's tests."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from types import SimpleNamespace
from typing import Any

import pytest
from _pytest import mark

from . import record, session

# Any other argument costs a separate collection run, never a verdict.
HARMLESS_ALONE = re.compile(
    r"-[qvsxl]+|-r\w+|--(quiet|verbose|exitfirst|showlocals|no-header|no-summary|disable-warnings"
    r"|strict-markers|strict-config|cache-clear|no-cov|cov|cov-branch|cov-append|full-trace)"
)
HARMLESS_WITH_VALUE = re.compile(
    r"(-[nW]|--(tb|color|capture|maxfail|durations|durations-min|junit-?xml|numprocesses|dist|timeout"
    r"|basetemp|cov|cov-report|cov-config|cov-fail-under))(?:=|(?<=^-.)|$)(?P<value>.*)"
)


def _choosing(arguments: list[str]) -> list[str]:
    """The arguments that may choose tests."""
    suspects = []
    rest = iter(arguments)
    for argument in rest:
        if HARMLESS_ALONE.fullmatch(argument):
            continue
        if option := HARMLESS_WITH_VALUE.fullmatch(argument):
            # `--cov-report=` has its value, an empty one.
            if not option["value"] and not argument.endswith("="):
                next(rest, None)
        else:
            suspects.append(argument)
    return suspects


def outside_choices(config: pytest.Config) -> list[str]:
    """Each way in which the session was started that may have chosen its tests."""
    signals = []
    if arguments := _choosing([str(argument) for argument in config.invocation_params.args]):
        signals.append(f"pytest was given `{shlex.join(arguments)}`")
    if arguments := _choosing(shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))):
        signals.append(f"PYTEST_ADDOPTS holds `{shlex.join(arguments)}`")
    if plugins := os.environ.get("PYTEST_PLUGINS"):
        signals.append(f"PYTEST_PLUGINS holds `{plugins}`")
    if str(config.invocation_params.dir) != record.ROOT:
        signals.append(f"pytest started in {session.project_path(config.invocation_params.dir)}")
    settings = getattr(config, "inipath", None)
    # The test plan is the last thing written before the command starts.
    if settings and os.stat(settings).st_ctime_ns > os.stat(f"{record.RUN}/plan/tests.json").st_ctime_ns:
        signals.append(f"the command wrote {session.project_path(settings)}")
    if config.invocation_params.plugins:
        signals.append("pytest was started with plugins of the caller's")
    if config.getoption("lf", False) or config.getoption("stepwise", False):
        signals.append("pytest chose tests by an earlier run's failures")
    if variables := session.added_variables():
        signals.append(f"the command set {', '.join(sorted(variables))}")
    return signals


def committed_filters(config: pytest.Config) -> list[str]:
    options = config.getini("addopts")
    if any(re.match(r"-[qvsx]*k|--(deselect|co$|collect-?only|setup-)", option) for option in options):
        return [f"the pytest settings add `{shlex.join(options)}`"]
    return []


def left_out_by_paths(config: pytest.Config, collected: set[str]) -> int:
    """The number of test files that the committed discovery paths pass over."""
    if not (config.getini("testpaths") or config.getoption("ignore") or config.getoption("ignore_glob")):
        return 0

    def matches(name: str, setting: str) -> bool:
        return any(fnmatchcase(name, glob) for glob in config.getini(setting))

    count = 0
    for folder, folders, files in os.walk(record.ROOT):
        is_environment = "pyvenv.cfg" in files or "conda-meta" in folders
        folders[:] = [name for name in folders if not is_environment and not matches(name, "norecursedirs")]
        named = [name for name in files if name.endswith(".py") and matches(name, "python_files")]
        count += sum(session.project_path(os.path.join(folder, name)) not in collected for name in named)
    return count


def switch_off(markers: list[pytest.Mark]) -> bool:
    return any(marker.name in ("skip", "skipif", "xfail") for marker in markers)


@contextmanager
def noting_markers() -> Iterator[set[pytest.Item]]:
    """Gathers what pytest drops for its markers, which spares evaluating them a second time."""
    dropped: set[pytest.Item] = set()
    deselect = mark.deselect_by_mark

    def noted(items: list[pytest.Item], config: pytest.Config) -> None:
        before = set(items)
        deselect(items, config)
        dropped.update(before.difference(items))

    mark.deselect_by_mark = noted
    try:
        yield dropped
    finally:
        mark.deselect_by_mark = deselect


class _Unheard:
    """The session's configuration, with no plugin told what is deselected."""

    hook = SimpleNamespace(pytest_deselected=lambda items: None)

    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    def __getattr__(self, name: str) -> Any:
        return getattr(self.config, name)


def left_out_by_markers(dropped: list[pytest.Item], config: pytest.Config) -> set[pytest.Item]:
    kept = list(dropped)
    unheard: Any = _Unheard(config)
    mark.deselect_by_mark(kept, unheard)
    return set(dropped) - set(kept)
