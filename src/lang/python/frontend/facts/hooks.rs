//! The names that pytest, unittest and Django's runner look for.

use super::Changed;
use crate::analysis::rules::hooks::{Facts, HookPlace};
use crate::lang::python::frontend::symbols::declared;
use crate::model::Side;

impl Facts for Changed<'_> {
    fn hook_place(&self, name: &str) -> Option<HookPlace> {
        match name {
            _ if name.starts_with("pytest_") => Some(HookPlace::Anywhere),
            "collect_ignore" | "collect_ignore_glob" | "load_tests" | "TEST_RUNNER" => {
                Some(HookPlace::TopLevel)
            }
            _ => None,
        }
    }

    fn assigned_names(&self, side: Side, node: usize) -> Vec<String> {
        self.statement(side, node).map_or(Vec::new(), declared)
    }
}
