//! A file's statements as a tree, with all that is inert left out. Each language lowers to this.

use std::sync::Arc;

use crate::model::{Criterion, Function, Probe, Site, Span, hash};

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

#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    /// The kind of statement, in the language's own word.
    pub tag: &'static str,
    /// Of a function or class.
    pub name: Option<String>,
    /// Of the statement without its blocks.
    pub own: u64,
    /// Its names and literals, for telling what it was edited from.
    pub words: Vec<u64>,
    /// Without its blocks.
    pub span: Span,
    pub text: String,
    /// Hit when control reaches it. What merely groups statements has none.
    pub site: Option<Site>,
    /// Hit when control enters a function or a clause.
    pub entry: Option<Site>,
    /// What holds inside its block.
    pub guard: Option<String>,
    pub parts: Vec<Part>,
    pub parent: usize,
    pub children: Vec<usize>,
}

impl Node {
    pub fn new(shape: Shape, tag: &'static str, span: Span) -> Self {
        let (name, words, text, site, entry, guard, parts, children) = Default::default();
        Self {
            shape,
            tag,
            name,
            own: hash(&tag),
            words,
            span,
            text,
            site,
            entry,
            guard,
            parts,
            parent: 0,
            children,
        }
    }
}

/// Node 0 is the file. A node comes before its descendants.
#[derive(Clone, Debug)]
pub struct Outline {
    pub file: Arc<str>,
    pub nodes: Vec<Node>,
}

impl Outline {
    pub fn new(file: &str) -> Self {
        Self { file: file.into(), nodes: vec![Node::new(Shape::Container, "file", Span::default())] }
    }

    pub fn add(&mut self, parent: usize, node: Node) -> usize {
        let number = self.nodes.len();
        self.nodes.push(Node { parent, ..node });
        self.nodes[parent].children.push(number);
        number
    }

    /// Nearest first, without the node itself and the file.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = &Node> {
        let parent = |&node: &usize| Some(self.nodes[node].parent).filter(|&parent| parent != 0);
        std::iter::successors(parent(&node), parent).map(|node| &self.nodes[node])
    }

    /// The node and all below it.
    pub fn subtree(&self, node: usize) -> std::ops::Range<usize> {
        let last =
            std::iter::successors(Some(node), |&node| self.nodes[node].children.last().copied()).last();
        node..last.unwrap_or(node) + 1
    }

    pub fn qualified_name(&self, node: usize) -> String {
        let mut names: Vec<&str> = self.ancestors(node).filter_map(|it| it.name.as_deref()).collect();
        names.reverse();
        names.extend(self.nodes[node].name.as_deref());
        names.join(".")
    }

    pub fn function_around(&self, node: usize) -> Option<Function> {
        let mut at = self.nodes[node].parent;
        while at != 0 && self.nodes[at].shape != Shape::Function {
            at = self.nodes[at].parent;
        }
        Some(Function { entry: self.nodes[at].entry.clone()?, name: self.qualified_name(at) })
    }

    pub fn is_in_function(&self, node: usize) -> bool {
        self.ancestors(node).any(|it| it.shape == Shape::Function)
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
        let mut words: Vec<u64> =
            self.nodes[self.subtree(node)].iter().flat_map(|it| it.words.clone()).collect();
        words.sort_unstable();
        words
    }

    /// One probe for each statement, function and clause.
    pub fn statement_sites(&self) -> impl Iterator<Item = Site> {
        let sites = self.nodes.iter().flat_map(|node| node.site.iter().chain(&node.entry));
        sites.filter(|site| site.probe != Probe::CaseMissed).cloned().chain([Site::load(&self.file)])
    }
}

/// Inside a function only a test's execution counts. Outside one, loading does.
pub fn executed(site: &Site, in_function: bool) -> Criterion {
    if in_function { Criterion::Witnessed(site.clone()) } else { Criterion::Ran(site.clone()) }
}
