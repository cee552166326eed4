//! The constants in both versions of the changed code. Its behaviour is most likely to turn at these.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::analysis::compare::Compared;
use crate::analysis::outline::{Node, Outline, Shape};
use crate::model::{hash, text};

const MOST_CONSTANTS: usize = 16;

/// A short string with no escape in it, a number or a truth value, as most languages write them.
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""(?<double>[^"\\\n]{0,24})"|'(?<single>[^'\\\n]{0,24})'|\b(?<plain>\d[\d_]{0,11}(?:\.\d+)?|[Tt]rue|[Ff]alse)\b"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// As JSON. Those of the changed statements come first, then those that they name, then the rest of the functions'.
pub fn of(compared: &Compared, changed: &BTreeMap<usize, Vec<u32>>) -> Vec<String> {
    let Compared { base, candidate, pairing } = compared;
    let new = changed.keys().flat_map(|&function| &candidate.nodes[candidate.subtree(function)]);
    let old = changed.keys().filter_map(|&function| pairing.base_of[function]);
    let (new, old) =
        (Vec::from_iter(new), Vec::from_iter(old.flat_map(|function| &base.nodes[base.subtree(function)])));
    let lacked_by = |others: &[&Node], node: &Node| others.iter().all(|other| other.own != node.own);
    let differing = new
        .iter()
        .filter(|node| lacked_by(&old, node))
        .chain(old.iter().filter(|node| lacked_by(&new, node)));
    let differing = Vec::from_iter(differing.copied());
    let named = [candidate, base].into_iter().flat_map(|outline| declarations_named_by(outline, &differing));

    let mut constants = Vec::new();
    for node in differing.iter().copied().chain(named).chain(new.iter().copied()) {
        for found in CONSTANT.captures_iter(&node.text) {
            let json = match (found.name("double").or(found.name("single")), found.name("plain")) {
                (Some(string), _) => Value::from(string.as_str()).to_string(),
                (_, plain) => {
                    plain.map_or(String::new(), |plain| plain.as_str().replace('_', "").to_lowercase())
                }
            };
            if constants.len() < MOST_CONSTANTS && !constants.contains(&json) {
                constants.push(json);
            }
        }
    }
    constants
}

/// The statements outside functions that start with a name which one of these nodes has.
fn declarations_named_by<'a>(outline: &'a Outline, nodes: &[&Node]) -> Vec<&'a Node> {
    let is_named = |declaration: &Node| {
        let head = declaration.text.split_once('=').map_or("", |(head, _)| head);
        text::words(head).any(|name| nodes.iter().any(|node| node.words.contains(&hash(&name))))
    };
    let outside = (0..outline.nodes.len())
        .filter(|&node| !outline.is_in_function(node))
        .map(|node| &outline.nodes[node]);
    outside.filter(|node| node.shape == Shape::Statement && is_named(node)).collect()
}
