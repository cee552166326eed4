//! The file that `--evidence-out` writes: all that one shard of a CI matrix knows of a change.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::{Case, PlanOptions, rules};
use crate::model::{Analysis, Evidence};
use crate::report::ReportContext;
use crate::support::error::{Error, Result};
use crate::support::{limits, store};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a verdict is made from.
#[derive(Serialize, Deserialize)]
pub struct SavedEvidence {
    pub analysis: Analysis,
    pub evidence: Evidence,
    pub plan_options: PlanOptions,
    pub context: ReportContext,
    /// The text of the base's `verdiff.toml`, which holds the policy.
    pub settings: Option<String>,
}

/// It holds the program's own types, so only the version that wrote it reads it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    verdiff_evidence: String,
    saved: SavedEvidence,
}

impl SavedEvidence {
    pub fn case(&self) -> Case<'_> {
        Case::new(rules::current(), &self.analysis, &self.evidence, self.plan_options)
    }

    pub fn write(mut self, path: &Path) -> Result<()> {
        // A suite's output may hold the values of passed variables, and no finding quotes a green run.
        for (_, run) in self.evidence.runs.iter_mut().filter(|(_, run)| run.is_green()) {
            run.output.clear();
        }
        let file = File { verdiff_evidence: VERSION.to_owned(), saved: self };
        store::write(path, &serde_json::to_vec(&file).expect("evidence has only text and numbers as keys"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let value = store::parse(&store::read(path, limits::EVIDENCE_BYTES)?)?;
        match value["verdiffEvidence"].as_str() {
            Some(VERSION) => {}
            Some(other) => {
                return Err(Error::new(format!("verdiff {other} wrote it, and this is {VERSION}"))
                    .cure("Use one version for every shard and for the merge."));
            }
            None => {
                return Err(Error::new("it is no evidence file")
                    .cure("Write one with: verdiff verify --evidence-out FILE"));
            }
        }
        let File { saved, .. } =
            serde_json::from_value(value).map_err(|error| Error::new(format!("it is damaged: {error}")))?;
        let is_consistent = saved.analysis.files.iter().all(|file| file.paths().next().is_some())
            && saved.evidence.runs.iter().all(|(_, run)| run.is_consistent());
        if is_consistent {
            Ok(saved)
        } else {
            Err(Error::new("it is damaged: it refers to what it does not list"))
        }
    }
}
