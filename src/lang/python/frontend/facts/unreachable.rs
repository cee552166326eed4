//! The members of the project's enums.

use ruff_python_ast::{self as ast, Stmt};

use super::Changed;
use crate::analysis::rules::unreachable::Facts;
use crate::lang::python::frontend::source::{Source, last_name};
use crate::lang::python::frontend::symbols::declared;
use crate::model::Side;

impl Facts for Changed<'_> {
    fn members_of_enum(&self, side: Side, name: &str) -> Option<Vec<String>> {
        let name = name.rsplit('.').next()?;
        if let Some(class) = class_named(&self.sources[side], name) {
            return members(class);
        }
        // An imported class is known by its name, as long as the project has no other of that name.
        let files = self.index.mentioning(side, name).into_iter();
        let homes = files.filter(|(_, symbols)| symbols.bound.contains(name));
        let sources = homes.filter_map(|(path, _)| self.index.source(side, path));
        let mut classes = sources.filter_map(|source| Some(members(class_named(&source, name)?)));
        let only = classes.next()?;
        if classes.next().is_some() { None } else { only }
    }
}

fn class_named<'a>(source: &'a Source, name: &str) -> Option<&'a ast::StmtClassDef> {
    source.module.body.iter().filter_map(Stmt::as_class_def_stmt).find(|class| &class.name == name)
}

/// `None` unless the class is an enum. A `Flag` is none here, since its members combine.
fn members(class: &ast::StmtClassDef) -> Option<Vec<String>> {
    if !class.bases().iter().any(|base| last_name(base).ends_with("Enum")) {
        return None;
    }
    let assigned = class.body.iter().filter(|statement| statement.is_assign_stmt()).flat_map(declared);
    Some(assigned.filter(|name| !name.starts_with('_')).collect())
}
