//! The laws that every verdict obeys, tried on the real binary. `src/engine/laws.rs` tries many more cases.

mod support;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use serde::Deserialize;
use support::Repo;

const STOCK: &str = "depot/stock.py";
const TESTS: &str = "tests/test_stock.py";

/// Ordered from best to worst.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Verdict {
    Safe,
    Unproven,
    Unsafe,
}

#[derive(Clone, Copy)]
enum Layout {
    Plain,
    Odd,
}

/// Text of a file, and what replaces it in each layout.
#[derive(Clone, Copy, Debug)]
struct Edit {
    file: &'static str,
    text: &'static str,
    plain: &'static str,
    odd: &'static str,
}

/// Edits to `total` and its test.
const FIRST: [Edit; 3] = [
    Edit {
        file: STOCK,
        text: "sum(counts)",
        plain: "sum(list(counts))",
        odd: "(sum(  # all of them\n        list(counts),\n    ))",
    },
    Edit { file: STOCK, text: "sum(counts)", plain: "max(counts)", odd: "max( counts )" },
    Edit { file: TESTS, text: "4]) == 7", plain: "4]) > 0", odd: "4,\n    ]) > (0)" },
];

/// Edits to the other functions.
const SECOND: [Edit; 3] = [
    Edit { file: STOCK, text: "count <= LOW", plain: "LOW >= count", odd: "LOW \\\n        >= count" },
    Edit { file: STOCK, text: "batch = 12", plain: "batch = 24", odd: "\n    batch=24;" },
    Edit {
        file: STOCK,
        text: "if wanted > count:\n        raise",
        plain: "if count < wanted:\n        raise",
        odd: "if (count<wanted): raise",
    },
];

fn verdict(edits: &[Edit], layout: Layout, arguments: &[&str]) -> Verdict {
    let repo = Repo::depot(&[]);
    for edit in edits {
        let replacement = match layout {
            Layout::Plain => edit.plain,
            Layout::Odd => edit.odd,
        };
        repo.edit(edit.file, edit.text, replacement);
    }
    Verdict::deserialize(&repo.verify(arguments).report["verdict"]).unwrap()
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
        let command = format!("pytest -k 'not {dropped}'");
        prop_assert_ne!(verdict(&[edit], Layout::Plain, &["--test-cmd", &command]), Verdict::Safe);
    }

    #[test]
    fn layout_never_alters_a_verdict(edit in edit()) {
        prop_assert_eq!(verdict(&[edit], Layout::Odd, &[]), verdict(&[edit], Layout::Plain, &[]));
    }

    #[test]
    fn independent_changes_are_together_no_stronger_than_the_weaker(first in select(&FIRST), second in select(&SECOND)) {
        let weaker = verdict(&[first], Layout::Plain, &[]).max(verdict(&[second], Layout::Plain, &[]));
        prop_assert!(verdict(&[first, second], Layout::Plain, &[]) >= weaker);
    }
}
