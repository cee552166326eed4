//! A check that a change takes out must have made a difference in a test of the base.
//!
//! It may be an operand, an arm of a conditional expression, a filter, an optional access, or an `if` whose
//! body stays. A check that moved to another statement, or became an operand, was not dropped.

use super::{ChangedCode, operands};
use crate::analysis::compare::excerpts::{Edited, arrives, holds, occurrences};
use crate::analysis::compare::{self, Compared, Difference, Draft};
use crate::analysis::outline::{Check, Node, Outline, Part, PartKind, Shape, executed};
use crate::model::{Level, Obligation, ObligationKind, Removal, Side, Statement, Status, Way};

/// Removals are otherwise judged at every level.
fn applies(file: &ChangedCode) -> bool {
    file.context.project.settings.level >= Level::Branch
}

/// The base's version of an edited statement, with an obligation for each check that it loses.
pub fn of_edit(file: &ChangedCode, draft: &Draft) -> Option<Statement> {
    if !applies(file) {
        return None;
    }
    let edit = draft.edit()?;
    let edited = Edited::new(file.compared(), edit, Side::Base)?;
    let mut obligations = operands::of_dropped(file, edit);
    for check in edited.here().checks.iter().filter(|check| is_dropped(check, &edited)) {
        let removal = Removal::Part { what: check.what.to_owned(), code: check.code.clone(), way: check.way };
        let met_by = executed(&check.site, check.in_function);
        obligations.push(Obligation::new(ObligationKind::Removal(removal), met_by));
    }
    if obligations.is_empty() {
        return None;
    }
    Some(compare::statement(&file.compared().base, edit.base?, Status::Removed, obligations))
}

fn is_dropped(check: &Check, edited: &Edited) -> bool {
    let (before, after) = (edited.here(), edited.there());
    let count = |node: &Node| node.checks.iter().filter(|other| other.what == check.what).count();
    if count(after) >= count(before) || !holds(&after.text, &check.kept) {
        return false;
    }
    let is_still_tested = operands::has_operand(after, &check.test)
        || after.checks.iter().any(|other| other.test == check.test && other.what != check.what);
    // An arm such as `0` may well stand elsewhere in the statement too.
    let lost_with_the_test = occurrences(&check.test, &check.lost);
    let is_gone = occurrences(&after.text, &check.lost) + lost_with_the_test
        < occurrences(&before.text, &check.lost)
        || !holds(&after.text, &check.lost);
    is_gone && !is_still_tested && !edited.has_moved_away(&check.test)
}

/// A removed statement, some of whose operands live on in another, must have been decided by the rest.
pub fn require_lost_operands_to_have_decided(file: &ChangedCode, draft: &mut Draft) {
    if let Some(Difference::Removed { base }) = draft.difference
        && applies(file)
        && let Some(edit) = operands::with_counterpart(file.compared(), Side::Base, base)
    {
        draft.statement.obligations.extend(operands::of_dropped(file, edit));
    }
}

/// An `if` that is removed from around its body must have kept that body from running.
pub fn require_guard_to_have_decided(file: &ChangedCode, draft: &mut Draft) {
    let Some(Difference::Removed { base: clause }) = draft.difference else { return };
    let compared = file.compared();
    let node = &compared.base.nodes[clause];
    let Some(Part { way: PartKind::Condition { if_false, .. }, text, in_function, .. }) = node.parts.first()
    else {
        return;
    };
    let is_only_clause = node.shape == Shape::Clause && compared.base.nodes[node.parent].children.len() == 1;
    if applies(file) && is_only_clause && loses_its_guard(compared, clause, text) {
        let removal = Removal::Part { what: "guard".to_owned(), code: text.clone(), way: Way::False };
        let met_by = executed(if_false, *in_function);
        draft.statement.obligations.push(Obligation::new(ObligationKind::Removal(removal), met_by));
    }
}

/// Whether a clause's body stays in its function, and nothing there takes the place of its condition.
fn loses_its_guard(compared: &Compared, clause: usize, condition: &str) -> bool {
    let Compared { base, candidate, pairing } = compared;
    let Some(function) = base.enclosing_function(clause) else { return false };
    let Some(successor) = pairing.candidate_of[function] else { return false };
    let body = Vec::from_iter(base.nodes[clause].children.iter().map(|&child| &base.nodes[child]));
    let is_of_the_body = |node: usize| {
        let now = &candidate.nodes[node];
        // The body may have been worked into another statement, as when a loop becomes a comprehension.
        let holds_most_of = |old: &&Node| {
            2 * old.words.iter().filter(|word| now.words.contains(word)).count() >= old.words.len().max(1)
        };
        let is_changed = compared.predecessor(node).is_none_or(|before| before.own != now.own);
        is_changed && body.iter().any(|old| old.own == now.own || holds_most_of(old))
    };
    candidate.subtree(successor).any(is_of_the_body)
        && count_decisions(candidate, successor) < count_decisions(base, function)
        && arrives(compared, Side::Candidate, Some(successor), condition).next().is_none()
}

fn count_decisions(outline: &Outline, function: usize) -> usize {
    let nodes = &outline.nodes[outline.subtree(function)];
    let is_condition = |part: &&Part| matches!(part.way, PartKind::Condition { .. });
    nodes.iter().map(|node| node.parts.iter().filter(is_condition).count() + node.logic.len()).sum()
}
