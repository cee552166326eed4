//! Records the tests in a changed file, and who imports the file, so that the engine can judge edited tests.

use std::collections::BTreeSet;

use super::ChangedCode;
use crate::model::{Analysis, Convention, Side, TestBody, paths};

pub trait Facts {
    /// The tests in a side's version, and the functions there that tests may call.
    fn test_bodies(&self, side: Side) -> Vec<TestBody>;

    /// The files on a side that import the file by the name that users know it by.
    fn importers(&self, side: Side) -> BTreeSet<String>;

    /// The candidate's text with the base's version of the tests inside its source, if those changed.
    fn with_base_tests(&self) -> Option<String> {
        None
    }
}

pub fn record(file: &ChangedCode, analysis: &mut Analysis) {
    let path = file.path();
    let bodies: Vec<TestBody> =
        Side::BOTH.into_iter().flat_map(|side| file.facts.test_bodies(side)).collect();
    let may_belong_to_tests = paths::looks_like_test(path)
        || bodies.iter().any(|body| body.file == path)
        || analysis.convention(path) == Some(Convention::TestSupport);
    if may_belong_to_tests {
        let importers = Side::BOTH.into_iter().flat_map(|side| file.facts.importers(side));
        analysis.importers.insert(path.to_owned(), importers.collect());
    }
    analysis.bodies.extend(bodies);
    analysis.files[file.number].with_base_tests = file.facts.with_base_tests();
}
