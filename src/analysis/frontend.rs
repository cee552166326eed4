//! What the analysis needs from a language: facts about its source.
//!
//! Each rule declares the facts that it needs as a small trait in its own file. [`Codebase`] and [`FileFacts`]
//! only list those traits. A fact that some languages lack has a default.

use super::compare::Compared;
use super::dependencies::ManifestChange;
use super::outline::Outline;
use super::pieces::Layout;
use super::rules::{
    broken_uses, bundled_files, conditional_assertions, declarations, directives, drift, dropped_imports,
    exports, footprint, hooks, imports, migrations, mutants, other_blocks, reach, renames, runner_settings,
    signatures, syntax, test_aware, test_edits, test_files, unreachable,
};
use crate::model::{Convention, FileChange, Side};
use crate::project::Project;

/// Reads one language. It runs no program, and it builds no obligation and no observation.
pub trait Frontend: Sync {
    /// The language's name, as reports and the lists in `engine-rules/` give it.
    fn name(&self) -> &'static str;

    /// Whether a file is code in this language, going by its path.
    fn owns(&self, path: &str) -> bool;

    fn open<'a>(&'a self, project: &'a Project) -> Box<dyn Codebase + 'a>;

    /// Where a file's statements, tables and names stand. Without that, none of them is proven by reverting.
    fn layout(&self, _path: &str, _text: &str) -> Option<Layout> {
        None
    }

    /// The outline of a template, if one of the installed engines may render this file.
    fn template(&self, _path: &str, _text: &str) -> Option<Outline> {
        None
    }

    /// What changed in a manifest or a lock file of this language. `None` for any other file.
    fn manifest(&self, _project: &Project, _change: &FileChange) -> Option<ManifestChange> {
        None
    }

    /// Whether the language's runtime can record calls, so that old code can be compared with new.
    fn records_calls(&self) -> bool {
        true
    }

    /// A sentence that names the runner which the command starts, if verdiff cannot follow that runner.
    fn unknown_runner(&self, _project: &Project, _command: &str) -> Option<String> {
        None
    }
}

pub struct Frontends {
    /// One for each language that the project uses.
    pub in_use: Vec<Box<dyn Frontend>>,
    /// What the runners and frameworks of any language, in use or not, make of a path.
    pub convention: fn(&str) -> Option<Convention>,
}

/// Facts about all of a project's files in one language.
pub trait Codebase:
    broken_uses::Facts
    + bundled_files::Facts
    + conditional_assertions::Facts
    + drift::Facts
    + imports::Facts
    + syntax::Facts
    + test_edits::Facts
{
    /// The files of code on a side that git does not ignore.
    fn own_files(&self, side: Side) -> Vec<&str>;

    /// The file at this place in the change. Each of its versions must be a regular file of this language.
    fn changed_file(&self, number: usize) -> Box<dyn FileFacts + '_>;
}

/// Facts about both versions of one changed file. A node is known by its number in its side's outline.
pub trait FileFacts:
    declarations::Facts
    + directives::Facts
    + dropped_imports::Facts
    + exports::Facts
    + footprint::Facts
    + hooks::Facts
    + migrations::Facts
    + mutants::Facts
    + other_blocks::Facts
    + reach::Facts
    + renames::Facts
    + runner_settings::Facts
    + signatures::Facts
    + test_aware::Facts
    + test_files::Facts
    + unreachable::Facts
{
    /// A side that lacks the file, or whose version cannot be read, has an empty outline.
    fn compared(&self) -> &Compared;

    fn unreadable(&self, side: Side) -> Option<Unreadable>;
}

/// Why a frontend cannot read a version of a file.
#[derive(Clone, Debug)]
pub struct Unreadable {
    /// It follows "and" in a sentence, as in "it does not parse".
    pub cause: String,
    /// The project's own tools may read what the frontend cannot, such as a dialect of the language.
    pub may_be_valid: bool,
}
