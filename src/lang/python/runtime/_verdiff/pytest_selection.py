"""Tells whether anything but the project's committed settings chose a pytest session's tests."""

from __future__ import annotations

import os
import re
import shlex
from types import SimpleNamespace
from typing import Any

import pytest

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
            if not option["value"]:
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
    if str(config.invocation_params.dir) != record.ROOT:
        signals.append(f"pytest started in {session.project_path(config.invocation_params.dir)}")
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


class _Unheard:
    """The session's configuration, with no plugin told what is deselected."""

    hook = SimpleNamespace(pytest_deselected=lambda items: None)

    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    def __getattr__(self, name: str) -> Any:
        return getattr(self.config, name)


def left_out_by_markers(dropped: list[pytest.Item], config: pytest.Config) -> set[pytest.Item]:
    from _pytest.mark import deselect_by_mark

    kept = list(dropped)
    unheard: Any = _Unheard(config)
    deselect_by_mark(kept, unheard)
    return set(dropped) - set(kept)
