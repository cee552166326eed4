//! Walks a file's statements to collect its symbols.

use std::collections::HashSet;
use std::ptr;

use ruff_python_ast::helpers::map_subscript;
use ruff_python_ast::{self as ast, Stmt};

use super::bindings::{Bindings, declared};
use super::reads::{Activity, Reader};
use super::{Access, Class, Holder, Import, Symbols, imports_of};
use crate::lang::python::frontend::source::{
    Source, annotations, any_statement, branches, children, class_header, dotted,
};
use crate::lang::python::frontend::typing::{self, Typing};

pub fn symbols_of(source: &Source) -> Symbols {
    let typing = Typing::new(source);
    let module = Bindings::of_module(&source.module.body, &typing);
    let bound = module.names.iter().map(|name| name.to_string()).collect();
    let mut collector = Collector {
        source,
        typing: &typing,
        locals: Vec::new(),
        local_imports: Vec::new(),
        symbols: Symbols { bound, ..Symbols::default() },
    };
    collector.block(&source.module.body, &Scope { in_function: false, is_certain: true, class: None });
    let mut symbols = collector.symbols;
    symbols.is_open |= symbols.bound.contains("__getattr__") || symbols.bound.contains("__path__");
    symbols
}

pub struct Collector<'a> {
    pub source: &'a Source,
    typing: &'a Typing,
    /// The names of each function, lambda and comprehension around the code that is being walked.
    pub locals: Vec<HashSet<&'a str>>,
    /// What the functions around that code have imported so far.
    pub local_imports: Vec<String>,
    pub symbols: Symbols,
}

/// Where a statement stands.
#[derive(Clone)]
struct Scope<'a> {
    in_function: bool,
    /// Whether the statement is sure to run when its file loads, or its function is called.
    is_certain: bool,
    class: Option<EnclosingClass<'a>>,
}

#[derive(Clone)]
struct EnclosingClass<'a> {
    definition: &'a ast::StmtClassDef,
    qualified_name: String,
}

impl Scope<'_> {
    fn uncertain(&self) -> Self {
        Self { is_certain: false, ..self.clone() }
    }

    fn class_name(&self) -> Option<&str> {
        self.class.as_ref().map(|class| class.qualified_name.as_str())
    }

    /// Says what takes in the values that a statement in this scope reads.
    fn holder(&self, statement: &Stmt) -> Holder {
        if self.in_function {
            return Holder::Code;
        }
        let names = declared(statement);
        if names.is_empty() {
            Holder::Loading
        } else {
            Holder::Names { class: self.class_name().map(str::to_owned), names }
        }
    }
}

/// Whether the statement is an `if` or a `try` that may return or raise.
fn is_guard_clause(statement: &Stmt) -> bool {
    (statement.is_if_stmt() || statement.is_try_stmt())
        && any_statement(std::slice::from_ref(statement), |inner| {
            inner.is_return_stmt() || inner.is_raise_stmt()
        })
}

/// Lists the blocks of a loop, a `with` or a `match`.
fn blocks_of(statement: &Stmt) -> Vec<&[Stmt]> {
    match statement {
        Stmt::For(for_loop) => vec![&for_loop.body, &for_loop.orelse],
        Stmt::While(while_loop) => vec![&while_loop.body, &while_loop.orelse],
        Stmt::With(with) => vec![&with.body],
        Stmt::Match(matching) => matching.cases.iter().map(|case| &case.body[..]).collect(),
        _ => Vec::new(),
    }
}

impl<'a> Collector<'a> {
    fn block(&mut self, block: &'a [Stmt], scope: &Scope<'a>) {
        let mut scope = scope.clone();
        for statement in block {
            self.statement(statement, &scope);
            // What follows a guard clause is as conditional as what is inside it.
            if is_guard_clause(statement) {
                scope.is_certain = false;
            }
        }
    }

    fn statement(&mut self, statement: &'a Stmt, scope: &Scope<'a>) {
        let reader = Reader::new(self.source.statement_site(statement), scope.holder(statement));
        match statement {
            Stmt::FunctionDef(function) => self.function(function, reader, scope),
            Stmt::ClassDef(class) => self.class(class, reader, scope),
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.imports(statement, scope),
            Stmt::AnnAssign(assignment) => self.annotated_assignment(assignment, &reader, scope),
            Stmt::If(branching) => self.if_statement(branching, &reader, scope),
            Stmt::Try(attempt) => self.try_statement(attempt, &reader, scope),
            Stmt::Assert(assertion) => {
                self.read(&assertion.test, &Reader { in_assertion: true, ..reader }, Activity::Passive);
            }
            _ => {
                let is_active = statement.is_raise_stmt() || !scope.in_function;
                let activity = if is_active { Activity::Active } else { Activity::Passive };
                children(statement.into(), &mut |expression| {
                    let is_iterated =
                        statement.as_for_stmt().is_some_and(|each| ptr::eq(&*each.iter, expression));
                    let access = if is_iterated { Access::Iterated } else { Access::Other };
                    self.read_as(expression, &reader, activity, &access);
                });
                for block in blocks_of(statement) {
                    self.block(block, &scope.uncertain());
                }
            }
        }
    }

    fn imports(&mut self, statement: &Stmt, scope: &Scope) {
        let line = self.source.span(statement).line;
        for import in imports_of(statement) {
            self.symbols.is_open |= import.bound == "*";
            if scope.in_function {
                self.local_imports.push(import.bound.clone());
            } else if scope.class.is_none() {
                self.symbols.bound.insert(import.bound.clone());
            }
            let import =
                Import { line, is_certain: scope.is_certain, in_function: scope.in_function, ..import };
            self.symbols.imports.push(import);
        }
    }

    fn annotated_assignment(&mut self, assignment: &'a ast::StmtAnnAssign, reader: &Reader, scope: &Scope) {
        self.read(&assignment.target, reader, Activity::Active);
        if let Some(value) = &assignment.value {
            self.read(value, reader, Activity::Active);
        }
        if scope.class.as_ref().is_some_and(|class| typing::field_annotations_matter(class.definition)) {
            self.read(&assignment.annotation, reader, Activity::Active);
        }
    }

    fn if_statement(&mut self, branching: &'a ast::StmtIf, reader: &Reader, scope: &Scope<'a>) {
        for branch in branches(branching) {
            if let Some(test) = branch.test {
                let reader = Reader::new(self.source.site_at(branch.start), reader.holder.clone());
                self.read(test, &reader, Activity::Passive);
                if self.typing.is_type_checking(test) {
                    continue;
                }
            }
            self.block(branch.body, &scope.uncertain());
        }
    }

    fn try_statement(&mut self, attempt: &'a ast::StmtTry, reader: &Reader, scope: &Scope<'a>) {
        let scope = scope.uncertain();
        self.block(&attempt.body, &scope);
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            if let Some(error) = &handler.type_ {
                // Python reads the name only when something is raised, which entering the handler shows.
                let site = self.source.entry(&handler.body).unwrap_or_else(|| reader.site.clone());
                self.read(error, &Reader::new(site, reader.holder.clone()), Activity::Active);
            }
            self.block(&handler.body, &scope);
        }
        self.block(&attempt.orelse, &scope);
        self.block(&attempt.finalbody, &scope);
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef, mut reader: Reader, scope: &Scope<'a>) {
        let Some(entry) = self.source.entry(&function.body) else { return };
        if !scope.in_function {
            reader.holder = Holder::Signature(entry.clone());
            let mut classes = self.symbols.classes.iter_mut();
            match classes.rfind(|class| Some(class.name.as_str()) == scope.class_name()) {
                Some(class) => class.methods.push((function.name.to_string(), entry)),
                None => self.symbols.functions.push((function.name.to_string(), entry)),
            }
        }
        for decorator in &function.decorator_list {
            self.read(&decorator.expression, &reader, Activity::Active);
        }
        let holder = match &reader.holder {
            Holder::Signature(entry) => Holder::Default(entry.clone()),
            other => other.clone(),
        };
        let of_defaults = Reader::new(reader.statement.clone(), holder);
        for default in function.parameters.iter().filter_map(|parameter| parameter.default()) {
            self.read(default, &of_defaults, Activity::Active);
        }
        if typing::function_annotations_matter(function) && !self.typing.is_overload(function) {
            for annotation in annotations(function) {
                self.read(annotation, &reader, Activity::Active);
            }
        }

        let bindings = Bindings::of_function(function);
        self.symbols.bound.extend(bindings.globals.iter().map(|name| name.to_string()));
        self.locals.push(&bindings.names - &bindings.globals);
        let outer_imports = self.local_imports.len();
        self.block(&function.body, &Scope { in_function: true, is_certain: scope.is_certain, class: None });
        self.local_imports.truncate(outer_imports);
        self.locals.pop();
    }

    fn class(&mut self, class: &'a ast::StmtClassDef, mut reader: Reader, scope: &Scope<'a>) {
        let qualified_name = match scope.class_name() {
            Some(outer) => format!("{outer}.{}", class.name),
            None => class.name.to_string(),
        };
        if !scope.in_function {
            reader.holder = Holder::Class(qualified_name.clone());
            let bases =
                typing::telling_bases(class).map(|base| dotted(map_subscript(base)).unwrap_or_default());
            let span = self.source.span(class);
            self.symbols.classes.push(Class {
                name: qualified_name.clone(),
                bases: bases.collect(),
                has_machinery: typing::has_own_machinery(class),
                methods: Vec::new(),
                attributes: class.body.iter().flat_map(declared).collect(),
                lines: span.line..=span.end_line,
            });
        }
        for expression in class_header(class) {
            self.read(expression, &reader, Activity::Active);
        }
        let enclosing = EnclosingClass { definition: class, qualified_name };
        self.block(&class.body, &Scope { class: Some(enclosing), ..scope.clone() });
    }
}
