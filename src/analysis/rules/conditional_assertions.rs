//! A change can make an untouched test skip one of its assertions, so every test that could is watched.
//!
//! A loop over `search()` asserts nothing once `search` returns an empty list. The list may as well come
//! from a fixture, a constant or a file, so it does not matter what the test names.

use super::Context;
use crate::model::{Analysis, FileKind, Side, Site, TestBody, paths};

pub trait Facts {
    /// The tests and helpers of an unchanged file that have an assertion which runs only on some condition.
    /// `None` if the file cannot be read.
    fn conditional_tests(&self, path: &str) -> Option<Vec<TestBody>>;
}

pub fn watch(context: Context, analysis: &mut Analysis) {
    if !context.depth.whole_source && analysis.files.iter().all(|file| file.kind == FileKind::Inert) {
        return;
    }
    let mut test_files = context.code.own_files(Side::Base);
    test_files
        .retain(|path| paths::looks_like_test(path) && context.project.changed(Side::Base, path).is_none());
    for bodies in test_files.into_iter().filter_map(|path| context.code.conditional_tests(path)) {
        // A file of helpers that no test loads cannot have lost a check.
        let of_helpers = bodies.first().filter(|body| {
            analysis.convention(&body.file).is_some() || !paths::looks_like_test(paths::name(&body.file))
        });
        for side in Side::BOTH {
            analysis.wide_probes[side].extend(of_helpers.map(|body| Site::load(&body.file)));
            analysis.bodies.extend(bodies.iter().map(|body| TestBody { side, ..body.clone() }));
        }
    }
}
