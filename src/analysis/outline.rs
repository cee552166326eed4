//! A file's statements as a tree, with all that is inert left out. Each language lowers to this.

mod logic;
mod way_in;

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

pub use self::logic::*;
use crate::model::{Criterion, Function, PlatformGuard, Probe, Role, Site, Span, hash};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The file, or a statement that is nothing but its clauses, such as `if` or `try`.
    Container,
    /// A branch of a container.
    Clause,
    Function,
    Class,
    Statement,
    /// It stands in an empty block and does nothing.
    Filler,
}

#[derive(Clone, Debug)]
pub enum PartKind {
    /// It must go both ways.
    Condition { if_true: Site, if_false: Site },
    /// It must run. `what` names its kind.
    Skippable { what: &'static str, site: Site },
}

/// A piece of a statement that executing the statement does not prove.
#[derive(Clone, Debug)]
pub struct Part {
    pub hash: u64,
    pub text: String,
    pub way: PartKind,
    pub in_function: bool,
}

/// The variables that a loop assigns each time round.
#[derive(Clone, Debug)]
pub struct Targets {
    pub hash: u64,
    /// This is hit once they have been assigned.
    pub bound: Site,
}

/// What a node tells a type checker about the values that can get to it.
#[derive(Clone, Debug)]
pub enum Narrowing {
    /// It chooses among its clauses by a subject that is declared to have this type.
    Selects { type_name: String },
    /// It is a clause that takes every value which equals one of these.
    Covers { labels: Vec<String> },
    /// It is a clause that takes whatever the others leave.
    Fallback,
    /// It passes the type check only if no value is left for its subject.
    AssertsNever { subject: String },
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionBody {
    /// It leaves out what can be read without a call, such as a docstring.
    pub span: Span,
    /// A call only makes a generator, and enters the body later or never.
    pub is_generator: bool,
}

/// What must be so of a build for a node to be part of it.
#[derive(Clone, Debug)]
pub struct BuildCondition {
    /// It follows "when".
    pub wording: String,
    /// Set if it asks only which system the code is built for.
    pub platform: Option<PlatformGuard>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    /// The kind of statement, in the language's own word.
    pub tag: &'static str,
    /// The name of a function or class.
    pub name: Option<String>,
    /// The function to call to get to this one, if no test can call it directly.
    pub reached_through: Option<String>,
    /// A hash of the statement without its blocks. Findings' ids are made from it.
    pub own: u64,
    /// The hashes of its names and literals, for telling what it was edited from.
    pub words: Vec<u64>,
    /// Where the statement stands, without its blocks.
    pub span: Span,
    pub text: String,
    /// This is hit when control reaches the statement. A node that only groups others has none.
    pub site: Option<Site>,
    /// This is hit when control enters a function or a clause.
    pub entry: Option<Site>,
    /// Set for a function whose body is known to do nothing until it is called.
    pub body: Option<FunctionBody>,
    /// What holds inside its block.
    pub guard: Option<String>,
    pub built_if: Vec<BuildCondition>,
    pub parts: Vec<Part>,
    pub logic: Vec<Logic>,
    pub checks: Vec<Check>,
    pub targets: Option<Targets>,
    /// The names of the classes of error that a handler catches, in a language whose handlers name them.
    pub catches: Option<Vec<String>>,
    pub narrowing: Option<Narrowing>,
    /// It can do nothing but raise an error.
    pub only_fails: bool,
    /// `Test` if it is part of a test's definition.
    pub role: Role,
    pub parent: usize,
    pub children: Vec<usize>,
}

impl Node {
    pub fn new(shape: Shape, tag: &'static str, span: Span) -> Self {
        Self {
            shape,
            tag,
            name: None,
            reached_through: None,
            own: hash(&tag),
            words: Vec::new(),
            span,
            text: String::new(),
            site: None,
            entry: None,
            body: None,
            guard: None,
            built_if: Vec::new(),
            parts: Vec::new(),
            logic: Vec::new(),
            checks: Vec::new(),
            targets: None,
            catches: None,
            narrowing: None,
            only_fails: false,
            role: Role::Source,
            parent: Outline::ROOT,
            children: Vec::new(),
        }
    }
}

/// A node is known by its place in `nodes`. Its descendants follow it directly.
#[derive(Clone, Debug)]
pub struct Outline {
    pub file: Arc<str>,
    pub nodes: Vec<Node>,
}

impl Outline {
    /// The node that stands for the file.
    pub const ROOT: usize = 0;

    pub fn new(file: &str) -> Self {
        Self { file: file.into(), nodes: vec![Node::new(Shape::Container, "file", Span::default())] }
    }

    pub fn add(&mut self, parent: usize, node: Node) -> usize {
        let number = self.nodes.len();
        self.nodes.push(Node { parent, ..node });
        self.nodes[parent].children.push(number);
        number
    }

    /// Says that a node and all below it define tests.
    pub fn mark_as_test(&mut self, node: usize) {
        for number in self.subtree(node) {
            self.nodes[number].role = Role::Test;
        }
    }

    /// The numbers of the nodes around a node, nearest first, without the file.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        let parent = |&node: &usize| Some(self.nodes[node].parent).filter(|&parent| parent != Self::ROOT);
        successors(parent(&node), parent)
    }

    /// The nodes around a node, nearest first, without the file.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = &Node> {
        self.lineage(node).map(|number| &self.nodes[number])
    }

    /// The numbers of a node and all below it.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        let last = successors(Some(node), |&node| self.nodes[node].children.last().copied()).last();
        node..last.unwrap_or(node) + 1
    }

    /// What must be so of a build for a node to be part of it, the outermost first.
    pub fn build_conditions(&self, node: usize) -> Vec<&BuildCondition> {
        let outwards = Vec::from_iter([node].into_iter().chain(self.lineage(node)).chain([Self::ROOT]));
        outwards.into_iter().rev().flat_map(|number| &self.nodes[number].built_if).collect()
    }

    /// Whether a node's block does nothing.
    pub fn is_empty(&self, node: usize) -> bool {
        self.nodes[node].children.iter().all(|&child| self.nodes[child].shape == Shape::Filler)
    }

    /// The names of the classes and functions around a node, and its own, with dots between them.
    pub fn qualified_name(&self, node: usize) -> String {
        let mut names: Vec<&str> = self.ancestors(node).filter_map(|outer| outer.name.as_deref()).collect();
        names.reverse();
        names.extend(self.nodes[node].name.as_deref());
        names.join(".")
    }

    /// The name by which a function is found in any version of its file. Those without one share a name.
    pub fn name_for_watching(&self, function: usize) -> String {
        let name = self.qualified_name(function);
        match self.nodes[function].name {
            Some(_) => name,
            None => format!("{name}.(callback)").trim_start_matches('.').to_owned(),
        }
    }

    /// The number of the nearest function around a node.
    pub fn enclosing_function(&self, node: usize) -> Option<usize> {
        self.lineage(node).find(|&outer| self.nodes[outer].shape == Shape::Function)
    }

    pub fn function_around(&self, node: usize) -> Option<Function> {
        let function = self.enclosing_function(node)?;
        Some(Function { entry: self.nodes[function].entry.clone()?, name: self.qualified_name(function) })
    }

    pub fn is_in_function(&self, node: usize) -> bool {
        self.enclosing_function(node).is_some()
    }

    /// For each node, a hash of it and all below it.
    pub fn wholes(&self) -> Vec<u64> {
        let mut wholes = vec![0; self.nodes.len()];
        for (number, node) in self.nodes.iter().enumerate().rev() {
            wholes[number] =
                hash(&(node.own, Vec::from_iter(node.children.iter().map(|&child| wholes[child]))));
        }
        wholes
    }

    /// The sorted words of a node and all below it.
    pub fn all_words(&self, node: usize) -> Vec<u64> {
        let nodes = &self.nodes[self.subtree(node)];
        let mut words: Vec<u64> = nodes.iter().flat_map(|node| &node.words).copied().collect();
        words.sort_unstable();
        words
    }

    /// One site for each statement, function and clause, and one for the file.
    pub fn statement_sites(&self) -> impl Iterator<Item = Site> {
        let sites = self.nodes.iter().flat_map(|node| node.site.iter().chain(&node.entry));
        sites.filter(|site| site.probe != Probe::CaseMissed).cloned().chain([Site::load(&self.file)])
    }
}

/// Inside a function only a test's execution counts. Outside one, loading does.
pub fn executed(site: &Site, in_function: bool) -> Criterion {
    if in_function { Criterion::Witnessed(site.clone()) } else { Criterion::Ran(site.clone()) }
}
