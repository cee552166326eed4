//! What one file defines in each scope, in enough detail to tell when a use of it may no longer fit.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::visitor::{Visitor, walk_except_handler, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, Stmt};

use crate::lang::python::frontend::source::{Source, dotted, last_name};
use crate::lang::python::frontend::symbols::imports_of;
use crate::model::hash;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    #[default]
    Module,
    Class(String),
    /// `class` is the class whose method the function is, or is inside.
    Function {
        name: String,
        class: Option<String>,
    },
}

/// One way in which a name gets its value. Each hash covers what a use of the name depends on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Function(Function),
    Class(u64),
    Import(u64),
    Value(u64),
    /// A method assigns it, as in `self.total = 0`.
    Attribute,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function {
    signature: u64,
    pub is_async: bool,
    pub decorators: Vec<String>,
}

impl Binding {
    pub fn is_decorated_with(&self, decorator: &str) -> bool {
        matches!(self, Self::Function(function) if function.decorators.iter().any(|name| name == decorator))
    }

    pub fn is_abstract(&self) -> bool {
        self.is_decorated_with("abstractmethod") || self.is_decorated_with("abstractproperty")
    }
}

/// The last names of the functions whose results a function returns or awaits.
#[derive(Debug, Default)]
pub struct Calls {
    pub returned: BTreeSet<String>,
    pub awaited: BTreeSet<String>,
}

pub type Bindings = BTreeSet<Binding>;

#[derive(Debug, Default)]
pub struct Definitions {
    pub bindings: BTreeMap<(Scope, String), Bindings>,
    /// Names that are read in a scope before it binds them, if it ever does.
    pub free_reads: BTreeSet<(Scope, String)>,
    /// Words that could give an object a member from outside its class: strings, and assigned attributes.
    pub loose_words: BTreeSet<String>,
    /// By the name of the function that makes them.
    pub calls: BTreeMap<String, Calls>,
}

impl Definitions {
    pub fn of_file(source: &Source) -> Self {
        let mut collector = Collector::default();
        collector.visit_body(&source.module.body);
        collector.definitions
    }

    /// What a class itself defines.
    pub fn members_of(class: &ast::StmtClassDef) -> BTreeMap<String, Bindings> {
        let scope = Scope::Class(class.name.to_string());
        let mut collector = Collector { scope: scope.clone(), ..Collector::default() };
        collector.visit_body(&class.body);
        let own = collector.definitions.bindings.into_iter().filter(|((owner, _), _)| *owner == scope);
        own.map(|((_, name), bindings)| (name, bindings)).collect()
    }
}

pub fn is_async(bindings: &Bindings) -> bool {
    bindings.iter().any(|binding| matches!(binding, Binding::Function(function) if function.is_async))
}

pub fn is_property(bindings: &Bindings) -> bool {
    bindings
        .iter()
        .any(|binding| binding.is_decorated_with("property") || binding.is_decorated_with("cached_property"))
}

/// Whether the expression is the instance or class that a method was called on.
pub fn is_self(expression: &Expr) -> bool {
    expression.as_name_expr().is_some_and(|name| matches!(name.id.as_str(), "self" | "cls"))
}

/// Changes when the kind of a value may have, and not when only its contents do.
fn kind_of(value: &Expr) -> u64 {
    match value {
        Expr::Call(call) => hash(&dotted(&call.func)),
        Expr::Name(_) | Expr::Attribute(_) => hash(&dotted(value)),
        Expr::NumberLiteral(_) | Expr::BinOp(_) | Expr::UnaryOp(_) => 0,
        other => hash(&discriminant(other)),
    }
}

fn function_binding(function: &ast::StmtFunctionDef) -> Binding {
    let parameters = &function.parameters;
    let each = parameters.iter().map(|parameter| (parameter.name().as_str(), parameter.default().is_some()));
    let groups = (parameters.posonlyargs.len(), parameters.args.len(), parameters.vararg.is_some());
    let returns = function.returns.as_deref().map(ComparableExpr::from);
    let decorators =
        function.decorator_list.iter().map(|decorator| last_name(&decorator.expression).to_owned());
    Binding::Function(Function {
        signature: hash(&(Vec::from_iter(each), groups, parameters.kwarg.is_some(), returns)),
        is_async: function.is_async,
        decorators: decorators.collect(),
    })
}

fn class_binding(class: &ast::StmtClassDef) -> Binding {
    let decorators = class.decorator_list.iter().map(|decorator| &decorator.expression);
    let header = decorators.chain(class.bases()).chain(class.keywords().iter().map(|keyword| &keyword.value));
    Binding::Class(hash(&Vec::from_iter(header.map(ComparableExpr::from))))
}

#[derive(Default)]
struct Collector {
    definitions: Definitions,
    scope: Scope,
    /// The kind of the value that the current statement assigns.
    assigned: u64,
}

impl Collector {
    fn bind(&mut self, name: &str, binding: Binding) {
        self.bind_in(self.scope.clone(), name, binding);
    }

    fn bind_in(&mut self, scope: Scope, name: &str, binding: Binding) {
        self.definitions.bindings.entry((scope, name.to_owned())).or_default().insert(binding);
    }

    fn class(&self) -> Option<String> {
        match &self.scope {
            Scope::Module => None,
            Scope::Class(class) => Some(class.clone()),
            Scope::Function { class, .. } => class.clone(),
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.visit_parameters(&function.parameters);
        self.bind(&function.name, function_binding(function));
        let inside = Scope::Function { name: function.name.to_string(), class: self.class() };
        let outside = std::mem::replace(&mut self.scope, inside);
        for parameter in function.parameters.iter() {
            let annotation = parameter.annotation().map(ComparableExpr::from);
            self.bind(parameter.name(), Binding::Value(hash(&annotation)));
        }
        self.visit_body(&function.body);
        self.scope = outside;
    }

    fn calls(&mut self) -> Option<&mut Calls> {
        let Scope::Function { name, .. } = &self.scope else { return None };
        Some(self.definitions.calls.entry(name.clone()).or_default())
    }
}

impl<'a> Visitor<'a> for Collector {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.assigned = match statement {
            Stmt::Assign(assign) => kind_of(&assign.value),
            Stmt::AnnAssign(assign) => {
                hash(&(ComparableExpr::from(&assign.annotation), assign.value.as_deref().map(kind_of)))
            }
            _ => 0,
        };
        match statement {
            Stmt::FunctionDef(function) => return self.function(function),
            Stmt::ClassDef(class) => {
                self.bind(&class.name, class_binding(class));
                let outside = std::mem::replace(&mut self.scope, Scope::Class(class.name.to_string()));
                walk_stmt(self, statement);
                self.scope = outside;
                return;
            }
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) if value.is_call_expr() => {
                self.calls().map(|calls| calls.returned.insert(last_name(value).to_owned()));
            }
            _ => {}
        }
        for import in imports_of(statement) {
            self.bind(&import.bound, Binding::Import(hash(&import.origin())));
        }
        walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_load() => {
                let read = (self.scope.clone(), name.id.to_string());
                if !self.definitions.bindings.contains_key(&read) {
                    self.definitions.free_reads.insert(read);
                }
            }
            Expr::Name(name) => {
                self.bind(&name.id, Binding::Value(hash(&(self.assigned, name.ctx.is_del()))))
            }
            Expr::Attribute(attribute) if attribute.ctx.is_store() => match self.class() {
                Some(class) if is_self(&attribute.value) => {
                    self.bind_in(Scope::Class(class), &attribute.attr, Binding::Attribute);
                }
                _ => drop(self.definitions.loose_words.insert(attribute.attr.to_string())),
            },
            Expr::StringLiteral(literal) => {
                self.definitions.loose_words.insert(literal.value.to_str().to_owned());
            }
            Expr::Await(awaited) => {
                self.calls().map(|calls| calls.awaited.insert(last_name(&awaited.value).to_owned()));
            }
            _ => {}
        }
        walk_expr(self, expression);
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name, Binding::Value(0)));
        walk_except_handler(self, handler);
    }
}
