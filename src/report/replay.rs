//! What `verdiff replay` finds: a verdict for each commit of a range, and their sums.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::{Code, Verdict};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    pub commits: Vec<Replayed>,
    /// The number of commits with each verdict.
    pub verdicts: BTreeMap<Outcome, usize>,
    /// The number of commits with each finding.
    pub findings: BTreeMap<Code, usize>,
    /// Where each commit's report is kept.
    pub folder: PathBuf,
}

impl Replay {
    pub fn new(commits: Vec<Replayed>, folder: PathBuf) -> Self {
        let mut replay = Self { commits, verdicts: BTreeMap::new(), findings: BTreeMap::new(), folder };
        for commit in &replay.commits {
            *replay.verdicts.entry(commit.verdict).or_default() += 1;
            for code in &commit.codes {
                *replay.findings.entry(code.clone()).or_default() += 1;
            }
        }
        replay
    }

    pub fn has_a_verdict(&self) -> bool {
        self.commits.iter().any(|commit| commit.verdict != Outcome::Error)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replayed {
    pub commit: String,
    /// The first line of the commit's message.
    pub summary: String,
    pub verdict: Outcome,
    pub reason: String,
    /// The codes of its findings, each once.
    pub codes: Vec<Code>,
    /// Whether the report was kept from an earlier replay that judged the commit in the same way.
    pub resumed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Outcome {
    /// The commit could not be judged.
    #[serde(rename = "ERROR")]
    Error,
    #[serde(untagged)]
    Judged(Verdict),
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}
