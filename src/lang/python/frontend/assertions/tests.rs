//! Checks how strict Python's assertions are taken to be.

use std::collections::BTreeMap;

use super::find::{Helpers, assertions_in};
use super::slack::slack;
use crate::lang::python::frontend::source::Source;

#[test]
fn each_line_has_the_strengths_that_its_comment_lists() {
    let source = Source::parse("test_cart.py", include_bytes!("../fixtures/strengths.py")).unwrap();
    let test = source.module.body.last().and_then(|statement| statement.as_function_def_stmt()).unwrap();
    let mut found: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for assertion in assertions_in(&source, &test.body, &Helpers::of(&source)) {
        found.entry(assertion.site.span.line).or_default().push(format!("{:?}", assertion.strength));
    }
    for (number, line) in (1..).zip(source.text.lines()) {
        let listed = line.split_once("  # ").map(|(_, comment)| comment.to_owned());
        assert_eq!(found.get(&number).map(|strengths| strengths.join("; ")), listed, "{line}");
    }
}

#[test]
fn a_check_that_lets_more_through_has_more_slack() {
    let slack_of = |check| slack(ruff_python_parser::parse_expression(check).unwrap().expr()).unwrap();
    for (strict, loose) in [
        ("a < 5", "a < 6"),
        ("a > 5", "a > -5"),
        ("a in (1, 2)", "a in (1, 2, 3)"),
        ("a == approx(1)", "a == approx(1, abs=0.1)"),
        ("assertAlmostEqual(a, 1, 4)", "assertAlmostEqual(a, 1, places=2)"),
    ] {
        assert!(slack_of(strict) < slack_of(loose), "{loose}");
    }
}
