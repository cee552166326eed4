//! What one file binds, imports and reads, kept without its syntax tree.

use std::collections::{BTreeSet, HashSet};

use ruff_python_ast::helpers::{any_over_expr, map_subscript};
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, walk_expr, walk_stmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::parts::standings;
use super::source::{Source, children, dotted, last_name, root_name};
use super::typing::{self, Typing};
use crate::model::{Probe, Site, Span};

/// With one of these, a module may have names, or submodules, that its text does not show.
const OPENERS: [&str; 9] =
    ["globals", "locals", "vars", "exec", "modules", "__path__", "meta_path", "global_enum", "_convert_"];

/// The common ones. Taking another for unknown only asks for more proof.
const BUILTINS: &str = "abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex \
    delattr dict dir divmod enumerate filter float format frozenset getattr hasattr hash hex id int isinstance \
    issubclass iter len list map max memoryview min next object oct open ord pow print property range repr \
    reversed round set setattr slice sorted staticmethod str sum super tuple type zip BaseException Exception \
    KeyboardInterrupt NotImplemented StopIteration SystemExit ImportError KeyError IndexError OSError \
    AttributeError NotImplementedError RuntimeError TypeError ValueError Warning __name__ __file__";

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.split_whitespace().any(|builtin| builtin == name)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The number of leading dots.
    pub level: u32,
    pub module: String,
    /// What `from` takes out of the module; `*` for all.
    pub name: Option<String>,
    pub bound: String,
    /// `import a.b` binds `a`.
    pub binds_the_top: bool,
    pub line: u32,
    /// Not under a condition, a `try` or a `with`.
    pub is_certain: bool,
    pub in_function: bool,
}

impl Import {
    pub fn origin(&self) -> (u32, &str, Option<&str>) {
        (self.level, &self.module, self.name.as_deref())
    }
}

/// What takes in a value that is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    /// Code that a test can run.
    Code,
    /// Names that the file declares as it loads, in a class or at module level.
    Names { class: Option<String>, names: Vec<String> },
    /// The decorators and defaults of the function with this entry.
    Signature(Site),
    /// A class's bases and decorators.
    Class(String),
    /// Anything else that runs as the file loads.
    Loading,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A bare name that no function around it binds.
    Module,
    /// An attribute, with its object if that is a dotted name.
    Object(Option<String>),
}

#[derive(Clone, Debug)]
pub struct Use {
    pub name: String,
    pub owner: Owner,
    /// The innermost place that is sure to read it when hit.
    pub site: Site,
    pub statement: Site,
    pub span: Span,
    pub holder: Holder,
    /// It is called, raised or handed to a call: for a class, an instance may come of it.
    pub is_active: bool,
    /// A function around it imports the name for itself.
    pub is_imported_locally: bool,
}

#[derive(Clone, Debug)]
pub struct Class {
    /// Qualified within the file.
    pub name: String,
    /// Those that may bring machinery. One that is no dotted name is empty.
    pub bases: Vec<String>,
    pub has_machinery: bool,
    /// Each method's name and entry.
    pub methods: Vec<(String, Site)>,
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub imports: Vec<Import>,
    /// At module level, at run time, under any condition.
    pub bound: BTreeSet<String>,
    pub is_open: bool,
    pub changes_import_path: bool,
    pub uses: Vec<Use>,
    pub classes: Vec<Class>,
    /// Each module-level function's name and entry.
    pub functions: Vec<(String, Site)>,
}

/// The names that a block binds in its own scope, and those that it declares global.
#[derive(Default)]
struct Bindings<'a> {
    names: HashSet<&'a str>,
    globals: HashSet<&'a str>,
    typing: Option<&'a Typing>,
}

impl<'a> SourceOrderVisitor<'a> for Bindings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => drop(self.names.insert(&it.name)),
            Stmt::ClassDef(it) => drop(self.names.insert(&it.name)),
            Stmt::Global(it) => self.globals.extend(it.names.iter().map(|name| name.as_str())),
            Stmt::AnnAssign(it) if it.value.is_none() => {}
            Stmt::If(it) if self.typing.is_some_and(|typing| typing.is_type_checking(&it.test)) => {
                it.elif_else_clauses.iter().for_each(|clause| self.visit_body(&clause.body));
            }
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_store() => drop(self.names.insert(&name.id)),
            _ => walk_expr(self, expression),
        }
    }

    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        comprehension.ifs.iter().for_each(|test| self.visit_expr(test));
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        self.names.extend(pattern.as_match_as().and_then(|it| it.name.as_deref()));
        ast::visitor::source_order::walk_pattern(self, pattern);
    }
}

#[derive(Clone)]
struct Place<'a> {
    in_function: bool,
    is_certain: bool,
    class: Option<(&'a ast::StmtClassDef, String)>,
}

#[derive(Clone)]
struct Reading {
    site: Site,
    statement: Site,
    holder: Holder,
    /// pytest rewrites assertions, which loses the positions inside them.
    is_whole: bool,
}

struct Collector<'a> {
    source: &'a Source,
    typing: &'a Typing,
    locals: Vec<HashSet<&'a str>>,
    /// What the functions around the current place have imported so far.
    local_imports: Vec<String>,
    symbols: Symbols,
}

impl Symbols {
    pub fn new(source: &Source) -> Self {
        let typing = Typing::new(source);
        let mut top = Bindings { typing: Some(&typing), ..Bindings::default() };
        top.visit_body(&source.module.body);
        let symbols =
            Self { bound: top.names.iter().map(|name| (*name).to_owned()).collect(), ..Self::default() };
        let mut collector =
            Collector { source, typing: &typing, locals: Vec::new(), local_imports: Vec::new(), symbols };
        collector.block(&source.module.body, &Place { in_function: false, is_certain: true, class: None });
        let mut symbols = collector.symbols;
        symbols.is_open |= symbols.bound.contains("__getattr__") || symbols.bound.contains("__path__");
        symbols
    }
}

/// The names that a statement gives a value to, or changes the value of.
pub fn declared(statement: &Stmt) -> Vec<String> {
    fn roots(target: &Expr, names: &mut Vec<String>) {
        match target {
            Expr::Tuple(_) | Expr::List(_) | Expr::Starred(_) => {
                children(target.into(), &mut |it| roots(it, names))
            }
            _ => names.extend(root_name(target).map(str::to_owned)),
        }
    }
    let mut names = Vec::new();
    match statement {
        Stmt::Assign(it) => it.targets.iter().for_each(|target| roots(target, &mut names)),
        Stmt::AnnAssign(it) => roots(&it.target, &mut names),
        Stmt::AugAssign(it) => roots(&it.target, &mut names),
        Stmt::TypeAlias(it) => roots(&it.name, &mut names),
        Stmt::Expr(it) if it.value.as_call_expr().is_some_and(|it| it.func.is_attribute_expr()) => {
            roots(&it.value, &mut names)
        }
        _ => {}
    }
    names
}

pub fn imports_of(statement: &Stmt) -> Vec<Import> {
    let import = |level, module: &str, name: Option<&str>, alias: &ast::Alias| {
        let binds_the_top = name.is_none() && alias.asname.is_none();
        let bound =
            alias.asname.as_deref().unwrap_or_else(|| alias.name.split('.').next().unwrap_or_default());
        let (module, name, bound) = (module.to_owned(), name.map(str::to_owned), bound.to_owned());
        Import { level, module, name, bound, binds_the_top, line: 0, is_certain: false, in_function: false }
    };
    match statement {
        Stmt::Import(it) => it.names.iter().map(|alias| import(0, &alias.name, None, alias)).collect(),
        Stmt::ImportFrom(it) => {
            let module = it.module.as_deref().unwrap_or_default();
            it.names.iter().map(|alias| import(it.level, module, Some(&alias.name), alias)).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> Collector<'a> {
    fn block(&mut self, block: &'a [Stmt], place: &Place<'a>) {
        let mut place = place.clone();
        for statement in block {
            self.statement(statement, &place);
            // What follows a guard clause is as conditional as what is inside it.
            let mut leaves = false;
            if statement.is_if_stmt() || statement.is_try_stmt() {
                let all = std::slice::from_ref(statement);
                super::source::statements(all, &mut |it| leaves |= it.is_return_stmt() || it.is_raise_stmt());
            }
            place.is_certain &= !leaves;
        }
    }

    fn statement(&mut self, statement: &'a Stmt, place: &Place<'a>) {
        let site = self.source.statement_site(statement);
        let class = place.class.as_ref().map(|(_, name)| name.clone());
        let holder = match declared(statement) {
            _ if place.in_function => Holder::Code,
            names if names.is_empty() => Holder::Loading,
            names => Holder::Names { class, names },
        };
        let reading =
            Reading { site: site.clone(), statement: site, holder, is_whole: statement.is_assert_stmt() };
        let guarded = Place { is_certain: false, ..place.clone() };
        match statement {
            Stmt::FunctionDef(function) => self.function(function, reading, place),
            Stmt::ClassDef(class) => self.class(class, reading, place),
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                let (line, &Place { is_certain, in_function, .. }) =
                    (self.source.span(statement).line, place);
                for import in imports_of(statement) {
                    self.symbols.is_open |= import.bound == "*";
                    if !in_function && place.class.is_none() {
                        self.symbols.bound.insert(import.bound.clone());
                    } else if in_function {
                        self.local_imports.push(import.bound.clone());
                    }
                    self.symbols.imports.push(Import { line, is_certain, in_function, ..import });
                }
            }
            Stmt::AnnAssign(it) => {
                let matters =
                    place.class.as_ref().is_some_and(|(class, _)| typing::field_annotations_matter(class));
                let read = [Some(&*it.target), it.value.as_deref(), matters.then_some(&*it.annotation)];
                read.into_iter().flatten().for_each(|it| self.expression(it, &reading, true));
            }
            Stmt::If(it) => {
                let rest = it.elif_else_clauses.iter().map(|it| (it.start(), it.test.as_ref(), &it.body));
                for (start, test, body) in [(it.start(), Some(&*it.test), &it.body)].into_iter().chain(rest) {
                    let site = self.source.site_at(start);
                    let reading = Reading { site: site.clone(), statement: site, ..reading.clone() };
                    test.iter().for_each(|test| self.expression(test, &reading, false));
                    if !test.is_some_and(|test| self.typing.is_type_checking(test)) {
                        self.block(body, &guarded);
                    }
                }
            }
            Stmt::Try(it) => {
                self.block(&it.body, &guarded);
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    let site = self.source.entry(&handler.body).unwrap_or_else(|| reading.site.clone());
                    let reading = Reading { site: site.clone(), statement: site, ..reading.clone() };
                    handler.type_.iter().for_each(|kind| self.expression(kind, &reading, true));
                    self.block(&handler.body, &guarded);
                }
                [&it.orelse, &it.finalbody].into_iter().for_each(|block| self.block(block, &guarded));
            }
            Stmt::Assert(it) => self.expression(&it.test, &reading, false),
            _ => {
                let is_active = statement.is_raise_stmt() || !place.in_function;
                children(statement.into(), &mut |it| self.expression(it, &reading, is_active));
                let blocks: Vec<&'a [Stmt]> = match statement {
                    Stmt::For(it) => vec![&it.body, &it.orelse],
                    Stmt::While(it) => vec![&it.body, &it.orelse],
                    Stmt::With(it) => vec![&it.body],
                    Stmt::Match(it) => it.cases.iter().map(|case| &case.body[..]).collect(),
                    _ => Vec::new(),
                };
                blocks.into_iter().for_each(|block| self.block(block, &guarded));
            }
        }
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef, mut reading: Reading, place: &Place<'a>) {
        let Some(entry) = self.source.entry(&function.body) else { return };
        if !place.in_function {
            reading.holder = Holder::Signature(entry.clone());
            let owner = place.class.as_ref().map(|(_, name)| name);
            match self.symbols.classes.iter_mut().rfind(|class| Some(&class.name) == owner) {
                Some(class) => class.methods.push((function.name.to_string(), entry)),
                None => self.symbols.functions.push((function.name.to_string(), entry)),
            }
        }
        let annotations =
            function.parameters.iter().filter_map(|it| it.annotation()).chain(function.returns.as_deref());
        let are_read = typing::function_annotations_matter(function) && !self.typing.is_overload(function);
        let header = (function.decorator_list.iter().map(|it| &it.expression))
            .chain(function.parameters.iter().filter_map(|it| it.default()))
            .chain(annotations.filter(|_| are_read));
        header.for_each(|it| self.expression(it, &reading, true));

        let mut own = Bindings::default();
        own.visit_body(&function.body);
        own.names.extend(function.parameters.iter().map(|it| it.name().as_str()));
        self.symbols.bound.extend(own.globals.iter().map(|name| (*name).to_owned()));
        self.locals.push(&own.names - &own.globals);
        let imported = self.local_imports.len();
        self.block(&function.body, &Place { in_function: true, is_certain: place.is_certain, class: None });
        self.local_imports.truncate(imported);
        self.locals.pop();
    }

    fn class(&mut self, class: &'a ast::StmtClassDef, mut reading: Reading, place: &Place<'a>) {
        let name = place
            .class
            .as_ref()
            .map_or(class.name.to_string(), |(_, outer)| format!("{outer}.{}", class.name));
        if !place.in_function {
            reading.holder = Holder::Class(name.clone());
            let bases =
                typing::telling_bases(class).map(|base| dotted(map_subscript(base)).unwrap_or_default());
            let has_machinery = typing::has_own_machinery(class);
            self.symbols.classes.push(Class {
                name: name.clone(),
                bases: bases.collect(),
                has_machinery,
                methods: Vec::new(),
            });
        }
        let header = class.decorator_list.iter().map(|it| &it.expression).chain(class.bases());
        header
            .chain(class.keywords().iter().map(|it| &it.value))
            .for_each(|it| self.expression(it, &reading, true));
        self.block(&class.body, &Place { class: Some((class, name)), ..place.clone() });
    }

    fn note(&mut self, name: &str, owner: Owner, at: &Expr, reading: &Reading, is_active: bool) {
        self.symbols.is_open |=
            OPENERS.contains(&name) && (name != "modules" || owner == Owner::Object(Some("sys".into())));
        let Reading { site, statement, holder, .. } = reading.clone();
        let (name, span) = (name.to_owned(), self.source.span(at));
        let is_imported_locally = owner == Owner::Module && self.local_imports.contains(&name);
        self.symbols.uses.push(Use {
            name,
            owner,
            site,
            statement,
            span,
            holder,
            is_active,
            is_imported_locally,
        });
    }

    fn expression(&mut self, expression: &'a Expr, reading: &Reading, is_active: bool) {
        let mut own = HashSet::new();
        let mut bind = |generators: &'a [ast::Comprehension]| {
            let mut targets = Bindings::default();
            generators.iter().for_each(|generator| targets.visit_expr(&generator.target));
            own = targets.names;
        };
        match expression {
            Expr::Name(name)
                if name.ctx.is_load() && !self.locals.iter().any(|it| it.contains(name.id.as_str())) =>
            {
                self.note(&name.id, Owner::Module, expression, reading, is_active);
            }
            Expr::Attribute(it) => {
                let object = dotted(&it.value);
                self.symbols.changes_import_path |= &it.attr == "path" && object.as_deref() == Some("sys");
                if it.ctx.is_load() {
                    self.note(&it.attr, Owner::Object(object), expression, reading, is_active);
                }
            }
            Expr::Call(call) if last_name(&call.func) == "getattr" => {
                if let [object, Expr::StringLiteral(name), ..] = &call.arguments.args[..] {
                    self.note(
                        name.value.to_str(),
                        Owner::Object(dotted(object)),
                        expression,
                        reading,
                        is_active,
                    );
                }
            }
            Expr::ListComp(it) => bind(&it.generators),
            Expr::SetComp(it) => bind(&it.generators),
            Expr::DictComp(it) => bind(&it.generators),
            Expr::Generator(it) => bind(&it.generators),
            Expr::Lambda(it) => {
                own.extend(it.parameters.iter().flat_map(|it| it.iter()).map(|it| it.name().as_str()))
            }
            _ => {}
        }
        let is_active = match expression {
            Expr::Call(call) => {
                !matches!(last_name(&call.func), "isinstance" | "issubclass" | "cast" | "hasattr")
            }
            Expr::Compare(_) => false,
            _ => is_active,
        };
        self.locals.push(own);
        standings(expression, &mut |child, standing| {
            let reads = || any_over_expr(child, Expr::is_name_expr);
            if standing.skippable.is_some() && !reading.is_whole && reads() {
                let holder = if standing.is_deferred { Holder::Code } else { reading.holder.clone() };
                let site = self.source.site(Probe::Part, child);
                self.expression(child, &Reading { site, holder, ..reading.clone() }, is_active);
            } else {
                self.expression(child, reading, is_active);
            }
        });
        self.locals.pop();
    }
}
