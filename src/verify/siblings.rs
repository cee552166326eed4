//! Tells from the runs which changed files outside the project the suite uses.

use std::collections::BTreeSet;

use super::Question;
use crate::model::{Change, Evidence, RunKind, Sibling, Side};

/// The paths of the siblings that must be judged.
pub fn used(question: &Question, change: &Change, evidence: &Evidence) -> BTreeSet<String> {
    let is_used = |sibling: &&Sibling| {
        let is_opened_in = |kind| evidence.all(kind).any(|run| !run.unopened.contains(&sibling.path));
        let is_deleted = sibling.change.as_ref().is_ok_and(|file| file.on(Side::Candidate).is_none());
        // Under --affected, the candidate runs too few tests to show that the suite has given a file up.
        let base_counts = is_deleted || question.affected;
        is_opened_in(RunKind::Candidate)
            || is_opened_in(RunKind::FirstLook)
            || base_counts && is_opened_in(RunKind::Base)
    };
    change.siblings.iter().filter(is_used).map(|sibling| sibling.path.clone()).collect()
}
