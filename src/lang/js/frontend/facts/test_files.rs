//! The tests in a changed file, and the files that import it.

mod items;

use std::collections::{BTreeMap, BTreeSet};

use oxc_allocator::Allocator;

use super::Changed;
use crate::analysis::rules::test_files::{Facts, Item};
use crate::lang::js::frontend::assertions;
use crate::lang::js::frontend::source::Source;
use crate::model::{Side, TestBody};

impl Facts for Changed<'_> {
    fn test_bodies(&self, side: Side) -> Vec<TestBody> {
        assertions::bodies(side, &self.modules[side])
    }

    fn importers(&self, side: Side, path: &str) -> BTreeSet<String> {
        self.index.importers(side, path).map(|(importer, _)| importer.to_owned()).collect()
    }

    fn project_imports(&self, side: Side) -> BTreeMap<String, String> {
        let (path, allocator) = (self.path(side), Allocator::default());
        let Some(text) = self.index.project.text(side, path) else { return BTreeMap::new() };
        let Ok(source) = Source::parse(&allocator, path, &text) else { return BTreeMap::new() };
        let locate = |(name, specifier)| Some((name, self.index.likely_target(side, path, specifier)?));
        items::imports(&source).into_iter().filter_map(locate).collect()
    }

    fn items(&self, text: &str) -> Vec<Item> {
        let allocator = Allocator::default();
        Source::parse(&allocator, self.change.path(), text).map_or(Vec::new(), |source| items::items(&source))
    }

    fn line_comment(&self) -> &'static str {
        "//"
    }
}
