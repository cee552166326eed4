//! What the code around a use says about it: whether it runs at all, and whether its failure is expected.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::lang::python::frontend::source::{children, last_name, statements};
use crate::lang::python::frontend::typing::Typing;
use crate::model::UseFault;

/// The nodes that hold the current one, outermost first.
#[derive(Default)]
pub struct Surroundings<'a> {
    pub nodes: Vec<AnyNodeRef<'a>>,
}

fn block_holds(block: &[Stmt], range: TextRange) -> bool {
    block.iter().any(|statement| statement.range().contains_range(range))
}

/// The errors that a broken use raises.
fn errors_of(fault: &UseFault) -> &'static [&'static str] {
    match fault {
        UseFault::Undefined => &["NameError", "UnboundLocalError"],
        UseFault::MissingMember | UseFault::LostMember { .. } => &["AttributeError", "ImportError"],
        UseFault::MissingModule => &["ImportError", "ModuleNotFoundError"],
        UseFault::ReadOnly => &["AttributeError", "FrozenInstanceError"],
        UseFault::NotAwaited | UseFault::NotCalled => &[],
        _ => &["TypeError"],
    }
}

impl<'a> Surroundings<'a> {
    pub fn parent(&self) -> Option<AnyNodeRef<'a>> {
        self.nodes.last().copied()
    }

    fn function(&self) -> Option<&'a ast::StmtFunctionDef> {
        self.nodes.iter().rev().find_map(|node| match node {
            AnyNodeRef::StmtFunctionDef(function) => Some(*function),
            _ => None,
        })
    }

    pub fn class(&self) -> Option<&'a ast::StmtClassDef> {
        self.nodes.iter().rev().find_map(|node| match node {
            AnyNodeRef::StmtClassDef(class) => Some(*class),
            _ => None,
        })
    }

    pub fn is_in_function(&self) -> bool {
        self.function().is_some()
    }

    /// Whether the function around the current node has an expression that fits.
    pub fn function_has(&self, fits: &dyn Fn(&Expr) -> bool) -> bool {
        let mut has_one = false;
        statements(self.function().map_or(&[], |function| &function.body[..]), &mut |statement| {
            children(statement.into(), &mut |expression| has_one |= any_over_expr(expression, fits));
        });
        has_one
    }

    /// Whether only a type checker reads the code at `range`.
    pub fn is_for_type_checkers(&self, range: TextRange, typing: &Typing) -> bool {
        self.nodes.iter().any(|node| match node {
            AnyNodeRef::StmtIf(branch) => {
                typing.is_type_checking(&branch.test) && block_holds(&branch.body, range)
            }
            AnyNodeRef::StmtAnnAssign(assign) => {
                self.is_in_function() && assign.annotation.range().contains_range(range)
            }
            AnyNodeRef::StmtTypeAlias(_) | AnyNodeRef::TypeParams(_) => true,
            _ => false,
        })
    }

    pub fn is_in_annotation(&self, range: TextRange) -> bool {
        let mut annotations = self.nodes.iter().filter_map(|node| match node {
            AnyNodeRef::Parameter(parameter) => parameter.annotation.as_deref(),
            AnyNodeRef::StmtFunctionDef(function) => function.returns.as_deref(),
            AnyNodeRef::StmtAnnAssign(assign) => Some(&*assign.annotation),
            _ => None,
        });
        annotations.any(|annotation| annotation.range().contains_range(range))
    }

    /// Whether the code names the very error that the fault raises, in an `except` or a `with` around it.
    pub fn expects(&self, fault: &UseFault, range: TextRange) -> bool {
        let names_it =
            |caught: &Expr| any_over_expr(caught, |name| errors_of(fault).contains(&last_name(name)));
        self.nodes.iter().any(|node| match node {
            AnyNodeRef::StmtTry(attempt) if block_holds(&attempt.body, range) => {
                let mut handlers = attempt.handlers.iter();
                handlers.any(|ast::ExceptHandler::ExceptHandler(handler)| {
                    handler.type_.as_deref().is_some_and(names_it)
                })
            }
            AnyNodeRef::StmtWith(with) if block_holds(&with.body, range) => {
                with.items.iter().any(|item| names_it(&item.context_expr))
            }
            _ => false,
        })
    }

    /// Where to report the code at `range`. A decorator or a return annotation lies outside the header of its
    /// definition, so the definition's name stands for it.
    pub fn anchor(&self, range: TextRange) -> TextRange {
        match self.nodes.iter().rev().find(|node| node.is_statement()) {
            Some(AnyNodeRef::StmtFunctionDef(function))
                if !function.parameters.range().contains_range(range) =>
            {
                function.name.range()
            }
            Some(AnyNodeRef::StmtClassDef(class)) => class.name.range(),
            _ => range,
        }
    }
}
