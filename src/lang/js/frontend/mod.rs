//! Reads JavaScript and TypeScript source, and returns facts about it.

pub mod analyse;
mod assertions;
mod bindings;
mod declarations;
mod gates;
pub mod index;
pub mod lower;
mod module;
mod mutate;
mod places;
pub mod probes;
mod resolve;
mod scan;
pub mod source;
mod usage;

use super::is_code;
use crate::analysis::{Depth, Frontend};
use crate::model::{Analysis, Convention, paths};
use crate::project::Project;

pub struct JavaScript;

impl Frontend for JavaScript {
    fn name(&self) -> &'static str {
        super::NAME
    }

    fn owns(&self, path: &str) -> bool {
        is_code(path)
    }

    fn convention(&self, path: &str) -> Option<Convention> {
        let is_in = |folder: &str| paths::folders(path).any(|above| paths::name(above) == folder);
        let set_up_files =
            ["setupTests.", "jest.setup.", "jest-setup.", "vitest.setup.", "vitest-setup.", "test-setup."];
        let is_set_up = set_up_files.iter().any(|start| paths::name(path).starts_with(start));
        if is_code(path) {
            (is_set_up || is_in("__mocks__")).then_some(Convention::TestSupport)
        } else {
            is_in("__snapshots__").then_some(Convention::Snapshot)
        }
    }

    fn analyse(&self, project: &Project, depth: Depth, analysis: &mut Analysis) {
        analyse::analyse(project, depth, analysis);
    }
}
