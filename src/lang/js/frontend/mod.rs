//! Reads JavaScript and TypeScript source, and returns facts about it.

mod assertions;
mod bindings;
mod facts;
mod imports;
mod index;
mod layout;
pub mod lower;
mod module;
mod mutate;
mod places;
pub mod probes;
mod resolve;
mod scan;
pub mod source;
mod usage;
mod uses;

use super::{NAME, is_code};
use crate::analysis::frontend::{Codebase, Frontend};
use crate::analysis::pieces::Layout;
use crate::project::Project;

pub struct JavaScript;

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

    fn open<'a>(&'a self, project: &'a Project) -> Box<dyn Codebase + 'a> {
        Box::new(index::Index::new(project))
    }
}
