"""Turns unittest's results into events, whichever runner drives the suites: its own, Django's, a script."""

from __future__ import annotations

import os
import sys
import traceback
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any
from unittest.util import strclass

from . import failures, session
from .record import Real, hits
from .session import Attempt, Test

if TYPE_CHECKING:
    from .protocol import FailureKind, Outcome

# unittest and pytest leave this module's frames out of tracebacks.
__unittest = True

ORIGIN = "_verdiff_origin"
OUTCOMES: dict[str, Outcome] = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "expectedFailure",
}


def cases(suite: Any) -> Iterator[Any]:
    if isinstance(suite, unittest.BaseTestSuite):
        for member in suite:
            yield from cases(member)
    elif suite is not None:
        yield suite


def _module_file(name: str) -> str:
    stems = [os.path.join(folder, *name.split(".")) for folder in sys.path]
    files = [stem + ending for stem in stems for ending in (".py", "/__init__.py")]
    return session.project_path(next(filter(os.path.isfile, files), name))


def describe(case: Any) -> Test:
    kind = type(case)
    if kind.__module__ == "unittest.loader":
        # The loader's stand-in for a module that failed to import, or that skipped itself.
        return Test(case._testMethodName, _module_file(case._testMethodName))
    if doctest := getattr(case, "_dt_test", None):
        file = session.project_path(doctest.filename)
        return Test(case.id(), file, session.key_name(file, doctest.name), kind="derived")
    defined_in = getattr(sys.modules.get(kind.__module__), "__file__", kind.__module__)
    file, known_as = getattr(case, ORIGIN, (defined_in, kind.__name__))
    method = getattr(case, "_testMethodName", "runTest")
    name = case.id() if isinstance(case, unittest.FunctionTestCase) else f"{known_as}.{method}"
    return Test(case.id(), session.project_path(file), session.key_name(file, name))


def _keep_wanted(suite: Any) -> int:
    """Takes out the tests that verdiff does not run, and counts those that the settings exclude."""
    excluded, kept = 0, []
    for member in suite:
        if isinstance(member, unittest.BaseTestSuite):
            excluded += _keep_wanted(member)
        elif member is None:
            continue
        elif (test := describe(member)).is_excluded():
            excluded += 1
            continue
        elif not (session.wants(test) if test.name else session.wants_file(test.file)):
            continue
        kept.append(member)
    suite._tests = kept
    return excluded


def _settle(attempt: Attempt, outcome: Outcome, detail: Any) -> None:
    """`detail` is what came with the result: an error as `sys.exc_info` gives it, or else a reason."""
    error = None
    message = str(detail)
    kind: FailureKind = "crash"
    if isinstance(detail, tuple):
        error_class, error = detail[:2]
        message = "".join(traceback.format_exception_only(error_class, error))
        if issubclass(error_class, AssertionError):
            kind = "assertion"
    if outcome != "failed":
        attempt.settle(outcome)
    elif attempt.test.name is None:
        attempt.settle("uncollectable", failures.of_loading(message.strip(), error, kind))
    else:
        attempt.settle("failed", failures.of_test(message.strip(), error, kind))


class Adapter:
    """Stands between the suites and the runner's result object."""

    # Set while pytest runs: it drives unittest's cases itself.
    muted = False
    current: Adapter | None = None

    def __init__(self, result: Any, suite: Any) -> None:
        members = [(type(case), describe(case)) for case in cases(suite)]
        vars(self).update(result=result, pid=Real.getpid(), attempt=None, last=None, shared={})
        vars(self).update(members=members, passed={})

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.result, name, value)

    def __getattr__(self, name: str) -> Any:
        target = getattr(self.result, name)
        if name not in OUTCOMES:
            return target

        def forward(case: Any, *details: Any, **named: Any) -> Any:
            self.take(name, case, (*details, *named.values()))
            return target(case, *details, **named)

        return forward

    def startTest(self, case: Any) -> None:
        if self.attempt is None:
            vars(self).update(attempt=Attempt(describe(case)), case=case, subtests=set())
        self.result.startTest(case)

    def stopTest(self, case: Any) -> None:
        self.result.stopTest(case)
        if (attempt := self.attempt) is not None and case is self.case:
            # unittest gives no result for a test of which a subtest skipped.
            if attempt.outcome == "notRun" and "addSkip" in self.subtests:
                attempt.settle("passed" if "addSubTest" in self.subtests else "skipped")
            for owner in (type(case), type(case).__module__):
                attempt.hits.update(self.shared.get(owner, ()))
                if attempt.outcome == "passed":
                    self.passed[owner] = attempt
            vars(self).update(attempt=None, last=attempt)
            attempt.finish()

    def take(self, method: str, case: Any, details: tuple[Any, ...]) -> None:
        detail: Any = details[-1] if details else ""
        if detail is None or (method == "addSkip" and hasattr(case, "test_case")):
            if self.attempt is not None:
                self.subtests.add(method)
                self.attempt.end_subtest(counts=detail is None)
            return
        if self.attempt is not None:
            attempts: Iterator[Attempt] = iter([self.attempt])
        else:
            attempts = map(Attempt, self.affected_by(case))
        for attempt in attempts:
            _settle(attempt, OUTCOMES[method], detail)
            if attempt is not self.attempt:
                vars(self)["last"] = attempt
                attempt.finish()

    def affected_by(self, case: Any) -> list[Test]:
        """The tests that a result is for, when none is running: a class's or module's fixture has many."""
        if isinstance(case, unittest.TestCase):
            return [describe(case)]
        owner = case.id().partition("(")[2].rstrip(")")
        return [test for kind, test in self.members if owner in (kind.__module__, strclass(kind))]


def _run_each(run: Callable[..., Any]) -> Callable[[list[Any]], Iterator[Attempt]]:
    def run_each(chosen: list[Any]) -> Iterator[Attempt]:
        for case in chosen:
            suite = unittest.TestSuite([case])
            adapter = Adapter.current = Adapter(unittest.TestResult(), suite)
            run(suite, adapter)
            if adapter.last is not None:
                yield adapter.last

    return run_each


def _observed(run: Callable[..., Any], run_suite: Callable[..., Any]) -> Callable[..., Any]:
    def observed_run(self: Any, result: Any = None, *more: Any, **named: Any) -> Any:
        outer = Adapter.current
        if Adapter.muted or result is None or hits.in_test() or (outer and outer.pid == Real.getpid()):
            return run(self, result, *more, **named)
        runner = "django" if "django.test.runner" in sys.modules else "unittest"
        arguments = [
            argument for argument in sys.argv[1:] if argument not in ("discover", "test", "-v", "-q")
        ]
        session.begin(runner, [f"{runner} was given `{' '.join(arguments)}`"] if arguments else [])
        excluded = _keep_wanted(self) if isinstance(self, unittest.BaseTestSuite) else 0
        # After a fork, the result is still the parent's adapter.
        result = result.result if isinstance(result, Adapter) else result
        result.failfast = False
        adapter = Adapter.current = Adapter(result, self)
        session.found([test for _, test in adapter.members if test.name], whole=False, left_out=excluded)
        try:
            if session.test_plan["mutants"]:
                from . import mutants

                mutants.try_all([(describe(case), case) for case in cases(self)], _run_each(run_suite))
            else:
                run(self, adapter, *more, **named)
        finally:
            Adapter.current = outer
        session.end()
        return result

    return observed_run


def _shared(set_up: Callable[..., Any], owner: Callable[[Any], object]) -> Callable[..., Any]:
    """A class's or module's set-up runs once, for every test in it."""

    def observed_set_up(self: Any, case: Any, result: Any) -> None:
        if not isinstance(result, Adapter) or result.attempt is not None or owner(case) in result.shared:
            set_up(self, case, result)
            return
        session.between_tests()
        set_up(self, case, result)
        result.shared[owner(case)] = session.between_tests()

    return observed_set_up


def _shared_end(tear_down: Callable[..., Any], owner: Callable[[type], object]) -> Callable[..., Any]:
    """A class's or module's tear-down counts for the last of its tests that passed."""

    def observed_tear_down(self: Any, *arguments: Any) -> None:
        result = arguments[-1]
        kind = getattr(result, "_previousTestClass", None)
        if not isinstance(result, Adapter) or result.attempt is not None or kind is None:
            tear_down(self, *arguments)
            return
        session.between_tests()
        tear_down(self, *arguments)
        if (late := session.between_tests()) and owner(kind) in result.passed:
            result.passed[owner(kind)].add_late_hits(late)

    return observed_tear_down


def install() -> None:
    suite: Any = unittest.TestSuite
    case: Any = unittest.TestCase
    loader: Any = unittest.TestLoader
    suite.run, case.run = _observed(suite.run, suite.run), _observed(case.run, suite.run)
    suite._handleClassSetUp = _shared(suite._handleClassSetUp, type)
    suite._handleModuleFixture = _shared(suite._handleModuleFixture, lambda case: type(case).__module__)
    suite._tearDownPreviousClass = _shared_end(suite._tearDownPreviousClass, lambda kind: kind)
    suite._handleModuleTearDown = _shared_end(suite._handleModuleTearDown, lambda kind: kind.__module__)
    load = loader.loadTestsFromModule

    def load_with_origin(self: Any, module: Any, *more: Any, **named: Any) -> Any:
        """As under pytest, a class goes by the file and the name that it was found under."""
        tests = load(self, module, *more, **named)
        file = getattr(module, "__file__", None)
        names: dict[int, list[str]] = {}
        for name, value in sorted(vars(module).items()):
            names.setdefault(id(value), []).append(name)
        # A class with several names is loaded once for each.
        seen: Counter[tuple[type, str]] = Counter()
        for found in cases(tests):
            aliases = names.get(id(type(found)))
            if file and aliases and not hasattr(found, ORIGIN):
                test = (type(found), getattr(found, "_testMethodName", ""))
                setattr(found, ORIGIN, (file, aliases[seen[test] % len(aliases)]))
                seen[test] += 1
        return tests

    loader.loadTestsFromModule = load_with_origin
