//! The evidence file: all that one leg of a CI matrix knows of a change.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::evidence::{Evidence, Purpose};
use crate::obligation::Analysis;
use crate::plan::Aim;
use crate::report::Frame;
use crate::{limits, store};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a verdict is made from.
#[derive(Serialize, Deserialize)]
pub struct Leg {
    pub analysis: Analysis,
    pub evidence: Evidence,
    pub aim: Aim,
    pub frame: Frame,
    /// The base's `verdiff.toml`, which holds the policy.
    pub settings: Option<String>,
}

/// It holds the program's own types, so only the version that wrote it reads it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    verdiff_evidence: String,
    leg: Leg,
    /// This and the next are facts that the rules ask about and that the types do not store.
    base_was_cached: bool,
    files_with_edited_doctests: BTreeSet<usize>,
}

impl Leg {
    pub fn write(mut self, path: &Path) -> Result<()> {
        // A suite's output may hold the values of passed variables, and no finding quotes a green run.
        for (_, run) in self.evidence.runs.iter_mut().filter(|(_, run)| run.is_green()) {
            run.output.clear();
        }
        let files = self.analysis.files.iter().enumerate();
        let file = File {
            verdiff_evidence: VERSION.to_owned(),
            base_was_cached: self.evidence.run(Purpose::Base).is_some_and(|run| run.cached),
            files_with_edited_doctests: files
                .filter(|it| it.1.with_old_doctests.is_some())
                .map(|it| it.0)
                .collect(),
            leg: self,
        };
        store::write(path, &serde_json::to_vec(&file).expect("evidence has only text and numbers as keys"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        let value = store::parse(&store::read(path, limits::EVIDENCE_BYTES)?)?;
        match value["verdiffEvidence"].as_str() {
            Some(VERSION) => {}
            Some(other) => {
                return Err(Error::new(format!("verdiff {other} wrote it, and this is {VERSION}"))
                    .cure("Use one version for every leg and for the merge."));
            }
            None => {
                return Err(Error::new("it is no evidence file")
                    .cure("Write one with: verdiff verify --evidence-out FILE"));
            }
        }
        let File { mut leg, base_was_cached, files_with_edited_doctests, .. } =
            serde_json::from_value(value).map_err(|error| Error::new(format!("it is damaged: {error}")))?;
        for (number, file) in leg.analysis.files.iter_mut().enumerate() {
            // Only runs need the text, and they have been made.
            file.with_old_doctests = files_with_edited_doctests.contains(&number).then(Vec::new);
        }
        let mut is_sound = leg.analysis.files.iter().all(|file| file.paths().next().is_some());
        for (request, run) in &mut leg.evidence.runs {
            run.cached = base_was_cached && request.purpose == Purpose::Base;
            let mut hits = run.tests.iter().flat_map(|test| &test.hits).chain(&run.outside);
            is_sound &= hits.all(|&hit| (hit as usize) < run.sites.len());
        }
        if is_sound { Ok(leg) } else { Err(Error::new("it is damaged: it refers to what it does not list")) }
    }
}
