//! Level `branch`, the old side, `map`, `--affected` and `--fail-fast`.

mod support;

use serde_json::{Value, json};
use support::{Judged, Repo};

/// Judges `before` → `after` in `depot/unit.py`, under one test with the body `test`.
fn judge(before: &str, after: &str, test: &str) -> Judged {
    let test = format!("from depot import unit\n\n\ndef test_unit():\n    {test}\n");
    let repo = Repo::depot(&[("depot/unit.py", before), ("tests/test_unit.py", &test)]);
    repo.write("depot/unit.py", after).verify(&[])
}

fn messages(judged: &Judged) -> Vec<&str> {
    judged.findings().iter().map(|finding| finding["message"].as_str().unwrap()).collect()
}

#[test]
fn every_changed_part_that_can_be_skipped_must_run() {
    let body = "def f(x):\n    a = x or 1 / 0\n    b = [1 / 0 for _ in ()]\n    c = lambda: 1 / 0\n    d = 9 < x < 1 / 0\n    \
                e = {k: k for k in [x] if k}\n    g = f'{x if x else 1 / 0}'\n    try:\n        return x\n    except KeyError:\n        pass\n";
    let judged = judge("def f(x):\n    return x\n", body, "assert unit.f(1) == 1");
    assert_eq!(
        messages(&judged),
        [
            "No passing test executed `pass`.",
            "The `or` operand `1 / 0` never ran.",
            "The comprehension's body `1 / 0` never ran.",
            "The lambda's body `1 / 0` never ran.",
            "The comparison with `1 / 0` never ran.",
            "`k` was never false.",
            "`x` was never false. The `else` arm `1 / 0` never ran.",
            "The clause `except KeyError` never ran.",
        ]
    );
}

#[test]
fn parts_that_all_ran_are_safe() {
    let body = "def f(x):\n    while True:\n        if x > 1:\n            return [k for k in range(x) if k % 2]\n        elif x == 1:\n            \
                return (lambda: x and 2)()\n        else:\n            assert x == 0, 'never shown'\n            return 0\n";
    judge(
        "def f(x):\n    return {3: [1], 1: 2, 0: 0}[x]\n",
        body,
        "assert [unit.f(3), unit.f(1), unit.f(0)] == [[1], 2, 0]",
    )
    .is_safe();
}

#[test]
fn a_condition_is_evaluated_once() {
    let once = "class Once:\n    asked = 0\n\n    def __bool__(self):\n        self.asked += 1\n        return True\n\n\n";
    let [before, after] = ["x", "x and x is not None"]
        .map(|test| format!("{once}def f(x):\n    if {test}:\n        return x.asked\n"));
    judge(&before, &after, "assert (unit.f(unit.Once()), unit.f(None)) == (1, None)").is_safe();
}

#[test]
fn the_hint_names_the_function_the_condition_and_a_test() {
    let repo = Repo::depot(&[]);
    let judged = repo.edit("depot/stock.py", "wanted > count", "wanted >= count").verify(&[]);
    assert_eq!(
        judged.is("UNPROVEN", &["branch-not-taken"]).finding("branch-not-taken")["hint"],
        "Add a test that calls `take` and makes `wanted >= count` true. The nearest test to extend is tests/test_stock.py::test_take."
    );
    repo.verify(&["--level", "statement"]).is_safe();
}

#[test]
fn a_constant_counts_only_where_it_is_really_read() {
    let readers = [
        ("def f():\n    return LIMIT\n", true),
        ("TWICE = LIMIT * 2\n\n\ndef f():\n    return TWICE\n", true),
        ("def f(limit=LIMIT):\n    return limit\n", true),
        ("class C:\n    limit = LIMIT\n\n\ndef f():\n    return C.limit\n", true),
        ("def f(LIMIT=1):\n    return LIMIT\n", false),
        ("def f(x=1):\n    return x or LIMIT\n", false),
        ("TWICE = LIMIT * 2\n\n\ndef f():\n    return 1\n", false),
    ];
    for (reader, is_read) in readers {
        let judged =
            judge(&format!("LIMIT = 2\n{reader}"), &format!("LIMIT = 1 + 1\n{reader}"), "assert unit.f()");
        if is_read {
            judged.is_safe()
        } else {
            judged.is("UNPROVEN", &["import-time-only"])
        };
    }
}

#[test]
fn a_constant_is_followed_through_re_exports_into_parameters() {
    let test = "import pytest\nfrom depot import SPARE\n\n\n@pytest.mark.parametrize('n', [SPARE])\ndef test_spare(n):\n    assert n == 10\n";
    let repo = Repo::depot(&[
        ("depot/__init__.py", "from .stock import RESERVE as SPARE\n"),
        ("tests/test_spare.py", test),
    ]);
    repo.edit("depot/stock.py", "RESERVE = 10", "RESERVE = 2 * 5").verify(&[]).is_safe();
}

#[test]
fn a_plain_class_constant_needs_a_read_and_not_an_instance() {
    let class = |value| {
        format!(
            "class Client:\n    RETRIES = {value}\n\n    def get(self):\n        return 1\n\n    def retry(self):\n        return self.RETRIES\n"
        )
    };
    judge(&class(3), &class(0), "assert unit.Client().get()").is("UNPROVEN", &["import-time-only"]);
    judge(&class(3), &class(4), "assert unit.Client().retry()").is_safe();
}

#[test]
fn a_field_needs_an_instance() {
    let class =
        |field| format!("from dataclasses import dataclass\n\n\n@dataclass\nclass Crate:\n    {field}\n");
    judge(&class("kg: int = 1"), &class("kg: int = 2"), "assert unit.Crate")
        .is("UNPROVEN", &["import-time-only"]);
    judge(&class("kg: int = 1"), &class("kg: int = 2"), "assert unit.Crate()").is_safe();
}

#[test]
fn a_redirected_import_must_be_read() {
    let module = |from| format!("from {from} import sqrt\n\n\ndef root(x):\n    return sqrt(x)\n");
    judge(&module("math"), &module("cmath"), "assert unit.root").is("UNPROVEN", &["import-time-only"]);
    judge(&module("math"), &module("cmath"), "assert unit.root(4) == 2").is_safe();
}

#[test]
fn removed_code_needs_a_witness_on_the_base() {
    let repo = Repo::depot(&[]);
    let judged = repo
        .edit("depot/stock.py", "    if wanted > count:\n        raise ValueError(\"not enough\")\n", "")
        .verify(&[]);
    let finding = judged.is("UNPROVEN", &["removed-unwitnessed"]).finding("removed-unwitnessed");
    assert_eq!((&finding["line"], &finding["side"]), (&json!(15), &json!("base")));
    assert!(
        finding["hint"]
            .as_str()
            .unwrap()
            .contains("characterization test that calls `take` when `wanted > count` is true")
    );
}

#[test]
fn a_removed_handler_that_did_nothing_still_counts() {
    let before = "def f(d):\n    try:\n        return d['a']\n    except KeyError:\n        pass\n";
    judge(before, "def f(d):\n    return d['a']\n", "assert unit.f({'a': 1})")
        .is("UNPROVEN", &["removed-unwitnessed"]);
}

#[test]
fn untested_code_that_gains_its_test_needs_no_witness_on_the_base() {
    let repo = Repo::depot(&[]);
    repo.edit(
        "depot/stock.py",
        "    batch = 12\n    return count + batch",
        "    count += 24\n    return count",
    );
    repo.write(
        "tests/test_more.py",
        "from depot.stock import restock\n\n\ndef test_restock():\n    assert restock(1) == 25\n",
    );
    repo.verify(&[]).is_safe();
}

#[test]
fn drift_in_another_file_is_found_on_request() {
    let repo = Repo::depot(&[
        ("depot/audit.py", "def note(counts):\n    return list(counts)\n"),
        (
            "depot/stock.py",
            &support::STOCK
                .replace("sum(counts)", "sum(audit.note(counts))")
                .replace("LOW = 3", "from depot import audit\nLOW = 3"),
        ),
    ]);
    repo.edit("depot/stock.py", "audit.note(counts)", "counts").verify(&[]).is_safe();
    let judged = repo.verify(&["--drift", "project"]);
    assert_eq!(judged.is("UNPROVEN", &["witness-drift"]).finding("witness-drift")["file"], "depot/audit.py");
}

#[test]
fn the_order_of_a_set_is_no_drift() {
    let branches: String =
        "abcdefgh".chars().map(|c| format!("    if first == '{c}':\n        return 1\n")).collect();
    let module = |letters| format!("def f():\n    first = next(iter(set({letters})))\n{branches}");
    judge(&module("'abcdefgh'"), &module("'abcd' + 'efgh'"), "assert unit.f()").is_safe();
}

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
fn affected_runs_only_what_reaches_the_change_and_is_never_safe() {
    let repo = Repo::depot(&[]);
    let judged = repo.refactor().verify(&["--affected"]);
    assert_eq!(judged.is("UNPROVEN", &["scope-narrowed"]).report["tests"]["passed"], 1);

    repo.git(&["checkout", "."]);
    repo.edit("depot/stock.py", "LOW = 3", "LOW = 4")
        .write("tests/test_new.py", "def test_new():\n    assert len('a') == 1\n");
    let judged = repo.verify(&["--affected"]);
    assert_eq!(
        judged.is("UNSAFE", &["test-regressed"]).report["tests"],
        json!({"passed": 1, "failed": 1, "skipped": 0, "expectedFailures": 0})
    );
    assert_eq!(
        judged.report["runs"][0],
        json!({"kind": "base", "cached": true, "seconds": judged.report["runs"][0]["seconds"]})
    );
}

#[test]
fn one_map_serves_a_change_to_any_file() {
    let unit = "def f():\n    \"\"\"\n    >>> f()\n    2\n    \"\"\"\n    try:\n        return 2\n    except OSError:\n        pass\n";
    let test = "import pytest\nfrom depot.unit import f\n\n\ndef test_f():\n    with pytest.raises(TypeError):\n        f(1)\n    if f():\n        assert f() == 2\n";
    let repo = Repo::depot(&[("depot/unit.py", unit), ("tests/test_unit.py", test)]);
    assert_eq!(repo.refactor().verify(&["--affected"]).report["runs"][0]["cached"], false);
    for (file, old, new) in
        [("depot/unit.py", "return 2", "return 1 + 1"), ("tests/test_unit.py", "f(1)", "f(3)")]
    {
        repo.git(&["checkout", "."]);
        assert_eq!(repo.edit(file, old, new).verify(&["--affected"]).report["runs"][0]["cached"], true);
    }
}

#[test]
fn affected_reaches_an_override_a_new_branch_and_a_shared_fixture() {
    let base = "class A:\n    def size(self):\n        return 1\n\n\nclass B(A):\n    pass\n";
    let tests = "import pytest\nfrom depot.unit import B\nfrom depot.stock import restock\n\n\ndef test_size():\n    assert B().size() == 1\n\n\n\
                 @pytest.fixture(scope='module')\ndef full():\n    return restock(0)\n\n\ndef test_first(full):\n    assert full\n\n\ndef test_second(full):\n    assert full == 12\n";
    let repo = Repo::depot(&[("depot/unit.py", base), ("tests/test_unit.py", tests)]);
    repo.change_untested().edit("depot/unit.py", "    pass", "    def size(self):\n        return 2");
    repo.edit(
        "depot/stock.py",
        "    return count - wanted",
        "    elif wanted == 2:\n        return 0\n    return count - wanted",
    );
    assert_eq!(repo.verify(&["--affected"]).is("UNSAFE", &["test-regressed"]).report["tests"]["failed"], 3);
}

#[test]
fn fail_fast_stops_at_a_witness_that_fails_and_otherwise_runs_everything() {
    let repo = Repo::depot(&[]);
    repo.refactor().verify(&["--fail-fast"]).is_safe();
    assert_eq!(repo.verify(&["--fail-fast"]).is_safe().runs(), ["base", "firstLook", "candidate"]);
    repo.git(&["checkout", "."]);
    let judged = repo.break_total().verify(&["--fail-fast"]);
    assert!(!judged.is("UNSAFE", &["test-regressed"]).runs().contains(&"candidate"));
}

#[test]
fn an_untested_guard_is_not_succeeded_by_unrelated_code() {
    let before = "def f(x):\n    if x < 0:\n        return None\n    return x\n";
    let in_its_place = "def f(x):\n    if x > 50:\n        x += 7\n    return x\n";
    judge(before, in_its_place, "assert unit.f(1) and unit.f(51)").is("UNPROVEN", &["removed-unwitnessed"]);
    let elsewhere = "def f(x):\n    g()\n    return x\n\n\ndef g():\n    return None\n";
    judge(before, elsewhere, "assert unit.f(1)").is("UNPROVEN", &["removed-unwitnessed"]);
}

#[test]
fn a_statement_that_is_moved_and_edited_is_not_removed() {
    let before = "def f(text):\n    if '!' in text:\n        text = text.replace('!', '.')\n    text += ' '\n    return text\n";
    let after = "def f(text):\n    text += ' '\n    text = text.replace('!', '.').lower()\n    return text\n";
    judge(before, after, "assert unit.f('a') == 'a '").is_safe();
}

#[test]
fn a_function_that_runs_only_during_import_has_no_witness() {
    let module = |value| format!("def make():\n    return {value}\n\n\nMADE = make()\n");
    let judged = judge(&module("2"), &module("1 + 1"), "assert unit.MADE == 2");
    assert!(messages(judged.is("UNPROVEN", &["not-executed"]))[0].contains("only during import"));
}
