//! What one file binds, imports and reads, kept without its syntax tree.

mod access;
mod bindings;
mod collect;
mod reads;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use ruff_python_ast::{self as ast, Stmt};

pub use self::access::{Access, key_text};
pub use self::bindings::declared;
use super::source::{Source, first_segment};
use crate::model::{Site, Span};

/// The common built-in names. One that is missing here is taken for unknown, which only asks for more proof.
const BUILTINS: &str = "abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex \
    delattr dict dir divmod enumerate filter float format frozenset getattr hasattr hash hex id int isinstance \
    issubclass iter len list map max memoryview min next object oct open ord pow print property range repr \
    reversed round set setattr slice sorted staticmethod str sum super tuple type zip BaseException Exception \
    KeyboardInterrupt NotImplemented StopIteration SystemExit ImportError KeyError IndexError OSError \
    AttributeError NotImplementedError RuntimeError TypeError ValueError Warning __name__ __file__";

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.split_whitespace().any(|builtin| builtin == name)
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub imports: Vec<Import>,
    /// The names that the file may bind at module level when it runs, under any condition.
    pub bound: BTreeSet<String>,
    /// Whether the module may have names or submodules that its text does not show, as after `import *`.
    pub is_open: bool,
    /// Whether the file names `sys.path`.
    pub changes_import_path: bool,
    pub uses: Vec<Use>,
    /// The classes that stand outside any function.
    pub classes: Vec<Class>,
    /// Each module-level function's name and entry.
    pub functions: Vec<(String, Site)>,
}

impl Symbols {
    pub fn new(source: &Source) -> Self {
        collect::symbols_of(source)
    }

    /// Whether the file gives a module-level name its value itself, and does not import it.
    pub fn defines(&self, name: &str) -> bool {
        self.bound.contains(name) && !self.imports.iter().any(|import| import.bound == name)
    }
}

/// One name that an `import` statement binds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The number of leading dots.
    pub level: u32,
    /// The dotted name after the leading dots. `from . import a` has nothing there.
    pub module: String,
    /// What `from` takes out of the module, which is `*` for everything.
    pub name: Option<String>,
    /// The name by which the importing file knows it.
    pub bound: String,
    /// Whether it binds the first package of its path, as `import a.b` binds `a`.
    pub binds_the_top: bool,
    pub line: u32,
    /// Whether it stands under no condition, `try` or `with`, and after no early exit.
    pub is_certain: bool,
    pub in_function: bool,
}

impl Import {
    /// What is imported, whatever it is bound to and wherever the statement stands.
    pub fn origin(&self) -> (u32, &str, Option<&str>) {
        (self.level, &self.module, self.name.as_deref())
    }

    fn new(level: u32, module: &str, name: Option<&str>, alias: &ast::Alias) -> Self {
        Self {
            level,
            module: module.to_owned(),
            name: name.map(str::to_owned),
            bound: alias.asname.as_deref().unwrap_or(first_segment(&alias.name)).to_owned(),
            binds_the_top: name.is_none() && alias.asname.is_none(),
            line: 0,
            is_certain: false,
            in_function: false,
        }
    }
}

/// Lists what a statement imports. The fields that say where it stands are for the caller to fill in.
pub fn imports_of(statement: &Stmt) -> Vec<Import> {
    match statement {
        Stmt::Import(import) => {
            import.names.iter().map(|alias| Import::new(0, &alias.name, None, alias)).collect()
        }
        Stmt::ImportFrom(import) => {
            let module = import.module.as_deref().unwrap_or_default();
            let of_alias = |alias: &ast::Alias| Import::new(import.level, module, Some(&alias.name), alias);
            import.names.iter().map(of_alias).collect()
        }
        _ => Vec::new(),
    }
}

/// One place in which the file reads a name or an attribute.
#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub owner: Owner,
    /// The innermost site whose hit shows that the name was read.
    pub site: Site,
    /// The site of the statement around it.
    pub statement: Site,
    pub span: Span,
    pub holder: Holder,
    pub access: Access,
    /// Whether it is called, raised or handed to a call, so that a class may get an instance.
    pub is_active: bool,
    /// Whether a function around it imports the name for itself.
    pub is_imported_locally: bool,
}

/// Where a name that is read is looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    /// It is a bare name that no function around it binds.
    Module,
    /// It is an attribute. Its object is given if that is a dotted name.
    Object(Option<String>),
}

/// What takes in a value that is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    /// Code that a test can run.
    Code,
    /// Names that the file declares as it loads, in a class or at module level.
    Names { class: Option<String>, names: Vec<String> },
    /// The decorators and annotations of the function with this entry.
    Signature(Site),
    /// A default of the function with this entry.
    Default(Site),
    /// The bases and decorators of the class with this name.
    Class(String),
    /// Anything else that runs as the file loads.
    Loading,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// The name with those of the classes around it, such as `Order.Meta`.
    pub name: String,
    /// The bases that may read the class's declarations. A base that is computed has an empty name.
    pub bases: Vec<String>,
    /// Whether a decorator or a metaclass may read the class's declarations.
    pub has_machinery: bool,
    /// Each method's name and entry.
    pub methods: Vec<(String, Site)>,
    /// The names that its body assigns.
    pub attributes: Vec<String>,
    pub lines: RangeInclusive<u32>,
}

impl Class {
    pub fn is_enum(&self) -> bool {
        self.bases.iter().any(|base| ["Enum", "Flag", "Choices"].iter().any(|ending| base.ends_with(ending)))
    }
}

#[cfg(test)]
mod tests;
