//! What the base's map of tests to statements serves: `map`, `--affected` and `--fail-fast`.

mod support;

use serde_json::{Value, json};
use support::Repo;

#[test]
fn map_lists_witnesses_and_orphans_before_the_change() {
    let repo = Repo::depot(&[]);
    let diff = repo.break_total().edit("depot/stock.py", "LOW = 3", "LOW = 9").stash_as_diff();
    let ran = repo.run(&["map", "--diff", &diff, "--witnesses"]);
    assert_eq!(
        (ran.code, &*ran.stdout),
        (0, "tests/test_stock.py::test_is_low\ntests/test_stock.py::test_total\n")
    );

    let diff = repo.change_untested().stash_as_diff();
    let ran = repo.run(&["map", "--diff", &diff, "--json"]);
    let map: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!((ran.code, &map["orphans"][0]["line"]), (3, &json!(20)));
    assert!(
        map["orphans"][0]["hint"].as_str().unwrap().contains("characterization test that calls `restock`")
    );
}

#[test]
fn one_map_serves_a_change_to_any_file() {
    let unit = include_str!("programs/selection/unit.py");
    let test = include_str!("programs/selection/unit_tests.py");
    let repo = Repo::depot(&[("depot/unit.py", unit), ("tests/test_unit.py", test)]);
    assert_eq!(repo.refactor().verify(&["--affected"]).report["runs"][0]["cached"], false);
    for (file, text, replacement) in
        [("depot/unit.py", "return 2", "return 1 + 1"), ("tests/test_unit.py", "f(1)", "f(3)")]
    {
        let judged = repo.undo().edit(file, text, replacement).verify(&["--affected"]);
        assert_eq!(judged.runs()[0], "base");
        assert_eq!(judged.report["runs"][0]["cached"], true);
    }
}

#[test]
fn fail_fast_stops_at_a_witness_that_fails_and_otherwise_runs_everything() {
    let repo = Repo::depot(&[]);
    repo.refactor().verify(&["--fail-fast"]).is_safe();
    assert_eq!(
        repo.verify(&["--fail-fast", "--jobs", "1"]).is_safe().runs(),
        ["base", "firstLook", "candidate"]
    );
    let judged = repo.undo().break_total().verify(&["--fail-fast"]);
    assert!(!judged.is("UNSAFE", &["test-regressed"]).runs().contains(&"candidate"));
}

#[test]
fn fail_fast_retries_in_a_fork_unless_a_test_has_written_a_file() {
    let writes = "from depot import stock\n\n\ndef test_writes():\n    open('mark', 'a').close()\n    stock.total([1])\n";
    for (files, starts) in [(&[][..], 2), (&[("tests/test_writes.py", writes)], 3)] {
        let repo = Repo::depot(files);
        repo.refactor().verify(&[]).is_safe();
        let ran = repo.undo().break_total().run(&["-v", "verify", "--json", "--fail-fast", "--jobs", "2"]);
        assert_eq!(ran.stderr.matches("test session starts").count(), starts, "{ran:#?}");
        let judged = ran.judged();
        assert_eq!(
            judged.is("UNSAFE", &["test-regressed"]).runs(),
            ["base", "firstLook", "recheck", "retry"]
        );
    }
}

#[test]
fn a_new_method_reaches_only_the_tests_that_may_call_it_and_its_finding_comes_first() {
    let unit = "class Bin:\n    def size(self):\n        return 1\n";
    let test = "from depot.unit import Bin\n\n\ndef test_size():\n    assert Bin().size() == 1\n";
    let repo = Repo::depot(&[("depot/unit.py", unit), ("tests/test_unit.py", test)]);
    for (method, tests_run) in [("weight", 0), ("__len__", 1)] {
        repo.write("depot/unit.py", &format!("{unit}\n    def {method}(self):\n        return 2\n"));
        let judged = repo.verify(&["--affected"]);
        assert_eq!(
            judged.is("UNPROVEN", &["not-executed", "scope-narrowed"]).findings()[0]["code"],
            "not-executed"
        );
        assert_eq!(judged.report["tests"]["passed"], tests_run, "{method}");
    }
}
