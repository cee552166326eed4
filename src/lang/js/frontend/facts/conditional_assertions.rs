//! Which untouched tests have an assertion in a branch, loop or callback.

use crate::analysis::rules::conditional_assertions::Facts;
use crate::lang::js::frontend::assertions;
use crate::lang::js::frontend::index::Index;
use crate::model::{Side, TestBody};

impl Facts for Index<'_> {
    fn conditional_tests(&self, path: &str) -> Option<Vec<TestBody>> {
        let module = self.module(Side::Base, path)?;
        let all = module.bodies.iter().zip(assertions::bodies(Side::Base, &module));
        Some(all.filter(|(lowered, _)| lowered.is_conditional).map(|(_, body)| body).collect())
    }
}
