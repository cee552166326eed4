//! All that is known of one version of one file: its outline, and where its probes and mutants would go.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::lower::lower;
use super::source::Source;
use crate::analysis::outline::Outline;
use crate::model::{Site, Strength, hash};

pub struct Module {
    pub source: Source,
    pub outline: Outline,
    /// One for each node of the outline.
    pub details: Vec<Detail>,
    pub probes: BTreeMap<Site, Placement>,
    /// A description and a hash of each macro call that has branches which no probe can go into.
    pub unprobed: Vec<(String, u64)>,
}

/// What the rules need to know of a node, beyond the outline.
#[derive(Default)]
pub struct Detail {
    pub kind: Item,
    /// The name that it has in a path.
    pub name: String,
    /// All of its text, with its attributes and its blocks.
    pub extent: Range<usize>,
    /// The numbers of its own tokens, which are those of no node below it.
    pub tokens: Vec<usize>,
    /// A hash of those, without its visibility.
    pub essence: u64,
    pub is_public: bool,
    /// Its attributes that may matter at run time.
    pub attributes: Vec<String>,
    /// The lines of its documentation.
    pub docs: Vec<Range<usize>>,
    /// The sides of each `|` in the pattern of its `let`, where no probe can go.
    pub alternatives: Vec<String>,
    pub faults: Vec<Fault>,
    pub check: Option<Check>,
}

#[derive(Default, PartialEq)]
pub enum Item {
    #[default]
    Other,
    Function,
    /// A function that a runner calls.
    Test,
    /// A constant or a static. A table has parts, such as entries or branches, that a read need not concern.
    Value {
        is_table: bool,
    },
    Type,
    Field,
    Variant,
    /// `subject` is a hash of the trait and the type.
    Impl {
        subject: u64,
    },
    Import(Vec<Binding>),
    Module {
        is_inline: bool,
        /// The values of its `path` attributes.
        paths: Vec<String>,
    },
    MacroDefinition,
    /// A rule of a macro that does not read as ordinary code.
    OpaqueRule,
    /// A call, outside any function, whose arguments do not read as items.
    OpaqueCall,
}

/// One name that a `use` brings in. The name of a glob is `*`.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub name: String,
    pub path: Vec<String>,
}

/// What a statement of a test asserts.
pub struct Check {
    pub strength: Strength,
    pub slack: Option<f64>,
}

/// A way to make the code in a range wrong.
pub struct Fault {
    pub range: Range<usize>,
    pub kind: FaultKind,
    /// The compiler works the code out, so no switch can stand in it.
    pub takes_a_build: bool,
}

pub enum FaultKind {
    /// Puts the text in place of a part of the range.
    Replace(Range<usize>, String),
    Negate,
    Delete,
    AlterValue,
}

/// How a site is seen to be hit.
pub enum Placement {
    /// It has no code. It counts as hit if its file is compiled with all of these `cfg` predicates true.
    Compiled(Vec<String>),
    Probed {
        /// It stays the same while the function around it does, so that the compiler can keep its work.
        id: u32,
        spots: Vec<Spot>,
        caution: Caution,
    },
}

/// A macro may accept only certain tokens, so probes go into its text only where they are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caution {
    None,
    OnlyInChangedFiles,
    OnlyIfNeeded,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub range: Range<usize>,
    pub form: Form,
}

/// The ways in which a probe is written. None adds a line, or changes a type or the life of a temporary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// A statement at the start of the range, under these attributes.
    Statement(String),
    /// A block around the range, with the probe first.
    Block,
    /// An `else` after the range.
    Else,
    /// One more operand of `&&`, before the range.
    Operand,
    /// It is hit when the condition in the range has this value.
    When(bool),
    /// It is hit when the operand of a `?` does, or does not, return early.
    Returns(bool),
    /// An arm with this pattern and a guard that is false, at the start of the range.
    Arm(String),
    /// A call that passes the value of the range on, or a reference to it.
    Seen { by_reference: bool },
    /// The same as `Arm`, for the call of `matches!` in the range.
    ArmOfMatches(String),
}

/// A module, or why its text cannot be read, in words that follow "and".
pub type Read = Result<Arc<Module>, String>;

/// Lowers each version of a file once, for the analysis and for all runs.
#[derive(Default)]
pub struct Modules(Mutex<HashMap<(String, u64), Read>>);

impl Modules {
    pub fn read(&self, path: &str, contents: &[u8]) -> Read {
        let mut known = self.0.lock().expect("no thread panics with the lock");
        known
            .entry((path.to_owned(), hash(&contents)))
            .or_insert_with(|| lower(path, contents).map(Arc::new))
            .clone()
    }
}

impl Module {
    /// A node's path within its file, as a runner or rustdoc spells it.
    pub fn path_of(&self, node: usize) -> String {
        let outwards = [node].into_iter().chain(self.outline.lineage(node));
        let mut names = Vec::from_iter(
            outwards.map(|number| &*self.details[number].name).filter(|name| !name.is_empty()),
        );
        names.reverse();
        names.join("::")
    }

    /// The texts of a node's own tokens.
    pub fn tokens_of(&self, node: usize) -> impl Iterator<Item = &str> {
        self.details[node].tokens.iter().map(|&number| self.source.token(number))
    }

    pub fn bindings(&self) -> impl Iterator<Item = (usize, &Binding)> {
        self.details
            .iter()
            .enumerate()
            .flat_map(|(node, detail)| detail.bindings().iter().map(move |binding| (node, binding)))
    }
}

impl Detail {
    pub fn bindings(&self) -> &[Binding] {
        if let Item::Import(bindings) = &self.kind { bindings } else { &[] }
    }
}
