//! The Python instruments under real runners, in every way that a test can reach code.

mod support;

use std::path::PathBuf;

use support::{Judged, Repo};

const UNITTEST: &str = "python -m unittest discover";

const STOCK_CASES: &str = include_str!("programs/runners/stock_cases.py");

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

const WAYS_TESTS: &str = include_str!("programs/runners/ways_tests.py");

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
        // The function that ran only at import is also tried by reverting.
        let others = Vec::from_iter(judged.runs().into_iter().filter(|&kind| kind != "revert"));
        assert_eq!(others, ["candidate", "base"], "{command}");
    }
}

const LEFT: [&str; 5] = ["by_failure", "by_skip", "next_test", "shared_fixture", "pool"];

const LEFT_TESTS: &str = include_str!("programs/runners/left_thread_tests.py");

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

const FIXTURE_CASES: &str = include_str!("programs/runners/fixture_cases.py");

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

const MANAGE: &str = include_str!("programs/runners/django/manage.py");

const SETTINGS: &str = include_str!("programs/runners/django/settings.py");

const MODELS: &str = include_str!("programs/runners/django/models.py");

const CRATE_CASES: &str = include_str!("programs/runners/django/tests.py");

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
    let pallet = include_str!("programs/runners/pallet.py");
    let loader = include_str!("programs/runners/doctest_loader.py");
    let repo = unittest_project(&[("depot/pallet.py", pallet), ("tests/test_docs.py", loader)]);
    rework(&repo, "depot/pallet.py");
    repo.verify(&["--test-cmd", "pytest --doctest-modules"]).is_safe();
    repo.verify(&["--test-cmd", UNITTEST]).is_safe();
}

const SCRIPT: &str = include_str!("programs/runners/script.py");

const SCRIPT_TESTS: &str = include_str!("programs/runners/script_tests.py");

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

const TEXT_HOOK: &str = include_str!("programs/runners/text_hook.py");

#[test]
fn text_that_a_hook_rewrites_is_followed_and_never_guessed() {
    let repo = Repo::depot(&[
        ("conftest.py", TEXT_HOOK),
        ("depot/macro.py", include_str!("programs/runners/macro.py")),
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

const WATCHED: &str = include_str!("programs/runners/watched.py");

const WATCHING: &str = include_str!("programs/runners/watched_tests.py");

const MATCHING: &str = include_str!("programs/runners/watched_match.py");

const GROUPING: &str = include_str!("programs/runners/watched_except_star.py");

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

const IN_ORDER: &str = include_str!("programs/runners/tests_in_order.py");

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
    let tests = include_str!("programs/runners/tests_that_share_state.py");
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

#[test]
fn the_projects_own_coverage_does_not_count_the_instruments() {
    let repo = Repo::depot(&[]);
    let command = "coverage run -m pytest && coverage report > /tmp/report && grep stock.py /tmp/report \
        && ! grep -E '_verdiff|sitecustomize' /tmp/report";
    repo.refactor().verify(&["--test-cmd", command]).is_safe();
}
