//! An arm that the types leave no value for needs no witness, and the arm before it need never be passed over.

use super::ChangedCode;
use crate::analysis::compare::excerpts::holds;
use crate::analysis::compare::{Difference, Draft};
use crate::analysis::outline::{Narrowing, Node, Outline, Shape};
use crate::model::{Branch, ObligationKind, Side};

pub trait Facts {
    /// The names of the members of the enum that has this name in a side's version of the file.
    fn members_of_enum(&self, side: Side, name: &str) -> Option<Vec<String>>;
}

pub fn excuse(file: &ChangedCode, draft: &mut Draft) {
    let Some(difference) = draft.difference else { return };
    let (side, node) = difference.node();
    let types = Types::new(file, side);
    if types.is_unreachable(node) && !replaces_working_code(file, difference) {
        draft.statement.obligations.clear();
    } else if types.is_last_possible(node)
        && let Some(own_condition) = types.outline.nodes[node].parts.first()
    {
        let is_passed_over = Branch::Condition { code: own_condition.text.clone(), value: false };
        let kind = ObligationKind::Branch(is_passed_over);
        draft.statement.obligations.retain(|obligation| obligation.kind != kind);
    }
}

/// A claim that nothing gets here is not believed where the base had an answer for what did.
fn replaces_working_code(file: &ChangedCode, difference: Difference) -> bool {
    let (Difference::Changed(_), Some(base)) = (difference, difference.base()) else { return false };
    let before = &file.compared().base.nodes[base];
    before.shape == Shape::Statement
        && !before.only_fails
        && !Types::new(file, Side::Base).is_unreachable(base)
}

struct Types<'a> {
    file: &'a ChangedCode<'a>,
    side: Side,
    outline: &'a Outline,
}

impl<'a> Types<'a> {
    fn new(file: &'a ChangedCode, side: Side) -> Self {
        Self { file, side, outline: file.compared().on(side) }
    }

    /// The sibling that stands this many places after a node.
    fn sibling(&self, node: usize, places: isize) -> Option<usize> {
        let siblings = &self.outline.nodes[self.outline.nodes[node].parent].children;
        siblings.get(siblings.binary_search(&node).ok()?.checked_add_signed(places)?).copied()
    }

    fn clauses(&self, choice: usize) -> impl Iterator<Item = &'a Node> {
        let nodes = &self.outline.nodes;
        nodes[choice].children.iter().map(|&child| &nodes[child]).filter(|child| child.shape == Shape::Clause)
    }

    /// Whether a statement has a case for each member of its subject's enum. `None` if no such enum is known.
    fn covers_its_enum(&self, choice: usize) -> Option<bool> {
        let Some(Narrowing::Selects { type_name }) = &self.outline.nodes[choice].narrowing else {
            return None;
        };
        let members = self.file.facts.members_of_enum(self.side, type_name)?;
        let has_case = |member: &String| {
            let label = format!("{type_name}.{member}");
            self.clauses(choice)
                .any(|clause| matches!(&clause.narrowing, Some(Narrowing::Covers { labels }) if labels.contains(&label)))
        };
        Some(!members.is_empty() && members.iter().all(has_case))
    }

    /// Whether a statement claims that a choice has used up its subject, and nothing shows that to be wrong.
    fn asserts_never(&self, node: usize) -> bool {
        let nodes = &self.outline.nodes;
        let Some(Narrowing::AssertsNever { subject }) = &nodes[node].narrowing else { return false };
        let block = &nodes[nodes[node].parent];
        let choice = match self.sibling(node, -1) {
            Some(before) => before,
            None if matches!(block.narrowing, Some(Narrowing::Fallback)) => block.parent,
            None => return false,
        };
        let mut headers = self.clauses(choice).chain([&nodes[choice]]);
        self.clauses(choice).next().is_some()
            && headers.any(|header| holds(&header.text, subject))
            && self.covers_its_enum(choice) != Some(false)
    }

    fn is_unreachable_arm(&self, clause: usize) -> bool {
        let node = &self.outline.nodes[clause];
        matches!(node.narrowing, Some(Narrowing::Fallback))
            && (node.children.first().is_some_and(|&first| self.asserts_never(first))
                || self.covers_its_enum(node.parent) == Some(true))
    }

    fn is_unreachable(&self, number: usize) -> bool {
        let node = &self.outline.nodes[number];
        if self.is_unreachable_arm(number) || self.asserts_never(number) {
            return true;
        }
        // Types are not enforced as the code runs, so such a place may give up, and do no work.
        let gives_up = node.only_fails || node.children.is_empty() && self.hands_back_the_subject(number);
        let follows_a_claim =
            |before| self.asserts_never(before) || self.covers_its_enum(before) == Some(true);
        gives_up
            && (self.is_unreachable_arm(node.parent) || self.sibling(number, -1).is_some_and(follows_a_claim))
    }

    /// Whether a statement follows a claim and only names what the claim made, as `return unknown` does.
    fn hands_back_the_subject(&self, number: usize) -> bool {
        let nodes = &self.outline.nodes;
        self.sibling(number, -1).is_some_and(|claim| {
            self.asserts_never(claim)
                && nodes[number].words.iter().all(|word| nodes[claim].words.contains(word))
        })
    }

    /// Whether a clause takes whatever the clauses before it left.
    fn is_last_possible(&self, clause: usize) -> bool {
        let node = &self.outline.nodes[clause];
        if node.shape != Shape::Clause {
            return false;
        }
        match self.sibling(clause, 1) {
            Some(next) => self.is_unreachable_arm(next),
            None => {
                self.sibling(node.parent, 1).is_some_and(|after| self.asserts_never(after))
                    || self.covers_its_enum(node.parent) == Some(true)
            }
        }
    }
}
