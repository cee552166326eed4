//! `other-platform`: changed code is for another system or interpreter version than the tests ran on.

use std::collections::BTreeMap;

use crate::engine::Case;
use crate::engine::inference::proofs::Proof;
use crate::model::text::{count, quote};
use crate::model::{Code, Finding, PlatformGuard, Site};

pub const EXAMPLE: &str = "A change edits how paths are joined on Windows, and the tests run on Linux. No test \
    here can get to that line. Run verdiff on Windows too and merge the evidence, or have a reviewer approve.";

/// One finding for each guard, however much stands behind it.
pub fn check(case: &Case, proofs: &[Proof]) -> Vec<Finding> {
    let mut behind: BTreeMap<&Site, (&PlatformGuard, Vec<&Proof>)> = BTreeMap::new();
    for proof in proofs {
        if let Some(guard) = proof.shut_by {
            behind.entry(&guard.open).or_insert((guard, Vec::new())).1.push(proof);
        }
    }
    behind.into_values().map(|(guard, proofs)| finding(case, guard, &proofs)).collect()
}

fn finding(case: &Case, guard: &PlatformGuard, proofs: &[&Proof]) -> Finding {
    let file = &proofs[0].statement.file;
    let subject = [file.clone()].into_iter().chain(proofs.iter().map(|proof| proof.statement.digest.clone()));
    let message = format!(
        "{} was never {} on this system and interpreter, which leaves {} unproven.",
        quote(&guard.code),
        guard.needs,
        count(proofs.len(), "changed statement"),
    );
    let was = proofs.iter().map(|proof| proof.unmet[0].code()).min().unwrap_or(Code::NotExecuted);
    let side = proofs[0].statement.side();
    let on_that_side = proofs.iter().filter(|proof| proof.statement.side() == side);
    let lines = on_that_side.map(|proof| proof.statement.span.line);
    case.finding(Code::OtherPlatform, subject, message).at(file, lines).on_side(side).formerly(was)
}
