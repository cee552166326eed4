//! The rules about code, one to a file, each serving every language.
//!
//! To add a rule, write its file here, with a `Facts` trait for what it must know of a language. List the trait
//! in `frontend.rs`, call the rule from `driver.rs`, and implement the trait in each frontend's `facts/` folder.
//! Names that a rule exempts belong in `engine-rules/`.

pub mod broken_uses;
pub mod bundled_files;
pub mod conditional_assertions;
pub mod declarations;
pub mod directives;
pub mod drift;
pub mod dropped_checks;
pub mod dropped_imports;
pub mod exports;
pub mod footprint;
pub mod handlers;
pub mod hooks;
pub mod imports;
pub mod line_coverage;
pub mod loop_targets;
pub mod migrations;
pub mod mutants;
pub mod operands;
pub mod other_blocks;
pub mod platform;
pub mod reach;
pub mod renames;
pub mod runner_settings;
pub mod samples;
pub mod signatures;
pub mod syntax;
pub mod test_aware;
pub mod test_edits;
pub mod test_files;
pub mod unreachable;
pub mod unreadable;
pub mod watched;

use super::Depth;
use super::compare::Compared;
use super::frontend::{Codebase, FileFacts};
use crate::engine::rules::{self, code::CodeLists};
use crate::model::FileChange;
use crate::project::Project;

/// What a rule is given to look at: a project, as one language sees it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub project: &'a Project,
    pub language: &'static str,
    pub code: &'a dyn Codebase,
    pub depth: Depth<'a>,
}

/// A changed file of code, with its frontend's facts.
pub struct ChangedCode<'a> {
    pub context: Context<'a>,
    /// The file's place in the change, and so in `Analysis::files`.
    pub number: usize,
    pub facts: Box<dyn FileFacts + 'a>,
}

impl ChangedCode<'_> {
    pub fn change(&self) -> &FileChange {
        &self.context.project.change().files[self.number]
    }

    pub fn compared(&self) -> &Compared {
        self.facts.compared()
    }

    /// The name that users know the file by: the new one, unless it was deleted.
    pub fn path(&self) -> &str {
        self.change().path()
    }
}

fn lists() -> &'static CodeLists {
    &rules::current().code
}
