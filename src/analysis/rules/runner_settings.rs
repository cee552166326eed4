//! A file of code that holds the test runner's settings is part of the harness.

use super::ChangedCode;
use crate::model::{Analysis, FileKind, HarnessChange, Observation, ObservationKind};

pub trait Facts {
    /// Whether either version of the file holds settings of the test runner among other settings.
    fn holds_runner_settings(&self) -> bool {
        false
    }
}

/// A change to comments or layout alone does not count.
pub fn have_changed(file: &ChangedCode) -> bool {
    let compared = file.compared();
    file.facts.holds_runner_settings() && compared.base.wholes() != compared.candidate.wholes()
}

pub fn classify(file: &ChangedCode, analysis: &mut Analysis) {
    let changed = &mut analysis.files[file.number];
    changed.kind = FileKind::Settings;
    changed.is_harness = true;
    let kind = ObservationKind::Harness(HarnessChange::SettingsInCode);
    analysis.observations.push(Observation::new(file.path(), None, kind));
}
