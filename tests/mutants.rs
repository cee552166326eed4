//! Level `asserted`: a changed statement is proven only if an assertion notices it being wrong.

mod support;

use support::{Judged, Repo};

const ASSERTED: &str = "--level=asserted";

/// A project of unittest cases, with `rules.py` before and after the change.
fn project(before: &str, after: &str, tests: &str) -> Repo {
    let tests =
        format!("import time\nimport unittest\n\nimport rules\n\n\nclass Rules(unittest.TestCase):\n{tests}");
    let repo = Repo::of(&[("rules.py", before), ("test_rules.py", &tests)]);
    repo.write("rules.py", after);
    repo
}

fn survivors(judged: &Judged) -> Vec<u64> {
    judged
        .is("UNPROVEN", &["mutant-survived"])
        .findings()
        .iter()
        .map(|it| it["line"].as_u64().unwrap())
        .collect()
}

const BEFORE: &str = r#"import logging
def pinned(n):
    return n >= 10
def boundary(n):
    return n >= 10
def record(book, n):
    book.insert(len(book), n)
def forget(book, n):
    book.insert(len(book), n)
def logged(n):
    logging.debug("n")
def shown(catalog):
    catalog.info(1)
"#;

const AFTER: &str = r#"import logging
def pinned(n):
    return n > 9
def boundary(n):
    return n > 9
def record(book, n):
    book.append(n)
def forget(book, n):
    book.append(n)
def logged(n):
    logging.getLogger("rules").info("n is %s", n + 1)
def shown(catalog):
    catalog.info(2)
"#;

const CASES: &str = r#"    def test_pinned(self):
        self.assertEqual([rules.pinned(n) for n in (9, 10)], [False, True])
    def test_boundary(self):
        self.assertEqual([rules.boundary(n) for n in (0, 99)], [False, True])
    def test_effects(self):
        from unittest.mock import Mock
        book = []
        rules.record(book, 1)
        self.assertEqual(book, [1])
        rules.forget(book, 2), rules.logged(1), rules.shown(Mock())
"#;

#[test]
fn survivors_are_the_same_under_pytest_and_unittest() {
    let repo = project(BEFORE, AFTER, CASES);
    for command in ["pytest -n 2", "python -m unittest"] {
        let judged = repo.verify(&[ASSERTED, "--test-cmd", command]);
        assert_eq!(survivors(&judged), [5, 9, 13], "{command}");
        assert!(judged.findings()[0]["detail"].as_str().unwrap().starts_with("- n > 9\n+ n >= 9"));
    }
}

#[test]
fn constants_and_defaults_are_mutated_before_they_load() {
    let before = "FIRM = 1\nLOOSE = 1\ndef firm():\n    return FIRM\ndef loose():\n    return LOOSE\ndef pad(width=1):\n    return width\n";
    let tests = "    def test_all(self):\n        self.assertLess(rules.firm(), 3)\n        self.assertTrue(rules.loose() and rules.pad())\n";
    let repo = project(before, &before.replace('1', "2"), tests);
    assert_eq!(survivors(&repo.verify(&[ASSERTED, "--test-cmd", "python -m unittest"])), [2, 7]);
}

#[test]
fn a_value_is_altered_where_no_other_mutant_shows_anything() {
    let before = "def size(items):\n    return len(items)\ndef twice(items):\n    n = len(items)\n    return 2 * n\n\
                  def upper(text):\n    method = getattr(text, 'upper')\n    return method()\n";
    let after = before.replace("n = len(", "n = size(").replace("len(items)", "sum(map(bool, items))");
    let after = after.replace("getattr(text, 'upper')", "text.upper");
    let tests =
        "    def test_all(self):\n        self.assertEqual(rules.twice([1]), 2)\n        rules.upper('a')\n";
    project(before, &after, tests).verify(&[ASSERTED]).is_safe();
    let judged = project(before, &after, &tests.replace("self.assertEqual", "print")).verify(&[ASSERTED]);
    assert_eq!(survivors(&judged), [2, 4]);
    assert_eq!(judged.findings()[1]["message"], "No assertion noticed a wrong value for `size(items)`.");
}

const COUNTDOWN: &str = "def steps(n):\n    count = 0\n    while n > 0:\n        n = n - 1\n        count += 1\n    return count\n";
const COUNTS: &str = "    def test_steps(self):\n        self.assertEqual(rules.steps(4), 4)\n";

#[test]
fn a_mutant_that_hangs_is_given_up_and_the_rest_are_tried() {
    let repo = project(COUNTDOWN, &COUNTDOWN.replace("n = n - 1", "n -= 1"), COUNTS);
    repo.verify(&[ASSERTED]).is_safe();
}

#[test]
fn a_mutant_beyond_the_budget_is_reported() {
    let repo = project(COUNTDOWN, &COUNTDOWN.replace("n = n - 1", "n -= 1"), COUNTS);
    let judged = repo.verify(&[ASSERTED, "--mutant-budget", "1"]);
    assert_eq!(survivors(&judged), [4]);
    assert!(judged.findings()[0]["message"].as_str().unwrap().contains("untried"));
}

#[test]
fn a_test_that_fails_out_of_order_neither_kills_nor_excuses() {
    let tests = r#"    def test_a(self):
        Rules.ready = True
    def test_b(self):
        self.assertTrue(getattr(Rules, "ready", False))
        rules.big(1)
    def test_c(self):
        self.ready, rules.big(1)
    def test_d(self):
        self.assertEqual([rules.big(n) for n in (0, 99)], [False, True])
"#;
    let repo = project("def big(n):\n    return n >= 10\n", "def big(n):\n    return n > 9\n", tests);
    assert_eq!(survivors(&repo.verify(&[ASSERTED, "--test-cmd", "python -m unittest"])), [2]);
}

#[test]
fn a_slow_shared_fixture_is_not_taken_for_a_hang() {
    let tests = "    @classmethod\n    def setUpClass(cls):\n        time.sleep(2.2)\n    def test_it(self):\n        self.assertEqual(rules.same([1]), [1])\n";
    let repo =
        project("def same(items):\n    return items\n", "def same(items):\n    return list(items)\n", tests);
    repo.verify(&[ASSERTED, "--test-cmd", "python -m unittest"]).is_safe();
}
