//! Looks for a piece of an edited statement on the other side of the change.

use super::{Compared, Edit};
use crate::analysis::outline::{Node, Outline};
use crate::model::{PerSide, Side};

fn is_in_word(sign: char) -> bool {
    sign.is_alphanumeric() || sign == '_' || sign == '$'
}

/// Splits code into words and signs. A formatter may change quotes, commas and parentheses, so they are left out.
fn tokens(code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let word_end = rest.find(|sign| !is_in_word(sign)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(word_end.max(first.len_utf8()));
        if !"\"',;()\\".contains(first) {
            tokens.push(token);
        }
        rest = after.trim_start();
    }
    tokens
}

/// How often a piece stands in some code, whatever the layout of each.
pub fn occurrences(code: &str, piece: &str) -> usize {
    let piece_tokens = tokens(piece);
    if piece_tokens.is_empty() {
        return code.matches(piece).count();
    }
    tokens(code).windows(piece_tokens.len()).filter(|window| *window == piece_tokens).count()
}

pub fn holds(code: &str, piece: &str) -> bool {
    occurrences(code, piece) > 0
}

/// A statement that both sides have, as seen from one of them.
pub struct Edited<'a> {
    compared: &'a Compared,
    nodes: PerSide<usize>,
    side: Side,
}

impl<'a> Edited<'a> {
    /// `None` if the statement is new.
    pub fn new(compared: &'a Compared, edit: Edit, side: Side) -> Option<Self> {
        Some(Self { compared, nodes: PerSide { base: edit.base?, candidate: edit.candidate }, side })
    }

    pub fn here(&self) -> &'a Node {
        &self.compared.on(self.side).nodes[self.nodes[self.side]]
    }

    pub fn there(&self) -> &'a Node {
        let side = self.side.other();
        &self.compared.on(side).nodes[self.nodes[side]]
    }

    /// How many of these words the statement has on the other side.
    pub fn count_shared(&self, words: &[u64]) -> usize {
        words.iter().filter(|word| self.there().words.contains(word)).count()
    }

    /// Whether the statement, without these words, would still have each as often as on the other side.
    pub fn has_to_spare(&self, words: &[u64]) -> bool {
        let count = |words: &[u64], word| words.iter().filter(|&other| other == word).count();
        let is_spare =
            |word| count(&self.here().words, word) >= count(&self.there().words, word) + count(words, word);
        words.iter().all(is_spare)
    }

    /// Whether a piece of the statement is part of another statement on the other side, and only there.
    pub fn has_moved_away(&self, piece: &str) -> bool {
        let side = self.side.other();
        let counterpart = self.nodes[side];
        let home = self.compared.on(side).enclosing_function(counterpart);
        arrives(self.compared, side, home, piece).any(|node| node != counterpart)
    }
}

/// The nodes of a side that hold a piece of code, and whose partners do not. They are in the function `home`,
/// or in one that only this side has.
pub fn arrives<'a>(
    compared: &'a Compared,
    side: Side,
    home: Option<usize>,
    piece: &'a str,
) -> impl Iterator<Item = usize> + use<'a> {
    let outline: &Outline = compared.on(side);
    let other = compared.on(side.other());
    let partners = compared.pairing.partners(side);
    // A lone name stands in many statements, and says something only as a condition.
    let is_lone_name = tokens(piece).len() == 1;
    (0..outline.nodes.len()).filter(move |&number| {
        let node = &outline.nodes[number];
        let partner = partners[number].map(|partner| &other.nodes[partner]);
        let tests_it = node.guard.is_some() || node.checks.iter().any(|check| check.test == piece);
        if partner.is_some_and(|partner| partner.own == node.own) || (is_lone_name && !tests_it) {
            return false;
        }
        let function = outline.enclosing_function(number);
        let is_near = function == home || function.is_some_and(|function| partners[function].is_none());
        is_near && holds(&node.text, piece) && !partner.is_some_and(|partner| holds(&partner.text, piece))
    })
}

#[cfg(test)]
mod tests {
    use super::occurrences;

    #[test]
    fn a_piece_is_found_whatever_its_layout_and_never_inside_a_word() {
        assert_eq!(occurrences("if (\n  row['paid']\n) and row[\"paid\"]", "row['paid']"), 2);
        assert_eq!(occurrences("total + subtotal + total_due", "total"), 1);
        assert_eq!(occurrences("name or ''", "''"), 1);
        assert_eq!(occurrences("größe > 10", "größe > 1"), 0);
    }
}
