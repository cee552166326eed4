//! What `verdiff map` finds: the tests that execute the code which a change will touch.

use std::collections::BTreeSet;

use serde::Serialize;

use super::assemble::with_excerpts;
use super::{Finding, Hunk, ReportContext, Subject, hunks};
use crate::engine::Case;
use crate::engine::judge::Judgement;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    /// The statements in these hunks are the base's.
    pub hunks: Vec<Hunk>,
    /// Statements that the change touches and no passing test executes.
    pub orphans: Vec<Finding>,
    pub witnesses: Vec<String>,
    pub subject: Subject,
    pub notes: Vec<String>,
}

impl Map {
    /// `judgement` is of the base alone.
    pub fn new(case: &Case, judgement: &Judgement, context: ReportContext) -> Self {
        let witnesses = judgement.proofs.iter().flat_map(|proof| &proof.witnesses).map(|test| &test.id);
        Self {
            hunks: hunks::judged(case, judgement, &context),
            orphans: with_excerpts(&judgement.findings, &context),
            witnesses: BTreeSet::from_iter(witnesses).into_iter().cloned().collect(),
            subject: context.subject,
            notes: context.notes,
        }
    }
}
