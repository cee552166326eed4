//! Reads Python source, and returns facts about it.

mod assertions;
mod doctests;
mod facts;
mod imports;
#[cfg(any(test, fuzzing))]
mod in_memory;
pub mod index;
mod layout;
pub mod lower;
mod mutate;
mod parts;
pub mod source;
pub mod symbols;
mod typing;
mod usage;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

use super::dependencies::{self, Packages};
use super::templates::{self, Engine, Template};
use crate::analysis::dependencies::ManifestChange;
use crate::analysis::frontend::{Codebase, Frontend};
use crate::analysis::outline::Outline;
use crate::analysis::pieces::Layout;
use crate::model::{FileChange, PerSide};
use crate::project::Project;

/// What the project's interpreter said about itself and about the changed files.
#[derive(Clone, Debug, Default)]
pub struct Installation {
    pub version: String,
    /// The project's folders that are on the interpreter's import path.
    pub import_path: Vec<String>,
    /// The folders that hold its installed packages.
    pub site_packages: Vec<PathBuf>,
    /// Which of the modules that the changed files import are installed.
    pub installed: BTreeSet<String>,
    /// What each side's environment has of the packages that the changed manifests name.
    pub packages: PerSide<Packages>,
    /// The modules of the standard library.
    pub standard: BTreeSet<String>,
    /// The changed files that the interpreter cannot compile.
    pub syntax_errors: BTreeMap<String, SyntaxError>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SyntaxError {
    pub line: u32,
    pub message: String,
    /// The base's version of the file does not compile either.
    pub on_base: bool,
}

pub struct Python {
    installation: Installation,
}

impl Python {
    pub fn new(installation: Installation) -> Self {
        Self { installation }
    }
}

impl Frontend for Python {
    fn name(&self) -> &'static str {
        super::NAME
    }

    fn owns(&self, path: &str) -> bool {
        path.ends_with(".py")
    }

    fn layout(&self, path: &str, text: &str) -> Option<Layout> {
        layout::layout(path, text)
    }

    fn template(&self, path: &str, text: &str) -> Option<Outline> {
        let has_an_engine =
            templates::ENGINES.iter().any(|engine| self.installation.installed.contains(*engine));
        let is_one = has_an_engine && templates::may_be_one(path, text);
        is_one.then(|| Template::read(path, text, Engine::of(path, &self.installation.installed)).outline)
    }

    fn manifest(&self, project: &Project, change: &FileChange) -> Option<ManifestChange> {
        dependencies::compare(project, change, &self.installation.packages)
    }

    fn open<'a>(&'a self, project: &'a Project) -> Box<dyn Codebase + 'a> {
        Box::new(facts::Files::new(project, &self.installation))
    }
}
