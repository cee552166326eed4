//! The base's code that depends on a statement at module level or in a class's body.

use ruff_python_ast::Stmt;

use super::{Changed, class_of};
use crate::analysis::compare::Difference;
use crate::analysis::outline::Shape;
use crate::analysis::rules::reach::Facts;
use crate::lang::python::frontend::symbols::declared;
use crate::lang::python::frontend::usage::Usage;
use crate::model::{Reach, Side, Site};

impl Facts for Changed<'_> {
    fn reach_at_load(&self, difference: Difference) -> Reach {
        let (side, node) = difference.node();
        let outline = self.compared.on(side);
        let file = self.path(Side::Base);
        let names = self.names_bound_by(difference);
        let mut usage = Usage::new(self.index, Side::Base);
        if let Some(outermost_class) = outline.ancestors(node).filter_map(|outer| outer.name.as_ref()).last()
        {
            for name in &names {
                usage.member(file, &class_of(outline, node), name);
            }
            usage.instance(file, outermost_class);
        } else if names.is_empty() || names.iter().any(|name| !self.symbols[side].bound.contains(name)) {
            // It acts on the whole process as the file loads.
            usage.entered(&Site::load(file));
        } else {
            for name in &names {
                usage.name(file, name);
            }
        }
        usage.into_reach()
    }

    fn callers_of_new_method(&self, node: usize) -> Option<Reach> {
        let Stmt::FunctionDef(method) = self.statement(Side::Candidate, node)? else { return None };
        let outline = &self.compared.candidate;
        // Any other decorator may hand the method to something that calls it by no name.
        let is_plain = method.decorator_list.iter().all(|decorator| {
            let name = decorator.expression.as_name_expr();
            name.is_some_and(|name| matches!(name.id.as_str(), "staticmethod" | "classmethod" | "property"))
        });
        (is_plain && outline.nodes[outline.nodes[node].parent].shape == Shape::Class).then(|| {
            let mut usage = Usage::new(self.index, Side::Base);
            usage.member(self.path(Side::Base), &class_of(outline, node), &method.name);
            usage.into_reach()
        })
    }

    fn reaches_only_its_readers(&self, node: usize) -> bool {
        matches!(
            self.statement(Side::Candidate, node),
            Some(Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) | Stmt::TypeAlias(_))
        )
    }
}

impl Changed<'_> {
    /// What a statement assigns, imports or defines. A renamed definition has both its names.
    fn names_bound_by(&self, difference: Difference) -> Vec<String> {
        let (side, node) = difference.node();
        let mut names = self.statement(side, node).map_or(Vec::new(), declared);
        names.extend(self.imports_at(side, node).into_iter().map(|import| import.bound));
        names.extend(self.compared.on(side).nodes[node].name.clone());
        names.extend(difference.base().and_then(|base| self.compared.base.nodes[base].name.clone()));
        names
    }
}
