"""The pytest plugin that turns a session into events.

It has no assertions for pytest to spend time on: PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import inspect
import os
import unittest  # noqa: F401  (importing it installs its adapter, which must not be half loaded then)
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

from . import failures, pytest_selection, session, strays, unittest_adapter, watch
from .record import ROOT, Real, hits, plan
from .session import Attempt, Test

if TYPE_CHECKING:
    from .protocol import Failure, FailureKind

Wrapper = Generator[None, Any, None]
# Both sides must shuffle and draw alike, or chance would look like drift.
SEED_OPTIONS = {"randomly_seed": 1, "random_order_seed": "1", "hypothesis_seed": "1"}
ASSERTIONS = ("AssertionError", "Failed", "DocTestFailure", "MultipleDoctestFailures")
# The attribute in which a report carries its failure out of the fork that ran its test.
CARRIED = "verdiff_failure"

# A script that calls `pytest.main` sets its variables after start-up. No conftest has loaded yet.
watch.environment_at_start.update(os.environ)


class Raised(NamedTuple):
    """The error that a phase of a test ended in, and pytest's words for it."""

    error: BaseException
    text: str


def _is_nested() -> bool:
    return hits.in_test() or unittest_adapter.Adapter.muted


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Wrapper:
    if plan["traced"] and not _is_nested():
        # Only one coverage.py can trace at a time, and pytest-cov starts its own here.
        early_config.known_args_namespace.no_cov = True
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure" and not _is_nested():
        session.begin(f"pytest {pytest.__version__}", [])
        file = session.project_path(error.path)
        attempt = Attempt(Test(file, file))
        attempt.settle("uncollectable", failures.of_loading(str(error), error.__cause__))
        attempt.finish()
        session.end()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Wrapper:
    if _is_nested():
        yield
        return
    # Every test is judged, so one failure must not hide the rest.
    config.option.continue_on_collection_errors = True
    config.option.maxfail = 0
    for name, seed in SEED_OPTIONS.items():
        if hasattr(config.option, name) and str(getattr(config.option, name)).startswith(("None", "default")):
            setattr(config.option, name, seed)
    if session.test_plan["mutants"] or session.test_plan["listOnly"] or plan["recordsCalls"]:
        vars(config.option).update(numprocesses=0, dist="no", tx=[], no_cov=True)
    if session.is_partial():
        # Only the error's message is kept, and quoting the source around it takes longer than most tests.
        config.option.tbstyle = "line"
    adapter = Adapter(config)
    config.pluginmanager.register(adapter)
    # Under xdist, the tests run in other processes.
    if session.test_plan["mayRetry"] and not (
        getattr(config.option, "numprocesses", 0) or hasattr(config, "workerinput")
    ):
        config.pluginmanager.register(Retrier(adapter))
    if session.test_plan["follow"]:
        from . import pytest_trail

        config.pluginmanager.register(pytest_trail)
    if plan["traced"]:
        config.option.no_cov = True
    outcome = yield
    if session.is_partial() and outcome.excinfo is None:
        # The test that verdiff asked for may be in the command's next part.
        outcome.force_result(0)


class Adapter:
    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.member = _member(config)
        self.choices = [] if session.test_plan["listOnly"] else pytest_selection.outside_choices(config)
        self.collected: list[pytest.Item] = []
        self.tests: dict[pytest.Item, Test] = {}
        self.chosen: list[pytest.Item] = []
        self.excluded_files: set[str] = set()
        self.files: dict[object, str] = {}
        self.failed: set[tuple[str, str | None]] = set()
        self.wanted_names: dict[object, set[str] | None] = {}
        self.attempt: Attempt | None = None
        self.fixture_hits: dict[object, list[int]] = {}
        self.fixture_users: dict[object, list[Attempt]] = {}
        # For each phase of the running test, the error that it last ended in.
        self.raised: dict[str | None, Raised | None] = {}
        # The process that began the running test. A plugin may run the test itself in a fork.
        self.pid = Real.getpid()
        # Whether anything failed since the running test was last set up.
        self.try_has_failed = False
        # Whether pytest was told that the running test failed. No later try takes that back.
        self.failure_stands = False
        # The tests that a plugin ran together, in the order in which it then reported them.
        self.run_together: list[tuple[pytest.Item, Attempt]] = []

    def file(self, node: Any) -> str:
        path = getattr(node, "path", None) or node.fspath
        if path not in self.files:
            self.files[path] = session.project_path(path)
        return self.files[path]

    def id_of(self, node: pytest.Item | pytest.Collector) -> str:
        """pytest's id, from the project's root: two members may each have a `tests/test_api.py`."""
        return f"{self.member}/{node.nodeid}" if self.member else node.nodeid

    def describe(self, item: pytest.Item) -> Test:
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        name, bracket, row = item.name.partition("[")
        # Like a doctest, a plugin's check of a file does not make that file a test file.
        is_written = isinstance(item, pytest.Function)
        return Test(
            self.id_of(item),
            self.file(item),
            session.key_name(self.file(item), ".".join([*classes, name])),
            row[:-1] if bracket else None,
            "written" if is_written else "derived",
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        unittest_adapter.Adapter.muted = True
        signals = self.choices + pytest_selection.committed_filters(self.config)
        session.begin(f"pytest {pytest.__version__}", signals, self.member)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Wrapper:
        yield
        unittest_adapter.Adapter.muted = False
        self.credit_tests_run_together()
        session.end()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self) -> Wrapper:
        outcome = yield
        if outcome.excinfo is None:
            collectors = outcome.get_result()
            self.excluded_files.update(filter(session.is_excluded, map(self.file, collectors)))
            outcome.force_result([node for node in collectors if self.wants_collector(node)])

    def wants_collector(self, node: pytest.Collector) -> bool:
        file = self.file(node)
        if (session.wants_file(file) and not session.is_excluded(file)) or file.endswith("__init__.py"):
            return True
        # pytest stops if a file that its arguments name yields no collector.
        return any(session.project_path(named.partition("::")[0]) == file for named in self.config.args)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[pytest.Item] | None:
        """Passes over what verdiff did not ask for, since making parameter rows can take long."""
        if not session.is_partial() or not isinstance(collector, pytest.Module):
            return None
        if collector not in self.wanted_names:
            names = session.wanted_names(self.file(collector))
            # A plugin may rename tests, and pytest stops if one that its arguments name is missing.
            is_plain = names is not None and names <= vars(collector.obj).keys()
            names_a_test = any("::" in argument for argument in self.config.args)
            self.wanted_names[collector] = names if is_plain and not names_a_test else None
        names = self.wanted_names[collector]
        return None if names is None or name in names else []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        file = self.file(collector)
        if not isinstance(collector, pytest.File):
            outcome = yield
            if outcome.excinfo is None and outcome.get_result().passed:
                return
            attempt = Attempt(Test(self.id_of(collector) if collector.nodeid else file, file))
        else:
            # Collecting runs the project's code, which may end the process.
            attempt = Attempt(Test(self.id_of(collector), file), is_test=False)
            outcome = yield
        if outcome.excinfo is not None:
            error = outcome.excinfo[1]
            attempt.settle("uncollectable", failures.of_loading(repr(error), error))
        elif not (report := outcome.get_result()).passed and not session.is_excluded(file):
            if report.skipped:
                attempt.settle("skipped")
            else:
                attempt.settle("uncollectable", failures.of_loading(_message(report), _load_error(report)))
        attempt.finish()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.collected.append(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Wrapper:
        lists_only = session.test_plan["listOnly"]
        marked = {item: len(item.own_markers) for item in items} if self.choices or lists_only else {}
        with pytest_selection.noting_markers() as by_markers:
            yield
        left_out: set[pytest.Item] = set()
        if not self.choices:
            left_out = set(self.collected) - set(items)
            if not session.test_plan["trustConfigured"]:
                others = list(left_out - by_markers)
                left_out = (left_out & by_markers) | pytest_selection.left_out_by_markers(others, self.config)
        # Markers may leave out most of what was collected, so only the rest is described.
        self.tests = {item: self.describe(item) for item in {*self.collected, *items} - left_out}
        if session.test_plan["exclude"]:
            left_out.update(item for item, test in self.tests.items() if test.is_excluded())
        # A hook can filter by skipping. The inventory shows whether it does so with nothing selecting.
        passed_over = {
            item for item, count in marked.items() if pytest_selection.switch_off(item.own_markers[count:])
        }
        for item in passed_over - left_out if lists_only else ():
            attempt = Attempt(self.tests[item])
            attempt.settle("skipped")
            attempt.finish()
        unlisted = left_out if lists_only else left_out | passed_over
        whole = not self.choices and not session.is_partial()
        unvisited = pytest_selection.left_out_by_paths(self.config, set(self.files.values())) if whole else 0
        in_suite = [test for item, test in self.tests.items() if item not in unlisted]
        session.found(in_suite, whole=whole, left_out=len(left_out) + len(self.excluded_files) + unvisited)
        items[:] = [item for item in items if item not in left_out and session.wants(self.tests[item])]
        self.chosen = list(items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool | None:
        if not session.test_plan["mutants"]:
            return None
        from . import mutants

        mutants.try_all([(self.describe(item), item) for item in self.chosen], self.run_each)
        return True

    def run_each(self, items: list[pytest.Item]) -> Generator[Attempt, None, None]:
        for item, following in zip(items, [*items[1:], None]):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            yield self.last_attempt

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        attempt = self.last_attempt = self.attempt = Attempt(self.tests.get(item) or self.describe(item))
        self.pid = Real.getpid()
        self.try_has_failed = self.failure_stands = False
        if _has_already_run(item):
            self.run_together.append((item, attempt))
        named = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        fixtures = [definition for definitions in named.values() for definition in definitions[-1:]]
        for fixture in fixtures:
            if fixture in self.fixture_users:
                self.fixture_users[fixture].append(attempt)
        outcome = yield
        if outcome.excinfo is not None:
            error = outcome.excinfo[1]
            attempt.settle("failed", failures.of_test(f"The test stopped pytest: {error!r}", error))
        for fixture in fixtures:
            attempt.hits.update(self.fixture_hits.get(fixture, ()))
        if attempt.outcome == "failed":
            self.failed.add(attempt.test.key())
        self.attempt = None
        self.raised.clear()
        attempt.finish()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Wrapper:
        """Every plugin that retries a test sets it up again first."""
        if self.attempt is not None and self.try_has_failed and not self.failure_stands:
            self.attempt.forget_failed_try()
        self.try_has_failed = False
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> Wrapper:
        """A plugin may retry a test without making a new report for it."""
        outcome = yield
        if outcome.excinfo is None:
            self.raised.pop("call", None)
        else:
            self.try_has_failed = True

    def credit_tests_run_together(self) -> None:
        """Any test that was not yet reported may have made a hit, so it counts only if all of them passed."""
        unreported: list[Attempt] = []
        credits: dict[Attempt, list[int]] = {}
        for item, attempt in reversed(self.run_together):
            # pytest-asyncio-cooperative retries a test with this marker, and reports only the last try.
            if attempt.outcome != "passed" or item.get_closest_marker("flakey"):
                break
            unreported.append(attempt)
            for owner in unreported:
                credits.setdefault(owner, []).extend(attempt.earlier_hits)
        for attempt, late in credits.items():
            attempt.add_late_hits(late)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        """A shared fixture runs once, for every test that uses it."""
        attempt = self.attempt
        # A fork has fixtures of its own, and must leave its hits in the map for its parent.
        if attempt is None or fixturedef.scope == "function" or self.pid != Real.getpid():
            yield
            return
        self.fixture_users[fixturedef] = [attempt]
        self.take_hits()
        # Finalizers run last first, so these two enclose the fixture's own.
        fixturedef.addfinalizer(lambda: self.credit_tear_down(fixturedef))
        threads = strays.running()
        outcome = yield
        attempt.other_threads |= strays.running() - threads
        fixturedef.addfinalizer(self.take_hits)
        own = hits.drain()
        attempt.hits.update(own)
        if own and outcome.excinfo is None:
            self.fixture_hits[fixturedef] = own
        else:
            self.fixture_hits.pop(fixturedef, None)

    def take_hits(self) -> None:
        if self.attempt is not None:
            self.attempt.hits.update(hits.drain())

    def credit_tear_down(self, fixture: object) -> None:
        """A shared fixture ends during whichever test is last, which may not be one that used it."""
        passed = [user for user in self.fixture_users.pop(fixture, ()) if user.outcome == "passed"]
        late = session.unwitnessed()
        if passed and passed[-1] is self.attempt:
            passed[-1].hits.update(late)
        elif passed and late:
            passed[-1].add_late_hits(late)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Wrapper:
        outcome = yield
        # By now pytest has put in the error of a unittest case.
        self.note_error(call)
        if self.pid != Real.getpid() and outcome.excinfo is None and (raised := self.raised.get(call.when)):
            report = outcome.get_result()
            setattr(report, CARRIED, _failure(_message(report), raised))

    def note_error(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo is None:
            self.raised[call.when] = None
            return
        self.raised[call.when] = Raised(call.excinfo.value, call.excinfo.exconly())
        self.try_has_failed = True
        if self.attempt is not None and _kind(call.excinfo.value) != "crash":
            self.attempt.by_assertion = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.attempt is None:
            return
        if report.failed:
            self.try_has_failed = True
            # A subtest is reported at once, before any plugin has chosen to retry its test.
            self.failure_stands |= not hasattr(report, "context")
            carried = getattr(report, CARRIED, None)
            self.attempt.settle("failed", carried or _failure(_message(report), self.raised.get(report.when)))
        elif hasattr(report, "context"):
            self.attempt.end_subtest(counts=report.passed)
        elif report.passed and (raised := self.raised.pop(report.when, None)):
            self.attempt.settle("failed", _failure(f"{raised.text}\nA hook reported this as a pass.", raised))
        elif hasattr(report, "wasxfail"):
            self.attempt.settle("expectedFailure")
        elif report.skipped:
            self.attempt.settle("skipped")
        elif report.passed and report.when == "call":
            self.attempt.settle("passed")


class Retrier:
    """Has the failures tried again in a fork."""

    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self) -> Wrapper:
        from .retries import Spare

        adapter, chosen = self.adapter, self.adapter.chosen

        def run_again(places: list[int]) -> None:
            list(adapter.run_each([chosen[place] for place in places]))

        # The fork would print again whatever is still in the buffer.
        if adapter.config.pluginmanager.has_plugin("terminalreporter"):
            adapter.config.get_terminal_writer().flush()
        spare = Spare(f"pytest {pytest.__version__}", run_again)
        yield
        # As in any retry, all the rows of a failed test run.
        spare.retry(place for place, item in enumerate(chosen) if adapter.tests[item].key() in adapter.failed)


def _member(config: pytest.Config) -> str | None:
    """The folder below the project's root that pytest takes for its own root, if there is one."""
    folder = session.project_path(getattr(config, "rootpath", ROOT))
    return None if folder.split("/")[0] in (".", "..") else folder


def _has_already_run(item: pytest.Item) -> bool:
    """A plugin that runs coroutines in one event loop gives each test a `runtest` that replays its result."""
    return "runtest" in vars(item) and inspect.iscoroutinefunction(getattr(item, "function", None))


def _kind(error: BaseException) -> FailureKind:
    if not any(ancestor.__name__ in ASSERTIONS for ancestor in type(error).__mro__):
        return "crash"
    # `pytest.raises` and `pytest.warns` call `pytest.fail`, so only their words tell them from it.
    if isinstance(error, pytest.fail.Exception) and str(error.msg).startswith("DID NOT "):
        return "notRaised"
    return "assertion"


def _failure(message: str, raised: Raised | None) -> Failure:
    if raised is None:
        return failures.of_test(message)
    return failures.of_test(message, raised.error, _kind(raised.error))


def _load_error(report: Any) -> BaseException | None:
    """What a collector raised. pytest wraps an error of importing in one of its own."""
    raised = getattr(getattr(report, "call", None), "excinfo", None)
    if raised is None:
        return None
    error: BaseException = raised.value
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__ is not None:
        return error.__cause__
    return error


def _message(report: Any) -> str:
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr)
