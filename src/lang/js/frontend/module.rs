//! All that analysis keeps of a parsed file. It owns its data, so the syntax tree can go.

use std::collections::{BTreeSet, HashMap};

use oxc_semantic::SymbolId;

use super::probes::{Insertion, Watch};
use crate::analysis::outline::Outline;
use crate::analysis::rules::directives::Directive;
use crate::model::{Assertion, BodyKind, Mutant, Site, Span};

/// What a chain of member accesses starts from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Symbol(SymbolId),
    Global(String),
    This,
    /// The file's own exports.
    Exports,
    /// The exports of what this specifier names.
    Module(String),
}

/// Somewhere a value is kept, such as `RATES.high`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Root,
    pub path: Vec<String>,
}

impl Place {
    pub fn new(root: Root) -> Self {
        Self { root, path: Vec::new() }
    }

    pub fn member(mut self, name: &str) -> Self {
        self.path.push(name.to_owned());
        self
    }
}

/// Code that reads a value.
#[derive(Clone, Debug)]
pub struct Use {
    pub site: Site,
    pub in_test: bool,
}

#[derive(Clone, Debug)]
pub enum Flow {
    Used(Use),
    /// The place is another name for the value.
    Alias(Place),
    /// The place's value is computed from it as the file loads.
    Derived(Place),
}

/// What a statement fills a place with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Alias(Place),
    /// A function or class, whose own nodes say what it needs.
    Definition,
    Value,
    /// An object whose keys are declared one by one. The hash is of its keys.
    Table,
}

/// A place that a statement fills as the file loads.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    pub place: Place,
    pub content: Content,
    pub hash: u64,
}

impl Declared {
    /// The name under which it is exported, if it is an export or a member of one.
    pub fn export_name(&self) -> Option<&str> {
        if self.place.root == Root::Exports { self.place.path.first().map(String::as_str) } else { None }
    }

    /// Whether it is the file's exports as a whole, as in `module.exports = ...` or `export *`.
    pub fn is_all_exports(&self) -> bool {
        self.place == Place::new(Root::Exports)
    }
}

/// What a node of the outline does, beyond what all languages share.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub declared: Vec<Declared>,
    /// A function's hash without whether it is exported.
    pub behaviour: u64,
    pub mutants: Vec<Mutant>,
    /// It only gives names to what other modules export.
    pub is_plain_import: bool,
}

/// An import that runs whenever the file loads.
#[derive(Clone, Debug)]
pub struct Import {
    pub specifier: String,
    /// The names that an `import` or `export … from` takes.
    pub names: Vec<String>,
    pub line: u32,
}

/// A test's function, or a function that tests may call.
#[derive(Clone, Debug)]
pub struct Body {
    pub kind: BodyKind,
    pub node: usize,
    pub name: String,
    pub text: String,
    pub assertions: Vec<Assertion>,
    /// Some assertion runs only if a branch is taken.
    pub is_conditional: bool,
}

pub struct Module {
    pub outline: Outline,
    /// One for each node of the outline.
    pub facts: Vec<Facts>,
    /// What to insert into the text to put a probe at each site.
    pub probes: HashMap<Site, Vec<Insertion>>,
    /// How to tell whether the statement at a span, or around the part at it, completes.
    pub watches: HashMap<Span, Watch>,
    /// Where the first statement starts, after any directives.
    pub start: u32,
    /// Probes that are hit each time a loop goes round.
    pub loops: Vec<Site>,
    /// For each root, the members that are read from it and where their values go.
    pub flows: HashMap<Root, Vec<(Vec<String>, Flow)>>,
    pub imports: Vec<Import>,
    /// Every name that an `export` gives, types too.
    pub exported: BTreeSet<String>,
    /// The specifiers of `export *`.
    pub stars: Vec<String>,
    /// It has `import` or `export` statements.
    pub is_esm: bool,
    /// Every name that is declared at the top.
    pub bound: BTreeSet<String>,
    pub bodies: Vec<Body>,
    pub directives: Vec<Directive>,
    /// What to put after a component's text, so that its probes have a script to stand in.
    pub appendix: String,
    /// The name and a hash of each of a component's blocks that hold no code, such as `style`.
    pub other_blocks: Vec<(String, u64)>,
}

impl Module {
    pub fn empty(path: &str) -> Self {
        Self {
            outline: Outline::new(path),
            facts: vec![Facts::default()],
            probes: HashMap::new(),
            watches: HashMap::new(),
            start: 0,
            loops: Vec::new(),
            flows: HashMap::new(),
            imports: Vec::new(),
            exported: BTreeSet::new(),
            stars: Vec::new(),
            is_esm: false,
            bound: BTreeSet::new(),
            bodies: Vec::new(),
            directives: Vec::new(),
            appendix: String::new(),
            other_blocks: Vec::new(),
        }
    }

    pub fn declared(&self) -> impl Iterator<Item = &Declared> {
        self.facts.iter().flat_map(|facts| &facts.declared)
    }

    /// Whether the file exports a value under this name, and spells the name out.
    pub fn has_export(&self, name: &str) -> bool {
        self.declared().any(|declared| declared.export_name() == Some(name))
    }

    /// How many of its declarations export names that they do not spell out.
    pub fn unlisted_exports(&self) -> usize {
        self.declared()
            .filter(|declared| declared.is_all_exports() && declared.content != Content::Table)
            .count()
    }

    pub fn flow(&mut self, from: Place, flow: Flow) {
        self.flows.entry(from.root).or_default().push((from.path, flow));
    }
}
