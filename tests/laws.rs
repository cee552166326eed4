//! The laws that every verdict obeys, tried on the real binary. `src/judge/laws.rs` tries many more cases.

mod support;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use support::Repo;

const STOCK: &str = "depot/stock.py";
const TESTS: &str = "tests/test_stock.py";
const VERDICTS: [&str; 3] = ["SAFE", "UNPROVEN", "UNSAFE"];

/// A file, its old text, and the new text in a plain and in an odd layout.
type Edit = (&'static str, &'static str, [&'static str; 2]);

/// Edits to `total` and its test.
const FIRST: [Edit; 3] = [
    (STOCK, "sum(counts)", ["sum(list(counts))", "(sum(  # all of them\n        list(counts),\n    ))"]),
    (STOCK, "sum(counts)", ["max(counts)", "max( counts )"]),
    (TESTS, "4]) == 7", ["4]) > 0", "4,\n    ]) > (0)"]),
];

/// Edits to the other functions.
const SECOND: [Edit; 3] = [
    (STOCK, "count <= LOW", ["LOW >= count", "LOW \\\n        >= count"]),
    (STOCK, "batch = 12", ["batch = 24", "\n    batch=24;"]),
    (
        STOCK,
        "if wanted > count:\n        raise",
        ["if count < wanted:\n        raise", "if (count<wanted): raise"],
    ),
];

/// The verdict's place among [`VERDICTS`].
fn verdict(edits: &[Edit], layout: usize, arguments: &[&str]) -> usize {
    let repo = Repo::depot(&[]);
    for (file, old, new) in edits {
        repo.edit(file, old, new[layout]);
    }
    let report = repo.verify(arguments).report;
    VERDICTS.iter().position(|it| report["verdict"] == *it).unwrap()
}

fn edit() -> impl Strategy<Value = Edit> {
    select([FIRST, SECOND].concat())
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::with_cases(3)
    })]

    #[test]
    fn only_deleting_tests_is_never_safe(kept in subsequence(vec![1, 2, 3], 0..3)) {
        let parts: Vec<&str> = support::STOCK_TESTS.split("\n\n\n").collect();
        let left = Vec::from_iter([0].into_iter().chain(kept).map(|part| parts[part])).join("\n\n\n");
        let judged = Repo::depot(&[]).write(TESTS, &left).verify(&[]);
        prop_assert_eq!(&judged.report["verdict"], "UNPROVEN");
        prop_assert!(!judged.tests("test-removed").is_empty());
    }

    #[test]
    fn running_fewer_tests_is_never_safe(edit in edit(), dropped in select(vec!["total", "is_low", "take"])) {
        prop_assert_ne!(verdict(&[edit], 0, &["--test-cmd", &format!("pytest -k 'not {dropped}'")]), 0);
    }

    #[test]
    fn layout_never_alters_a_verdict(edit in edit()) {
        prop_assert_eq!(verdict(&[edit], 1, &[]), verdict(&[edit], 0, &[]));
    }

    #[test]
    fn independent_changes_are_together_no_stronger_than_the_weaker(first in select(&FIRST), second in select(&SECOND)) {
        let weaker = verdict(&[first], 0, &[]).max(verdict(&[second], 0, &[]));
        prop_assert!(verdict(&[first, second], 0, &[]) >= weaker);
    }
}
