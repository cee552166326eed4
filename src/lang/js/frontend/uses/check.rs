//! Finds the misuses in one file.

use oxc_semantic::SymbolId;

use super::globals;
use super::lookup::{Found, Scope};
use super::summary::{Action, Outcome, Use, Value};
use crate::analysis::rules::broken_uses::{Certainty, Misuse};
use crate::lang::js::frontend::markup::Framework;
use crate::model::{BrokenUse, Side, Span, UseFault};

/// `before` is the same file on the base, if the base has it.
pub fn on_candidate(file: &Scope, before: Option<&Scope>) -> Vec<Misuse> {
    let mut misuses = lost_modules(file, before);
    for used in &file.summary.uses {
        if let Some(fault) = fault_of_name(file, used) {
            let certainty = match fault {
                UseFault::Undefined => globals::undefined(&used.name, file, before),
                _ => Some(Certainty::Certain),
            };
            misuses.extend(certainty.map(|certainty| misuse(file, &used.name, used.span, fault, certainty)));
        } else if let Some(fault) = fault_of_value(file, used) {
            // Objects get members in more ways than the text shows, so only what worked before counts.
            misuses.push(misuse(file, &used.name, used.span, fault, Certainty::IfItWorkedBefore));
        }
    }
    misuses
}

/// The base's uses that are like one of the candidate's misuses, and are not known to be free of its fault.
pub fn on_base(file: &Scope, of_candidate: &[Misuse]) -> Vec<Misuse> {
    let mut faults: Vec<&BrokenUse> = Vec::new();
    for misuse in of_candidate {
        if !faults.contains(&&misuse.broken) {
            faults.push(&misuse.broken);
        }
    }
    let mut misuses = Vec::new();
    for used in &file.summary.uses {
        let alike = faults.iter().filter(|broken| broken.name == used.name);
        for broken in alike.filter(|broken| !is_free_of(&broken.fault, file, used)) {
            misuses.push(misuse(file, &used.name, used.span, broken.fault.clone(), Certainty::Certain));
        }
    }
    misuses
}

fn misuse(file: &Scope, name: &str, span: Span, fault: UseFault, certainty: Certainty) -> Misuse {
    Misuse {
        file: file.path.to_string(),
        span,
        broken: BrokenUse { name: name.to_owned(), fault },
        certainty,
    }
}

/// The import gate passes a `require` or `import()` that may never run.
fn lost_modules(file: &Scope, before: Option<&Scope>) -> Vec<Misuse> {
    let Some(before) = before else { return Vec::new() };
    let index = file.files.index;
    let is_lost = |specifier: &str| {
        index.likely_target(Side::Base, &before.path, specifier).is_some()
            && index.likely_target(Side::Candidate, &file.path, specifier).is_none()
    };
    let lost = file.summary.loads.iter().filter(|load| is_lost(&load.specifier));
    lost.map(|load| misuse(file, &load.specifier, load.span, UseFault::MissingModule, Certainty::Certain))
        .collect()
}

/// A fault that the scopes of the file show by themselves.
fn fault_of_name(file: &Scope, used: &Use) -> Option<UseFault> {
    match &used.value {
        Value::Global(_) => Some(UseFault::Undefined),
        // In a template, this assigns to what the constant holds.
        Value::Variable(_) if Framework::of(&file.path).is_some() => None,
        Value::Variable(symbol)
            if used.action == Action::Assigned && file.summary.constants.contains(symbol) =>
        {
            Some(UseFault::ReadOnly)
        }
        _ => None,
    }
}

/// A fault that follows from what the variable or member is.
fn fault_of_value(file: &Scope, used: &Use) -> Option<UseFault> {
    let found = file.find(&used.value);
    let is_member = matches!(used.value, Value::Member(..));
    match (&found, used.action) {
        (Found::Missing, Action::Read | Action::Called(_)) => missing(file, used),
        (Found::Getter, Action::Assigned) if is_member => Some(UseFault::ReadOnly),
        (Found::Getter, Action::Called(_)) => Some(UseFault::NotCallable),
        (_, Action::Read) if is_member && found.function().is_some() => Some(UseFault::NotCalled),
        (_, Action::Called(outcome)) if found.function()?.is_async && !is_awaited(file, outcome) => {
            Some(UseFault::NotAwaited)
        }
        _ => None,
    }
}

fn missing(file: &Scope, used: &Use) -> Option<UseFault> {
    let is_taken = |symbol: &SymbolId| file.summary.taken.contains(symbol);
    match &used.value {
        _ if file.files.may_be_supplied(&used.name) => None,
        Value::Member(object, _) => {
            Some(file.guess(object).map_or(UseFault::MissingMember, |class| UseFault::LostMember { class }))
        }
        // Any other variable got its value from a use that is reported itself.
        Value::Variable(symbol) if is_taken(symbol) => Some(UseFault::MissingMember),
        _ => None,
    }
}

fn is_awaited(file: &Scope, outcome: Outcome) -> bool {
    match outcome {
        Outcome::Awaited => true,
        Outcome::Kept(symbol) => file.summary.awaited.contains(&symbol),
        Outcome::Inspected | Outcome::Other => false,
    }
}

/// Whether a use on the base is known not to have a fault.
fn is_free_of(fault: &UseFault, file: &Scope, used: &Use) -> bool {
    let found = file.find(&used.value);
    match (fault, used.action) {
        (UseFault::ReadOnly, Action::Assigned) if matches!(used.value, Value::Member(..)) => {
            !matches!(found, Found::Getter | Found::Unknown)
        }
        (UseFault::Undefined | UseFault::ReadOnly, _) => fault_of_name(file, used).as_ref() != Some(fault),
        (UseFault::MissingMember | UseFault::LostMember { .. }, Action::Read | Action::Called(_)) => {
            !matches!(found, Found::Missing | Found::Unknown)
        }
        (UseFault::NotCallable, Action::Called(_)) => found.function().is_some(),
        (UseFault::NotCalled, Action::Read) => matches!(found, Found::Getter),
        // A function that returned a promise before it was `async` changes nothing for those who call it.
        (UseFault::NotAwaited, Action::Called(outcome)) => {
            let is_synchronous = found.function().is_some_and(|function| !function.is_async);
            found.is_plain_function() || is_synchronous && outcome == Outcome::Inspected
        }
        _ => true,
    }
}
