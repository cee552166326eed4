//! Scope is observed: what ran, against what the suite holds.

mod support;

use serde_json::json;
use support::Repo;

const EXTRA: (&str, &str) = ("tests/extra/test_extra.py", include_str!("programs/scope/extra_tests.py"));
const TEST_EXTRA: &str = "tests/extra/test_extra.py::test_extra";

fn settings(more: &str) -> String {
    format!("[pytest]\npythonpath = .\nmarkers = slow\n{more}\n")
}

/// The command misses `test_extra`, or a row of it, and the report names the cause.
#[track_caller]
fn narrows(repo: &Repo, command: &str, cause: &str) {
    let judged = repo.verify(&["--test-cmd", command]);
    let scope = &judged.is("UNPROVEN", &["scope-narrowed"]).report["testScope"];
    assert_eq!(
        (&scope["scope"], &scope["missed"], &scope["found"]),
        (&json!("narrowed"), &json!([TEST_EXTRA]), &json!(5))
    );
    assert!(scope["signals"].to_string().contains(cause), "{command}: {scope}");
}

#[test]
fn arguments_narrow_wherever_they_come_from() {
    let repo = Repo::depot(&[EXTRA, ("Makefile", "check:\n\tpytest -m 'not slow'\n")]);
    repo.refactor();
    narrows(&repo, "pytest --cov-report= tests/test_stock.py", "tests/test_stock.py");
    narrows(&repo, "pytest --deselect 'tests/extra/test_extra.py::test_extra[2]'", "--deselect");
    narrows(&repo, "PYTEST_ADDOPTS=--ignore=tests/extra pytest", "PYTEST_ADDOPTS");
    narrows(&repo, "make check", "not slow");
}

#[test]
fn an_earlier_runs_failures_narrow() {
    let failed = r#"{"tests/test_stock.py::test_total": true}"#;
    let repo = Repo::depot(&[("last.json", failed)]);
    let command =
        "mkdir -p .pytest_cache/v/cache && cp last.json .pytest_cache/v/cache/lastfailed && pytest --lf";
    let judged = repo.refactor().verify(&["--test-cmd", command]);
    assert_eq!(judged.is("UNPROVEN", &["scope-narrowed"]).report["testScope"]["run"], 1);
}

#[test]
fn plugins_and_scripts_narrow_by_hiding_files() {
    let conftest = "import os\n\ncollect_ignore = ['extra'] * ('QUICK' in os.environ)\n";
    let mut repo = Repo::depot(&[
        EXTRA,
        ("tests/conftest.py", conftest),
        ("check.py", include_str!("programs/scope/quick_check.py")),
        (
            "hider.py",
            "def pytest_ignore_collect(collection_path):\n    return collection_path.name == 'extra' or None\n",
        ),
    ]);
    repo.refactor();
    narrows(&repo, "python check.py", "QUICK");
    narrows(repo.set("PYTEST_PLUGINS", "hider"), "python -m pytest", "PYTEST_PLUGINS");
}

const SKIPPING: &str = include_str!("programs/scope/skipping_conftest.py");

#[test]
fn a_hook_narrows_by_skipping_only_what_it_would_otherwise_run() {
    let repo = Repo::depot(&[EXTRA, ("conftest.py", SKIPPING)]);
    narrows(repo.refactor(), "pytest --quick", "--quick");
    assert_eq!(repo.verify(&["--test-cmd", "pytest tests"]).is_safe().report["tests"]["skipped"], 1);
}

#[test]
fn partial_commands_with_unknown_flags_make_a_whole() {
    let repo = Repo::depot(&[EXTRA]);
    let command = "pytest -m slow -p no:cacheprovider && cd tests && pytest --setup-show test_stock.py";
    let judged = repo.refactor().verify(&["--test-cmd", command]);
    let scope = &judged.is_safe().report["testScope"];
    assert_eq!((&scope["scope"], &scope["run"], &scope["found"]), (&json!("full"), &json!(5), &json!(5)));
}

#[test]
fn listing_tests_runs_none() {
    let judged = Repo::depot(&[]).refactor().verify(&["--test-cmd", "pytest --co"]);
    assert_eq!(judged.is("UNPROVEN", &["no-tests-ran", "scope-narrowed"]).report["testScope"]["run"], 0);
}

#[test]
fn committed_markers_define_the_suite_and_need_no_inventory() {
    let repo = Repo::depot(&[EXTRA, ("pytest.ini", &settings("addopts = -m 'not slow'"))]);
    let judged = repo.refactor().verify(&["--test-cmd", "pytest -qx --tb=short"]);
    assert_eq!(judged.is_safe().report["testScope"]["leftOut"], 2);
    assert_eq!(judged.runs(), ["candidate", "spotCheck"]);
}

#[test]
fn committed_paths_define_the_suite_and_witness_nothing() {
    let outside = "from depot import stock\n\n\ndef test_restock():\n    assert stock.restock(0)\n";
    let repo =
        Repo::depot(&[("manual/test_manual.py", outside), ("pytest.ini", &settings("testpaths = tests"))]);
    let judged = repo.change_untested().verify(&[]);
    let scope = &judged.is("UNPROVEN", &["not-executed"]).report["testScope"];
    assert_eq!((&scope["scope"], &scope["leftOut"]), (&json!("full"), &json!(1)));
}

#[test]
fn a_committed_filter_by_name_narrows_until_it_is_trusted() {
    let repo = Repo::depot(&[EXTRA, ("pytest.ini", &settings("addopts = -k 'not extra'"))]);
    narrows(repo.refactor(), "pytest", "not extra");
    repo.git(&["checkout", "."]);
    repo.write("verdiff.toml", "trust-configured-selection = true\n").commit();
    assert_eq!(repo.refactor().verify(&[]).is_safe().report["testScope"]["leftOut"], 2);
}

#[test]
fn excluded_tests_do_not_run_under_any_of_their_names() {
    let case = |class: &str, body: &str| {
        format!(
            "import unittest\nfrom depot import stock\nclass {class}(unittest.TestCase):\n    def test_it(self):\n        {body}\n"
        )
    };
    let online =
        case("Online", "self.fail()") + &case("Remote", "self.fail()") + &case("Local", "stock.total([])");
    let excluded = "exclude-tests = ['tests/test_stock.py::Online', 'tests.test_stock.Remote.test_it', 'tests/test_*_live.py']\n";
    let repo = Repo::depot(&[
        ("tests/__init__.py", ""),
        ("tests/test_stock.py", &online),
        ("tests/test_all_live.py", "raise OSError('no network')\n"),
        ("verdiff.toml", excluded),
    ]);
    repo.refactor();
    for command in ["pytest", "python -m unittest"] {
        let judged = repo.verify(&["--test-cmd", command]);
        let scope = &judged.is_safe().report["testScope"];
        assert_eq!((&scope["run"], &scope["leftOut"]), (&json!(1), &json!(3)), "{command}");
    }
}

#[test]
fn settings_that_the_command_writes_are_not_the_projects() {
    let repo = Repo::depot(&[EXTRA, ("quick.ini", &settings("python_files = test_stock.py"))]);
    narrows(repo.refactor(), "cp quick.ini pytest.ini && pytest", "wrote pytest.ini");
}

#[test]
fn a_failed_set_up_leaves_the_tests_of_its_side_unknown() {
    let repo = Repo::depot(&[]);
    let on_base = repo.refactor().verify(&["--setup", "grep -q list depot/stock.py"]);
    on_base.is("UNPROVEN", &["evidence-incomplete"]);
    let on_candidate = repo.verify(&["--setup", "! grep -q list depot/stock.py"]);
    let message = &on_candidate.finding("command-failed")["message"];
    assert_eq!(message, "The set-up command failed with code 1, so no test ran.");
}
