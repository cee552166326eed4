//! An operand that an edit adds to `and` or `or` must decide. One that it drops must have decided on the base.
//!
//! An operand decides when it ends its chain: when it is true in an `or`, or false in an `and`. Operands that
//! were only reordered, respelled or moved to another statement need nothing here.

use std::ptr;

use super::ChangedCode;
use crate::analysis::compare::excerpts::{Edited, arrives, holds};
use crate::analysis::compare::{Compared, Draft, Edit};
use crate::analysis::outline::{Form, Logic, Node, Operand, Operator, executed};
use crate::model::{Branch, Criterion, Obligation, ObligationKind, Probe, Removal, Side, Site, Way};

pub fn require_added_to_decide(file: &ChangedCode, draft: &mut Draft) {
    let Some(edit) = draft.edit() else { return };
    let mut added = only_on(Side::Candidate, file, edit);
    if added.is_empty()
        && let Some(reshaped) = with_counterpart(file.compared(), Side::Candidate, edit.candidate)
    {
        let partner = edit.base.map(|base| &file.compared().base.nodes[base]);
        added = only_on(Side::Candidate, file, reshaped);
        added.retain(|chained| !partner.is_some_and(|partner| holds(&partner.text, &chained.operand.text)));
    }
    for chained in added {
        // An operand that only has to be evaluated has that obligation already.
        if chained.way() != Way::Reached {
            let branch = Branch::Operand { code: chained.operand.text.clone(), way: chained.way() };
            let met_by = chained.decides(&file.compared().candidate.file);
            draft.statement.obligations.push(Obligation::new(ObligationKind::Branch(branch), met_by));
        }
    }
}

/// What the base's run must show of each operand that the edit drops.
pub fn of_dropped(file: &ChangedCode, edit: Edit) -> Vec<Obligation> {
    let obligation = |chained: Chained| {
        let code = chained.operand.text.clone();
        let removal = Removal::Part { what: "operand".to_owned(), code, way: chained.way() };
        Obligation::new(ObligationKind::Removal(removal), chained.decides(&file.compared().base.file))
    };
    only_on(Side::Base, file, edit).into_iter().map(obligation).collect()
}

/// Pairs a statement with the one to which an operand of it went, or from which one came.
///
/// So an operand is missed also when its statement changes shape, as an `if` does that becomes an expression.
pub fn with_counterpart(compared: &Compared, side: Side, node: usize) -> Option<Edit> {
    let outline = compared.on(side);
    let partners = compared.pairing.partners(side);
    let home = partners[outline.enclosing_function(node)?]?;
    let arrival =
        |chained: &Chained| arrives(compared, side.other(), Some(home), &chained.operand.text).next();
    let counterpart = operands_of(&outline.nodes[node]).iter().find_map(arrival)?;
    Some(match side {
        Side::Base => Edit { base: Some(node), candidate: counterpart },
        Side::Candidate => Edit { base: Some(counterpart), candidate: node },
    })
}

/// An operand in its chain.
#[derive(Clone, Copy)]
struct Chained<'a> {
    operand: &'a Operand,
    operator: Operator,
    chain: &'a [Operand],
    logic: &'a Logic,
}

/// Every operand of a statement. An outer one comes before those inside it.
fn operands_of(node: &Node) -> Vec<Chained<'_>> {
    fn add<'a>(outer: &'a Operand, logic: &'a Logic, all: &mut Vec<Chained<'a>>) {
        match &outer.form {
            Form::Not(inner) => add(inner, logic, all),
            Form::Chain(operator, chain) => {
                for operand in chain {
                    all.push(Chained { operand, operator: *operator, chain, logic });
                    add(operand, logic, all);
                }
            }
            Form::Constant | Form::Other => {}
        }
    }
    let mut all = Vec::new();
    for logic in &node.logic {
        add(&logic.whole, logic, &mut all);
    }
    all
}

/// Whether a statement has an operand with this text.
pub fn has_operand(node: &Node, code: &str) -> bool {
    operands_of(node)
        .iter()
        .any(|chained| holds(&chained.operand.text, code) && holds(code, &chained.operand.text))
}

/// How many operators one statement has that the other lacks. An `or` does not make up for an `and`.
fn spare_operators(here: &[Chained], there: &[Chained]) -> usize {
    let count = |all: &[Chained], operator| {
        all.iter().filter(|chained| chained.operator == operator && !chained.is_last()).count()
    };
    let spare = |operator| count(here, operator).saturating_sub(count(there, operator));
    [Operator::And, Operator::Or, Operator::Coalesce].into_iter().map(spare).sum()
}

/// The operands that a statement has on this side alone. There are no more than it has operators to spare.
fn only_on<'a>(side: Side, file: &'a ChangedCode, edit: Edit) -> Vec<Chained<'a>> {
    let Some(edited) = Edited::new(file.compared(), edit, side) else { return Vec::new() };
    let mut own = operands_of(edited.here());
    let spare = spare_operators(&own, &operands_of(edited.there()));
    if spare == 0 {
        return Vec::new();
    }
    own.retain(|chained| !edited.has_moved_away(&chained.operand.text));
    let mut suspects = Vec::from_iter(own.iter().copied().filter(|chained| chained.is_extra(&edited)));
    if suspects.is_empty() {
        // A rename may have touched every operand. One that is only respelled brings no word of its own.
        suspects.extend(own.iter().filter(|chained| chained.has_a_word_of_its_own(&edited)));
        if suspects.len() <= spare {
            return Vec::new();
        }
    }
    // Of an operand that replaces another and one that is extra, the second has the fewer words in common.
    suspects.sort_by_key(|chained| edited.count_shared(&chained.operand.words));
    let is_in_another = |chained: &&Chained| {
        let span = chained.operand.span;
        suspects.iter().any(|outer| outer.operand.span != span && outer.operand.span.contains(span))
    };
    suspects.iter().filter(|chained| !is_in_another(chained)).take(spare).copied().collect()
}

impl Chained<'_> {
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

    fn has_a_word_of_its_own(&self, edited: &Edited) -> bool {
        edited.count_shared(&self.operand.words) < self.operand.words.len()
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
