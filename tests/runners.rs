//! The Python instruments under real runners, in every way that a test can reach code.

mod support;

use std::path::PathBuf;

use support::{Judged, Repo};

const UNITTEST: &str = "python -m unittest discover";

const STOCK_CASES: &str = r#"import unittest

from depot import stock


class StockTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(stock.total([1, 2, 4]), 7)
"#;

/// A module with one function for each name. The function's statement is on line `2 * place + 2`.
fn functions(names: &[&str]) -> String {
    names.iter().map(|name| format!("def {name}(n):\n    return n + n\n")).collect()
}

/// Changes the statement of every function that [`functions`] made.
fn rework(repo: &Repo, path: &str) {
    repo.write(path, &repo.read(path).replace("n + n", "2 * n"));
}

/// The functions in which a changed statement has no witness.
fn unwitnessed<'a>(judged: &Judged, names: &[&'a str]) -> Vec<&'a str> {
    let places = judged.report["coverage"]["uncovered"].as_array().unwrap();
    places.iter().map(|place| names[place["line"].as_u64().unwrap() as usize / 2 - 1]).collect()
}

fn unittest_project(more: &[(&str, &str)]) -> Repo {
    let own = [("pyproject.toml", ""), ("tests/__init__.py", ""), ("tests/test_stock.py", STOCK_CASES)];
    Repo::depot(&[&own, more].concat())
}

const WAYS: [&str; 15] = [
    "thread",
    "task",
    "child",
    "bare_child",
    "isolated_child",
    "fork",
    "spawn",
    "forkserver",
    "set_up",
    "tear_down",
    "skipped",
    "expected_to_fail",
    "imported",
    "shared_tear_down",
    "tear_down_of_skipped",
];

const WAYS_TESTS: &str = r#"import asyncio
import multiprocessing
import subprocess
import sys
import threading

import pytest

from depot import ways

ways.imported(1)


def test_thread():
    thread = threading.Thread(target=ways.thread, args=[1])
    thread.start()
    thread.join()


def test_task():
    async def work():
        await asyncio.sleep(0)
        return ways.task(1)

    assert asyncio.run(work()) == 2


@pytest.mark.parametrize("name, flags, env", [("child", [], None), ("bare_child", [], {}), ("isolated_child", ["-I"], {})])
def test_child(name, flags, env):
    code = f"import sys; sys.path.insert(0, '.'); from depot import ways; sys.exit(ways.{name}(2))"
    assert subprocess.run([sys.executable, *flags, "-c", code], env=env).returncode == 4


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_pool(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(getattr(ways, method), [3]) == 6


@pytest.fixture(scope="module")
def shared():
    yield ways.set_up(1)
    ways.shared_tear_down(1)


@pytest.fixture(scope="module")
def wasted():
    yield
    ways.tear_down_of_skipped(1)


@pytest.fixture
def own():
    yield
    ways.tear_down(1)


def test_first_user_skips(shared, wasted):
    ways.skipped(1)
    pytest.skip("not today")


@pytest.mark.xfail
def test_known_to_fail():
    assert ways.expected_to_fail(1) == 0


def test_second_user(shared, own):
    assert shared == 2


def test_last_skips():
    pytest.skip("not today")
"#;

#[test]
fn only_a_passing_test_witnesses_however_it_reaches_the_code() {
    let repo = Repo::depot(&[("depot/ways.py", &functions(&WAYS)), ("tests/test_ways.py", WAYS_TESTS)]);
    rework(&repo, "depot/ways.py");
    for command in ["pytest", "python -m pytest -n 2 --cov=depot"] {
        let judged = repo.verify(&["--test-cmd", command]);
        judged.is("UNPROVEN", &["not-executed"]);
        assert_eq!(
            unwitnessed(&judged, &WAYS),
            ["skipped", "expected_to_fail", "imported", "tear_down_of_skipped"],
            "{command}"
        );
        assert_eq!(judged.runs(), ["candidate", "base"], "{command}");
    }
}

const LEFT: [&str; 5] = ["by_failure", "by_skip", "next_test", "shared_fixture", "pool"];

const LEFT_TESTS: &str = r#"import threading
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import pytest

from depot import ways

go, left, pool = threading.Event(), [], ThreadPoolExecutor(1)


def leave(way):
    left.append(threading.Thread(target=lambda: go.wait() and way(1), daemon=True))
    left[-1].start()


@pytest.fixture(scope="module")
def server():
    asked, answers = Queue(), Queue()
    threading.Thread(target=lambda: answers.put(ways.shared_fixture(asked.get())), daemon=True).start()
    return lambda n: asked.put(n) or answers.get()


@pytest.mark.xfail
def test_fails(server):
    leave(ways.by_failure)
    assert pool.submit(bool).result()


def test_skips():
    leave(ways.by_skip)
    pytest.skip()


def test_passes(server):
    go.set()
    for thread in left:
        thread.join()
    assert ways.next_test(1) == server(1) == pool.submit(ways.pool, 1).result()
"#;

#[test]
fn a_thread_left_by_a_test_that_did_not_pass_witnesses_nothing() {
    let repo = Repo::depot(&[("depot/ways.py", &functions(&LEFT)), ("tests/test_ways.py", LEFT_TESTS)]);
    rework(&repo, "depot/ways.py");
    let judged = repo.verify(&[]);
    assert_eq!(unwitnessed(judged.is("UNPROVEN", &["not-executed"]), &LEFT), ["by_failure", "by_skip"]);
}

#[test]
fn make_and_uv_run_are_seen_through() {
    let repo = Repo::depot(&[("Makefile", "check:\n\t@PYTHONPATH=. pytest -q\n")]);
    repo.edit("pyproject.toml", "[project]\n", "[project]\nversion = \"1\"\n").commit().refactor();
    repo.verify(&["--test-cmd", "make check"]).is_safe();
    repo.verify(&["--test-cmd", "uv run --offline pytest"]).is_safe();
}

const FIXTURES: [&str; 9] = [
    "module_set_up",
    "class_set_up",
    "row",
    "skipped_row",
    "awaited",
    "class_tear_down",
    "module_tear_down",
    "tear_down_of_skipped",
    "expected_to_fail",
];

const FIXTURE_CASES: &str = r#"import unittest

from depot import ways


def setUpModule():
    ways.module_set_up(1)


def tearDownModule():
    ways.module_tear_down(1)


class Shared(unittest.TestCase):
    setUpClass = classmethod(lambda cls: ways.class_set_up(1))
    tearDownClass = classmethod(lambda cls: ways.class_tear_down(1))

    def test_rows(self):
        with self.subTest("kept"):
            self.assertEqual(ways.row(1), 2)
        with self.subTest("skipped"):
            ways.skipped_row(1)
            self.skipTest("not today")

    @unittest.expectedFailure
    def test_wrong(self):
        self.assertEqual(ways.expected_to_fail(1), 0)


class Skipped(unittest.TestCase):
    tearDownClass = classmethod(lambda cls: ways.tear_down_of_skipped(1))

    def test_later(self):
        self.skipTest("not today")


def make_case():
    class Made(unittest.IsolatedAsyncioTestCase):
        async def test_awaited(self):
            self.assertEqual(ways.awaited(1), 2)

    return Made


KnownByAnotherName = make_case()
"#;

#[test]
fn unittest_fixtures_and_subtests_witness_for_passing_tests() {
    let repo =
        unittest_project(&[("depot/ways.py", &functions(&FIXTURES)), ("tests/test_ways.py", FIXTURE_CASES)]);
    rework(&repo, "depot/ways.py");
    let judged = repo.verify(&["--test-cmd", UNITTEST]);
    judged.is("UNPROVEN", &["not-executed"]);
    assert_eq!(unwitnessed(&judged, &FIXTURES), ["skipped_row", "tear_down_of_skipped", "expected_to_fail"]);
}

#[test]
fn unittest_failures_outside_a_test_body_are_regressions() {
    let case = |body: &str| {
        format!("import unittest\nfrom depot.stock import total\nclass T(unittest.TestCase):\n{body}")
    };
    let class = case(
        "    @classmethod\n    def setUpClass(cls): assert total([1, 2]) == 3\n    def test_it(self): pass\n",
    );
    let row =
        case("    def test_it(self):\n        with self.subTest(): self.assertEqual(total([1, 2]), 3)\n");
    let load = case("    SIZE = {3: 'small'}[total([1, 2])]\n    def test_it(self): pass\n");
    let repo = unittest_project(&[
        ("tests/test_stock.py", ""),
        ("tests/test_class.py", &class),
        ("tests/test_row.py", &row),
        ("tests/test_load.py", &load),
    ]);
    let judged = repo.break_total().verify(&["--test-cmd", "python -m unittest discover --failfast"]);
    judged.is("UNSAFE", &["test-regressed"]);
    assert_eq!(
        judged.tests("test-regressed"),
        ["tests.test_class.T.test_it", "tests.test_load", "tests.test_row.T.test_it"]
    );
}

#[test]
fn without_pytest_the_inventory_is_all_that_unittest_can_load() {
    let derived = "from tests.shared import Base\n\n\nclass Large(Base):\n    size = 9\n";
    let shared =
        "import unittest\n\n\nclass Base(unittest.TestCase):\n    def test_size(self):\n        pass\n";
    let mut repo = unittest_project(&[
        ("tests/shared.py", shared),
        ("tests/test_large.py", derived),
        ("tests/more/__init__.py", STOCK_CASES),
        ("tests/more/test_nothing.py", ""),
    ]);
    let bare = repo.beside("bare");
    let mut venv = std::process::Command::new(support::venv().join("bin/python"));
    assert!(venv.args(["-m", "venv", "--without-pip"]).arg(&bare).status().unwrap().success());
    repo.activate(&bare).refactor();
    assert_eq!(repo.verify(&[]).is_safe().report["environment"]["command"], UNITTEST);
    let judged = repo.verify(&["--test-cmd", "python -m unittest tests.test_stock"]);
    assert_eq!(
        judged.is("UNPROVEN", &["scope-narrowed"]).tests("scope-narrowed"),
        [
            "tests/more/__init__.py::StockTest::test_total",
            "tests/test_large.py::Base::test_size",
            "tests/test_large.py::Large::test_size"
        ]
    );
}

const MANAGE: &str = r#"import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
    execute_from_command_line(sys.argv)
"#;

const SETTINGS: &str = r#"SECRET_KEY = "test"
INSTALLED_APPS = ["shelf"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
"#;

const MODELS: &str = r#"from django.db import models


class Crate(models.Model):
    count = models.IntegerField()

    @classmethod
    def stocked(cls):
        return cls.objects.create(count=6)

    def halves(self):
        return self.count // 2
"#;

const CRATE_CASES: &str = r#"from django.test import SimpleTestCase, TestCase, tag

from shelf.models import Crate


class Stored(TestCase):
    @classmethod
    def setUpTestData(cls):
        Crate.stocked()

    def test_halves(self):
        self.assertEqual(Crate.objects.get().halves(), 3)


class Loose(SimpleTestCase):
    @tag("quick")
    def test_empty(self):
        self.assertEqual(Crate(count=0).halves(), 0)
"#;

#[test]
fn django_is_judged_alone_and_in_parallel() {
    let repo = Repo::of(&[
        ("manage.py", MANAGE),
        ("settings.py", SETTINGS),
        ("shelf/__init__.py", ""),
        ("shelf/models.py", MODELS),
        ("shelf/tests.py", CRATE_CASES),
    ]);
    let parallel = ["--test-cmd", "python manage.py test --parallel 2"];
    repo.edit("shelf/models.py", "count=6", "count=2 * 3").edit("shelf/models.py", "// 2", ">> 1");
    assert_eq!(repo.verify(&[]).is_safe().report["environment"]["command"], "python manage.py test");
    assert_eq!(repo.verify(&parallel).is_safe().report["testScope"]["run"], 2);
    let tagged = repo.verify(&["--test-cmd", "python manage.py test --tag quick"]);
    assert_eq!(tagged.tests("scope-narrowed"), ["shelf/tests.py::Stored::test_halves"]);
    let broken = repo.edit("shelf/models.py", ">> 1", ">> 2").verify(&parallel);
    assert_eq!(
        broken.is("UNSAFE", &["test-regressed"]).tests("test-regressed"),
        ["shelf.tests.Stored.test_halves"]
    );
}

#[test]
fn doctests_witness_under_both_runners() {
    let pallet = "def pallets(n):\n    \"\"\"\n    >>> pallets(4)\n    8\n    \"\"\"\n    return n + n\n";
    let loader = "import doctest\n\n\ndef load_tests(loader, tests, pattern):\n    return doctest.DocTestSuite('depot.pallet')\n";
    let repo = unittest_project(&[("depot/pallet.py", pallet), ("tests/test_docs.py", loader)]);
    rework(&repo, "depot/pallet.py");
    repo.verify(&["--test-cmd", "pytest --doctest-modules"]).is_safe();
    repo.verify(&["--test-cmd", UNITTEST]).is_safe();
}

const SCRIPT: &str = r#"import sys


def main(n):
    print(n + n, __name__, sys.argv[1:])
    return 10 // n


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
"#;

const SCRIPT_TESTS: &str = r#"import subprocess
import sys


def run(n):
    return subprocess.run([sys.executable, "tools/count.py", n], capture_output=True, text=True)


def test_exit_code():
    assert (run("2").returncode, run("2").stdout) == (5, "4 __main__ ['2']\n")


def test_traceback():
    ended = run("0")
    assert (ended.returncode, ended.stderr.count('File "')) == (1, 2)


def test_own_sitecustomize():
    assert sys.customized == 1
"#;

#[test]
fn a_script_and_the_projects_sitecustomize_run_as_they_do_alone() {
    let mut repo = Repo::depot(&[
        ("tools/count.py", SCRIPT),
        ("tests/test_count.py", SCRIPT_TESTS),
        ("site/sitecustomize.py", "import sys\n\nsys.customized = getattr(sys, 'customized', 0) + 1\n"),
    ]);
    rework(&repo, "tools/count.py");
    let site = repo.root.join("site");
    repo.set("PYTHONPATH", site).verify(&[]).is_safe();
}

const TEXT_HOOK: &str = r#"import sys
import types
from pathlib import Path

path = Path(__file__).parent / "depot" / "macro.py"
sys.modules["macro"] = module = types.ModuleType("macro")
text = "import math\n" + path.read_text().replace("DOZEN", "12")
exec(compile(text, str(path), "exec"), vars(module))
"#;

#[test]
fn text_that_a_hook_rewrites_is_followed_and_never_guessed() {
    let repo = Repo::depot(&[
        ("conftest.py", TEXT_HOOK),
        (
            "depot/macro.py",
            "def eggs(n):\n    if n > 1:\n        n += 0\n    if n < 0: n = DOZEN\n    return n * DOZEN\n",
        ),
        (
            "tests/test_macro.py",
            "import macro\n\n\ndef test_eggs():\n    assert macro.eggs(2) + macro.eggs(0) == 24\n",
        ),
    ]);
    repo.edit("depot/macro.py", "n * DOZEN", "DOZEN * n").edit("depot/macro.py", "n > 1", "1 < n");
    assert!(repo.verify(&[]).is_safe().report["coverage"]["tool"].as_str().unwrap().contains("coverage.py"));
    repo.verify(&["--measure", "probes"]).is("UNPROVEN", &["not-executed"]);
    // The line runs, but not the statement that shares it.
    let judged = repo.edit("depot/macro.py", "n = DOZEN", "n = -DOZEN").verify(&[]);
    assert_eq!(
        judged.is("UNPROVEN", &["not-executed"]).finding("not-executed")["lines"],
        serde_json::json!([4])
    );
}

const WATCHED: &str = r#""""The module's own words."""

from __future__ import annotations

import enum
import sys


class Grade(enum.Enum):
    """The class's own words."""

    GOOD = 1 + 1


def observe(flag, n):
    """The function's own words."""
    label = f"é{n + n if flag else n}"
    caller = (lambda: n + n and sys._getframe(2).f_code.co_name)()
    return label, caller, sys._getframe().f_lineno, sorted(locals()), [n + n for _ in "a"]
"#;

const WATCHING: &str = r#"import importlib
import inspect
from unittest import mock

from depot import watched


def test_nothing_shows():
    flag = mock.MagicMock()
    names = ["caller", "flag", "label", "n"]
    assert watched.observe(flag, 2) == ("é4", "test_nothing_shows", 19, names, [4])
    assert flag.__bool__.call_count == 1
    assert watched.observe(False, 2)[0] == "é2"
    assert [grade.value for grade in watched.Grade] == [2]
    assert all("own words" in it.__doc__ for it in (watched, watched.Grade, watched.observe))
    assert not any("verdiff" in it for it in [*vars(watched), *vars(watched.Grade), inspect.getsource(watched)])


def test_loading_imports_nothing_more():
    with mock.patch("builtins.__import__", wraps=__import__) as imports:
        importlib.reload(watched)
    assert "builtins" not in [call.args[0] for call in imports.call_args_list]
"#;

const MATCHING: &str = r#"def route(n):
    match n:
        case int() if n + n < 3:
            return n + n
        case _:
            return None
"#;

const GROUPING: &str = r#"def gather(n):
    try:
        raise ExceptionGroup("all", [KeyError()])
    except* KeyError:
        n = n + n
    return n
"#;

#[test]
fn probes_are_placed_and_invisible_under_every_python() {
    let listed = std::env::var_os("VERDIFF_TEST_PYTHONS").unwrap_or_else(|| support::venv().into());
    for environment in Vec::<PathBuf>::from_iter(std::env::split_paths(&listed)) {
        let mut python = std::process::Command::new(environment.join("bin/python"));
        let printed = python.args(["-c", "import sys; print(sys.version_info[1])"]).output().unwrap().stdout;
        let minor: u32 = String::from_utf8(printed).unwrap().trim().parse().unwrap();
        let (mut source, mut tests) = (WATCHED.to_owned(), WATCHING.to_owned());
        if minor >= 10 {
            source += MATCHING;
            tests += "def test_route():\n    assert [watched.route(n) for n in (1, 2)] == [2, None]\n";
        }
        if minor >= 11 {
            source += GROUPING;
            tests += "def test_gather():\n    assert watched.gather(1) == 2\n";
        }
        let mut repo = Repo::depot(&[
            ("depot/watched.py", &source),
            ("tests/test_watched.py", &tests),
            ("tests/test_cases.py", STOCK_CASES),
            ("tools/count.py", SCRIPT),
            ("tests/test_count.py", SCRIPT_TESTS.split("def test_traceback").next().unwrap()),
        ]);
        rework(&repo, "depot/watched.py");
        rework(&repo, "tools/count.py");
        repo.activate(&environment).edit("depot/watched.py", "1 + 1", "2 * 1");
        println!("{}", environment.display());
        repo.verify(&[]).is_safe();
    }
}

#[test]
fn a_test_that_fails_once_is_flaky() {
    let repo = Repo::empty();
    let state = repo.beside("state");
    std::fs::create_dir(&state).unwrap();
    let test = format!(
        "from pathlib import Path\n\nimport stock\n\n\ndef test_once():\n    stock.total([])\n    mark = Path({:?})\n    if 'list' in Path(stock.__file__).read_text() and not mark.exists():\n        mark.touch()\n        assert False\n",
        state.join("mark")
    );
    repo.write("stock.py", support::STOCK)
        .write("test_stock.py", &test)
        .write("test_other.py", "def test_other(): pass\n");
    repo.commit().edit("stock.py", "sum(counts)", "sum(list(counts))");
    let judged = repo.verify(&["--bind", &format!("{}:rw", state.display())]);
    assert_eq!(
        judged.is("UNPROVEN", &["test-flaky", "not-executed"]).tests("test-flaky"),
        ["test_stock.py::test_once"]
    );
}

const IN_ORDER: &str = r#"from depot import stock

seen = []


def test_first():
    seen.append(stock.total([1, 2]))


def test_second():
    assert seen == [3]
"#;

#[test]
fn a_test_that_needs_an_earlier_one_regresses_with_a_cached_base_too() {
    let repo = Repo::depot(&[("tests/test_stock.py", IN_ORDER)]);
    repo.break_total();
    for is_cached in [false, true] {
        let judged = repo.verify(&[]);
        judged.is("UNSAFE", &["test-regressed"]);
        let runs = judged.report["runs"].as_array().unwrap();
        assert_eq!(runs.iter().find(|run| run["kind"] == "base").unwrap()["cached"], is_cached);
    }
}

#[test]
fn a_test_that_fails_only_after_another_regresses() {
    let tests = "from depot import stock\n\n\ndef test_a():\n    stock.total([1])\n\n\ndef test_b():\n    assert stock.LOW == 3\n";
    let repo = Repo::depot(&[("tests/test_stock.py", tests)]);
    let judged = repo.edit("depot/stock.py", "return sum(counts)", "globals()['LOW'] = 0").verify(&[]);
    assert!(judged.is("UNSAFE", &["test-regressed"]).runs().contains(&"fullRetry"));
}

#[test]
fn a_test_that_ends_its_process_regresses() {
    let repo = unittest_project(&[]);
    repo.edit("depot/stock.py", "return sum(counts)", "import os; os.kill(os.getpid(), 9)");
    for command in [UNITTEST, "pytest -n 1"] {
        let judged = repo.verify(&["--test-cmd", command]);
        let finding = judged.is("UNSAFE", &["test-regressed"]).finding("test-regressed");
        assert!(finding["message"].as_str().unwrap().contains("test_total ends its process"), "{finding}");
    }
}

#[test]
fn a_conftest_that_the_change_breaks_is_a_regression() {
    let conftest = "from depot import stock\n\nassert stock.total([1, 2]) == 3\n";
    let repo = Repo::depot(&[
        ("tests/test_stock.py", "def test_other(): pass\n"),
        ("tests/deep/conftest.py", conftest),
        ("tests/deep/test_deep.py", "def test_deep(): pass\n"),
    ]);
    repo.break_total().verify(&[]).is("UNSAFE", &["test-regressed"]);
}
