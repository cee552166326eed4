//! Separates the code that only a type checker reads from the annotations that change what a program does.

use std::collections::HashSet;

use ruff_python_ast::helpers::{body_without_leading_docstring, is_stub_body};
use ruff_python_ast::{self as ast, Expr, Stmt};

use super::source::{Source, dotted, last_name, statements};

/// Decorators that are known not to read annotations. Any other may.
#[rustfmt::skip]
const BLIND_DECORATORS: [&str; 20] = [
    "staticmethod", "classmethod", "property", "setter", "getter", "deleter", "cached_property",
    "abstractmethod", "override", "final", "deprecated", "no_type_check", "wraps", "cache", "lru_cache",
    "contextmanager", "asynccontextmanager", "total_ordering", "runtime_checkable", "type_check_only",
];
/// Bases that give a class no machinery that reads its declarations.
const PLAIN_BASES: [&str; 5] = ["object", "ABC", "Generic", "Protocol", "TypedDict"];
const TYPING_MODULES: [&str; 2] = ["typing", "typing_extensions"];
/// The built-in types whose names, unlike those of other classes, start with a small letter.
const BUILTIN_TYPES: [&str; 11] =
    ["int", "str", "bytes", "float", "bool", "list", "dict", "set", "frozenset", "tuple", "type"];
/// The functions whose result is a type.
const TYPE_MAKERS: [&str; 5] = ["TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "TypeAliasType"];

/// How one file spells the names of `typing`. A look-alike from another module is ordinary code.
#[derive(Default)]
pub struct Typing {
    /// The spellings of `TYPE_CHECKING`, such as `t.TYPE_CHECKING` after `import typing as t`.
    type_checking: HashSet<String>,
    /// The spellings of `overload`.
    overload: HashSet<String>,
}

impl Typing {
    pub fn new(source: &Source) -> Self {
        let mut typing = Self::default();
        let mut may_be_true_at_run_time = false;
        statements(&source.module.body, &mut |statement| match statement {
            Stmt::Import(import) => typing.note_import(import),
            Stmt::ImportFrom(import) => typing.note_import_from(import),
            Stmt::Assign(assignment)
                if assignment.targets.iter().any(|target| last_name(target) == "TYPE_CHECKING") =>
            {
                if assignment.value.as_boolean_literal_expr().is_some_and(|literal| !literal.value) {
                    typing.type_checking.insert("TYPE_CHECKING".to_owned());
                } else {
                    may_be_true_at_run_time = true;
                }
            }
            _ => {}
        });
        if may_be_true_at_run_time {
            typing.type_checking.clear();
        }
        typing
    }

    fn note_import(&mut self, import: &ast::StmtImport) {
        for alias in import.names.iter().filter(|alias| TYPING_MODULES.contains(&alias.name.as_str())) {
            let module = alias.asname.as_ref().unwrap_or(&alias.name);
            self.type_checking.insert(format!("{module}.TYPE_CHECKING"));
            self.overload.insert(format!("{module}.overload"));
        }
    }

    fn note_import_from(&mut self, import: &ast::StmtImportFrom) {
        if !import.module.as_deref().is_some_and(|module| TYPING_MODULES.contains(&module)) {
            return;
        }
        for alias in &import.names {
            let spellings = match alias.name.as_str() {
                "TYPE_CHECKING" => &mut self.type_checking,
                "overload" => &mut self.overload,
                _ => continue,
            };
            spellings.insert(alias.asname.as_ref().unwrap_or(&alias.name).to_string());
        }
    }

    /// Whether a condition is true only for a type checker.
    pub fn is_type_checking(&self, test: &Expr) -> bool {
        dotted(test).is_some_and(|name| self.type_checking.contains(&name))
    }

    pub fn is_overload(&self, function: &ast::StmtFunctionDef) -> bool {
        let mut names = function.decorator_list.iter().filter_map(|decorator| dotted(&decorator.expression));
        names.any(|name| self.overload.contains(&name))
    }
}

fn may_read_annotations(decorators: &[ast::Decorator]) -> bool {
    decorators.iter().any(|decorator| !BLIND_DECORATORS.contains(&last_name(&decorator.expression)))
}

/// Whether a decorator may read the function's annotations, as a web framework's does.
pub fn function_annotations_matter(function: &ast::StmtFunctionDef) -> bool {
    may_read_annotations(&function.decorator_list)
}

/// Whether the class itself, whatever its bases do, hands its body to other code.
pub fn has_own_machinery(class: &ast::StmtClassDef) -> bool {
    may_read_annotations(&class.decorator_list)
        || class.keywords().iter().any(|keyword| !matches!(last_name(&keyword.value), "ABCMeta" | ""))
}

/// Lists the bases that may read the class's declarations.
pub fn telling_bases(class: &ast::StmtClassDef) -> impl Iterator<Item = &Expr> {
    class.bases().iter().filter(|base| !PLAIN_BASES.contains(&last_name(base)))
}

/// Whether other code may read the annotations of the class's fields, as for a dataclass or a model.
pub fn field_annotations_matter(class: &ast::StmtClassDef) -> bool {
    has_own_machinery(class) || telling_bases(class).next().is_some()
}

/// Whether the class only describes a shape to a type checker.
pub fn is_shape(class: &ast::StmtClassDef) -> bool {
    class.bases().iter().any(|base| matches!(last_name(base), "Protocol" | "TypedDict"))
}

/// Whether the function is abstract or a protocol's method, with a body that is not meant to run.
pub fn is_placeholder(function: &ast::StmtFunctionDef, class: Option<&ast::StmtClassDef>) -> bool {
    let is_abstract = function
        .decorator_list
        .iter()
        .any(|decorator| last_name(&decorator.expression).starts_with("abstract"));
    let has_no_code = match body_without_leading_docstring(&function.body) {
        [] => true,
        [Stmt::Raise(ast::StmtRaise { exc: Some(error), .. })] => last_name(error) == "NotImplementedError",
        body => is_stub_body(body),
    };
    (is_abstract || class.is_some_and(is_shape)) && has_no_code
}

/// Whether a value is a type, as in `Pair = tuple[int, int]` or `T = TypeVar("T")`.
pub fn looks_like_a_type(value: &Expr) -> bool {
    let name = last_name(value);
    match value {
        Expr::Call(_) => TYPE_MAKERS.contains(&name),
        Expr::Subscript(_) => {
            let is_class_name = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            is_class_name || BUILTIN_TYPES.contains(&name)
        }
        Expr::BinOp(union) if union.op == ast::Operator::BitOr => {
            may_be_in_a_union(&union.left) && may_be_in_a_union(&union.right)
        }
        _ => false,
    }
}

/// Whether an operand of `|` can be a type. A name in capitals, as in `READ | WRITE`, is a flag.
fn may_be_in_a_union(operand: &Expr) -> bool {
    let is_type_name = dotted(operand).is_some() && last_name(operand).contains(char::is_lowercase);
    is_type_name || operand.is_none_literal_expr() || looks_like_a_type(operand)
}
