//! Writes probes and mutants as text to insert into a file. They call `runtime/probes/interface.rs`.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::module::{Form, Module, Spot};
use crate::model::{Mutant, Mutation};

/// Text to put around a range.
pub struct Wrap {
    range: Range<usize>,
    before: String,
    after: String,
    /// The slot of the mutant that it is part of.
    mutant: Option<usize>,
}

/// A file with its probes or mutants in it.
#[derive(Default, Serialize, Deserialize)]
pub struct Rewritten {
    pub text: String,
    /// Each piece of that text which only a mutant has, after the mutant's slot.
    pub of_mutants: Vec<(usize, Range<usize>)>,
}

/// `probes` has each spot with an id that it is to report.
pub fn of_probes(probes: &[(&Spot, u32)]) -> Vec<Wrap> {
    let mut by_spot: HashMap<&Spot, Vec<u32>> = HashMap::new();
    for (spot, id) in probes {
        by_spot.entry(spot).or_default().push(*id);
    }
    let mut spots = Vec::from_iter(by_spot);
    spots.sort_by_key(|(spot, _)| (spot.range.start, spot.range.end, &spot.form));
    spots.into_iter().map(|(spot, ids)| wrap(spot, &ids)).collect()
}

fn wrap(spot: &Spot, ids: &[u32]) -> Wrap {
    let each = |write: &dyn Fn(u32) -> String| String::from_iter(ids.iter().map(|&id| write(id)));
    let hits = || each(&|id| format!("__verdiff::hit({id}); "));
    let call = |function: &str, value: &bool| {
        (each(&|_| format!(" __verdiff::{function}(")), each(&|id| format!(", {value}, {id})")))
    };
    let (before, after) = match &spot.form {
        Form::Statement(cfgs) => (each(&|id| format!(" {cfgs}__verdiff::hit({id}); ")), String::new()),
        Form::Block => (format!("{{ {}", hits()), " }".to_owned()),
        Form::Else => (String::new(), format!(" else {{ {}}}", hits())),
        Form::Operand => (each(&|id| format!(" __verdiff::pass({id}) && ")), String::new()),
        Form::When(value) => call("when", value),
        Form::Returns(value) => call("returns", value),
        Form::Arm(pattern) => {
            (each(&|id| format!("{pattern} if !__verdiff::pass({id}) => loop {{}}, ")), String::new())
        }
        Form::Seen { by_reference: false } => {
            (each(&|id| format!(" __verdiff::seen({id}, ")), each(&|_| ")".to_owned()))
        }
        Form::Seen { by_reference: true } => {
            (each(&|id| format!(" *__verdiff::seen({id}, &(")), each(&|_| "))".to_owned()))
        }
        Form::ArmOfMatches(pattern) => (
            each(&|id| {
                format!(" __verdiff::with_arms!([{pattern} if !__verdiff::pass({id}) => loop {{}},] ")
            }),
            each(&|_| ")".to_owned()),
        ),
    };
    Wrap { range: spot.range.clone(), before, after, mutant: None }
}

/// A mutant that its slot switches on as the code runs. `None` if the file does not have the mutant's code.
pub fn of_mutant(module: &Module, slot: usize, mutant: &Mutant) -> Option<Wrap> {
    let range = range_of(module, mutant)?;
    let (before, after) = match &mutant.mutation {
        Mutation::Expression(code) => (format!(" (if __verdiff::on({slot}) {{ {code} }} else {{ "), " })"),
        Mutation::Statement(_) => (format!(" (if !__verdiff::on({slot}) {{ "), "; })"),
        Mutation::AlteredValue => (format!(" __verdiff::altered({slot}, "), ")"),
    };
    Some(Wrap { range, before, after: after.to_owned(), mutant: Some(slot) })
}

/// The text with a mutant in place for good, as one must be that the compiler evaluates.
pub fn with_lone_mutant(module: &Module, mutant: &Mutant) -> Option<Rewritten> {
    let mut text = module.source.text.clone();
    text.replace_range(range_of(module, mutant)?, &format!("({})", mutant.replacement()));
    Some(Rewritten { text, of_mutants: Vec::new() })
}

fn range_of(module: &Module, mutant: &Mutant) -> Option<Range<usize>> {
    module.source.range(mutant.span).filter(|range| module.source.text[range.clone()] == mutant.original)
}

pub fn rewritten(module: &Module, mut wraps: Vec<Wrap>) -> Rewritten {
    // At one offset, what has no end comes first, and then the outer ones.
    wraps.sort_by_key(|wrap| (wrap.range.start, !wrap.range.is_empty(), usize::MAX - wrap.range.end));
    let text = &module.source.text;
    let (mut written, mut done) = (Rewritten::default(), 0);
    let mut insert = |offset: usize, piece: &str, mutant: Option<usize>| {
        written.text += &text[done..offset.max(done)];
        done = offset.max(done);
        written
            .of_mutants
            .extend(mutant.map(|slot| (slot, written.text.len()..written.text.len() + piece.len())));
        written.text += piece;
    };
    let mut open: Vec<&Wrap> = Vec::new();
    for wrap in &wraps {
        while let Some(inner) = open.pop_if(|inner| inner.range.end <= wrap.range.start) {
            insert(inner.range.end, &inner.after, inner.mutant);
        }
        insert(wrap.range.start, &wrap.before, wrap.mutant);
        open.push(wrap);
    }
    open.iter().rev().for_each(|inner| insert(inner.range.end, &inner.after, inner.mutant));
    insert(text.len(), "", None);
    written
}
