//! Checks what lowering leaves out of a Python file, and what it finds in one.

use std::collections::BTreeMap;

use super::lower;
use crate::analysis::outline::{Outline, PartKind};
use crate::lang::python::frontend::source::Source;
use crate::lang::python::frontend::symbols::Symbols;

const PLAIN: &str = include_str!("../fixtures/plain.py");

fn outline(text: &str) -> Outline {
    let source = Source::parse("shop.py", text.as_bytes()).unwrap();
    let (outline, _) = lower(&source, &Symbols::new(&source).bound);
    outline
}

#[test]
fn layout_comments_and_types_change_no_hash() {
    assert_eq!(outline(PLAIN).wholes(), outline(include_str!("../fixtures/plain_restyled.py")).wholes());
}

#[test]
fn an_edit_that_can_change_behaviour_changes_a_hash() {
    let edits = [
        ("= 2", "= 3"),
        (" and ", " or "),
        ("=None", "=()"),
        ("def ", "async def "),
        ("RATE =", "RATE: Unknown ="),
    ];
    for (text, replacement) in edits {
        assert_ne!(
            outline(PLAIN).wholes(),
            outline(&PLAIN.replace(text, replacement)).wholes(),
            "{replacement}"
        );
    }
}

#[test]
fn each_line_has_the_parts_that_its_comment_lists() {
    let text = include_str!("../fixtures/parts.py");
    let mut found: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for node in outline(text).nodes {
        for part in node.parts {
            let what = match part.way {
                PartKind::Condition { .. } => "condition",
                PartKind::Skippable { what, .. } => what,
            };
            found.entry(node.span.line).or_default().push(format!("{what} {}", part.text));
        }
    }
    for (number, line) in (1..).zip(text.lines()) {
        let listed = line.split_once("  # ").map(|(_, comment)| comment.to_owned());
        assert_eq!(found.get(&number).map(|parts| parts.join("; ")), listed, "{line}");
    }
}
