//! Level `asserted`: a statement is proven only if an assertion noticed it being wrong.

use std::collections::{HashMap, HashSet};

use super::{Case, Finding, Proof};
use crate::evidence::{Evidence, Exit, MutantFate, Outcome, Purpose, TestKey};
use crate::obligation::{Analysis, Mutant, Statement};
use crate::rules::{Code, Level};
use crate::text::{self, quote};

fn fate(evidence: &Evidence, number: usize) -> MutantFate {
    let runs = || evidence.runs.iter().filter(|(request, _)| request.purpose == Purpose::Mutants);
    let batched = runs().filter_map(|(_, run)| run.mutants.get(&number).copied());
    let alone =
        runs().filter(|(request, run)| request.switched_on == Some(number) && run.exit != Exit::TimedOut);
    let alone = alone.filter_map(|(request, run)| {
        let is_control = |other: &crate::plan::Request| {
            other.switched_on.is_none() && other.trials.is_empty() && other.only == request.only
        };
        let (_, control) = runs().find(|(other, _)| is_control(other))?;
        let passes_alone = |key: &TestKey| {
            control.tests.iter().any(|test| test.key == *key)
                && control.failures().all(|test| test.key != *key)
        };
        Some(if run.failures().any(|test| test.by_assertion && passes_alone(&test.key)) {
            MutantFate::Killed
        } else if run.failures().any(|test| control.failures().all(|it| it.key != test.key)) {
            MutantFate::Crashed
        } else if run.tests.iter().any(|test| test.outcome == Outcome::Passed) {
            MutantFate::Survived
        } else {
            MutantFate::Untried
        })
    });
    batched.chain(alone).max().unwrap_or(MutantFate::Untried)
}

/// Each mutant that must be tried, with its number. A last resort waits until its statement's other mutants
/// have all crashed.
pub fn mutants_due<'a>(
    analysis: &'a Analysis,
    evidence: &Evidence,
) -> Vec<(usize, &'a Statement, &'a Mutant)> {
    let mut due = Vec::from_iter(analysis.mutants().enumerate().map(|(number, it)| (number, it.0, it.1)));
    let telling = due.iter().filter(|(number, _, mutant)| {
        !mutant.is_last_resort && fate(evidence, *number) != MutantFate::Crashed
    });
    let settled: HashSet<*const Statement> = telling.map(|it| std::ptr::from_ref(it.1)).collect();
    due.retain(|&(_, statement, mutant)| {
        !mutant.is_last_resort || !settled.contains(&std::ptr::from_ref(statement))
    });
    due
}

pub fn findings(case: &Case, proofs: &mut [Proof]) -> Vec<Finding> {
    if case.aim.level < Level::Asserted {
        return Vec::new();
    }
    let mut fates: HashMap<*const Statement, Vec<(&Mutant, MutantFate)>> = HashMap::new();
    for (number, statement, mutant) in mutants_due(case.analysis, case.evidence) {
        let fate = fate(case.evidence, number);
        // A last resort that crashes met a value that it could not alter.
        if !(mutant.is_last_resort && fate == MutantFate::Crashed) {
            fates.entry(statement).or_default().push((mutant, fate));
        }
    }
    let mut findings = Vec::new();
    for proof in proofs.iter_mut().filter(|proof| proof.unmet.is_empty()) {
        let statement = proof.statement;
        let Some(fates) = fates.get(&std::ptr::from_ref(statement)) else { continue };
        let with =
            |fate| Vec::from_iter(fates.iter().filter(|(_, it)| *it == fate).map(|(mutant, _)| *mutant));
        let (survivors, untried) = (with(MutantFate::Survived), with(MutantFate::Untried));
        let nearest = proof
            .witnesses
            .first()
            .map_or(String::new(), |test| format!(" The nearest test to extend is {}.", test.key));
        let assert = format!("{}{nearest}", Code::MutantSurvived.rule().cure);
        let (shown, message, hint) = if let Some(first) = survivors.first() {
            let (wrong, right) = (quote(&first.replacement), quote(&first.original));
            let message = if first.is_last_resort {
                format!("No assertion noticed a wrong value for {right}.")
            } else {
                format!("No assertion noticed {wrong} in place of {right}.")
            };
            (survivors, message, assert)
        } else if !untried.is_empty() {
            let message = format!("{} of this statement went untried.", text::count(untried.len(), "mutant"));
            (untried, message, "Raise --mutant-budget. Mutants are tried only when no test fails, and by tests that pass on their own.".to_owned())
        } else if with(MutantFate::Killed).is_empty() {
            (
                with(MutantFate::Crashed),
                "Made wrong, this statement only crashes: no assertion notices.".to_owned(),
                assert,
            )
        } else {
            continue;
        };
        proof.has_survivor = true;
        let signed =
            |sign: &str, code: &str| code.lines().map(|line| format!("{sign} {line}\n")).collect::<String>();
        let diffs: Vec<String> =
            shown.iter().map(|it| signed("-", &it.original) + &signed("+", &it.replacement)).collect();
        let finding =
            Finding::new(Code::MutantSurvived, [statement.file.clone(), statement.digest.clone()], message);
        findings.push(
            finding.at(&statement.file, Some(statement.span.line)).hint(hint).detail(&diffs.join("\n")),
        );
    }
    findings
}
