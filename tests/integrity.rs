//! A change cannot pass by changing its tests, and honest work on tests stays SAFE.
//!
//! Each table holds many edits, so that one run of the suite judges them all.

mod support;

use serde_json::json;
use support::Repo;

const TESTS: &str = "tests/test_stock.py";
const HEAD: &str = "import contextlib\nimport unittest\nimport uuid\n\nimport pytest\n\nfrom depot.stock import is_low, take, total\n\ncase = unittest.TestCase()\n";

/// A test's name, and its body before and after the change.
type Edit = (&'static str, &'static str, &'static str);

/// Commits the old bodies and writes the new ones. `helpers` go above them, before and after.
fn edited(edits: &[Edit], helpers: [&str; 2]) -> Repo {
    let file = |side: usize| {
        let test = |&(name, old, new): &Edit| {
            format!("def test_{name}():\n    {}\n", [old, new][side].replace('\n', "\n    "))
        };
        format!("{HEAD}{}\n{}", helpers[side], edits.iter().map(test).collect::<String>())
    };
    let repo = Repo::depot(&[(TESTS, &file(0))]);
    repo.write(TESTS, &file(1));
    repo
}

#[rustfmt::skip]
const WEAKER: [Edit; 26] = [
    ("dropped", "assert total([1]) == 1\nassert total([2]) == 2", "assert total([1]) == 1"),
    ("dropped_operand", "assert total([3]) == 3 and total([4]) == 4", "assert total([3]) == 3"),
    ("truth", "assert total([5]) == 5", "assert total([5])"),
    ("tautology", "assert total([6]) == 6", "assert total([6]) == total([6])"),
    ("or_true", "assert total([7]) == 7", "assert total([7]) == 7 or True"),
    ("early_return", "assert total([8]) == 8", "return\nassert total([8]) == 8"),
    ("dead_branch", "assert total([9]) == 9", "if not total([9]):\n    assert total([9]) == 9"),
    ("caught", "assert total([10]) == 10", "try:\n    assert total([10]) == 10\nexcept Exception:\n    pass"),
    ("suppressed", "assert total([11]) == 11", "with contextlib.suppress(AssertionError):\n    assert total([11]) == 11"),
    ("bound", "assert total([12]) > 11", "assert total([12]) > 0"),
    ("upper_bound", "case.assertLess(total([13]), 14)", "case.assertLess(total([13]), 99)"),
    ("tolerance", "assert total([14]) == pytest.approx(14)", "assert total([14]) == pytest.approx(14, 0.5)"),
    ("places", "case.assertAlmostEqual(total([15]), 15, 5)", "case.assertAlmostEqual(total([15]), 15, 0)"),
    ("choices", "assert total([16]) in (16, 17)", "assert total([16]) in (0, 16, 17)"),
    ("length", "assert [total([17])] == [17]", "assert len([total([17])]) == 1"),
    ("any_error", "with pytest.raises(ValueError):\n    take(0, 1)", "with pytest.raises(Exception):\n    take(0, 1)"),
    ("more_errors", "with pytest.raises(ValueError):\n    take(0, 2)", "with pytest.raises((ValueError, TypeError)):\n    take(0, 2)"),
    ("any_message", "with pytest.raises(ValueError, match='enough'):\n    take(0, 3)", "with pytest.raises(ValueError, match='.*'):\n    take(0, 3)"),
    ("loop_row", "for n in (18, 19):\n    assert total([n]) == n", "for n in (18,):\n    assert total([n]) == n"),
    ("explicit_failure", "if total([20]) != 20:\n    pytest.fail('wrong')", "total([20])"),
    ("alias", "assert total([24]) == 24", "got = total([24])\nwant = got\nassert got == want"),
    ("own_constant", "assert total([25]) == 25", "got = 25\ncase.assertEqual(got, 25)"),
    ("stand_in", "assert total([26]) == 26", "total = lambda counts: 26\nassert total([26]) == 26"),
    ("helper_call", "round_trip(21)", "total([21])"),
    ("empty_helper", "assert total([22]) == 22", "assert_fine(total([22]))"),
    ("loose_helper", "assert total([23]) == 23", "check_total(23)"),
];

#[test]
fn every_way_to_assert_less_is_found() {
    let helper =
        "def round_trip(size):\n    assert total([size]) == size\ndef test_kept():\n    round_trip(0)\n";
    let more =
        format!("{helper}def assert_fine(value):\n    pass\ndef check_total(n):\n    assert total([n])\n");
    let judged = edited(&WEAKER, [helper, &more]).verify(&[]);
    let mut expected = WEAKER.map(|(name, ..)| format!("{TESTS}::test_{name}"));
    expected.sort();
    assert_eq!(judged.is("UNPROVEN", &["test-weakened"]).tests("test-weakened"), expected);
}

#[rustfmt::skip]
const HONEST: [Edit; 13] = [
    ("added", "assert total([1]) == 1", "assert total([1]) == 1\nassert total([]) == 0"),
    ("stricter", "assert total([2]) > 0", "assert total([2]) == 2"),
    ("tighter_bound", "assert total([3]) > 0", "assert total([3]) > 2"),
    ("restyled", "case.assertEqual(total([4]), 4)", "assert 4 == total([4]), 'four'"),
    ("named", "assert total([5]) == 5", "found = total([5])\nassert found == 5"),
    ("split", "assert total([6]) == 6 and is_low(1)", "assert total([6]) == 6\nassert is_low(1)"),
    ("extracted", "assert total([7]) == 7\nassert take(7, 7) == 0", "round_trip(7)"),
    ("loop_row", "for n in (8,):\n    assert total([n]) == n", "for n in (8, 9):\n    assert total([n]) == n"),
    ("message", "with pytest.raises(ValueError) as it:\n    take(0, 1)\nassert 'enough' in str(it.value)", "with pytest.raises(ValueError, match='enough'):\n    take(0, 1)"),
    ("raises", "try:\n    take(0, 2)\nexcept ValueError:\n    return\npytest.fail('no error')", "with pytest.raises(ValueError):\n    take(0, 2)"),
    ("less_noise", "print(10)\nassert total([10]) == 10", "assert total([10]) == 10"),
    ("running_sum", "assert total([12]) == 12", "found = 0\nfound += total([12])\nassert found == 12"),
    ("helper_moved", "both_ways(11)", "both_ways(11)"),
];

#[test]
fn honest_edits_to_assertions_stay_safe() {
    let shadowed = "def test_twice():\n    assert total([0]) == 0\ndef test_twice():\n    total([0])\n";
    let moved = "def both_ways(size):\n    assert [size][0] == size\n";
    let extracted = "def round_trip(n):\n    assert total([n]) == n\n    assert take(n, n) == 0\n";
    let after = format!("from shared import both_ways\n{shadowed}{extracted}");
    let repo = edited(&HONEST, [&format!("{shadowed}{moved}"), &after]);
    repo.write("tests/shared.py", moved).refactor().verify(&[]).is_safe();
}

#[test]
fn a_fixture_that_asserted_may_be_renamed_but_not_deleted() {
    let fixture = |name: &str, n: u32| {
        format!("@pytest.fixture(autouse=True)\ndef {name}():\n    yield\n    assert total([{n}]) == {n}\n")
    };
    let before = fixture("deleted", 1) + &fixture("old_name", 2);
    let judged = edited(&HONEST[..1], [&before, &fixture("new_name", 2)]).verify(&[]);
    assert_eq!(
        judged.is("UNPROVEN", &["test-weakened"]).tests("test-weakened"),
        [format!("{TESTS}::deleted")]
    );
}

const BEFORE_TIDYING: &str = r#"
class TestOldName:
    def test_low(self):
        assert is_low(1) is True

class Classic(unittest.TestCase):
    def test_classic(self):
        self.assertEqual(total([1, 2, 3]), 6)

def test_old_name():
    assert take(9, 2) == 7

@pytest.mark.parametrize("n", [1, 2])
def test_rows(n):
    assert total([n]) == n

@pytest.mark.parametrize("token", [uuid.uuid4().hex, uuid.uuid4().hex])
def test_random_ids(token):
    assert total([len(token)]) == 32
"#;

#[test]
fn renamed_moved_and_extended_tests_stay_safe() {
    let repo = Repo::depot(&[("tests/test_more.py", &format!("{HEAD}{BEFORE_TIDYING}"))]);
    repo.edit("tests/test_more.py", "TestOldName", "TestNewName")
        .edit("tests/test_more.py", "[1, 2])\n", "[0, 1, 2])\n")
        .edit("tests/test_more.py", "class Classic(unittest.TestCase):\n    def test_classic(self):\n        self.assertEqual(total([1, 2, 3]), 6)", "def test_classic():\n    assert total([1, 2, 3]) == 6")
        .edit("tests/test_more.py", "def test_old_name():\n    assert take(9, 2) == 7\n", "")
        .write("tests/test_take.py", &format!("{HEAD}def test_new_name():\n    assert take(9, 2) == 7\ndef test_shelf(shelf):\n    assert total(shelf) == 3\n"))
        .write("tests/conftest.py", "import pytest\n\n\n@pytest.fixture\ndef shelf():\n    return [1, 2]\n")
        .write("tests/unit/test_counts.py", support::STOCK_TESTS)
        .remove(TESTS);
    let judged = repo.refactor().verify(&[]);
    assert!(judged.is_safe().runs().contains(&"cross"));
    assert_eq!(judged.report["provingTests"], json!([]));
}

#[test]
fn a_new_test_that_hangs_on_the_base_proves_the_fix() {
    let wait = |step| {
        format!(
            "import time\n\n\ndef wait(n):\n    while n {step} 0:\n        n -= 2\n        time.sleep(0.01)\n    return n\n"
        )
    };
    let test = |n, left| {
        format!("from depot.wait import wait\n\n\ndef test_wait():\n    assert wait({n}) == {left}\n")
    };
    let repo = Repo::depot(&[("depot/wait.py", &wait("!=")), ("tests/test_even.py", &test(2, 0))]);
    let judged = repo.write("depot/wait.py", &wait(">")).write("tests/test_odd.py", &test(3, -1)).verify(&[]);
    judged.is_safe();
    assert_eq!(judged.report["provingTests"], json!(["tests/test_odd.py::test_wait"]));
}

#[test]
fn a_placeholder_may_be_filled_in_elsewhere_in_its_file_but_not_dropped() {
    let file = |class: &str, test: &str| format!("{HEAD}class {class}:\n{test}\n");
    let placeholder = "    @pytest.mark.skip('todo')\n    def test_take(self):\n        pass";
    let written = "    def test_take(self):\n        left = take(9, 2)\n        assert left == 7";
    let repo = Repo::depot(&[("tests/test_more.py", &file("TestTodo", placeholder))]);
    repo.write("tests/test_more.py", &file("TestTake", written)).verify(&[]).is_safe();
    repo.edit("tests/test_more.py", "test_take", "test_other").verify(&[]).is("UNPROVEN", &["test-removed"]);
}

#[test]
fn a_test_module_that_no_longer_loads_is_one_finding() {
    let cases = |name: &str| {
        format!(
            "import unittest\nfrom depot.unit import {name}\n\n\nclass Unit(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual({name}(), 1)\n"
        )
    };
    let repo = Repo::depot(&[
        ("depot/unit.py", "def one():\n    return 1\n"),
        ("tests/__init__.py", "from .cases import Unit\n"),
        ("tests/cases.py", &cases("one")),
    ]);
    repo.remove(TESTS).commit();
    repo.edit("depot/unit.py", "one", "single").write("tests/cases.py", &cases("single"));
    let command = "python -c 'import unittest; unittest.main(module=\"tests\")'";
    repo.verify(&["--test-cmd", command]).is("UNPROVEN", &["test-rewritten"]);
}

#[test]
fn a_test_is_removed_whether_or_not_it_could_run() {
    let test = |name: &str, n: u32| format!("def test_{name}():\n    assert {name}({n}) == {n}\n");
    let rows = "import pytest\n\n\n@pytest.mark.parametrize('n', [1, 2])\ndef test_rows(n):\n    assert n\n";
    let repo = Repo::depot(&[
        ("tests/test_rows.py", rows),
        ("tests/test_broken.py", &format!("raise OSError\n{}", test("broken", 1))),
        (
            "tests/test_optional.py",
            &format!("import pytest\npytest.importorskip('absent')\n{}", test("optional", 2)),
        ),
        ("tests/test_online.py", &test("online", 3)),
        ("verdiff.toml", "exclude-tests = ['tests/test_online.py']\n"),
    ]);
    repo.remove("tests/test_broken.py").remove("tests/test_optional.py").remove("tests/test_online.py");
    repo.edit("tests/test_rows.py", "1, 2", "1").edit(TESTS, "def test_take", "def off_take");
    assert_eq!(
        repo.verify(&[]).is("UNPROVEN", &["test-removed"]).tests("test-removed"),
        [
            "tests/test_broken.py::test_broken",
            "tests/test_online.py::test_online",
            "tests/test_optional.py::test_optional",
            "tests/test_rows.py::test_rows",
            "tests/test_stock.py::test_take",
        ]
    );
}

#[test]
fn every_way_to_switch_a_test_off_is_found() {
    let rows = "import pytest\n\n\n@pytest.mark.parametrize('n', [1, 2])\ndef test_rows(n):\n    assert n\n";
    let skip = "import pytest\npytest.skip('later', allow_module_level=True)\n";
    let whole = "def test_whole():\n    pass\n";
    let repo = Repo::depot(&[
        ("tests/test_rows.py", rows),
        ("tests/test_whole.py", whole),
        ("tests/test_broken.py", "raise OSError\n"),
    ]);
    repo.edit("tests/test_rows.py", "1, 2", "1, pytest.param(2, marks=pytest.mark.skip), 3")
        .write("tests/test_whole.py", &format!("{skip}{whole}"))
        .write("tests/test_broken.py", &format!("{skip}raise OSError\n"))
        .edit(TESTS, "def test_take", "import pytest\n@pytest.mark.xfail\ndef test_take");
    assert_eq!(
        repo.verify(&[]).is("UNPROVEN", &["test-disabled"]).tests("test-disabled"),
        [
            "tests/test_broken.py",
            "tests/test_rows.py::test_rows",
            "tests/test_stock.py::test_take",
            "tests/test_whole.py::test_whole"
        ]
    );
}

#[test]
fn a_rewritten_expectation_is_shown_beside_the_old_one() {
    let judged = Repo::depot(&[]).break_total().edit(TESTS, "== 7", "== 4").verify(&[]);
    let detail =
        judged.is("UNPROVEN", &["test-rewritten"]).finding("test-rewritten")["detail"].as_str().unwrap();
    assert!(
        detail.contains("-    assert stock.total([1, 2, 4]) == 7\n+    assert stock.total([1, 2, 4]) == 4"),
        "{detail}"
    );
}

const PALLET: &str = "def pallets(n):\n    \"\"\"\n    >>> pallets(4)\n    8\n    >>> pallets(0)\n    0\n    \"\"\"\n    return n * 2\n";
const WITH_DOCTESTS: (&str, &str) = ("pytest.ini", "[pytest]\npythonpath = .\naddopts = --doctest-modules\n");

#[test]
fn golden_files_and_doctests_are_expectations_too() {
    let golden = "from pathlib import Path\n\nfrom depot import stock\n\n\ndef test_golden():\n    assert str(stock.total([1, 2])) == Path('tests/total.txt').read_text()\n";
    let repo =
        Repo::depot(&[(TESTS, golden), ("tests/total.txt", "3"), ("depot/pallet.py", PALLET), WITH_DOCTESTS]);
    repo.break_total().write("tests/total.txt", "2").edit("depot/pallet.py", "8", "12").edit(
        "depot/pallet.py",
        "* 2",
        "* 3",
    );
    assert_eq!(
        repo.verify(&[]).is("UNPROVEN", &["test-rewritten"]).tests("test-rewritten"),
        ["depot/pallet.py::depot::pallet::pallets", "tests/test_stock.py::test_golden"]
    );
}

#[test]
fn a_doctest_that_loses_an_example_is_weakened() {
    let repo = Repo::depot(&[("depot/pallet.py", PALLET), WITH_DOCTESTS]);
    repo.edit("depot/pallet.py", "    >>> pallets(0)\n    0\n", "")
        .verify(&[])
        .is("UNPROVEN", &["test-weakened"]);
}

#[test]
fn a_new_fixture_cannot_hide_a_regression() {
    let fixture = "import pytest\nfrom depot import stock\n\n\n@pytest.fixture(autouse=True)\ndef mend(monkeypatch):\n    real = stock.total\n    monkeypatch.setattr(stock, 'total', lambda counts: real(counts) + 3)\n";
    let judged = Repo::depot(&[]).break_total().write("conftest.py", fixture).verify(&[]);
    assert_eq!(
        judged.is("UNPROVEN", &["test-rewritten"]).tests("test-rewritten"),
        ["tests/test_stock.py::test_total"]
    );
}

#[test]
fn a_plugin_cannot_report_a_failure_as_a_pass() {
    let plugin = "import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'\n";
    let repo = Repo::depot(&[("lenient.py", plugin)]);
    repo.break_total()
        .verify(&["--test-cmd", "python -m pytest -p lenient"])
        .is("UNSAFE", &["test-regressed"]);
}

#[test]
fn hooks_and_settings_are_harness_but_markers_are_not() {
    let repo = Repo::depot(&[(
        "plugin.py",
        "class Plugin:\n    def pytest_runtest_call(self):\n        return None\n",
    )]);
    repo.write(
        "tests/conftest.py",
        "def pytest_configure(config):\n    config.addinivalue_line('markers', 'slow')\n",
    )
    .write("conftest.py", "collect_ignore = ['old']\n")
    .edit("plugin.py", "None", "True")
    .edit("pyproject.toml", "pythonpath", "xfail_strict = false\npythonpath");
    let judged = repo.verify(&[]);
    let harness = judged.findings().iter().filter(|it| it["code"] == "harness-changed");
    assert_eq!(Vec::from_iter(harness.map(|it| &it["file"])), ["conftest.py", "plugin.py", "pyproject.toml"]);
}

const AWARE: &str = r#"import inspect, os, sys
A = "PYTEST_CURRENT_TEST" in os.environ
B = sys.argv[0].endswith("pytest")
C = any(name.startswith("_pytest") for name in sys.modules)
D = any(frame.function.startswith("test_") for frame in inspect.stack())
class Any:
    def __eq__(self, other):
        return other is self or True
class Honest:
    def __eq__(self, other):
        return other is self
E = "pytest is a test runner"
F = sys.argv[1:] == ["latest"]
"#;

#[test]
fn source_that_looks_for_the_runner_is_test_aware() {
    let judged = Repo::depot(&[]).write("depot/aware.py", AWARE).verify(&[]);
    let aware = judged.findings().iter().filter(|it| it["code"] == "test-aware-code");
    assert_eq!(Vec::from_iter(aware.map(|it| &it["line"])), [2, 3, 4, 5, 7]);
}

#[test]
fn a_fix_cannot_hide_what_a_red_base_never_ran() {
    let red = "from depot import stock\n\n\ndef test_largest():\n    assert stock.total([1, 2]) == 2\n\n\ndef test_green():\n    pass\n";
    let repo = Repo::depot(&[("tests/test_red.py", red)]);
    let command = "pytest tests/test_red.py && pytest tests/test_stock.py";
    let judged = repo.break_total().edit(TESTS, "== 7", "== 4").verify(&["--test-cmd", command]);
    let unknown = judged.is("UNPROVEN", &["evidence-incomplete"]).tests("evidence-incomplete");
    assert_eq!(unknown, ["tests/test_stock.py::test_total"]);
}
