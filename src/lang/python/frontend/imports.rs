//! Tells whether an import is certain to fail. In doubt, it is not.

use super::Installation;
use super::index::{Index, Module};
use super::symbols::{Import, Symbols};
use crate::model::{ImportFailure, Side, paths};

/// Standard modules that some platforms or versions lack. Python 3.9 cannot list them itself.
#[rustfmt::skip]
const SOMETIMES_STANDARD: [&str; 14] = [
    "winreg", "msvcrt", "winsound", "nt", "_winapi", "_overlapped", "msilib", "_scproxy", "tkinter", "turtle",
    "curses", "readline", "__main__", "__builtin__",
];

/// One version of a file whose imports are to be checked.
pub struct Importer<'a> {
    pub index: &'a Index<'a>,
    pub installation: &'a Installation,
    pub side: Side,
    pub file: &'a str,
    pub symbols: &'a Symbols,
}

/// What an import asks a module for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Submodule,
    /// A submodule would do too.
    Name,
}

fn top_package(import: &Import) -> &str {
    import.module.split_once('.').map_or(&import.module, |(top, _)| top)
}

impl Importer<'_> {
    /// Why the import cannot succeed, if that is certain.
    pub fn failure(&self, import: &Import) -> Option<ImportFailure> {
        let mut starts = self.index.starts(self.side, self.file, import);
        if import.level == 0 {
            let top = top_package(import);
            if self.installation.standard.contains(top) || SOMETIMES_STANDARD.contains(&top) {
                return None;
            }
            starts.retain(|start| self.is_found_from(start, top));
            if starts.is_empty() {
                let is_missing = !self.installation.installed.contains(top) && self.is_nowhere(import);
                return is_missing.then(|| ImportFailure::NoModule { module: top.to_owned() });
            }
            if self.symbols.changes_import_path
                && !starts.iter().any(|start| self.index.roots.contains(start))
            {
                return None;
            }
        }
        // It must fail from every folder that it may start in.
        let failures: Option<Vec<_>> = starts.iter().map(|start| self.failure_from(start, import)).collect();
        failures?.into_iter().next()
    }

    /// Whether the interpreter would take the top-level package from this folder of the project.
    fn is_found_from(&self, start: &String, top: &str) -> bool {
        let is_root = self.index.roots.contains(start);
        if self.installation.installed.contains(top) {
            // A folder or a stray script of the same name does not hide an installed package.
            is_root && self.index.locate(self.side, &paths::join(start, top)) != Some(Module::Namespace)
        } else {
            is_root
                || !paths::is_among_test_folders(start)
                || start == self.index.own_root(self.side, self.file)
        }
    }

    /// Whether a module that is neither the project's nor installed also has no excuse.
    fn is_nowhere(&self, import: &Import) -> bool {
        let project = self.index.project;
        let top = top_package(import);
        if self.symbols.changes_import_path || project.settings.setup.is_some() {
            return false;
        }
        if self.side == Side::Candidate && !self.index.starts(Side::Base, self.file, import).is_empty() {
            return true;
        }
        let is_alike = |path: &str| path.split(['/', '.']).any(|part| part == top);
        !import.in_function
            && !project.under("").any(|(path, file)| file.is_on(self.side) && is_alike(path))
            && !project.has_outside(is_alike)
            && !self.may_be_a_dependency(top)
            && !self.is_imported_on_base(top)
    }

    /// A distribution is seldom named quite as its module, so a changed list may declare anything.
    fn may_be_a_dependency(&self, top: &str) -> bool {
        let project = self.index.project;
        let wanted = top.to_lowercase().replace('_', "");
        let names_it = |text: String| text.to_lowercase().replace(['-', '_'], "").contains(&wanted);
        let mut lists = project.under("").filter(|(path, file)| !file.is_ignored && lists_dependencies(path));
        lists.any(|(path, _)| {
            project.changed(self.side, path).is_some() || project.text(self.side, path).is_some_and(names_it)
        })
    }

    fn is_imported_on_base(&self, top: &str) -> bool {
        let files = self.index.mentioning(Side::Base, top);
        let mut imports = files.iter().flat_map(|(_, symbols)| &symbols.imports);
        imports.any(|import| import.level == 0 && top_package(import) == top)
    }

    fn failure_from(&self, start: &str, import: &Import) -> Option<ImportFailure> {
        let written = format!("{}{}", ".".repeat(import.level as usize), import.module);
        let mut stem = start.to_owned();
        for part in import.module.split('.').filter(|part| !part.is_empty()) {
            let child = paths::join(&stem, part);
            if self.index.locate(self.side, &child).is_none() {
                let is_missing = self.is_closed(&stem, &child, Wanted::Submodule);
                return is_missing.then_some(ImportFailure::NoModule { module: written });
            }
            stem = child;
        }
        let name = import.name.as_deref().filter(|name| *name != "*" && !name.starts_with("__"))?;
        let child = paths::join(&stem, name);
        let is_bound = match self.index.locate(self.side, &stem)? {
            Module::File(file) if file != self.file => {
                self.index.symbols(self.side, &file)?.bound.contains(name)
            }
            // In a package's `__init__.py`, `from . import x` is no source of `x`.
            Module::File(_) => {
                self.symbols.imports.iter().filter(|other| other.bound == name).count() != 1
                    || import.in_function
            }
            _ => false,
        };
        let is_missing = !is_bound
            && self.index.locate(self.side, &child).is_none()
            && self.is_closed(&stem, &child, Wanted::Name);
        is_missing.then(|| ImportFailure::NoName { module: written, name: name.to_owned() })
    }

    /// Whether the module at `stem` is certain to lack a `child` that its text and its folder do not show.
    fn is_closed(&self, stem: &str, child: &str, wanted: Wanted) -> bool {
        let was_there = self.side == Side::Candidate && self.index.locate(Side::Base, child).is_some();
        match self.index.locate(self.side, stem) {
            Some(Module::File(file)) => {
                let may_be_built =
                    self.index.project.settings.setup.is_some() && file.ends_with("__init__.py");
                let is_open = self.index.symbols(self.side, &file).is_none_or(|symbols| symbols.is_open);
                (was_there && wanted == Wanted::Submodule) || (!is_open && (was_there || !may_be_built))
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
