//! vitest reads its settings from the `test` key of Vite's.

use bstr::ByteSlice;

use super::Changed;
use crate::analysis::rules::runner_settings::Facts;
use crate::model::paths;

impl Facts for Changed<'_> {
    fn holds_runner_settings(&self) -> bool {
        paths::name(self.change.path()).starts_with("vite.config.")
            && self.change.versions().any(|version| version.contents.contains_str("test:"))
    }
}
