//! What a changed `def` means to its callers.

use ruff_python_ast::Stmt;

use super::Changed;
use crate::analysis::compare::Edit;
use crate::analysis::rules::signatures::Facts;
use crate::lang::python::frontend::typing;

impl Facts for Changed<'_> {
    fn function_name(&self, node: usize) -> String {
        self.compared.candidate.qualified_name(node)
    }

    fn is_placeholder(&self, node: usize) -> bool {
        let origin = &self.origins.candidate[node];
        let function = origin.statement.and_then(Stmt::as_function_def_stmt);
        function.is_some_and(|function| typing::is_placeholder(function, origin.class))
    }

    fn keeps_its_signature(&self, edit: Edit) -> bool {
        self.behaves_as_before(edit)
    }
}
