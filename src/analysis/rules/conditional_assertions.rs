//! A change to source can make an untouched test skip one of its assertions, so such tests are watched.
//!
//! A loop over `search()` asserts nothing once `search` returns an empty list.

use std::collections::{BTreeMap, BTreeSet};

use super::Context;
use crate::analysis::compare::{Compared, Draft};
use crate::model::{Analysis, Side, Site, TestBody, paths};

/// What a change touches outside the tests.
pub struct Touched {
    /// The files, by their paths on the base.
    pub files: Vec<String>,
    /// The qualified names of the functions in which a statement changed or was removed.
    pub functions: BTreeSet<String>,
}

impl Touched {
    pub fn by(files: &[&Compared], drafts: &[Draft]) -> Self {
        let source = files.iter().filter(|file| !paths::looks_like_test(&file.candidate.file));
        let changed = drafts.iter().filter(|draft| draft.difference.is_some()).map(|draft| &draft.statement);
        let functions = changed
            .filter(|statement| !paths::looks_like_test(&statement.file))
            .filter_map(|statement| statement.function.as_ref());
        Self {
            files: source.map(|file| file.base.file.to_string()).collect(),
            functions: functions.map(|function| function.name.clone()).collect(),
        }
    }
}

/// The tests and helpers of one unchanged file that have an assertion which runs only on some condition.
pub struct ConditionalTests {
    pub bodies: Vec<TestBody>,
    /// The sites of all statements in the file.
    pub sites: Vec<Site>,
}

pub trait Facts {
    /// Those of some unchanged files that may call a touched function, each with the names that it would use.
    fn possible_callers<'p>(&self, files: &[&'p str], touched: &Touched) -> BTreeMap<&'p str, Vec<String>>;

    /// `None` if the file cannot be read.
    fn conditional_tests(&self, path: &str) -> Option<ConditionalTests>;
}

pub fn watch(context: Context, touched: &Touched, analysis: &mut Analysis) {
    if touched.functions.is_empty() {
        return;
    }
    let mut test_files = context.code.own_files(Side::Base);
    test_files
        .retain(|path| paths::looks_like_test(path) && context.project.changed(Side::Base, path).is_none());
    for (path, names) in context.code.possible_callers(&test_files, touched) {
        let Some(ConditionalTests { mut bodies, sites }) = context.code.conditional_tests(path) else {
            continue;
        };
        bodies.retain(|body| names.iter().any(|name| body.text.contains(&format!("{name}("))));
        if !bodies.is_empty() && !context.depth.whole_base {
            analysis.base_probes.extend(sites);
        }
        for side in Side::BOTH {
            analysis.bodies.extend(bodies.iter().map(|body| TestBody { side, ..body.clone() }));
        }
    }
}
