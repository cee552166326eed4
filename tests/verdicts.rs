//! What `verify` reports, and what a terminal shows. The rules behind the verdicts are in `tests/cases/`.

mod support;

use serde_json::{Value, json};
use support::Repo;

#[test]
fn a_tested_refactor_is_safe_after_one_run_of_the_suite_and_a_look_at_the_base() {
    let repo = Repo::depot(&[]);
    let judged = repo.refactor().verify(&[]);
    judged.is_safe();
    assert_eq!(judged.runs(), ["candidate", "spotCheck"]);
    assert_eq!(
        judged.report["coverage"]["changedStatements"],
        json!({"total": 1, "covered": 1, "proven": 1})
    );
    assert_eq!(judged.report["witnesses"], json!(["tests/test_stock.py::test_total"]));
    assert_eq!(judged.report["testScope"]["scope"], "full");
    assert_eq!(judged.report["hunks"][0]["status"], "proven");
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
fn bad_usage_has_no_verdict() {
    let repo = Repo::depot(&[]);
    repo.run(&["verify"]).refuses("the change is empty");
    repo.refactor();
    repo.run(&["verify", "--level", "deep"]).refuses("possible values");
    repo.run(&["verify", "--base", "nowhere"]).refuses("no commit `nowhere`");
    repo.run(&["verify", "--out", "no/such/report.json"]).refuses("cannot write no/such/report.json");
    repo.run(&["verify", "--test-cmd", "tox -e py"]).refuses("the base has no settings for tox");
}
