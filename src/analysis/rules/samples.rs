//! Samples that tests feed to the code may be broken on purpose, so the gates skip them.
//!
//! Nothing is lost by that: a test that does load a broken sample fails.

use super::{Context, lists};
use crate::model::paths;

/// Whether a file is one that tests feed to the code, or that a generator copies.
pub fn is_sample(language: &str, path: &str) -> bool {
    let samples = &lists().samples;
    paths::folders(path).any(|folder| {
        let name = paths::name(folder);
        let names_test_data = name.split(['_', '-']).any(|word| samples.among_tests.has(language, word));
        (names_test_data && paths::is_among_test_folders(folder))
            || samples.anywhere.has(language, name.trim_matches('_'))
    })
}

pub fn is_skipped_by_gates(context: Context, path: &str) -> bool {
    let mut placeholders = lists().samples.placeholders.of(context.language);
    context.project.settings.inert.covers(path)
        || is_sample(context.language, path)
        || placeholders.any(|placeholder| path.contains(placeholder))
}
