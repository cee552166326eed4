//! What `verdiff audit` finds: whether each stored report is intact, and which commits have none.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Code, Level, Subject, Verdict};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    /// No report was refused, and no commit of the range lacks a SAFE one.
    pub passed: bool,
    pub checked_signatures: bool,
    pub reports: Vec<Entry>,
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Entry {
    pub path: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Entry {
    pub fn intact(&self) -> Option<&IntactReport> {
        match &self.outcome {
            Outcome::Intact(report) => Some(report),
            Outcome::Refused { .. } => None,
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Refused { problem: String },
    Intact(Box<IntactReport>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IntactReport {
    pub verdict: Verdict,
    pub exit_code: u8,
    pub level: Level,
    pub report_version: u32,
    pub engine_version: u32,
    pub signature: Signature,
    pub subject: Subject,
    /// What the verdict meant under the rules that gave it.
    pub meant: String,
    /// What today's rules look for and the report's did not.
    pub not_checked: BTreeMap<Code, String>,
    /// What was excused or carried over, and how the sandbox was opened.
    pub caveats: Vec<String>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "status", rename_all = "camelCase")]
pub enum Signature {
    Absent,
    Unchecked,
    Valid { key: String },
}

#[derive(Serialize)]
pub struct Range {
    pub commits: usize,
    pub lacking: Vec<Lacking>,
}

/// A commit that no SAFE report covers.
#[derive(Serialize)]
pub struct Lacking {
    pub commit: String,
    pub summary: String,
    pub reason: String,
}
