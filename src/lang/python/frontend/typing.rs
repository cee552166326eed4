//! Tells the code that only a type checker reads from the annotations that drive behaviour.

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

/// How one file spells `typing`'s names. A look-alike from elsewhere is ordinary code.
pub struct Typing {
    type_checking: HashSet<String>,
    overload: HashSet<String>,
}

impl Typing {
    pub fn new(source: &Source) -> Self {
        let mut typing = Self { type_checking: HashSet::new(), overload: HashSet::new() };
        let mut is_forced_on = false;
        statements(&source.module.body, &mut |statement| match statement {
            Stmt::Import(import) => {
                for alias in import.names.iter().filter(|alias| TYPING_MODULES.contains(&alias.name.as_str()))
                {
                    let module = alias.asname.as_ref().unwrap_or(&alias.name);
                    typing.type_checking.insert(format!("{module}.TYPE_CHECKING"));
                    typing.overload.insert(format!("{module}.overload"));
                }
            }
            Stmt::ImportFrom(import)
                if import.module.as_ref().is_some_and(|it| TYPING_MODULES.contains(&it.as_str())) =>
            {
                for alias in &import.names {
                    let bound = alias.asname.as_ref().unwrap_or(&alias.name).to_string();
                    match alias.name.as_str() {
                        "TYPE_CHECKING" => drop(typing.type_checking.insert(bound)),
                        "overload" => drop(typing.overload.insert(bound)),
                        _ => {}
                    }
                }
            }
            Stmt::Assign(assign) if assign.targets.iter().any(|it| last_name(it) == "TYPE_CHECKING") => {
                match &*assign.value {
                    Expr::BooleanLiteral(literal) if !literal.value => {
                        typing.type_checking.insert("TYPE_CHECKING".to_owned());
                    }
                    _ => is_forced_on = true,
                }
            }
            _ => {}
        });
        if is_forced_on {
            typing.type_checking.clear();
        }
        typing
    }

    pub fn is_type_checking(&self, test: &Expr) -> bool {
        dotted(test).is_some_and(|name| self.type_checking.contains(&name))
    }

    pub fn is_overload(&self, function: &ast::StmtFunctionDef) -> bool {
        let is_it = |decorator: &ast::Decorator| {
            dotted(&decorator.expression).is_some_and(|it| self.overload.contains(&it))
        };
        function.decorator_list.iter().any(is_it)
    }
}

fn may_read(decorators: &[ast::Decorator]) -> bool {
    decorators.iter().any(|decorator| !BLIND_DECORATORS.contains(&last_name(&decorator.expression)))
}

pub fn function_annotations_matter(function: &ast::StmtFunctionDef) -> bool {
    may_read(&function.decorator_list)
}

/// Whether the class itself, whatever its bases do, hands its body to other code.
pub fn has_own_machinery(class: &ast::StmtClassDef) -> bool {
    may_read(&class.decorator_list)
        || class.keywords().iter().any(|it| !matches!(last_name(&it.value), "ABCMeta" | ""))
}

pub fn telling_bases(class: &ast::StmtClassDef) -> impl Iterator<Item = &Expr> {
    class.bases().iter().filter(|base| !PLAIN_BASES.contains(&last_name(base)))
}

pub fn field_annotations_matter(class: &ast::StmtClassDef) -> bool {
    has_own_machinery(class) || telling_bases(class).next().is_some()
}

/// A class that only describes a shape to a type checker.
pub fn is_shape(class: &ast::StmtClassDef) -> bool {
    class.bases().iter().any(|base| matches!(last_name(base), "Protocol" | "TypedDict"))
}

/// A method of a protocol, or an abstract one, whose body is a placeholder.
pub fn is_placeholder(function: &ast::StmtFunctionDef, class: Option<&ast::StmtClassDef>) -> bool {
    let is_abstract =
        function.decorator_list.iter().any(|it| last_name(&it.expression).starts_with("abstract"));
    let body = body_without_leading_docstring(&function.body);
    let only_refuses = matches!(body, [Stmt::Raise(ast::StmtRaise { exc: Some(error), .. })] if last_name(error) == "NotImplementedError");
    (is_abstract || class.is_some_and(is_shape)) && (body.is_empty() || is_stub_body(body) || only_refuses)
}

/// A value that names a type, as in `Pair = tuple[int, int]` or `T = TypeVar("T")`.
pub fn looks_like_a_type(value: &Expr) -> bool {
    let name = last_name(value);
    let is_type_name = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
        || ["int", "str", "bytes", "float", "bool", "list", "dict", "set", "frozenset", "tuple", "type"]
            .contains(&name);
    match value {
        Expr::Call(_) => {
            matches!(name, "TypeVar" | "ParamSpec" | "TypeVarTuple" | "NewType" | "TypeAliasType")
        }
        Expr::Subscript(_) => is_type_name,
        Expr::BinOp(union) if union.op == ast::Operator::BitOr => {
            let is_member = |it: &Expr| {
                it.is_none_literal_expr()
                    || looks_like_a_type(it)
                    || dotted(it).is_some_and(|_| {
                        let name = last_name(it);
                        name.contains(char::is_lowercase)
                    })
            };
            is_member(&union.left) && is_member(&union.right)
        }
        _ => false,
    }
}
