//! What a Python module is sure to do as it loads, for the search for import cycles.

use std::collections::HashMap;

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::analysis::rules::broken_uses::cycles::Step;
use crate::lang::python::frontend::index::{Index, Module, stem_of};
use crate::lang::python::frontend::source::{Source, children, dotted, statements};
use crate::lang::python::frontend::symbols::{Import, imports_of};
use crate::model::{Side, paths};

pub fn steps(index: &Index, side: Side, file: &str) -> Vec<Step> {
    let Some(source) = file.ends_with(".py").then(|| index.source(side, file)).flatten() else {
        return Vec::new();
    };
    let mut loader = Loader { index, side, source: &source, modules: HashMap::new(), steps: Vec::new() };
    source.module.body.iter().for_each(|statement| loader.statement(statement));
    loader.steps
}

/// A package loads before the modules in it.
pub fn way_in(index: &Index, side: Side, file: &str) -> Vec<String> {
    let packages = paths::folders(stem_of(file)).map(|folder| paths::join(folder, "__init__.py"));
    let mut files = vec![file.to_owned()];
    files.extend(packages.take_while(|package| index.project.has(side, package)));
    files.reverse();
    files
}

struct Loader<'a> {
    index: &'a Index<'a>,
    side: Side,
    source: &'a Source,
    /// The project's modules that the file has imported so far, by the dotted names that it has for them.
    modules: HashMap<String, String>,
    steps: Vec<Step>,
}

impl Loader<'_> {
    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                imports_of(statement).iter().for_each(|import| self.import(import, statement.range()));
            }
            Stmt::FunctionDef(function) => {
                let decorators = function.decorator_list.iter().map(|decorator| &decorator.expression);
                let defaults = function.parameters.iter().filter_map(|parameter| parameter.default());
                decorators.chain(defaults).for_each(|value| self.read(value, function.name.range()));
            }
            Stmt::ClassDef(class) => {
                let decorators = class.decorator_list.iter().map(|decorator| &decorator.expression);
                decorators.chain(class.bases()).for_each(|value| self.read(value, class.name.range()));
                class.body.iter().for_each(|member| self.read_value(member));
            }
            _ => self.read_value(statement),
        }
        self.define(statement);
    }

    fn read_value(&mut self, statement: &Stmt) {
        let value = match statement {
            Stmt::Assign(assign) => Some(&*assign.value),
            Stmt::AnnAssign(assign) => assign.value.as_deref(),
            Stmt::Expr(expression) => Some(&*expression.value),
            _ => None,
        };
        value.into_iter().for_each(|value| self.read(value, statement.range()));
    }

    /// What a branch or a `try` may bind counts as bound, and what it may import as not imported.
    fn define(&mut self, statement: &Stmt) {
        let mut names = bound_by(statement);
        if statement.is_if_stmt() || statement.is_try_stmt() {
            statements(std::slice::from_ref(statement), &mut |inner| names.extend(bound_by(inner)));
        }
        self.steps.extend(names.into_iter().map(|name| Step::Define { name }));
    }

    /// Loads the module at a path such as `shop/pricing`, and returns its file, if the project has one.
    fn load(&mut self, stem: &str) -> Option<String> {
        let Some(Module::File(file)) = self.index.locate(self.side, stem) else { return None };
        let way_in = way_in(self.index, self.side, &file).into_iter();
        self.steps.extend(way_in.filter(|file| **file != *self.source.path).map(|file| Step::Load { file }));
        Some(file)
    }

    fn import(&mut self, import: &Import, place: TextRange) {
        let [stem] = &self.index.stems(self.side, &self.source.path, import)[..] else { return };
        let file = self.load(stem);
        let Some(name) = &import.name else {
            let known_as = if import.binds_the_top { &import.module } else { &import.bound };
            self.modules.extend(file.map(|file| (known_as.clone(), file)));
            return;
        };
        // A name that a package lacks so far is looked for among its modules.
        if let Some(submodule) = self.load(&paths::join(stem, name)) {
            self.modules.insert(import.bound.clone(), submodule);
        } else if let Some(file) = file {
            self.take(file, name, place);
        }
    }

    fn take(&mut self, file: String, name: &str, place: TextRange) {
        if file != *self.source.path {
            self.steps.push(Step::Take { file, name: name.to_owned(), span: self.source.span(place) });
        }
    }

    /// Takes each member of a module that the expression is sure to read.
    fn read(&mut self, expression: &Expr, place: TextRange) {
        match expression {
            Expr::Lambda(_) | Expr::Generator(_) | Expr::If(_) | Expr::BoolOp(_) => return,
            Expr::Attribute(attribute) => {
                if let Some(file) = dotted(&attribute.value).and_then(|module| self.modules.get(&module)) {
                    self.take(file.clone(), &attribute.attr, place);
                }
            }
            _ => {}
        }
        children(expression.into(), &mut |child| self.read(child, place));
    }
}

/// The names that a statement itself binds.
fn bound_by(statement: &Stmt) -> Vec<String> {
    fn names_in(target: &Expr, names: &mut Vec<String>) {
        match target {
            Expr::Name(name) => names.push(name.id.to_string()),
            Expr::Tuple(_) | Expr::List(_) => children(target.into(), &mut |item| names_in(item, names)),
            _ => {}
        }
    }
    let mut names = Vec::from_iter(imports_of(statement).into_iter().map(|import| import.bound));
    match statement {
        Stmt::FunctionDef(function) => names.push(function.name.to_string()),
        Stmt::ClassDef(class) => names.push(class.name.to_string()),
        Stmt::Assign(assign) => assign.targets.iter().for_each(|target| names_in(target, &mut names)),
        Stmt::AnnAssign(assign) if assign.value.is_some() => names_in(&assign.target, &mut names),
        _ => {}
    }
    names
}
