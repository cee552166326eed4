//! Finds the misuses in one file: those of ty's complaints that mean a failure at run time, and the few
//! failures that ty's types show and ty does not report.

mod calls;
mod members;

use std::collections::HashSet;

use ruff_db::parsed::parsed_module;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, PythonVersion, Stmt};
use ruff_text_size::{Ranged, TextRange};
use ty_python_semantic::types::Type;
use ty_python_semantic::{Db, HasType, SemanticModel};

use super::altered::Altered;
use super::classes::Lineage;
use super::database::Database;
use super::definitions::is_self;
use super::surroundings::Surroundings;
use crate::analysis::rules::broken_uses::{Certainty, Misuse};
use crate::lang::python::frontend::source::{Source, last_name, statements};
use crate::lang::python::frontend::symbols::{Owner, Symbols, imports_of};
use crate::lang::python::frontend::typing::Typing;
use crate::model::{BrokenUse, UseFault};

/// Checks the files of one side.
pub struct Checker<'a> {
    pub database: &'a Database,
    pub altered: &'a Altered,
    /// On the base, the candidate's misuses. Where ty cannot tell whether such a use worked, it counts as broken
    /// here too, since an annotation that the change adds reveals a fault and does not make one.
    pub doubted: &'a [Misuse],
}

impl Checker<'_> {
    /// A file that is missing or does not parse has no misuses.
    pub fn misuses(&self, path: &str) -> Vec<Misuse> {
        let database = self.database;
        let Some((file, source)) = database.project_file(path).zip(database.source(path)) else {
            return Vec::new();
        };
        let complaints = database
            .check_file(file)
            .into_iter()
            .filter_map(|diagnostic| Some((diagnostic.id().as_str(), diagnostic.primary_span()?.range()?)));
        let model = SemanticModel::new(database, database.program_file(file));
        let module = parsed_module(database, model.python_file()).load(database);
        let version = model.program().python_version(database);
        let typing = Typing::new(&source);
        let mut walk = Walk {
            checker: self,
            complaints: complaints.collect(),
            model,
            type_checkers_names: type_checkers_names(&source, &typing),
            typing,
            symbols: Symbols::new(&source),
            evaluates_annotations: version < PythonVersion::PY314 && !defers_annotations(&source),
            source: &source,
            surroundings: Surroundings::default(),
            misuses: Vec::new(),
        };
        walk.visit_body(module.suite());
        walk.misuses
    }
}

/// The names that are imported under `TYPE_CHECKING`. ty finds them, and the interpreter does not.
fn type_checkers_names(source: &Source, typing: &Typing) -> HashSet<String> {
    let branches = source.module.body.iter().filter_map(Stmt::as_if_stmt);
    let hidden = branches.filter(|branch| typing.is_type_checking(&branch.test));
    hidden.flat_map(|branch| &branch.body).flat_map(imports_of).map(|import| import.bound).collect()
}

fn defers_annotations(source: &Source) -> bool {
    let mut imports = source.module.body.iter().flat_map(imports_of);
    imports.any(|import| import.module == "__future__" && import.bound == "annotations")
}

/// One pass over a file's syntax tree.
struct Walk<'a> {
    checker: &'a Checker<'a>,
    /// Each of ty's complaints, as the name of its rule and its place.
    complaints: HashSet<(&'static str, TextRange)>,
    model: SemanticModel<'a>,
    source: &'a Source,
    typing: Typing,
    type_checkers_names: HashSet<String>,
    symbols: Symbols,
    evaluates_annotations: bool,
    surroundings: Surroundings<'a>,
    misuses: Vec<Misuse>,
}

impl<'a> Walk<'a> {
    fn complains(&self, rule: &'static str, node: impl Ranged) -> bool {
        self.complaints.contains(&(rule, node.range()))
    }

    fn type_of(&self, expression: &Expr) -> Option<Type<'a>> {
        expression.inferred_type(&self.model)
    }

    fn lineage_of(&self, expression: &Expr) -> Option<Lineage> {
        // To ty, `self` is a type variable.
        let of = match self.surroundings.class() {
            Some(class) if is_self(expression) => class.inferred_type(&self.model),
            _ => self.type_of(expression),
        };
        Lineage::of_type(self.checker.database, &self.model, of?)
    }

    /// A fault in the use of something that the change altered needs no other explanation.
    fn certainty(&self, name: &str) -> Certainty {
        if self.checker.altered.names.contains(name) {
            Certainty::Certain
        } else {
            Certainty::IfItWorkedBefore
        }
    }

    fn report(&mut self, node: impl Ranged, name: &str, fault: UseFault, certainty: Certainty) {
        let range = node.range();
        let is_evaluated = !self.surroundings.is_for_type_checkers(range, &self.typing)
            && (self.evaluates_annotations || !self.surroundings.is_in_annotation(range));
        if is_evaluated && !self.surroundings.expects(&fault, range) {
            self.misuses.push(Misuse {
                file: self.source.path.to_string(),
                span: self.source.span(self.surroundings.anchor(range)),
                broken: BrokenUse { name: name.to_owned(), fault },
                certainty,
            });
        }
    }

    fn name(&mut self, name: &ast::ExprName) {
        let word = name.id.as_str();
        let is_undefined = if self.complains("unresolved-reference", name) {
            // ty does not count a global that only functions assign.
            !(self.symbols.bound.contains(word) && self.surroundings.is_in_function() && self.is_global(name))
        } else {
            !self.symbols.bound.contains(word)
                && self.type_checkers_names.contains(word)
                && self.is_global(name)
        };
        if is_undefined {
            // A star import or `globals()` may supply any name.
            let is_explained = !self.symbols.is_open || self.checker.altered.lost.contains(word);
            let certainty = if is_explained { Certainty::Certain } else { Certainty::IfItWorkedBefore };
            self.report(name, word, UseFault::Undefined, certainty);
        }
    }

    /// Whether the name is looked up in the module, and not in a function around it.
    fn is_global(&self, name: &ast::ExprName) -> bool {
        let span = self.source.span(name);
        let mut reads = self.symbols.uses.iter().filter(|read| read.span == span);
        reads.any(|read| read.owner == Owner::Module && !read.is_imported_locally)
    }

    /// An import that never resolved may be optional, so only what the change took away counts.
    fn import(&mut self, module: Option<&ast::Identifier>, names: &[ast::Alias]) {
        let lost = &self.checker.altered.lost;
        let is_lost = |name: &ast::Identifier| name.split('.').any(|part| lost.contains(part));
        if let Some(module) =
            module.filter(|module| self.complains("unresolved-import", *module) && is_lost(module))
        {
            self.report(module, module, UseFault::MissingModule, Certainty::Certain);
        }
        let is_plain_import = matches!(self.surroundings.parent(), Some(AnyNodeRef::StmtImport(_)));
        for alias in names {
            let is_unresolved = self.complains("unresolved-import", alias)
                || self.complains("unresolved-import", &alias.name);
            if is_unresolved && is_lost(&alias.name) {
                let fault = if is_plain_import { UseFault::MissingModule } else { UseFault::MissingMember };
                self.report(alias, &alias.name, fault, Certainty::Certain);
            }
        }
    }

    /// A class that could have instances on the base may be made anywhere, even outside the project.
    fn class(&mut self, class: &ast::StmtClassDef) {
        if !self.checker.altered.names.contains(class.name.as_str()) && !self.is_in_changed_class(class) {
            return;
        }
        let class_type = class.inferred_type(&self.model);
        let lineage =
            class_type.and_then(|class| Lineage::of_type(self.checker.database, &self.model, class));
        let Some(lineage) = lineage.filter(|lineage| !lineage.is_abstract_on_purpose()) else { return };
        let methods = lineage.abstract_methods();
        if !methods.is_empty() && !self.has_subclass(&class.name) {
            self.report(
                &class.name,
                &class.name,
                UseFault::Abstract { methods },
                Certainty::IfItWorkedBefore,
            );
        }
    }

    /// Whether the change took a member out of the class, which may have been what made it whole.
    fn is_in_changed_class(&self, class: &ast::StmtClassDef) -> bool {
        self.checker.altered.lost_members.iter().any(|member| member.class == class.name.as_str())
    }

    /// A class that the file builds on may be meant to stay abstract. Its subclasses are checked in its place.
    fn has_subclass(&self, name: &str) -> bool {
        let mut has_one = false;
        statements(&self.source.module.body, &mut |statement| {
            let bases = statement.as_class_def_stmt().map_or(&[][..], ast::StmtClassDef::bases);
            has_one |= bases.iter().any(|base| last_name(base) == name);
        });
        has_one
    }
}

impl<'a> SourceOrderVisitor<'a> for Walk<'a> {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        match node {
            AnyNodeRef::ExprName(name)
                if !name.ctx.is_store() || self.complains("unresolved-reference", name) =>
            {
                self.name(name);
            }
            AnyNodeRef::ExprAttribute(attribute) => self.attribute(attribute),
            AnyNodeRef::ExprCall(call) => self.call(call),
            _ => {}
        }
        self.surroundings.nodes.push(node);
        match node {
            AnyNodeRef::StmtImport(import) => self.import(None, &import.names),
            AnyNodeRef::StmtImportFrom(import) => self.import(import.module.as_ref(), &import.names),
            AnyNodeRef::StmtClassDef(class) => self.class(class),
            _ => {}
        }
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, _: AnyNodeRef<'a>) {
        self.surroundings.nodes.pop();
    }
}
