//! Reads JavaScript and TypeScript source, and returns facts about it.

mod assertions;
mod bindings;
mod facts;
mod imports;
mod index;
mod layout;
pub mod lower;
mod markup;
mod module;
mod mutate;
mod places;
pub mod probes;
mod resolve;
mod scan;
pub mod source;
mod usage;
mod uses;
pub mod watching;

use super::{Installation, NAME, dependencies, is_code, runners};
use crate::analysis::dependencies::ManifestChange;
use crate::analysis::frontend::{Codebase, Frontend};
use crate::analysis::pieces::Layout;
use crate::model::{FileChange, PerSide};
use crate::project::Project;

#[derive(Default)]
pub struct JavaScript {
    pub installations: PerSide<Installation>,
}

impl Frontend for JavaScript {
    fn name(&self) -> &'static str {
        NAME
    }

    fn owns(&self, path: &str) -> bool {
        is_code(path)
    }

    fn layout(&self, path: &str, text: &str) -> Option<Layout> {
        layout::layout(path, text)
    }

    fn manifest(&self, project: &Project, change: &FileChange) -> Option<ManifestChange> {
        dependencies::compare(project, change, &self.installations)
    }

    fn unknown_runner(&self, project: &Project, command: &str) -> Option<String> {
        runners::unknown(project, command)
    }

    fn open<'a>(&'a self, project: &'a Project) -> Box<dyn Codebase + 'a> {
        Box::new(index::Index::new(project))
    }
}
