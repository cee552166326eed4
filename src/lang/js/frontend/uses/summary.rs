//! What one file defines and uses, kept without its syntax tree.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use oxc_semantic::SymbolId;

use crate::model::Span;

/// Stands for a function, class or object literal of one file. It is the offset at which that starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    /// The object that holds a file's exports, unless the file replaces it.
    pub const EXPORTS: Self = Self(u32::MAX);
}

/// What an expression stands for, as far as its own file shows. A class stands for its instances too.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Defined(Id),
    Variable(SymbolId),
    Global(String),
    /// What this file exports.
    Exports,
    /// What the file with this specifier exports.
    Module(String),
    Member(Box<Value>, String),
    /// What a call of the value returns.
    Result(Box<Value>),
    /// A member that has a getter and no setter.
    Getter,
    Unknown,
}

impl Value {
    pub fn is_global(&self) -> bool {
        matches!(self, Self::Global(_))
    }

    pub fn member(self, name: &str) -> Self {
        if name == "prototype" { self } else { Self::Member(Box::new(self), name.to_owned()) }
    }
}

/// A function, class or object literal.
#[derive(Debug, Default)]
pub struct Definition {
    pub class_name: Option<String>,
    pub members: BTreeMap<String, Value>,
    /// Where other members come from: a parent class, a spread object, or an `export *`.
    pub parents: Vec<Value>,
    pub function: Option<Function>,
}

#[derive(Debug)]
pub struct Function {
    pub is_async: bool,
    pub returns: Vec<Value>,
}

/// An assignment to a member.
#[derive(Debug)]
pub struct Store {
    pub object: Value,
    /// `None` if it may be any member, as with `Object.assign`.
    pub name: Option<String>,
    pub value: Value,
}

impl Store {
    /// Whether an object or a file gives the member to itself.
    pub fn is_from_inside(&self) -> bool {
        matches!(self.object, Value::Defined(_) | Value::Exports)
    }
}

/// What is done with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Assigned,
    Called(Outcome),
}

/// What is done with the result of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is awaited, or otherwise treated as a promise.
    Awaited,
    /// It is an operand or a condition, or a member is taken from it. No promise would do.
    Inspected,
    Kept(SymbolId),
    /// It is dropped, returned or passed on.
    Other,
}

/// A use of a variable or a member.
#[derive(Debug)]
pub struct Use {
    pub name: String,
    pub value: Value,
    pub action: Action,
    pub span: Span,
    /// It is sure to run as the file loads.
    pub is_at_load: bool,
}

/// A call of `require` or `import()`.
#[derive(Debug)]
pub struct Load {
    pub specifier: String,
    pub span: Span,
}

/// One thing that a file does as it loads, and that another file of an import cycle may depend on.
#[derive(Debug)]
pub enum Event {
    Required(String),
    Taken { specifier: String, name: String, span: Span },
    Exported(String),
}

/// The name under which a CommonJS file's exports as a whole are taken and defined.
pub const ALL_EXPORTS: &str = "module.exports";

#[derive(Debug, Default)]
pub struct Summary {
    pub definitions: HashMap<Id, Definition>,
    /// The value of each variable that is given one once.
    pub variables: HashMap<SymbolId, Value>,
    pub names: HashMap<SymbolId, String>,
    pub constants: HashSet<SymbolId>,
    /// Variables that an import or a pattern takes out of an object.
    pub taken: HashSet<SymbolId>,
    pub awaited: HashSet<SymbolId>,
    /// What the file assigns to `module.exports`.
    pub all_exports: Option<Value>,
    pub stores: Vec<Store>,
    pub uses: Vec<Use>,
    pub loads: Vec<Load>,
    pub events: Vec<Event>,
    /// The globals that the file tests with `typeof`, or lists in a `/* global */` comment.
    pub expected_globals: BTreeSet<String>,
    /// Each name that the file defines, with a digest of what uses of it depend on.
    pub offers: BTreeSet<(String, u64)>,
    pub is_esm: bool,
}

impl Summary {
    /// A classic script shares its top-level names with the other scripts of its page.
    pub fn is_module(&self) -> bool {
        let exports = |store: &Store| store.object == Value::Exports;
        self.is_esm || self.all_exports.is_some() || !self.loads.is_empty() || self.stores.iter().any(exports)
    }
}
