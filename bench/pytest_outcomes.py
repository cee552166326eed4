"""A pytest plugin that writes each test's outcome to the JSON file named by `--outcomes`.

It is the reference for verdiff's counts, so it shares no code with verdiff's own runtime. An outcome is
`passed`, `failed`, `skipped` or `expectedFailures`. An xfail test that passes is an expected failure, a
module that is skipped at collection is one skip, and a subtest counts only by failing its test.
"""

from __future__ import annotations

import json
from pathlib import Path

import pytest

_outcomes: dict[str, str] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--outcomes", metavar="FILE", help="write each test's outcome to this JSON file")


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if not report.passed:
        _outcomes[report.nodeid] = report.outcome


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed:
        _outcomes[report.nodeid] = "failed"
    elif isinstance(report, pytest.SubtestReport):
        return
    elif hasattr(report, "wasxfail"):
        _outcomes.setdefault(report.nodeid, "expectedFailures")
    elif report.skipped or report.when == "call":
        _outcomes.setdefault(report.nodeid, report.outcome)


def pytest_sessionfinish(session: pytest.Session) -> None:
    Path(session.config.getoption("--outcomes")).write_text(json.dumps(_outcomes), encoding="utf-8")
