//! An operand that an edit adds to `and` or `or` must decide. One that it drops must have decided on the base.
//!
//! An operand decides when it ends its chain: when it is true in an `or`, or false in an `and`. Operands that
//! were only reordered, respelled or moved to another statement need nothing here.

use std::ptr;

use super::ChangedCode;
use crate::analysis::compare::excerpts::{Edited, holds};
use crate::analysis::compare::{Draft, Edit};
use crate::analysis::outline::{Form, Logic, Node, Operand, Operator, executed};
use crate::model::{Branch, Criterion, Obligation, ObligationKind, Probe, Removal, Side, Site, Way};

pub fn require_added_to_decide(file: &ChangedCode, draft: &mut Draft) {
    let Some(edit) = draft.edit() else { return };
    for member in only_on(Side::Candidate, file, edit) {
        // An operand that only has to be evaluated has that obligation already.
        if member.way() != Way::Reached {
            let branch = Branch::Operand { code: member.operand.text.clone(), way: member.way() };
            let met_by = member.decides(&file.compared().candidate.file);
            draft.statement.obligations.push(Obligation::new(ObligationKind::Branch(branch), met_by));
        }
    }
}

/// What the base's run must show of each operand that the edit drops.
pub fn of_dropped(file: &ChangedCode, edit: Edit) -> Vec<Obligation> {
    let obligation = |member: Member| {
        let code = member.operand.text.clone();
        let removal = Removal::Part { what: "operand".to_owned(), code, way: member.way() };
        Obligation::new(ObligationKind::Removal(removal), member.decides(&file.compared().base.file))
    };
    only_on(Side::Base, file, edit).into_iter().map(obligation).collect()
}

/// An operand in its chain.
#[derive(Clone, Copy)]
struct Member<'a> {
    operand: &'a Operand,
    operator: Operator,
    chain: &'a [Operand],
    logic: &'a Logic,
}

/// Every operand of a statement. An outer one comes before those inside it.
fn members(node: &Node) -> Vec<Member<'_>> {
    fn add<'a>(outer: &'a Operand, logic: &'a Logic, members: &mut Vec<Member<'a>>) {
        match &outer.form {
            Form::Not(inner) => add(inner, logic, members),
            Form::Chain(operator, chain) => {
                for operand in chain {
                    members.push(Member { operand, operator: *operator, chain, logic });
                    add(operand, logic, members);
                }
            }
            Form::Constant | Form::Other => {}
        }
    }
    let mut members = Vec::new();
    for logic in &node.logic {
        add(&logic.whole, logic, &mut members);
    }
    members
}

/// Whether a statement has an operand with this text.
pub fn has_operand(node: &Node, code: &str) -> bool {
    members(node).iter().any(|member| holds(&member.operand.text, code) && holds(code, &member.operand.text))
}

fn count_operators(members: &[Member]) -> usize {
    members.iter().filter(|member| !member.is_last()).count()
}

/// The operands that a statement has on this side alone. There are no more than it has operators to spare.
fn only_on<'a>(side: Side, file: &'a ChangedCode, edit: Edit) -> Vec<Member<'a>> {
    let Some(edited) = Edited::new(file.compared(), edit, side) else { return Vec::new() };
    let mut suspects = members(edited.here());
    let spare = count_operators(&suspects).saturating_sub(count_operators(&members(edited.there())));
    if spare == 0 {
        return Vec::new();
    }
    suspects.retain(|member| member.is_extra(&edited) && !edited.has_moved_away(&member.operand.text));
    // Of an operand that replaces another and one that is extra, the second has the fewer words in common.
    suspects.sort_by_key(|member| edited.count_shared(&member.operand.words));
    let is_in_another = |member: &&Member| {
        let span = member.operand.span;
        suspects.iter().any(|outer| outer.operand.span != span && outer.operand.span.contains(span))
    };
    suspects.iter().filter(|member| !is_in_another(member)).take(spare).copied().collect()
}

impl Member<'_> {
    fn is_last(&self) -> bool {
        self.chain.last().is_some_and(|last| ptr::eq(last, self.operand))
    }

    /// Whether the other side has the rest of the chain, without this operand.
    fn is_extra(&self, edited: &Edited) -> bool {
        let Operand { text, words, .. } = self.operand;
        if has_operand(edited.there(), text) || !edited.has_to_spare(words) {
            return false;
        }
        // Beside an operand that has nothing in common with the other side, the rest may be edited too.
        let is_foreign = !words.is_empty() && edited.count_shared(words) == 0;
        let mut others = self.chain.iter().filter(|other| !ptr::eq(*other, self.operand));
        others.any(|other| {
            holds(&edited.there().text, &other.text) || (is_foreign && edited.count_shared(&other.words) > 0)
        })
    }

    fn way(&self) -> Way {
        let gives_the_value = self.is_last() && !self.logic.is_condition;
        match self.operator {
            Operator::Coalesce if self.is_last() => Way::Reached,
            Operator::Coalesce => Way::Present,
            _ if gives_the_value && matches!(self.operand.form, Form::Constant) => Way::Reached,
            Operator::Or => Way::True,
            Operator::And => Way::False,
        }
    }

    fn decides(&self, file: &str) -> Criterion {
        let mut sites = Vec::new();
        let usage = match (self.logic.is_condition, self.is_last()) {
            (true, _) => Usage::Condition,
            (false, false) => Usage::Tested,
            (false, true) => Usage::Result,
        };
        add_sites(self.operand, self.way(), usage, file, &mut sites);
        Criterion::Any(sites.iter().map(|site| executed(site, self.logic.in_function)).collect())
    }
}

/// What becomes of an operand's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Usage {
    /// Only its truth is used.
    Condition,
    /// Its truth is tested, and it may be the result.
    Tested,
    /// It is the result. Anything but the plain `true` or `false` that its chain had so far is a difference.
    Result,
}

/// Adds sites of which one is hit whenever the operand goes this way.
fn add_sites(operand: &Operand, way: Way, usage: Usage, file: &str, sites: &mut Vec<Site>) {
    match (&operand.form, way) {
        (Form::Not(inner), Way::True | Way::False) => {
            let opposite = if way == Way::True { Way::False } else { Way::True };
            let usage = if usage == Usage::Result { Usage::Tested } else { usage };
            add_sites(inner, opposite, usage, file, sites);
        }
        (Form::Chain(operator, chain), Way::True | Way::False | Way::Present) => {
            // Any true operand makes an `or` true, but only the last makes it false.
            let any_will_do =
                !matches!((operator, way), (Operator::Or, Way::False) | (Operator::And, Way::True));
            let first = if any_will_do { 0 } else { chain.len() - 1 };
            for (place, inner) in chain.iter().enumerate().skip(first) {
                let is_tested = usage == Usage::Result && place + 1 < chain.len();
                add_sites(inner, way, if is_tested { Usage::Tested } else { usage }, file, sites);
            }
        }
        (Form::Not(inner), Way::Present) => {
            for way in [Way::True, Way::False] {
                add_sites(inner, way, Usage::Tested, file, sites);
            }
        }
        _ => sites.push(Site { file: file.into(), span: operand.span, probe: probe(way, usage) }),
    }
}

fn probe(way: Way, usage: Usage) -> Probe {
    match (way, usage) {
        (Way::Reached, _) => Probe::Part,
        (Way::Present, _) => Probe::Present,
        (Way::Missing, _) => Probe::Missing,
        (Way::True, Usage::Condition) => Probe::IfTrue,
        (Way::True, Usage::Tested) => Probe::Truthy,
        (Way::True, Usage::Result) => Probe::NotFalse,
        (Way::False, Usage::Condition) => Probe::IfFalse,
        (Way::False, Usage::Tested) => Probe::Falsy,
        (Way::False, Usage::Result) => Probe::NotTrue,
    }
}
