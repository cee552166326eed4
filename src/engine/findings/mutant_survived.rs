//! `mutant-survived`: a changed statement was made wrong, and no assertion noticed.

use std::collections::HashMap;
use std::ptr;

use super::behaviour_changed;
use crate::engine::Case;
use crate::engine::inference::comparison::examples::Telling;
use crate::engine::inference::mutants::{self, DueMutant};
use crate::engine::inference::proofs::Proof;
use crate::model::text::{count, quote};
use crate::model::{Code, Finding, Level, Mutant, MutantOutcome, Run, Statement};

pub const EXAMPLE: &str = "A change adds the condition `days > 30`. The tests try 5 days and 60 days, so they \
    pass just as well with `days >= 30`. Add an assertion for exactly 30 days.";

const UNTRIED_HINT: &str =
    "Raise --mutant-budget. Mutants are tried only when no test fails, and by tests that pass on their own.";

/// Also marks the proof of each statement that gets a finding.
pub fn check(case: &Case, candidate: &Run, proofs: &mut [Proof]) -> Vec<Finding> {
    if case.options.level < Level::Asserted {
        return Vec::new();
    }
    let mut by_statement: HashMap<*const Statement, Vec<DueMutant>> = HashMap::new();
    for due in mutants::due(case) {
        // A last resort that crashes met a value that it could not alter, and that shows nothing.
        if !(due.mutant.is_last_resort() && due.outcome == MutantOutcome::Crashed) {
            by_statement.entry(due.statement).or_default().push(due);
        }
    }
    let told = mutants::telling_inputs(case, candidate, &mut Vec::new());
    let mut findings = Vec::new();
    // A revert is the one wrong version that can be tried of a statement which no test executes.
    for proof in proofs.iter_mut().filter(|proof| proof.unmet.is_empty() && !proof.is_by_reverting()) {
        let mutants = by_statement.get(&ptr::from_ref(proof.statement));
        if let Some(finding) = mutants.and_then(|mutants| finding(case, proof, mutants)) {
            proof.has_survivor = true;
            let telling = mutants.into_iter().flatten().find_map(|due| told.get(&due.number));
            findings.push(telling.into_iter().fold(finding, with_its_input));
        }
    }
    findings
}

fn finding(case: &Case, proof: &Proof, mutants: &[DueMutant]) -> Option<Finding> {
    let with = |outcome| -> Vec<&Mutant> {
        mutants.iter().filter(|due| due.outcome == outcome).map(|due| due.mutant).collect()
    };
    let (mut survivors, untried) = (with(MutantOutcome::Survived), with(MutantOutcome::Untried));
    survivors.sort_by_key(|mutant| mutant.is_styling);
    let mut hint = case.rules.rule(Code::MutantSurvived).cure.clone();
    if let Some(test) = proof.witnesses.first() {
        hint += &format!(" The nearest test to extend is {}.", test.key);
    }
    let (message, shown) = if let Some(first) = survivors.first() {
        (unnoticed(first), survivors)
    } else if !untried.is_empty() {
        hint = UNTRIED_HINT.to_owned();
        (format!("{} of this statement went untried.", count(untried.len(), "mutant")), untried)
    } else if with(MutantOutcome::Killed).is_empty() {
        (
            "Made wrong, this statement only crashes: no assertion notices.".to_owned(),
            with(MutantOutcome::Crashed),
        )
    } else {
        return None;
    };
    let statement = proof.statement;
    let is_minor = shown.first().is_some_and(|mutant| mutant.is_styling);
    let diffs: Vec<String> = shown.into_iter().map(as_diff).collect();
    let finding =
        case.finding(Code::MutantSurvived, [statement.file.clone(), statement.digest.clone()], message);
    let finding = Finding { is_minor, ..finding };
    Some(finding.at(&statement.file, [statement.span.line]).with_hint(hint).with_detail(&diffs.join("\n")))
}

fn with_its_input(mut finding: Finding, telling: &Telling) -> Finding {
    finding.message += &format!(" {}", behaviour_changed::about_a_mutant(telling));
    let Some(example) = telling.example else { return finding };
    let detail = format!("{}\n\n{}", finding.detail.as_deref().unwrap_or_default().trim_end(), example.text);
    let hint = format!(
        "Add the test below to {}. It passes with the change and fails on the first mutant.",
        example.file
    );
    finding.with_hint(hint).with_detail(&detail)
}

fn unnoticed(mutant: &Mutant) -> String {
    if mutant.is_last_resort() {
        format!("No assertion noticed a wrong value for {}.", quote(&mutant.original))
    } else {
        format!(
            "No assertion noticed {} in place of {}.",
            quote(&mutant.replacement()),
            quote(&mutant.original)
        )
    }
}

fn as_diff(mutant: &Mutant) -> String {
    let signed =
        |sign: &str, code: &str| code.lines().map(|line| format!("{sign} {line}\n")).collect::<String>();
    let (before, after) = &mutant.rest_of_line;
    signed("-", &format!("{before}{}{after}", mutant.original))
        + &signed("+", &format!("{before}{}{after}", mutant.replacement()))
}
