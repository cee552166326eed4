//! Answers the analysis's questions about JavaScript. Each file here serves the rule of the same name.

mod broken_uses;
mod bundled_files;
mod conditional_assertions;
mod declarations;
mod directives;
mod drift;
mod dropped_imports;
mod exports;
mod imports;
mod mutants;
mod other_blocks;
mod reach;
mod renames;
mod runner_settings;
mod signatures;
mod syntax;
mod test_aware;
mod test_edits;
mod test_files;
mod unreachable;

use std::rc::Rc;

use super::index::Index;
use super::module::{Declared, Module};
use super::source::Unparsed;
use crate::analysis::compare::Compared;
use crate::analysis::frontend::{Codebase, FileFacts, Unreadable};
use crate::analysis::rules::{footprint, hooks, migrations};
use crate::model::{FileChange, PerSide, Side};

/// A changed file. A version that is missing or does not parse is an empty module.
struct Changed<'a> {
    index: &'a Index<'a>,
    change: &'a FileChange,
    modules: PerSide<Rc<Module>>,
    compared: Compared,
}

impl Codebase for Index<'_> {
    fn own_files(&self, side: Side) -> Vec<&str> {
        Index::own_files(self, side).collect()
    }

    fn changed_file(&self, number: usize) -> Box<dyn FileFacts + '_> {
        let change = &self.project.change().files[number];
        let modules = PerSide::from_fn(|side| {
            let Some(version) = change.on(side) else { return Rc::new(Module::empty(change.path())) };
            self.module(side, &version.path).unwrap_or_else(|| Rc::new(Module::empty(&version.path)))
        });
        let compared = Compared::new(modules.base.outline.clone(), modules.candidate.outline.clone());
        Box::new(Changed { index: self, change, modules, compared })
    }
}

impl FileFacts for Changed<'_> {
    fn compared(&self) -> &Compared {
        &self.compared
    }

    fn unreadable(&self, side: Side) -> Option<Unreadable> {
        let cause = match self.index.parsed(side, &self.change.on(side)?.path)?.err()? {
            Unparsed::OverLimit { cause } => cause,
            Unparsed::Invalid { .. } | Unparsed::Flow => {
                "it is not in a syntax that verdiff reads".to_owned()
            }
        };
        Some(Unreadable { cause, may_be_valid: true })
    }
}

impl footprint::Facts for Changed<'_> {}

impl hooks::Facts for Changed<'_> {}

impl migrations::Facts for Changed<'_> {}

impl Changed<'_> {
    fn path(&self, side: Side) -> &str {
        &self.compared.on(side).file
    }

    /// Whether the base declares the same name with the same code, anywhere in the file.
    fn is_on_base(&self, declared: &Declared) -> bool {
        self.modules
            .base
            .declared()
            .any(|before| before.name == declared.name && before.hash == declared.hash)
    }
}
