//! Walks an expression for the names and attributes that it reads.

use ruff_python_ast::Expr;
use ruff_python_ast::helpers::any_over_expr;

use super::bindings::Bindings;
use super::collect::Collector;
use super::{Access, Holder, Owner, Use};
use crate::lang::python::frontend::parts::standings;
use crate::lang::python::frontend::source::{dotted, last_name};
use crate::model::{Probe, Site};

/// A module that reads one of these may have names, or submodules, that its text does not show.
const OPENERS: [&str; 8] =
    ["globals", "locals", "vars", "exec", "__path__", "meta_path", "global_enum", "_convert_"];

/// These functions look at a class without making an instance of it.
const INSPECTORS: [&str; 4] = ["isinstance", "issubclass", "cast", "hasattr"];

/// The code that reads an expression. Its fields become those of each [`Use`] in the expression.
#[derive(Clone)]
pub struct Reader {
    pub site: Site,
    pub statement: Site,
    pub holder: Holder,
    /// pytest rewrites `assert` statements, which loses the positions of the parts inside them.
    pub in_assertion: bool,
}

impl Reader {
    pub fn new(statement: Site, holder: Holder) -> Self {
        Self { site: statement.clone(), statement, holder, in_assertion: false }
    }
}

/// What may become of a class that an expression names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// It is called, raised or handed on, so it may get an instance.
    Active,
    /// It is only looked at.
    Passive,
}

impl Activity {
    /// Gives the activity of the children of an expression that has this one.
    fn inside(self, expression: &Expr) -> Self {
        match expression {
            Expr::Call(call) if INSPECTORS.contains(&last_name(&call.func)) => Self::Passive,
            Expr::Call(_) => Self::Active,
            Expr::Compare(_) => Self::Passive,
            _ => self,
        }
    }
}

fn opens_the_module(name: &str, owner: &Owner) -> bool {
    let is_of_sys = matches!(owner, Owner::Object(Some(object)) if object == "sys");
    OPENERS.contains(&name) || (is_of_sys && name == "modules")
}

impl<'a> Collector<'a> {
    /// Records a use for each name and attribute that the expression reads, at any depth.
    pub fn read(&mut self, expression: &'a Expr, reader: &Reader, activity: Activity) {
        self.read_as(expression, reader, activity, &Access::Other);
    }

    /// Does the same for an expression of which it is known what becomes of its value.
    pub fn read_as(&mut self, expression: &'a Expr, reader: &Reader, activity: Activity, access: &Access) {
        if let Expr::Attribute(attribute) = expression
            && &attribute.attr == "path"
            && dotted(&attribute.value).as_deref() == Some("sys")
        {
            self.symbols.changes_import_path = true;
        }
        if let Some((name, owner)) = self.name_read_by(expression) {
            self.symbols.is_open |= opens_the_module(name, &owner);
            self.symbols.uses.push(Use {
                name: name.to_owned(),
                is_imported_locally: owner == Owner::Module
                    && self.local_imports.iter().any(|local| local == name),
                owner,
                site: reader.site.clone(),
                statement: reader.statement.clone(),
                span: self.source.span(expression),
                holder: reader.holder.clone(),
                access: access.clone(),
                is_active: activity == Activity::Active,
            });
        }

        let activity = activity.inside(expression);
        self.locals.push(Bindings::of_expression(expression).names);
        standings(expression, &mut |child, standing| {
            let access = access.inside(self.source, expression, child);
            let can_be_probed = standing.skippable.is_some() && !reader.in_assertion;
            if can_be_probed && any_over_expr(child, Expr::is_name_expr) {
                let holder = if standing.is_deferred { Holder::Code } else { reader.holder.clone() };
                let site = self.source.site(Probe::Part, child);
                self.read_as(child, &Reader { site, holder, ..reader.clone() }, activity, &access);
            } else {
                self.read_as(child, reader, activity, &access);
            }
        });
        self.locals.pop();
    }

    /// Gives the name that the expression itself looks up, unless that is a local variable.
    fn name_read_by(&self, expression: &'a Expr) -> Option<(&'a str, Owner)> {
        let is_local = |name: &str| self.locals.iter().any(|names| names.contains(name));
        match expression {
            Expr::Name(name) if name.ctx.is_load() && !is_local(&name.id) => Some((&name.id, Owner::Module)),
            Expr::Attribute(attribute) if attribute.ctx.is_load() => {
                Some((&attribute.attr, Owner::Object(dotted(&attribute.value))))
            }
            Expr::Call(call) if last_name(&call.func) == "getattr" => {
                let [object, Expr::StringLiteral(name), ..] = &call.arguments.args[..] else { return None };
                Some((name.value.to_str(), Owner::Object(dotted(object))))
            }
            _ => None,
        }
    }
}
