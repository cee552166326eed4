//! What is said about code that probes break: a note, and `evidence-incomplete` where a rule needed the probes.

use std::collections::BTreeMap;

use super::failures::{self, Alike};
use crate::engine::Case;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::engine::inference::interference;
use crate::engine::inference::proofs::Proof;
use crate::model::text::{count, quote, some_of};
use crate::model::{Code, Finding, Layer, Region, Side, Suspicion, Unprobed};

const BY_REVERTING: &str = "If the change alters what the code does, add a test that fails without it.";
const HINT: &str = "Give a --test-cmd under which this code runs as it is written, such as one that switches a \
    compiler off. Or have the change reviewed, and waive the finding with --waive.";

/// Why the first thing that a statement lacks could not be seen, if that is for want of a probe.
pub(super) fn cause<'a>(case: &Case<'a>, proof: &Proof) -> Option<&'a Unprobed> {
    interference::left_out(case, proof.statement.side(), &proof.unmet.first()?.met_by)
}

/// One finding for each file's statements that lack the probes of one region.
pub(super) fn check_statements(case: &Case, proofs: &[Proof]) -> Vec<Finding> {
    let mut groups: BTreeMap<(&str, Side, &Region), (&Unprobed, Vec<&Proof>)> = BTreeMap::new();
    for proof in proofs {
        if let Some(unprobed) = cause(case, proof) {
            let place = (proof.statement.file.as_str(), proof.statement.side(), &unprobed.region);
            groups.entry(place).or_insert((unprobed, Vec::new())).1.push(proof);
        }
    }
    let mut findings = Vec::new();
    for ((file, side, region), (unprobed, proofs)) in groups {
        let message = format!(
            "{} cannot be measured, because {} was left without probes: {}.",
            count(proofs.len(), "statement"),
            name(region),
            symptom(unprobed)
        );
        let digests = proofs.iter().map(|proof| proof.statement.digest.clone());
        let hint = if proofs.iter().all(|proof| !proof.pieces.is_empty()) {
            format!("{BY_REVERTING} Otherwise: {HINT}")
        } else {
            HINT.to_owned()
        };
        let finding = case
            .finding(Code::EvidenceIncomplete, digests.chain([file.to_owned()]), message)
            .at(file, proofs.iter().map(|proof| proof.statement.span.line))
            .on_side(side)
            .with_hint(hint);
        findings.push(Finding { detail: unprobed.error.clone(), ..finding });
    }
    findings
}

/// Code that may well bear probes went without them, so drift in it would go unseen.
pub fn check_search(case: &Case) -> Option<Finding> {
    let all = of_both_sides(case);
    let open: BTreeMap<String, &Unprobed> = all
        .filter(|unprobed| unprobed.suspicion == Suspicion::Open)
        .map(|unprobed| (name(&unprobed.region), unprobed))
        .collect();
    let message = format!(
        "The search for the code that probes break did not end, so {} went unmeasured: {}.",
        some_of(open.keys()),
        symptom(open.values().next()?)
    );
    Some(case.finding(Code::EvidenceIncomplete, open.into_keys(), message).with_hint(HINT))
}

pub fn check_failures(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    let finding = |tests: Alike| {
        let message = format!("{} under probes, and does not without them.", tests.subject_and_verb());
        tests.finding(case, Code::EvidenceIncomplete, message).with_hint(HINT)
    };
    failures::grouped(failures, Blame::Probes).into_iter().map(finding).collect()
}

/// One sentence for each failure that made the runs leave code without probes.
pub fn notes(case: &Case) -> Vec<String> {
    let mut by_name: BTreeMap<String, &Unprobed> = BTreeMap::new();
    for unprobed in of_both_sides(case) {
        by_name.insert(name(&unprobed.region), unprobed);
    }
    let mut by_cause: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (name, unprobed) in by_name {
        let error = unprobed.error.iter().map(|error| format!(" The error is {}.", quote(error)));
        by_cause
            .entry(format!("{}.{}", symptom(unprobed), error.collect::<String>()))
            .or_default()
            .push(name);
    }
    let note = |(cause, names): (String, Vec<String>)| {
        format!("Probes were left out of {}: {cause}", some_of(names))
    };
    by_cause.into_iter().map(note).collect()
}

fn of_both_sides<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Unprobed> {
    Side::BOTH.into_iter().flat_map(|side| case.evidence.unprobed(side))
}

/// Such as "`total` in stock".
fn name(region: &Region) -> String {
    let code = match &region.function {
        Some(function) => format!("{} in {}", quote(function), region.file),
        None => format!("the top level of {}", region.file),
    };
    match region.layer {
        Layer::Statements => code,
        Layer::Expressions => format!("each expression of {code}"),
    }
}

fn symptom(unprobed: &Unprobed) -> String {
    format!("{} fails under probes and passes without", unprobed.test.as_deref().unwrap_or("the command"))
}
