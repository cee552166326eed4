//! Reads Rust with rust-analyzer's parser. Whether a change compiles is left to the project's own compiler.

mod attributes;
mod checks;
pub mod examples;
mod facts;
mod layout;
mod lower;
pub mod module;
pub mod module_tree;
pub mod probes;
mod source;

use std::collections::BTreeSet;
use std::sync::Arc;

use module::Modules;

use super::{NAME, dependencies, manifests};
use crate::analysis::Frontend;
use crate::analysis::dependencies::ManifestChange;
use crate::analysis::frontend::Codebase;
use crate::analysis::pieces::Layout;
use crate::model::{FileChange, Side};
use crate::project::Project;

pub struct Rust {
    modules: Arc<Modules>,
    /// These decide the build, and no test runs them.
    build_scripts: BTreeSet<String>,
}

impl Rust {
    pub fn new(project: &Project, modules: Arc<Modules>) -> Self {
        let packages = Side::BOTH.into_iter().flat_map(|side| manifests::all(project, side));
        Self { modules, build_scripts: packages.filter_map(|manifest| manifest.build_script()).collect() }
    }
}

impl Frontend for Rust {
    fn name(&self) -> &'static str {
        NAME
    }

    fn owns(&self, path: &str) -> bool {
        path.ends_with(".rs") && !self.build_scripts.contains(path)
    }

    fn open<'a>(&'a self, project: &'a Project) -> Box<dyn Codebase + 'a> {
        Box::new(facts::Files::new(self, project))
    }

    fn layout(&self, _path: &str, text: &str) -> Option<Layout> {
        Some(layout::layout(text))
    }

    fn manifest(&self, project: &Project, change: &FileChange) -> Option<ManifestChange> {
        dependencies::compare(project, change)
    }

    fn records_calls(&self) -> bool {
        false
    }
}
