//! The three verdicts, the gates, the report, and what a terminal shows.

mod support;

use serde_json::{Value, json};
use support::Repo;

#[test]
fn a_tested_refactor_is_safe_after_one_run_of_each_side() {
    let repo = Repo::depot(&[]);
    let judged = repo.refactor().verify(&[]);
    judged.is_safe();
    assert_eq!(judged.runs(), ["candidate", "base"]);
    assert_eq!(
        judged.report["coverage"]["changedStatements"],
        json!({"total": 1, "covered": 1, "proven": 1})
    );
    assert_eq!(judged.report["witnesses"], json!(["tests/test_stock.py::test_total"]));
    assert_eq!(judged.report["testScope"]["scope"], "full");
    assert_eq!(judged.report["hunks"][0]["status"], "proven");
}

#[test]
fn a_regression_is_unsafe_and_shows_the_tests_own_message() {
    let repo = Repo::depot(&[]);
    let judged = repo.break_total().verify(&[]);
    let finding = judged.is("UNSAFE", &["test-regressed"]).finding("test-regressed");
    assert_eq!(judged.code, 1);
    assert_eq!(finding["test"], "tests/test_stock.py::test_total");
    assert!(finding["detail"].as_str().unwrap().starts_with("assert 4 == 7"));
    assert_eq!(judged.report["gates"]["tests"]["passed"], false);
}

#[test]
fn an_untested_line_is_unproven() {
    let repo = Repo::depot(&[]);
    let judged = repo.refactor().change_untested().verify(&[]);
    assert_eq!(judged.is("UNPROVEN", &["not-executed"]).code, 3);
    assert_eq!(judged.report["coverage"]["uncovered"], json!([{"file": "depot/stock.py", "line": 20}]));
}

#[test]
fn the_terminal_shows_why_where_and_what_next() {
    let repo = Repo::depot(&[]);
    repo.refactor().edit("depot/stock.py", "\"not enough\"", "\"too few\"");
    let ran = repo.run(&["verify"]);
    assert_eq!(ran.stderr, "");
    insta::assert_snapshot!(regex::Regex::new(r"\d\.\d\d s").unwrap().replace_all(&ran.stdout, "0.00 s"));
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let mut repo = Repo::depot(&[]);
    repo.write("depot/broken.py", "def\n");
    assert!(!repo.run(&["verify"]).stdout.contains('\x1b'));
    assert!(repo.set("CLICOLOR_FORCE", "1").run(&["verify"]).stdout.contains('\x1b'));
    assert!(!repo.set("NO_COLOR", "1").run(&["verify"]).stdout.contains('\x1b'));
}

#[test]
fn all_three_ways_to_name_a_change_give_one_report() {
    fn timeless(mut report: Value) -> Value {
        report["subject"]["commit"].take();
        report["runs"].take();
        let text = regex::Regex::new(r#""seconds":[\d.e-]+"#)
            .unwrap()
            .replace_all(&report.to_string(), r#""seconds":0"#)
            .into_owned();
        serde_json::from_str(&text).unwrap()
    }
    let repo = Repo::depot(&[]);
    let uncommitted = timeless(repo.refactor().change_untested().verify(&[]).report);
    let diff = repo.stash_as_diff();
    assert_eq!(timeless(repo.verify(&["--diff", &diff]).report), uncommitted);
    repo.git(&["checkout", "-qb", "topic"]);
    repo.refactor().change_untested().commit();
    assert_eq!(timeless(repo.verify(&["--base", "main"]).report), uncommitted);
}

#[test]
fn a_report_written_into_the_project_is_no_part_of_the_next_change() {
    let repo = Repo::depot(&[]);
    let first = repo.refactor().verify(&["--out", "report.json"]);
    assert_eq!(serde_json::from_str::<Value>(&repo.read("report.json")).unwrap(), first.report);
    repo.verify(&["--out", "report.json"]).is_safe();
}

#[test]
fn a_failed_gate_ends_the_work() {
    let repo = Repo::depot(&[]);
    let judged = repo.edit("depot/stock.py", "    batch = 12", "    break").verify(&[]);
    assert_eq!(judged.is("UNSAFE", &["syntax-error"]).finding("syntax-error")["line"], 20);
    assert!(judged.runs().is_empty());
    assert_eq!(judged.report["gates"]["imports"]["passed"], Value::Null);
    assert_eq!(judged.report["gates"]["tests"]["passed"], Value::Null);
}

#[test]
fn a_sample_that_is_broken_on_purpose_passes_the_gates() {
    let repo = Repo::depot(&[]);
    repo.write("tests/data/bad.py", "def (\n").write("tests/fixtures/odd.py", "import no_such_thing\n");
    repo.verify(&[]).is_safe();
}

#[test]
fn imports_that_are_certain_to_fail_are_unsafe() {
    for (line, cause) in [
        ("from depot.stock import nothing", "`depot.stock` has no `nothing`"),
        ("from .stok import total", "there is no module `.stok`"),
        ("from . import stok", "`.` has no `stok`"),
        ("import depot.stock.deeper", "there is no module `depot.stock.deeper`"),
        ("import no_such_thing", "there is no module `no_such_thing`"),
        ("def late():\n    from depot.stock import nothing", "`depot.stock` has no `nothing`"),
        ("from depot.hints import Decimal", "`depot.hints` has no `Decimal`"),
    ] {
        let hints =
            "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from decimal import Decimal\n";
        let repo = Repo::depot(&[("depot/hints.py", hints)]);
        let judged = repo.write("depot/extra.py", &format!("{line}\n")).verify(&[]);
        let finding = judged.is("UNSAFE", &["import-broken"]).finding("import-broken");
        assert_eq!(finding["message"], format!("This import fails: {cause}."));
    }
}

#[test]
fn imports_that_may_work_are_only_unproven() {
    let repo = Repo::depot(&[
        ("depot/lazy.py", "def __getattr__(name):\n    return name\n"),
        ("depot/all.py", "from depot.stock import *\n"),
        ("depot/_fast.pyi", "def go() -> None: ...\n"),
        ("requirements.txt", "Some-Extra==1\n"),
    ]);
    let source = "import winreg\nimport some_extra\nfrom depot.lazy import anything\nfrom depot.all import total\n\
                  from depot._fast import go\ntry:\n    import absent\nexcept ImportError:\n    pass\n\n\n\
                  def late():\n    import also_absent\n";
    repo.write("depot/extra.py", source).verify(&[]).is("UNPROVEN", &["not-executed"]);
}

#[test]
fn a_removed_name_breaks_importers_through_a_relative_path_too() {
    let repo = Repo::depot(&[
        ("depot/jobs/__init__.py", ""),
        ("depot/jobs/night.py", "from ..stock import restock\n"),
    ]);
    let judged = repo.edit("depot/stock.py", "def restock", "def refill").verify(&[]);
    assert_eq!(
        judged.is("UNSAFE", &["import-broken"]).finding("import-broken")["file"],
        "depot/jobs/night.py"
    );
}

#[test]
fn bad_usage_has_no_verdict() {
    let repo = Repo::depot(&[]);
    repo.run(&["verify"]).refuses("the change is empty");
    repo.refactor();
    repo.run(&["verify", "--level", "deep"]).refuses("possible values");
    repo.run(&["verify", "--base", "nowhere"]).refuses("no commit `nowhere`");
    repo.run(&["verify", "--out", "no/such/report.json"]).refuses("cannot write no/such/report.json");
    repo.run(&["verify", "--test-cmd", "tox -e py"]).refuses("python -m pytest");
}
