//! Only the tests that a rule needs run on the base and in the cross run, and the verdict is that of whole runs.

mod support;

use std::fs;

use support::{Judged, Repo};

const UNIT: &str = include_str!("programs/fewer_runs/unit.py");
const TESTS: &str = include_str!("programs/fewer_runs/unit_tests.py");

fn project() -> Repo {
    Repo::depot(&[("depot/unit.py", UNIT), ("tests/test_unit.py", TESTS), ("README.md", "Depot\n")])
}

/// Judges with an empty cache, and checks that whole runs give the same findings.
fn as_with_whole_runs(repo: &Repo) -> Judged {
    let [whole, part] = [&["--whole-base"][..], &[]].map(|flags| {
        fs::remove_dir_all(repo.beside("empty")).ok();
        repo.verify(&[flags, &["--cache-dir", "../empty"]].concat())
    });
    assert!(!whole.runs().contains(&"spotCheck"));
    let said = |judged: &Judged| {
        Vec::from_iter(
            judged.findings().iter().map(|finding| (finding["id"].clone(), finding["message"].clone())),
        )
    };
    assert_eq!(said(&part), said(&whole));
    part
}

#[test]
fn a_change_inside_a_function_needs_only_its_tests_on_the_base_and_a_document_none() {
    let repo = project();
    assert_eq!(as_with_whole_runs(repo.refactor()).is_safe().runs(), ["candidate", "spotCheck"]);
    assert_eq!(
        as_with_whole_runs(repo.undo().write("README.md", "The depot\n")).is_safe().runs(),
        ["candidate"]
    );
    let judged = as_with_whole_runs(repo.undo().break_total());
    assert_eq!(judged.is("UNSAFE", &["test-regressed"]).runs(), ["candidate", "spotCheck", "retry"]);
}

#[test]
fn an_assertion_or_example_in_source_that_never_executes_costs_no_run() {
    let repo = project();
    let idle = "    '''\n    >>> restock(0)\n    12\n    '''\n    assert count >= 0\n    batch = 12\n";
    repo.edit("depot/stock.py", "    batch = 12\n", idle).commit();
    assert_eq!(repo.refactor().verify(&[]).is_safe().runs(), ["candidate", "spotCheck"]);
    repo.commit().edit("depot/stock.py", "count - wanted", "-wanted + count");
    assert_eq!(repo.verify(&[]).is_safe().runs(), ["base", "candidate"]);
}

#[test]
fn what_a_cached_value_does_to_tests_that_never_call_the_change_is_seen() {
    let repo = project();
    for (old, new, code) in [
        ("return [1, 2]", "return []", "test-weakened"),
        ("return True", "return False", "test-disabled"),
        ("return [3, 4]", "return [3]", "test-removed"),
        ("return count > 5", "return count > 500", "witness-drift"),
    ] {
        let judged = as_with_whole_runs(repo.undo().edit("depot/unit.py", old, new));
        assert_eq!(judged.finding(code)["effect"], "UNPROVEN");
    }
}

#[test]
fn a_function_that_becomes_a_generator_is_no_longer_entered_and_so_gets_a_whole_base() {
    let repo = project();
    repo.edit("depot/stock.py", "batch = 12", "batch = yield");
    assert!(repo.verify(&[]).runs().contains(&"base"));
}

#[test]
fn a_judged_candidate_is_the_base_of_the_next_change_to_any_file() {
    let repo = project();
    repo.refactor().verify(&[]).is_safe();
    repo.commit().edit("depot/unit.py", "return [1, 2]", "return list((1, 2))");
    let judged = repo.verify(&[]);
    assert_eq!(judged.is_safe().runs(), ["base", "candidate"]);
    assert_eq!(judged.report["runs"][0]["cached"], true);

    // The cached run had no probe in this file of tests, nor on the operand that is dropped.
    repo.commit().edit("tests/test_stock.py", "    assert stock.is_low(4) is False\n", "");
    repo.verify(&[]).is("UNPROVEN", &["test-weakened"]);
    repo.undo().edit("depot/unit.py", "count is None or count < 0", "count < 0");
    repo.verify(&[]).is("UNPROVEN", &["removed-unwitnessed"]);
}

#[test]
fn a_new_test_cannot_hide_the_change_from_old_tests_in_other_files() {
    let repo = project();
    let hiding = "from depot import stock\n\n\ndef test_hide():\n    assert stock.total([]) == 1\n    stock.total = sum\n";
    repo.edit("depot/stock.py", "sum(counts)", "sum(counts) + 1").write("tests/test_a.py", hiding);
    as_with_whole_runs(&repo).is("UNPROVEN", &["test-rewritten"]);
}

#[test]
fn an_edited_test_cannot_tidy_up_after_the_change_for_a_test_that_never_calls_it() {
    let unit = "STATE = {'unit': 'kg'}\n\n\ndef convert(weight):\n    return weight * 2\n";
    let first = "from depot import unit\n\n\ndef test_convert():\n    assert unit.convert(1) == 2\n";
    let later = "from depot import stock, unit\n\n\ndef test_label():\n    assert stock.is_low(1) and unit.STATE['unit'] == 'kg'\n";
    let repo =
        Repo::depot(&[("depot/unit.py", unit), ("tests/test_a.py", first), ("tests/test_b.py", later)]);
    repo.edit("depot/unit.py", "    return", "    STATE['unit'] = 'lb'\n    return");
    repo.write("tests/test_a.py", &format!("{first}    unit.STATE['unit'] = 'kg'\n"));
    as_with_whole_runs(&repo).is("UNPROVEN", &["test-rewritten"]);
    for _ in ["with an empty cache", "with the base's passes at hand"] {
        repo.verify(&["--reuse"]).is("UNPROVEN", &["test-rewritten"]);
    }
}

#[test]
fn an_assertion_in_a_file_of_helpers_that_stops_executing_is_seen() {
    let helpers = "def check_all(shelves):\n    for shelf in shelves:\n        assert shelf > 0\n";
    let tests = TESTS.replace(
        "    for shelf in unit.shelves():\n        assert shelf > 0\n",
        "    check_all(unit.shelves())\n",
    );
    let tests = format!("from helpers import check_all\n{tests}");
    let repo = Repo::depot(&[
        ("depot/unit.py", UNIT),
        ("tests/test_unit.py", &tests),
        ("tests/helpers.py", helpers),
    ]);
    as_with_whole_runs(repo.edit("depot/unit.py", "return [1, 2]", "return []"))
        .is("UNPROVEN", &["test-weakened"]);
}

#[test]
fn a_base_that_a_candidate_helped_to_make_never_decides_another_change() {
    let repo = project();
    repo.refactor().verify(&[]).is_safe();
    repo.undo().edit("depot/stock.py", "count - wanted", "-wanted + count");
    assert_eq!(repo.verify(&[]).is_safe().runs(), ["candidate", "spotCheck"]);
    let judged = repo.verify(&["--fail-fast", "--jobs", "1"]);
    assert_eq!(judged.is_safe().runs(), ["base", "firstLook", "candidate", "base"]);
}

#[test]
fn tests_that_keep_pytests_bytecode_still_get_their_probes() {
    let repo = project();
    let mut pytest = std::process::Command::new(support::venv().join("bin/python"));
    pytest.args(["-m", "pytest"]).env_remove("PYTHONDONTWRITEBYTECODE").current_dir(&repo.root);
    assert!(pytest.output().unwrap().status.success());
    assert!(fs::read_dir(repo.root.join("tests/__pycache__")).unwrap().count() > 0);
    repo.edit("depot/unit.py", "return [1, 2]", "return []").verify(&[]).is("UNPROVEN", &["test-weakened"]);
    repo.undo().edit("depot/unit.py", "return [1, 2]", "return [1, -2]");
    let judged = repo.verify(&[]);
    assert!(judged.finding("test-regressed")["detail"].as_str().unwrap().contains("assert -2 > 0"));
}

#[test]
fn a_portable_cache_outlives_installing_the_same_files_again() {
    let mut repo = project();
    let install = |repo: &Repo, text: &str| repo.write("../packages/library.py", text).beside("packages");
    let packages = install(&repo, "A = 1\n");
    repo.set("PYTHONPATH", packages).refactor().verify(&["--portable-cache", "--whole-base"]).is_safe();
    for (text, is_cached) in [("A = 1\n", true), ("A = 10\n", false)] {
        install(&repo, text);
        assert_eq!(repo.verify(&["--portable-cache"]).report["runs"][0]["cached"], is_cached);
    }
}

/// A project with more files of code than are watched for drift without a survey.
fn large_project() -> Repo {
    let caller =
        "from depot import mail\n\ndef order(count):\n    mail.send(count > 0)\n    return 2 * count\n";
    let mail = "def send(is_due):\n    if is_due:\n        print('sent')\n";
    let test = "from depot.orders import order\n\ndef test_order():\n    assert order(1) == 2\n";
    let repo =
        Repo::depot(&[("depot/orders.py", caller), ("depot/mail.py", mail), ("tests/test_orders.py", test)]);
    for number in 0..3001 {
        repo.write(&format!("idle/module{number}.py"), "VALUE = 1\n");
    }
    repo.commit();
    repo
}

#[test]
fn a_large_project_is_surveyed_and_gets_the_findings_of_whole_runs() {
    let repo = large_project();
    let judged = as_with_whole_runs(repo.edit("depot/orders.py", "2 * count", "count + count"));
    assert_eq!(judged.is_safe().runs(), ["candidate", "spotCheck", "survey"]);
    let judged = as_with_whole_runs(repo.undo().edit("depot/orders.py", "count > 0", "count > 1"));
    assert_eq!(judged.is("UNPROVEN", &["witness-drift"]).finding("witness-drift")["file"], "depot/mail.py");
}
