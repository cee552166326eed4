//! Checks what scanning leaves out of a JavaScript or TypeScript file, and what it finds in one.

use std::collections::BTreeMap;

use crate::analysis::outline::{Outline, PartKind};
use crate::lang::js::frontend::lower::{Mutants, lower};

const PLAIN: &str = include_str!("../fixtures/plain.js");

fn outline(path: &str, text: &str) -> Outline {
    lower(path, text, Mutants::Skipped).unwrap().outline
}

#[test]
fn layout_comments_and_types_change_no_hash() {
    let restyled = outline("shop.ts", include_str!("../fixtures/plain_restyled.ts"));
    assert_eq!(outline("shop.js", PLAIN).wholes(), restyled.wholes());
}

#[test]
fn an_edit_that_can_change_behaviour_changes_a_hash() {
    let edits = [
        ("* 2", "* 3"),
        ("&&", "||"),
        ("null", "0"),
        ("function", "async function"),
        (".length", "?.length"),
    ];
    for (text, replacement) in edits {
        let edited = outline("shop.js", &PLAIN.replace(text, replacement));
        assert_ne!(outline("shop.js", PLAIN).wholes(), edited.wholes(), "{replacement}");
    }
}

#[test]
fn each_line_has_the_parts_that_its_comment_lists() {
    let text = include_str!("../fixtures/parts.js");
    let mut found: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for node in outline("parts.js", text).nodes {
        for part in node.parts {
            let what = match part.way {
                PartKind::Condition { .. } => "condition",
                PartKind::Skippable { what, .. } => what,
            };
            found.entry(node.span.line).or_default().push(format!("{what} {}", part.text));
        }
    }
    for (number, line) in (1..).zip(text.lines()) {
        let listed = line.split_once(" // ").map(|(_, comment)| comment.to_owned());
        assert_eq!(found.get(&number).map(|parts| parts.join("; ")), listed, "{line}");
    }
}

#[test]
fn a_space_in_jsx_counts_however_it_is_spelled() {
    let wholes = |markup: &str| outline("page.jsx", &format!("const page = <p>{markup}</p>;")).wholes();
    let spaced = wholes("Read our <b>terms</b> now");
    assert_eq!(spaced, wholes("\n  Read our{\" \"}\n  <b>terms</b>{' '}\n  now\n"));
    assert_ne!(spaced, wholes("\n  Read our\n  <b>terms</b> now"));
    assert_ne!(spaced, wholes("Read our {' '}<b>terms</b> now"));
}
