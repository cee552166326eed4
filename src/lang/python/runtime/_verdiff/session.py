"""What all runner adapters share: which tests to run, and the events that say how they went."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from . import record, strays, watch
from .record import Real, emit, hits

if TYPE_CHECKING:
    from .protocol import Failure, ListedTest, Outcome, TestKind, TestPlan

LANGUAGE = "Python"
# Of a test's several results, the one that comes last here stands.
OUTCOMES = ("notRun", "passed", "skipped", "expectedFailure", "failed", "uncollectable")
# Without these, a runner could not load the tests.
NEEDED_VARIABLES = ("PYTHONPATH", "DJANGO_SETTINGS_MODULE")
# How pytest and unittest both say that they were given no tests.
NO_TESTS_CODE = 5
# Shells, make, readline and the runners set these. None of them chooses tests.
HARMLESS_VARIABLES = (
    *("_", "PWD", "OLDPWD", "SHLVL", "LC_CTYPE", "PATH", "VIRTUAL_ENV", "MAKE*", "MFLAGS", "UV", "UV_*"),
    *("PYTHONPATH", "PYTHONWARNINGS", "PYTHONDONTWRITEBYTECODE", "PYTEST_ADDOPTS", "PYTEST_VERSION"),
    *("PYTEST_XDIST_*", "COV_CORE_*", "COVERAGE_*", "PYENV_*", "COLUMNS", "LINES", "*_COLOR", "PY_COLORS"),
)

test_plan: TestPlan = record.load("tests")
_only: dict[str, set[str] | None] | None = None
if test_plan["only"] is not None:
    _only = {file: None if names is None else set(names) for file, names in test_plan["only"].items()}
if test_plan["follow"]:
    from . import trail

    trail.install(is_partial=_only is not None)


class Test(NamedTuple):
    """`id` is what the runner calls the test. The rest names it alike under every runner."""

    id: str
    file: str
    # None stands for the whole file.
    name: str | None = None
    row: str | None = None
    kind: TestKind = "written"

    def key(self) -> tuple[str, str | None]:
        """What all its rows share."""
        return self.file, self.name

    def is_excluded(self) -> bool:
        return is_excluded(self.file, self.name, self.row)

    def listed(self) -> ListedTest:
        return {"file": self.file, "name": self.name, "row": self.row}


def project_path(path: object) -> str:
    return os.path.relpath(str(path), record.ROOT)


def key_name(file: str, dotted: str) -> str:
    """A test's name as users write it after its file. That of a text file keeps its dots."""
    return dotted.replace(".", "::") if file.endswith(".py") else dotted


def is_partial() -> bool:
    """Whether verdiff asked for some tests only."""
    return _only is not None


def _ids(file: str, name: str | None, row: str | None) -> Iterator[str]:
    """What pytest and unittest call the test, and each folder, file and class that holds it."""
    folders = file.split("/")
    # A whole file also goes by `file::`, so that the glob `file::*` covers its failure to load.
    inner = (name or "").split("::")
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


def is_excluded(file: str, name: str | None = None, row: str | None = None) -> bool:
    return any(
        test_id == glob or fnmatchcase(test_id, glob)
        for glob in test_plan["exclude"]
        for test_id in _ids(file, name, row)
    )


def wants_file(file: str) -> bool:
    # Loading any file of tests may leave something that the wanted ones read.
    return _only is None or file in _only or test_plan["follow"]


def wanted_names(file: str) -> set[str] | None:
    """The outermost names of the file's tests that verdiff asked for. None if it asked for all."""
    names = None if _only is None else _only.get(file, set())
    return None if names is None else {name.partition("::")[0] for name in names}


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
        if name not in test_plan["variables"]
        and not any(fnmatchcase(name, glob) for glob in HARMLESS_VARIABLES)
    }


def begin(runner: str, signals: list[str], member: str | None = None) -> None:
    hits.claim()
    emit(
        {
            "event": "begin",
            "language": LANGUAGE,
            "runner": runner,
            "signals": signals,
            "needed": {name: os.environ[name] for name in NEEDED_VARIABLES if name in os.environ},
            "added": added_variables(),
            "noTestsCode": NO_TESTS_CODE,
            "member": member,
            "grain": "test" if test_plan["follow"] else None,
        }
    )


def found(tests: Iterable[Test], *, whole: bool, left_out: int) -> None:
    """Reports what the runner collected. `whole` means that nothing but the base's settings chose it."""
    listed = [test.listed() for test in tests]
    emit({"event": "found", "language": LANGUAGE, "tests": listed, "whole": whole, "leftOut": left_out})


def end() -> None:
    between_tests()
    watch.report_other_copies()
    watch.report_packages()
    if record.plan["checks"]:
        from . import checks

        checks.run()
    emit({"event": "end"})


def _report_without_witness(slots: list[int]) -> list[int]:
    if slots:
        emit({"event": "outside", "hits": slots, "asked": ()})
    return slots


def between_tests() -> list[int]:
    """Reports, and returns, the hits that belong to no test."""
    _report_without_witness(strays.drain())
    outside = hits.drain()
    if outside or watch.asked:
        emit({"event": "outside", "hits": outside, "asked": watch.asked})
        watch.asked.clear()
    return outside


def unwitnessed() -> list[int]:
    """Reports, and returns, the latest hits as ones that are not the running test's."""
    return _report_without_witness(hits.drain())


class Attempt:
    """One execution of one test. Until it is finished, the evidence shows the test as crashed."""

    def __init__(self, test: Test, *, is_test: bool = True) -> None:
        # What ran between the test before and this one.
        self.earlier_hits = between_tests()
        self.test = test
        self.outcome: Outcome = "notRun"
        self.failure: Failure | None = None
        # Whether an assertion failed at any point, even after the first failure.
        self.by_assertion = False
        self.hits: set[int] = set()
        # The threads that are not this test's own.
        self.other_threads = strays.running()
        self._announce()
        hits.map[record.IN_TEST] = 1
        self.is_test = is_test
        if record.plan["recordsCalls"] and is_test:
            from . import calls

            calls.begin_test(test)
        if test_plan["follow"] and is_test:
            trail.begin_test(test)
        self.started = Real.clock()

    def settle(self, outcome: Outcome, failure: Failure | None = None) -> None:
        """Takes one of a test's several results. The worst stands, with its first failure."""
        if OUTCOMES.index(outcome) > OUTCOMES.index(self.outcome):
            self.outcome = outcome
            self.failure = failure
        if failure is not None and failure["kind"] != "crash":
            self.by_assertion = True

    def end_subtest(self, *, counts: bool) -> None:
        """What a skipped subtest executed has no witness, though the rest of its test may pass."""
        if counts:
            self.hits.update(hits.drain())
        else:
            unwitnessed()

    def forget_failed_try(self) -> None:
        """The runner tries the test again. What it executed so far has no witness."""
        _report_without_witness([*self.hits, *hits.drain()])
        self.hits.clear()
        strays.add_all_but(self.other_threads)
        self.outcome = "notRun"
        self.failure = None
        self.by_assertion = False

    def add_late_hits(self, late: list[int]) -> None:
        """Reports the finished test again, with hits that turned out to be its own, such as a tear-down's."""
        self._announce()
        self.hits.update(late)
        self._report()

    def finish(self) -> None:
        self.seconds = round(Real.clock() - self.started, 6)
        if record.plan["recordsCalls"] and self.is_test:
            from . import calls

            calls.end_test()
        if test_plan["follow"] and self.is_test:
            trail.end_test()
        if not self.is_test:
            between_tests()
        elif self.outcome != "passed":
            strays.add_all_but(self.other_threads)
        self.hits.update(hits.drain())
        hits.map[record.IN_TEST] = 0
        self._report()

    def _announce(self) -> None:
        test = self.test
        emit(
            {
                "event": "start",
                "id": test.id,
                "file": test.file,
                "name": test.name,
                "row": test.row,
                "kind": test.kind,
            }
        )

    def _report(self) -> None:
        if self.failure is not None and self.failure["kind"] == "crash" and self.by_assertion:
            self.failure["kind"] = "assertion"
        emit(
            {
                "event": "finish",
                "outcome": self.outcome,
                "seconds": self.seconds,
                "failure": self.failure,
                "hits": self.hits,
                "asked": watch.asked,
            }
        )
        watch.asked.clear()
