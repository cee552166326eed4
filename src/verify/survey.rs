//! Finds the files of a large project that its suite never loads, so that they need not be watched for drift.
//!
//! Watching a file costs memory whether or not it runs. A survey costs one run of the base's suite.

use std::collections::BTreeSet;

use super::Session;
use crate::model::{Evidence, FileKind, Request, Site};
use crate::support::error::Result;

/// Watching this many files of code takes about 70 MB.
const LARGE_PROJECT: usize = 3000;

#[derive(Default)]
pub struct Survey {
    pub idle_files: BTreeSet<String>,
    /// The run that showed it, if one was made.
    pub evidence: Evidence,
}

pub fn take(session: &Session) -> Result<Survey> {
    let mut survey = Survey::default();
    if session.project.files.len() <= LARGE_PROJECT {
        return Ok(survey);
    }
    let mut analysis = session.list_files();
    let can_cause_drift = analysis.files.iter().any(|file| file.kind != FileKind::Inert);
    if analysis.code_files.len() <= LARGE_PROJECT || !can_cause_drift {
        return Ok(survey);
    }
    let unchanged = analysis.code_files.iter().filter(|path| analysis.changed_file(path).is_none());
    analysis.wide_probes.base = unchanged.map(|path| Site::load(path)).collect();
    session.runner_without_the_cache(&analysis).make(vec![Request::Survey], &mut survey.evidence)?;
    // A run that broke off, or in which a test failed, may have stopped short of a file.
    if let Some((_, run)) = survey.evidence.runs.first().filter(|(_, run)| run.is_green()) {
        let idle = analysis
            .wide_probes
            .base
            .iter()
            .filter(|load| run.sites.binary_search(load).is_ok() && !run.ran(load));
        survey.idle_files = idle.map(|load| load.file.to_string()).collect();
    }
    Ok(survey)
}
