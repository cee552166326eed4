//! Reads attributes: which of them mean nothing at run time, which mark tests, and which leave code out of a build.

use std::ops::Range;

use ra_ap_syntax::{SyntaxKind, SyntaxNode};

use super::source::{extent_of, nesting, tokens_of};

/// These speak to a reader, a linter or the optimiser.
#[rustfmt::skip]
const INERT: [&str; 16] = [
    "doc", "allow", "warn", "deny", "forbid", "expect", "inline", "cold", "must_use", "deprecated", "track_caller",
    "rustfmt", "clippy", "diagnostic", "coverage", "automatically_derived",
];
const TEST_MARKS: [&str; 6] = ["test", "bench", "rstest", "test_case", "quickcheck", "proptest"];
const PLATFORM_KEYS: [&str; 3] = ["unix", "windows", "target_"];

pub struct Attribute {
    /// In the text that was parsed.
    pub range: Range<usize>,
    /// The tokens between its square brackets.
    tokens: Vec<String>,
}

/// The attributes on a node, and those at the start of its block.
pub fn of(node: &SyntaxNode) -> Vec<Attribute> {
    let blocks = node
        .children()
        .filter(|child| matches!(child.kind(), SyntaxKind::ITEM_LIST | SyntaxKind::ASSOC_ITEM_LIST));
    let all = node.children().chain(blocks.flat_map(|block| block.children()));
    let read = |attribute: SyntaxNode| {
        let texts = tokens_of(&attribute).map(|token| token.text().to_owned());
        let mut tokens = Vec::from_iter(texts.skip_while(|text| text != "[").skip(1));
        tokens.pop();
        Attribute { range: extent_of(&attribute), tokens }
    };
    all.filter(|child| child.kind() == SyntaxKind::ATTR).map(read).collect()
}

/// Whether an item exists only for the tests.
pub fn mark_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| attribute.marks_a_test() || attribute.is_only_for_tests())
}

/// The parts of a list in parentheses, between its commas.
fn arguments(tokens: &[String]) -> Vec<&[String]> {
    let [_, _, inner @ .., _] = tokens else { return Vec::new() };
    let mut depth = 0;
    let parts = inner.split(|token| {
        depth += nesting(token);
        depth == 0 && token == ","
    });
    parts.filter(|part| !part.is_empty()).collect()
}

fn name(tokens: &[String]) -> &str {
    tokens.first().map_or("", String::as_str)
}

fn is_inert(tokens: &[String]) -> bool {
    match (name(tokens), &arguments(tokens)[..]) {
        ("cfg_attr", [condition, attributes @ ..]) => {
            matches!(name(condition), "docsrs" | "doc") || attributes.iter().all(|inner| is_inert(inner))
        }
        (name, _) => INERT.contains(&name),
    }
}

fn needs_test(predicate: &[String]) -> bool {
    match name(predicate) {
        "test" | "doctest" => true,
        "all" => arguments(predicate).into_iter().any(needs_test),
        _ => false,
    }
}

fn spelled(tokens: &[String]) -> String {
    let spaced = tokens.iter().map(|token| match token.as_str() {
        "=" => " = ",
        "," => ", ",
        other => other,
    });
    spaced.collect::<String>().replace(", )", ")")
}

impl Attribute {
    pub fn name(&self) -> &str {
        name(&self.tokens)
    }

    pub fn text(&self) -> String {
        format!("#[{}]", spelled(&self.tokens))
    }

    pub fn is_inert(&self) -> bool {
        is_inert(&self.tokens)
    }

    /// The predicate of a `cfg`.
    pub fn condition(&self) -> Option<String> {
        arguments(&self.tokens).first().filter(|_| self.name() == "cfg").map(|predicate| spelled(predicate))
    }

    fn is_only_for_tests(&self) -> bool {
        self.name() == "cfg" && arguments(&self.tokens).into_iter().any(needs_test)
    }

    pub fn marks_a_test(&self) -> bool {
        let is_mark = |tokens: &[String]| {
            let last = tokens.iter().take_while(|token| nesting(token) == 0).last();
            last.is_some_and(|name| TEST_MARKS.contains(&name.as_str()) || name.ends_with("_test"))
        };
        match self.name() {
            "cfg_attr" => arguments(&self.tokens).into_iter().skip(1).any(is_mark),
            _ => is_mark(&self.tokens),
        }
    }

    /// The file that `#[path = "…"]` names, on a condition or not.
    pub fn path(&self) -> Option<String> {
        let mut candidates = [&self.tokens[..]].into_iter().chain(arguments(&self.tokens));
        candidates.find_map(|tokens| match tokens {
            [key, _, value] if key == "path" => Some(value.trim_matches('"').to_owned()),
            _ => None,
        })
    }
}

/// Whether a predicate asks only which system the code is built for.
pub fn is_about_the_platform(predicate: &str) -> bool {
    let keys = predicate.split('"').step_by(2).flat_map(crate::model::text::words);
    let mut keys = keys.filter(|key| !matches!(*key, "all" | "any" | "not")).peekable();
    keys.peek().is_some() && keys.all(|key| PLATFORM_KEYS.iter().any(|start| key.starts_with(start)))
}

/// What must be so for a predicate to hold, in words that follow "when".
pub fn wording(predicate: &str) -> String {
    match predicate.strip_prefix("feature = ").map(|feature| feature.trim_matches('"')) {
        Some(feature) => {
            format!("the feature `{feature}` is on (as with `--features {feature}` in --test-cmd)")
        }
        None => format!("`cfg({predicate})` holds in the tests' build"),
    }
}
