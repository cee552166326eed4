//! Which untouched tests may call a changed function, and have an assertion in a branch, loop or callback.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::rules::conditional_assertions::{ConditionalTests, Facts, Touched};
use crate::lang::js::frontend::assertions;
use crate::lang::js::frontend::index::Index;
use crate::model::Side;

impl Facts for Index<'_> {
    fn possible_callers<'p>(&self, files: &[&'p str], touched: &Touched) -> BTreeMap<&'p str, Vec<String>> {
        let dependants: BTreeSet<String> =
            touched.files.iter().flat_map(|file| self.dependants(Side::Base, file)).collect();
        // A test gets at a closure by calling the function or the class around it.
        let names: BTreeSet<&str> = touched.functions.iter().flat_map(|name| name.split('.')).collect();
        let caller = |&path: &&'p str| {
            let text = self.project.text(Side::Base, path)?;
            let called = names.iter().filter(|name| text.contains(&format!("{name}(")));
            let called: Vec<String> = called.map(ToString::to_string).collect();
            (!called.is_empty()).then_some((path, called))
        };
        files.iter().filter(|path| dependants.contains(**path)).filter_map(caller).collect()
    }

    fn conditional_tests(&self, path: &str) -> Option<ConditionalTests> {
        let module = self.module(Side::Base, path)?;
        let all = module.bodies.iter().zip(assertions::bodies(Side::Base, &module));
        let bodies = all.filter(|(lowered, _)| lowered.is_conditional).map(|(_, body)| body).collect();
        Some(ConditionalTests { bodies, sites: module.outline.statement_sites().collect() })
    }
}
