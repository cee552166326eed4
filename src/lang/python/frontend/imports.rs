//! The import gate: finds imports that are certain to fail with the change and were not before.

use std::collections::BTreeSet;

use super::Installation;
use super::index::{Index, Module, stem_of};
use super::symbols::{Import, Symbols};
use crate::model::{ImportFailure, Observation, ObservationKind, Side, paths};

/// Standard modules that some platforms or versions lack. Python 3.9 cannot list them itself.
#[rustfmt::skip]
const SOMETIMES_STANDARD: [&str; 14] = [
    "winreg", "msvcrt", "winsound", "nt", "_winapi", "_overlapped", "msilib", "_scproxy", "tkinter", "turtle",
    "curses", "readline", "__main__", "__builtin__",
];

pub fn check(index: &Index, survey: &Installation) -> Vec<Observation> {
    let (project, change) = (index.project, index.project.change());
    let mut files: BTreeSet<&str> = BTreeSet::new();
    for file in &change.files {
        files.extend(file.new.iter().map(|new| new.path.as_str()).filter(|path| path.ends_with(".py")));
        let Some(old) = file.old.as_ref().map(|old| &old.path).filter(|path| path.ends_with(".py")) else {
            continue;
        };
        let (before, after) = (index.symbols(Side::Base, old), index.symbols(Side::Candidate, old));
        let lost_words: Vec<&str> = match (before, after) {
            (Some(before), Some(after)) if before.is_open == after.is_open => {
                before.bound.difference(&after.bound).map(String::as_str).collect()
            }
            (before, _) => {
                let names = before.into_iter().flat_map(|it| &it.bound).map(String::as_str);
                names.filter(|_| old.ends_with("__init__.py")).chain([paths::name(stem_of(old))]).collect()
            }
        };
        let mentions =
            |path: &&str| lost_words.iter().any(|word| index.mentions(Side::Candidate, path, word));
        files.extend(index.own_files(Side::Candidate).filter(|_| !lost_words.is_empty()).filter(mentions));
    }

    let mut faults = Vec::new();
    for file in files.into_iter().filter(|file| !crate::lang::python::is_exempt_from_gates(project, file)) {
        let Some(symbols) = index.symbols(Side::Candidate, file) else { continue };
        let renamed = change.files.iter().find(|it| it.path() == file).and_then(|it| it.old.as_ref());
        let old_file = renamed.map_or(file, |old| &old.path);
        let old_symbols = index.symbols(Side::Base, old_file);
        for import in symbols.imports.iter().filter(|import| import.is_certain) {
            let Some(cause) = (Gate { index, survey, side: Side::Candidate, file, symbols }).failure(import)
            else {
                continue;
            };
            let was_broken = old_symbols.is_some_and(|symbols| {
                let gate = Gate { index, survey, side: Side::Base, file: old_file, symbols };
                let mut same =
                    symbols.imports.iter().filter(|old| old.origin() == import.origin() && old.is_certain);
                same.any(|old| gate.failure(old).is_some())
            });
            if !was_broken {
                faults.push(Observation::new(file, Some(import.line), ObservationKind::BrokenImport(cause)));
            }
        }
    }
    faults.dedup();
    faults
}

struct Gate<'a> {
    index: &'a Index<'a>,
    survey: &'a Installation,
    side: Side,
    file: &'a str,
    symbols: &'a Symbols,
}

impl Gate<'_> {
    /// Why the import cannot succeed, if that is certain.
    fn failure(&self, import: &Import) -> Option<ImportFailure> {
        let top = import.module.split('.').next().unwrap_or_default();
        let mut starts = self.index.starts(self.side, self.file, import);
        if import.level == 0 {
            if self.survey.standard.contains(top) || SOMETIMES_STANDARD.contains(&top) {
                return None;
            }
            // A folder or a stray script of the same name does not hide an installed package.
            let is_installed = self.survey.installed.contains(top);
            let own_root = self.index.own_root(self.side, self.file);
            starts.retain(|start| {
                let is_module =
                    self.index.locate(self.side, &paths::join(start, top)) != Some(Module::Namespace);
                let is_root = self.index.roots.contains(start);
                let is_sample = paths::looks_like_test(&paths::join(start, "it")) && start != own_root;
                if is_installed { is_root && is_module } else { is_root || !is_sample }
            });
            if starts.is_empty() {
                return (!is_installed && self.is_nowhere(import, top))
                    .then(|| ImportFailure::NoModule { module: top.to_owned() });
            }
            if self.symbols.changes_import_path
                && !starts.iter().any(|start| self.index.roots.contains(start))
            {
                return None;
            }
        }
        starts
            .iter()
            .map(|start| self.failure_from(start, import))
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .next()
    }

    /// Whether a module that is neither the project's nor installed also has no excuse.
    fn is_nowhere(&self, import: &Import, top: &str) -> bool {
        let project = self.index.project;
        let is_alike = |path: &str| path.split(['/', '.']).any(|part| part == top);
        if self.symbols.changes_import_path || project.settings.setup.is_some() {
            return false;
        } else if self.side == Side::Candidate && !self.index.starts(Side::Base, self.file, import).is_empty()
        {
            return true;
        } else if import.in_function
            || project.under("").any(|(path, file)| file.is_on(self.side) && is_alike(path))
        {
            return false;
        }
        // A distribution is seldom named quite as its module, so a changed list may declare anything.
        let wanted = top.to_lowercase().replace('_', "");
        let mut lists = project.under("").filter(|(path, file)| !file.is_ignored && lists_dependencies(path));
        let is_declared = lists.any(|(path, _)| {
            let text = project.text(self.side, path).unwrap_or_default().to_lowercase();
            project.changed(self.side, path).is_some() || text.replace(['-', '_'], "").contains(&wanted)
        });
        let imports_it = |symbols: &Symbols| {
            symbols.imports.iter().any(|it| it.level == 0 && it.module.split('.').next() == Some(top))
        };
        !is_declared
            && !self.index.mentioning(Side::Base, top).into_iter().any(|(_, symbols)| imports_it(symbols))
    }

    fn failure_from(&self, start: &str, import: &Import) -> Option<ImportFailure> {
        let written = format!("{}{}", ".".repeat(import.level as usize), import.module);
        let mut stem = start.to_owned();
        for part in import.module.split('.').filter(|part| !part.is_empty()) {
            let child = paths::join(&stem, part);
            if self.index.locate(self.side, &child).is_none() {
                return self
                    .is_closed(&stem, &child, false)
                    .then(|| ImportFailure::NoModule { module: written.clone() });
            }
            stem = child;
        }
        let name = import.name.as_deref().filter(|name| *name != "*" && !name.starts_with("__"))?;
        let child = paths::join(&stem, name);
        let is_bound = match self.index.locate(self.side, &stem)? {
            // In a package's `__init__.py`, `from . import x` is no source of `x`.
            Module::File(file) if file != self.file => {
                self.index.symbols(self.side, &file)?.bound.contains(name)
            }
            Module::File(_) => {
                self.symbols.imports.iter().filter(|it| it.bound == name).count() != 1 || import.in_function
            }
            _ => false,
        };
        let is_missing = !is_bound
            && self.index.locate(self.side, &child).is_none()
            && self.is_closed(&stem, &child, true);
        is_missing.then(|| ImportFailure::NoName { module: written, name: name.to_owned() })
    }

    /// Whether what a module's text does not show, it does not have.
    fn is_closed(&self, stem: &str, child: &str, takes_names: bool) -> bool {
        let was_there = self.side == Side::Candidate && self.index.locate(Side::Base, child).is_some();
        match self.index.locate(self.side, stem) {
            Some(Module::File(file)) => {
                let may_be_built =
                    self.index.project.settings.setup.is_some() && file.ends_with("__init__.py");
                let is_open = self.index.symbols(self.side, &file).is_none_or(|it| it.is_open);
                (was_there && !takes_names) || (!is_open && (was_there || !may_be_built))
            }
            Some(Module::Namespace) | None => was_there,
            Some(Module::Compiled) => false,
        }
    }
}

fn lists_dependencies(path: &str) -> bool {
    let name = paths::name(path);
    let is_list = path.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in"));
    is_list
        || matches!(
            name,
            "pyproject.toml" | "setup.py" | "setup.cfg" | "Pipfile" | "tox.ini" | "environment.yml"
        )
}
