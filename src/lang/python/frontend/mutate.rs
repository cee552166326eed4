//! Makes a changed statement wrong in the small ways that people do.

use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use super::lower::Origin;
use super::source::{Source, children, dotted, last_name};
use crate::analysis::rules::mutants::Call;
use crate::lang::python::NAME;
use crate::model::{Activation, Mutant, Mutation};

struct Mutator<'a> {
    source: &'a Source,
    activation: Activation,
    mutants: Vec<Mutant>,
}

/// An operator as it is written between two operands.
struct Infix<'a> {
    whole: TextRange,
    left: &'a Expr,
    operator: &'a str,
    right: &'a Expr,
}

pub fn mutants(source: &Source, origin: &Origin, activation: Activation) -> Vec<Mutant> {
    let mut mutator = Mutator { source, activation, mutants: Vec::new() };
    match origin.statement {
        Some(Stmt::ClassDef(_) | Stmt::Assert(_) | Stmt::TypeAlias(_)) => {}
        Some(Stmt::FunctionDef(function)) => {
            for default in
                function.parameters.iter_non_variadic_params().filter_map(|parameter| parameter.default())
            {
                mutator.value(default);
            }
        }
        // An error's wording is held to no assertion; that it is raised, is.
        Some(Stmt::Raise(raise)) => mutator.remove(raise.range()),
        _ => mutator.statement(origin),
    }
    mutator.mutants
}

fn as_call(expression: &Expr) -> Option<Call<'_>> {
    let callee = &expression.as_call_expr()?.func;
    let owner = callee
        .as_attribute_expr()
        .map(|attribute| dotted(&attribute.value).unwrap_or_else(|| last_name(&attribute.value).to_owned()));
    let owners = owner.iter().flat_map(|owner| owner.split('.')).map(str::to_owned).collect();
    Some(Call { language: NAME, owners, function: last_name(callee) })
}

fn is_exempt(expression: &Expr) -> bool {
    as_call(expression).is_some_and(|call| call.is_logging() || call.is_for_tools())
}

fn other_operator(operator: Operator) -> Option<&'static str> {
    Some(match operator {
        Operator::Add => "-",
        Operator::Sub => "+",
        Operator::Mult => "/",
        Operator::Div | Operator::FloorDiv | Operator::Pow => "*",
        Operator::Mod => "//",
        Operator::BitAnd => "|",
        Operator::BitOr | Operator::BitXor => "&",
        Operator::LShift => ">>",
        Operator::RShift => "<<",
        Operator::MatMult => return None,
    })
}

/// The comparison that differs from this one only where both sides are equal.
fn other_boundary(operator: CmpOp) -> Option<CmpOp> {
    match operator {
        CmpOp::Lt => Some(CmpOp::LtE),
        CmpOp::LtE => Some(CmpOp::Lt),
        CmpOp::Gt => Some(CmpOp::GtE),
        CmpOp::GtE => Some(CmpOp::Gt),
        _ => None,
    }
}

impl Mutator<'_> {
    fn add(&mut self, range: TextRange, mutation: Mutation) {
        self.mutants.push(Mutant {
            file: self.source.path.to_string(),
            span: self.source.span(range),
            original: self.source.slice(range).to_owned(),
            mutation,
            activation: self.activation,
            rest_of_line: Default::default(),
            is_styling: false,
        });
    }

    fn replace(&mut self, expression: &Expr, replacement: impl Into<String>) {
        self.add(expression.range(), Mutation::Expression(replacement.into()));
    }

    fn remove(&mut self, statement: TextRange) {
        self.add(statement, Mutation::Statement("pass".to_owned()));
    }

    /// Replaces an operator. `mutation` says whether the whole is an expression or a statement.
    fn swap(&mut self, infix: Infix, other: &str, mutation: fn(String) -> Mutation) {
        let Infix { whole, left, operator, right } = infix;
        let between = self.source.slice(TextRange::new(left.end(), right.start()));
        if between.contains(operator) && !between.contains('#') {
            let before = self.source.slice(TextRange::new(whole.start(), left.end()));
            let after = self.source.slice(TextRange::new(right.start(), whole.end()));
            self.add(whole, mutation(format!("{before}{}{after}", between.replacen(operator, other, 1))));
        }
    }

    /// Mutates a statement or a clause as a whole, then its expressions, then the value that it gives.
    fn statement(&mut self, origin: &Origin) {
        if let Some(statement) = origin.statement {
            self.effect(statement);
        }
        let annotated = origin.statement.and_then(Stmt::as_ann_assign_stmt);
        let annotation = annotated.map(|assignment| assignment.annotation.range());
        for own in origin.expressions.iter().filter(|own| Some(own.expression.range()) != annotation) {
            if own.standing.is_condition {
                self.condition(own.expression);
            } else {
                self.value(own.expression);
            }
        }
        match origin.statement {
            Some(Stmt::Assign(assignment)) => self.alter(&assignment.value),
            Some(Stmt::AnnAssign(ast::StmtAnnAssign { value: Some(value), .. }))
            | Some(Stmt::Return(ast::StmtReturn { value: Some(value), .. })) => self.alter(value),
            _ => {}
        }
    }

    /// Takes away, or reverses, what a statement does.
    fn effect(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) if !value.is_literal_expr() => {
                self.replace(value, "None");
            }
            Stmt::Expr(ast::StmtExpr { value, .. })
                if (value.is_call_expr() || value.is_await_expr())
                    && !as_call(value).is_some_and(|call| call.is_logging()) =>
            {
                self.remove(statement.range());
            }
            Stmt::AugAssign(ast::StmtAugAssign { target, op, value, .. }) => {
                if let Some(other) = other_operator(*op) {
                    let infix =
                        Infix { whole: statement.range(), left: target, operator: op.as_str(), right: value };
                    self.swap(infix, other, Mutation::Statement);
                }
            }
            _ => {}
        }
    }

    /// Alters a value that is assigned or returned, as it runs.
    fn alter(&mut self, value: &Expr) {
        let is_empty = match value {
            Expr::List(list) => list.is_empty(),
            Expr::Tuple(tuple) => tuple.is_empty(),
            Expr::Dict(dict) => dict.is_empty(),
            _ => false,
        };
        if !value.is_literal_expr() && !is_empty && !is_exempt(value) {
            self.add(value.range(), Mutation::AlteredValue);
        }
    }

    /// A condition that has no mutant of its own kind is negated.
    fn condition(&mut self, test: &Expr) {
        if test.is_literal_expr() || is_left_alone(test) {
            return;
        }
        if !self.by_kind(test) {
            self.replace(test, format!("not ({})", self.source.slice(test)));
        }
        self.operands(test);
    }

    fn value(&mut self, expression: &Expr) {
        if !is_left_alone(expression) {
            self.by_kind(expression);
            self.operands(expression);
        }
    }

    fn operands(&mut self, expression: &Expr) {
        let test = expression.as_if_expr().map(|conditional| conditional.test.range());
        children(expression.into(), &mut |child| {
            if Some(child.range()) == test { self.condition(child) } else { self.value(child) }
        });
    }

    /// Adds the mutants of an operator or a literal. Returns whether the expression is of such a kind.
    fn by_kind(&mut self, expression: &Expr) -> bool {
        let whole = expression.range();
        let text = self.source.slice(expression);
        match expression {
            Expr::BinOp(ast::ExprBinOp { left, op, right, .. })
                if !left.is_string_literal_expr() && !right.is_string_literal_expr() =>
            {
                if let Some(other) = other_operator(*op) {
                    self.swap(
                        Infix { whole, left, operator: op.as_str(), right },
                        other,
                        Mutation::Expression,
                    );
                }
            }
            Expr::BoolOp(ast::ExprBoolOp { op, values, .. }) => {
                let infix = Infix { whole, left: &values[0], operator: op.as_str(), right: &values[1] };
                self.swap(infix, if op.is_and() { "or" } else { "and" }, Mutation::Expression);
            }
            Expr::Compare(comparison) => self.comparison(comparison),
            Expr::UnaryOp(ast::ExprUnaryOp { op, operand, .. })
                if *op == UnaryOp::Not || (*op == UnaryOp::USub && !operand.is_literal_expr()) =>
            {
                self.replace(expression, self.source.slice(&**operand));
            }
            Expr::BooleanLiteral(literal) => {
                self.replace(expression, if literal.value { "False" } else { "True" })
            }
            Expr::NumberLiteral(literal) => {
                let next = literal.value.as_int().and_then(|number| number.as_u64()?.checked_add(1));
                self.replace(
                    expression,
                    next.map_or_else(|| format!("({text} + 1)"), |next| next.to_string()),
                );
            }
            Expr::StringLiteral(_) => self.replace(expression, format!("{text} \"X\"")),
            _ => return false,
        }
        true
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare) {
        let lefts = [&*comparison.left].into_iter().chain(&comparison.comparators);
        for ((left, right), operator) in lefts.zip(&comparison.comparators).zip(&comparison.ops) {
            for other in other_boundary(*operator).into_iter().chain([operator.negate()]) {
                let infix = Infix { whole: comparison.range(), left, operator: operator.as_str(), right };
                self.swap(infix, other.as_str(), Mutation::Expression);
            }
        }
    }
}

fn is_left_alone(expression: &Expr) -> bool {
    is_exempt(expression) || matches!(expression, Expr::FString(_) | Expr::TString(_))
}
