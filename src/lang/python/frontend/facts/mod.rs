//! Answers the analysis's questions about Python. Each file here serves the rule of the same name.

mod broken_uses;
mod conditional_assertions;
mod declarations;
mod drift;
mod dropped_imports;
mod exports;
mod footprint;
mod hooks;
mod imports;
mod migrations;
mod mutants;
mod reach;
mod signatures;
mod syntax;
mod test_aware;
mod test_edits;
mod test_files;
mod unreachable;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use ruff_python_ast::{Expr, Stmt};

use super::Installation;
use super::index::Index;
use super::lower::{Origin, lower};
use super::source::Source;
use super::symbols::{Symbols, declared};
use crate::analysis::compare::{Compared, Edit};
use crate::analysis::frontend::{Codebase, FileFacts, Unreadable};
use crate::analysis::outline::Outline;
use crate::analysis::rules::{bundled_files, directives, other_blocks, renames, runner_settings};
use crate::model::{FileChange, PerSide, Side};
use crate::project::Project;

/// The project's Python files.
pub struct Files<'a> {
    index: Index<'a>,
    installation: &'a Installation,
    /// One for each file of the change. The syntax trees are kept here, and each [`Changed`] borrows them.
    parsed: Vec<OnceCell<Parsed>>,
}

/// Both versions of a changed file. One that is missing or does not parse is an empty module.
struct Parsed {
    sources: PerSide<Source>,
    symbols: PerSide<Symbols>,
    failures: PerSide<Option<String>>,
}

/// A changed file, with what its outlines were lowered from.
struct Changed<'a> {
    index: &'a Index<'a>,
    sources: &'a PerSide<Source>,
    symbols: &'a PerSide<Symbols>,
    failures: &'a PerSide<Option<String>>,
    compared: Compared,
    origins: PerSide<Vec<Origin<'a>>>,
    /// The names in each side's `__all__`.
    exports: PerSide<BTreeSet<&'a str>>,
}

impl<'a> Files<'a> {
    pub fn new(project: &'a Project, installation: &'a Installation) -> Self {
        let parsed = project.change().files.iter().map(|_| OnceCell::new()).collect();
        Self { index: Index::new(project, &installation.import_path), installation, parsed }
    }
}

impl Codebase for Files<'_> {
    fn own_files(&self, side: Side) -> Vec<&str> {
        self.index.own_files(side).collect()
    }

    fn changed_file(&self, number: usize) -> Box<dyn FileFacts + '_> {
        let change = &self.index.project.change().files[number];
        let Parsed { sources, symbols, failures } = self.parsed[number].get_or_init(|| Parsed::new(change));
        let (base, base_origins) = lower_with_roles(&sources.base, &symbols.base.bound);
        let (candidate, candidate_origins) = lower_with_roles(&sources.candidate, &symbols.candidate.bound);
        let origins = PerSide { base: base_origins, candidate: candidate_origins };
        let exports = origins.as_ref().map(|origins| {
            origins.iter().filter_map(|origin| origin.statement).flat_map(exports::listed_by).collect()
        });
        let compared = Compared::new(base, candidate);
        Box::new(Changed { index: &self.index, sources, symbols, failures, compared, origins, exports })
    }
}

impl bundled_files::Facts for Files<'_> {}
impl directives::Facts for Changed<'_> {}

impl other_blocks::Facts for Changed<'_> {}

impl renames::Facts for Changed<'_> {}
impl runner_settings::Facts for Changed<'_> {}

impl Parsed {
    fn new(change: &FileChange) -> Self {
        let empty = |path| Source::parse(path, b"").expect("an empty module parses");
        let mut failures: PerSide<Option<String>> = PerSide::default();
        let sources = PerSide::from_fn(|side| {
            let Some(version) = change.on(side) else { return empty(change.path()) };
            Source::parse(&version.path, &version.contents).unwrap_or_else(|cause| {
                failures[side] = Some(cause);
                empty(&version.path)
            })
        });
        Self { symbols: sources.as_ref().map(Symbols::new), sources, failures }
    }
}

impl FileFacts for Changed<'_> {
    fn compared(&self) -> &Compared {
        &self.compared
    }

    fn unreadable(&self, side: Side) -> Option<Unreadable> {
        Some(Unreadable { cause: self.failures[side].clone()?, may_be_valid: false })
    }
}

impl<'a> Changed<'a> {
    fn path(&self, side: Side) -> &str {
        &self.compared.on(side).file
    }

    fn statement(&self, side: Side, node: usize) -> Option<&'a Stmt> {
        self.origins[side][node].statement
    }

    /// Whether an edit changed only what could fail as the file loads, such as an annotation.
    fn behaves_as_before(&self, edit: Edit) -> bool {
        let behaviour = self.origins.candidate[edit.candidate].behaviour;
        edit.base.is_some_and(|base| self.origins.base[base].behaviour == behaviour)
            && !self.is_reordered_definition(edit.candidate)
    }

    /// Among several definitions of one name, the order decides which of them holds.
    fn is_reordered_definition(&self, node: usize) -> bool {
        if !self.compared.pairing.moved[node] {
            return false;
        }
        let nodes = &self.compared.candidate.nodes;
        let names = |node: usize| {
            let assigned = self.statement(Side::Candidate, node).map_or(Vec::new(), declared);
            Vec::from_iter(assigned.into_iter().chain(nodes[node].name.clone()))
        };
        let own = names(node);
        let siblings = nodes[nodes[node].parent].children.iter().filter(|&&sibling| sibling != node);
        siblings.flat_map(|&sibling| names(sibling)).any(|name| own.contains(&name))
    }
}

/// Lowers a file, and marks the nodes that define tests.
fn lower_with_roles<'a>(source: &'a Source, bound: &'a BTreeSet<String>) -> (Outline, Vec<Origin<'a>>) {
    let (mut outline, origins) = lower(source, bound);
    for (node, origin) in origins.iter().enumerate() {
        if test_files::defines_a_test(origin) && !outline.is_in_function(node) {
            outline.mark_as_test(node);
        }
    }
    (outline, origins)
}

/// What a statement assigns, or evaluates.
fn value_of(statement: &Stmt) -> Option<&Expr> {
    match statement {
        Stmt::Assign(assignment) => Some(&assignment.value),
        Stmt::AnnAssign(assignment) => assignment.value.as_deref(),
        Stmt::AugAssign(assignment) => Some(&assignment.value),
        Stmt::TypeAlias(alias) => Some(&alias.value),
        Stmt::Expr(expression) => Some(&expression.value),
        _ => None,
    }
}

/// The name of the class that a node stands in, qualified within the file.
fn class_of(outline: &Outline, node: usize) -> String {
    outline.qualified_name(outline.nodes[node].parent)
}
