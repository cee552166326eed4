"""What all runner adapters share: which tests to run, and the events that say how they went."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from . import record, strays, watch
from .record import Real, emit, hits

MESSAGE_LIMIT = 4000
# How pytest and unittest both say that they were given no tests.
NO_TESTS_CODE = 5
# Shells, make, readline and the runners set these. None of them chooses tests.
HARMLESS_VARIABLES = (
    *("_", "PWD", "OLDPWD", "SHLVL", "LC_CTYPE", "PATH", "VIRTUAL_ENV", "MAKE*", "MFLAGS", "UV", "UV_*"),
    *("PYTHONPATH", "PYTHONWARNINGS", "PYTHONDONTWRITEBYTECODE", "PYTEST_ADDOPTS", "PYTEST_VERSION"),
    *("PYTEST_XDIST_*", "COV_CORE_*", "COVERAGE_*", "PYENV_*", "COLUMNS", "LINES", "*_COLOR", "PY_COLORS"),
)

orders = record.load("tests")
_only: dict[str, set[str] | None] | None = None
if orders["only"] is not None:
    _only = {file: None if names is None else set(names) for file, names in orders["only"].items()}


class Test(NamedTuple):
    """`id` is what the runner calls the test. The rest names it alike under every runner."""

    id: str
    file: str
    name: str = ""
    row: str | None = None
    doctest: bool = False


def project_path(path: object) -> str:
    return os.path.relpath(str(path), record.ROOT)


def key_name(file: str, dotted: str) -> str:
    """A test's name as users write it after its file. That of a text file keeps its dots."""
    return dotted.replace(".", "::") if file.endswith(".py") else dotted


def is_partial() -> bool:
    """Whether verdiff asked for some tests only."""
    return _only is not None


def _ids(file: str, name: str, row: str | None) -> Iterator[str]:
    """What pytest and unittest call the test, and each folder, file and class that holds it."""
    folders, inner = file.split("/"), name.split("::")
    for count in range(1, len(folders)):
        yield from ("/".join(folders[:count]) + end for end in ("", "/"))
    yield file
    yield from ("::".join([file, *inner[:count]]) for count in range(1, len(inner) + 1))
    if row is not None:
        yield f"{'::'.join([file, *inner])}[{row}]"
    # unittest's ids start at whichever folder discovery did.
    dotted = [*folders[:-1], folders[-1].removesuffix(".py"), *inner]
    for start in range(len(folders)):
        ends = range(max(len(folders), start + 2), len(dotted) + 1)
        yield from (".".join(dotted[start:end]) for end in ends)


def is_excluded(file: str, name: str = "", row: str | None = None) -> bool:
    globs = orders["exclude"]
    return any(it == glob or fnmatchcase(it, glob) for glob in globs for it in _ids(file, name, row))


def wants_file(file: str) -> bool:
    return _only is None or file in _only


def wants(test: Test) -> bool:
    if _only is None:
        return True
    names = _only.get(test.file, set())
    return names is None or test.name in names


def added_variables() -> dict[str, str]:
    """What the command put into the environment."""
    return {
        name: value
        for name, value in watch.environment_at_start.items()
        if name not in orders["variables"] and not any(fnmatchcase(name, it) for it in HARMLESS_VARIABLES)
    }


def begin(runner: str, signals: list[str]) -> None:
    hits.claim()
    needed = {
        name: os.environ[name] for name in ("PYTHONPATH", "DJANGO_SETTINGS_MODULE") if name in os.environ
    }
    emit(
        "begin",
        language="Python",
        runner=runner,
        signals=signals,
        needed=needed,
        added=added_variables(),
        noTestsCode=NO_TESTS_CODE,
    )


def found(tests: Iterable[Test], whole: bool, left_out: int) -> None:
    """Reports what the runner collected. `whole` means that nothing but the base's settings chose it."""
    names = [(test.file, test.name, test.row) for test in tests]
    emit("found", language="Python", tests=names, whole=whole, leftOut=left_out)


def end() -> None:
    between_tests()
    watch.report_other_copies()
    emit("end")


def _report_without_witness(slots: list[int]) -> list[int]:
    if slots:
        emit("outside", hits=slots, asked=())
    return slots


def between_tests() -> list[int]:
    """Reports, and returns, the hits that belong to no test."""
    _report_without_witness(strays.drain())
    outside = hits.drain()
    if outside or watch.asked:
        emit("outside", hits=outside, asked=watch.asked)
        watch.asked.clear()
    return outside


def unwitnessed() -> list[int]:
    """Reports, and returns, the latest hits as ones that are not the running test's."""
    return _report_without_witness(hits.drain())


class Attempt:
    """One execution of one test. Until it is finished, the evidence shows the test as crashed."""

    def __init__(self, test: Test, is_test: bool = True) -> None:
        between_tests()
        self.test = test
        self.outcome = "notRun"
        self.message = ""
        self.by_assertion = False
        self.hits: set[int] = set()
        # The threads that are not this test's own.
        self.other_threads = strays.running()
        emit("start", **test._asdict())
        hits.map[record.IN_TEST] = 1
        self.is_test = is_test
        self.started = Real.clock()

    def settle(self, outcome: str, message: str = "", by_assertion: bool = False) -> None:
        """Takes one of a test's several results. The worst stands, with its first message."""
        order = ("notRun", "passed", "skipped", "expectedFailure", "failed", "uncollectable")
        if order.index(outcome) > order.index(self.outcome):
            self.outcome, self.message = outcome, message
        self.by_assertion |= by_assertion

    def end_subtest(self, counts: bool) -> None:
        """What a skipped subtest executed has no witness, though the rest of its test may pass."""
        if counts:
            self.hits.update(hits.drain())
        else:
            unwitnessed()

    def add_late_hits(self, late: list[int]) -> None:
        """Reports the finished test again, with what its shared fixtures ran as they were torn down."""
        emit("start", **self.test._asdict())
        self.hits.update(late)
        self._report()

    def finish(self) -> None:
        self.seconds = round(Real.clock() - self.started, 6)
        if not self.is_test:
            between_tests()
        elif self.outcome != "passed":
            strays.add_all_but(self.other_threads)
        self.hits.update(hits.drain())
        hits.map[record.IN_TEST] = 0
        self._report()

    def _report(self) -> None:
        emit(
            "finish",
            outcome=self.outcome,
            seconds=self.seconds,
            message=self.message[-MESSAGE_LIMIT:],
            byAssertion=self.by_assertion,
            hits=self.hits,
            asked=watch.asked,
        )
        watch.asked.clear()
