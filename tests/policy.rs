//! Policy decides the exit code of an UNPROVEN, and the report records how.

mod support;

use serde_json::json;
use support::{Judged, Repo};

fn excuses(judged: &Judged) -> Vec<&str> {
    judged.report["policy"]["excused"]
        .as_array()
        .unwrap()
        .iter()
        .map(|excuse| excuse["by"].as_str().unwrap())
        .collect()
}

fn waiver(judged: &Judged, code: &str) -> String {
    format!("{}=reviewed", judged.finding(code)["id"].as_str().unwrap())
}

#[test]
fn allow_changes_the_exit_code_and_not_the_verdict() {
    let judged = Repo::depot(&[]).change_untested().verify(&["--allow", "not-executed"]);
    assert_eq!((judged.is("UNPROVEN", &["not-executed"]).code, excuses(&judged)), (0, vec!["allow"]));
}

#[test]
fn allow_by_path_excuses_only_what_lies_wholly_there() {
    let allowed = "allow = [{ code = 'not-executed', paths = ['depot/old'] }, { code = 'baseline-failing', paths = ['tests/old'] }]\n";
    let red = "def test_red():\n    assert 1 == 2\n";
    let repo =
        Repo::depot(&[("verdiff.toml", allowed), ("tests/old/test_old.py", red), ("tests/test_red.py", red)]);
    let judged =
        repo.write("depot/old/bin.py", "def empty():\n    return []\n").change_untested().verify(&[]);
    let inside = judged.findings().iter().find(|finding| finding["file"] == "depot/old/bin.py").unwrap();
    assert_eq!(judged.finding("baseline-failing")["file"], "tests/old/test_old.py");
    assert_eq!((judged.code, excuses(&judged)), (3, vec!["allow"]));
    assert_eq!(judged.report["policy"]["excused"][0]["finding"], inside["id"]);
}

#[test]
fn min_proven_is_a_share_of_the_changed_statements() {
    let repo = Repo::depot(&[]);
    repo.refactor().change_untested();
    let enough = repo.verify(&["--min-proven", "50"]);
    assert_eq!((enough.code, excuses(&enough)), (0, vec!["minProven"]));
    assert_eq!(repo.verify(&["--min-proven", "50.1"]).code, 3);
}

#[test]
fn nothing_excuses_a_regression() {
    let repo = Repo::depot(&[]);
    repo.break_total().run(&["verify", "--allow", "test-regressed"]).refuses("nothing excuses");
    let waived = waiver(&repo.verify(&[]), "test-regressed");
    let judged = repo.verify(&["--waive", &waived, "--min-proven", "0"]);
    assert_eq!((judged.code, excuses(&judged)), (1, vec![]));
}

#[test]
fn a_waiver_outlives_other_edits_and_lapses_with_its_code() {
    let repo = Repo::depot(&[]);
    let waived = waiver(&repo.change_untested().verify(&[]), "not-executed");
    let judged =
        repo.refactor().edit("depot/stock.py", "LOW = 3", "# Counts.\nLOW = 3").verify(&["--waive", &waived]);
    assert_eq!((judged.code, &judged.report["policy"]["excused"][0]["reason"]), (0, &json!("reviewed")));
    let lapsed = repo.edit("depot/stock.py", "24", "48").verify(&["--waive", &waived]);
    assert_eq!(lapsed.code, 3);
    assert!(lapsed.report["notes"].to_string().contains("lapsed"));
}

#[test]
fn waivers_of_a_test_and_of_a_run_lapse_too() {
    let repo = Repo::depot(&[]);
    let command = ["--test-cmd", "pytest && false"];
    let first = repo.break_total().edit("tests/test_stock.py", "== 7", "== 4").verify(&command);
    let waived = ["test-rewritten", "command-failed"].map(|code| format!("--waive={}", waiver(&first, code)));
    let arguments = [command[0], command[1], &waived[0], &waived[1]];
    assert_eq!(repo.verify(&arguments).code, 0);
    let lapsed = repo.edit("tests/test_stock.py", "== 4", "== 2 + 2").verify(&arguments);
    assert_eq!((lapsed.code, excuses(&lapsed)), (3, vec![]));
}

#[test]
fn a_waiver_needs_a_reason_and_cannot_come_from_the_repository() {
    let repo = Repo::depot(&[("verdiff.toml", "waive = ['0123456789=mine']\n")]);
    repo.refactor().run(&["verify", "--waive", "0123456789"]).refuses("the reason for it");
    repo.run(&["verify"]).refuses("may not decide for itself");
}

#[test]
fn a_fix_is_proven_by_the_test_that_failed_without_it() {
    let repo = Repo::depot(&[]);
    let head = "from depot import stock\n\n\ndef test_plain():\n    assert stock.total([1]) == 1\n";
    repo.edit("depot/stock.py", "sum(counts)", "sum(filter(None, counts))").write("tests/test_fix.py", head);
    let unproved = repo.verify(&["--require-failing-test"]);
    assert_eq!((unproved.is("SAFE", &[]).code, &unproved.report["provingTests"]), (3, &json!([])));
    repo.write(
        "tests/test_fix.py",
        &format!("{head}\n\ndef test_none():\n    assert stock.total([None]) == 0\n"),
    );
    let proved = repo.verify(&["--require-failing-test"]);
    assert_eq!(proved.is_safe().report["provingTests"], json!(["tests/test_fix.py::test_none"]));
}

/// A changed expectation, which needs a review.
fn with_a_new_expectation(repo: &Repo) -> &Repo {
    repo.break_total().edit("tests/test_stock.py", "== 7", "== 4")
}

#[test]
fn an_approval_excuses_only_what_needs_a_review() {
    let repo = Repo::depot(&[]);
    let approved = with_a_new_expectation(&repo).verify(&["--approved-by", "maintainer"]);
    assert_eq!(
        (approved.is("UNPROVEN", &["test-rewritten"]).code, excuses(&approved)),
        (0, vec!["approval"])
    );
    let untested = repo.change_untested().verify(&["--approved-by", "maintainer"]);
    assert_eq!((untested.code, excuses(&untested)), (3, vec!["approval"]));
    repo.run(&["verify", "--approved-by", " "]).refuses("the reviewer's name");
}

#[test]
fn decide_replaces_the_reviews_of_a_stored_report_and_keeps_its_settings() {
    let repo = Repo::depot(&[("verdiff.toml", "allow = ['not-executed']\n")]);
    with_a_new_expectation(&repo).change_untested();
    assert_eq!(repo.verify(&["--out", "../report.json", "--approved-by", "first"]).code, 0);
    let decide = |more: &[&str]| repo.run(&[&["decide", "../report.json", "--json"], more].concat()).judged();
    let withdrawn = decide(&[]);
    assert_eq!((withdrawn.code, excuses(&withdrawn)), (3, vec!["allow"]));
    assert_eq!(withdrawn.report["reason"], withdrawn.finding("test-rewritten")["message"]);
    let approved = decide(&["--approved-by", "second"]);
    assert_eq!((approved.code, &approved.report["policy"]["excused"][1]["reason"]), (0, &json!("second")));
}

#[test]
fn a_file_of_waivers_is_read_as_editors_save_it_and_never_from_the_change() {
    let repo = Repo::depot(&[]);
    let waived = waiver(&repo.change_untested().verify(&[]), "not-executed");
    repo.write("../waivers", &format!("\u{feff}# Release 2\r\n\r\n{waived}\r\n"));
    assert_eq!(repo.verify(&["--waivers", "../waivers"]).code, 0);
    repo.write("../waivers", "\nno reason\n")
        .run(&["verify", "--waivers", "../waivers"])
        .refuses("waivers:2");
    repo.write("waivers", &waived).run(&["verify", "--waivers", "waivers"]).refuses("part of the change");
}
