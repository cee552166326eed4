//! The exports that a file lost, and whose users may be outside the project.

use std::collections::BTreeSet;

use super::Changed;
use crate::analysis::rules::exports::{ExportStyle, Facts};
use crate::lang::js::frontend::module::{Declared, Module, Place, Root};
use crate::lang::js::frontend::resolve::Target;
use crate::lang::js::frontend::usage;
use crate::lang::js::packages;
use crate::model::{PerSide, Side, text};

impl Facts for Changed<'_> {
    fn export_style(&self) -> ExportStyle {
        ExportStyle::Marked
    }

    fn withdrawn_exports(&self, node: usize) -> Vec<String> {
        let PerSide { base, candidate } = &self.modules;
        let declared = &base.facts[node].declared;
        let mut lost: Vec<String> =
            declared.iter().filter_map(Declared::export_name).map(str::to_owned).collect();
        lost.extend(declared.iter().flat_map(|declared| self.lost_with_star(declared)));
        lost.retain(|name| !candidate.has_export(name));
        // CommonJS exports that are no longer listed one by one may all still be there.
        if lost.is_empty() || (!candidate.is_esm && candidate.unlisted_exports() > base.unlisted_exports()) {
            return Vec::new();
        }
        let offered = self.index.exports(Side::Candidate, self.path(Side::Candidate));
        lost.retain(|name| {
            !offered.as_ref().is_some_and(|offered| offered.contains(name)) && self.is_public(name)
        });
        lost.dedup();
        lost
    }

    fn withdrawn_types(&self) -> Vec<(String, u32)> {
        let file = self.path(Side::Base);
        let mut lost = self.no_longer_offered_by(file);
        // Values have nodes, which answer for them.
        let values = self.modules.base.declared().flat_map(|declared| {
            self.lost_with_star(declared).into_iter().chain(declared.export_name().map(str::to_owned))
        });
        for value in values {
            lost.remove(&value);
        }
        if lost.is_empty() {
            return Vec::new();
        }
        let dependants = self.index.dependants(Side::Base, file);
        let entries = dependants.iter().filter(|path| packages::is_entry(self.index.project, path));
        // An entry that the change edits answers for itself.
        let entries =
            entries.filter(|entry| *entry == file || self.index.project.changed(Side::Base, entry).is_none());
        let withdrawn = BTreeSet::from_iter(entries.flat_map(|entry| self.no_longer_offered_by(entry)));
        let source = self.index.project.text(Side::Base, file).unwrap_or_default();
        let line_of = |name: &str| {
            let names_it = |line: &str| line.contains("export") && text::words(line).any(|word| word == name);
            let place =
                source.lines().position(names_it).or(source.lines().position(|line| line.contains("* from")));
            place.map_or(1, |place| place as u32 + 1)
        };
        lost.intersection(&withdrawn).map(|name| (name.clone(), line_of(name))).collect()
    }
}

impl Changed<'_> {
    /// The names, types too, that a file of the base offers and the candidate's does not.
    fn no_longer_offered_by(&self, path: &str) -> BTreeSet<String> {
        // Where an `export *` cannot be followed, the names that the file spells out are still known.
        let offered = |side, path: &str| {
            let own = || self.index.module(side, path).map(|module| module.exported.clone());
            self.index.exports(side, path).or_else(own).unwrap_or_default()
        };
        let now = if path == self.path(Side::Base) { self.path(Side::Candidate) } else { path };
        &offered(Side::Base, path) - &offered(Side::Candidate, now)
    }

    /// The names that an `export *` of the base passed on, if the candidate has no such statement.
    fn lost_with_star(&self, declared: &Declared) -> BTreeSet<String> {
        let target =
            |specifier: &str| match self.index.resolver(Side::Base).resolve(self.path(Side::Base), specifier)
            {
                Target::File(path) => self.index.module(Side::Base, &path),
                _ => None,
            };
        let is_dropped =
            |specifier: &&str| !self.modules.candidate.stars.iter().any(|star| star == specifier);
        let module = declared.name.strip_prefix("* from ").filter(is_dropped).and_then(target);
        let names =
            module.as_deref().into_iter().flat_map(Module::declared).filter_map(Declared::export_name);
        names.filter(|name| *name != "default").map(str::to_owned).collect()
    }

    /// An export of a package's entry is public. So is one that nothing in the project uses, unless the package
    /// hides the file.
    fn is_public(&self, name: &str) -> bool {
        let file = self.path(Side::Base);
        let is_used = || {
            let reads = usage::uses(self.index, Side::Base, file, &Place::new(Root::Exports).member(name));
            reads.iter().any(|read| *read.site.file != *file)
        };
        packages::is_entry(self.index.project, file)
            || (!packages::hides_files(self.index.project, file) && !is_used())
    }
}
