//! Makes a changed statement wrong in the small ways that people do.

use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use super::lower::Origin;
use super::source::{Source, children, dotted, last_name};
use crate::model::{Activation, Mutant, Mutation};

const LOG_METHODS: [&str; 9] =
    ["debug", "info", "warning", "warn", "error", "exception", "critical", "log", "isEnabledFor"];

struct Mutator<'a> {
    source: &'a Source,
    at_load: bool,
    mutants: Vec<Mutant>,
}

pub fn mutants(source: &Source, origin: &Origin, at_load: bool) -> Vec<Mutant> {
    let mut mutator = Mutator { source, at_load, mutants: Vec::new() };
    match origin.statement {
        Some(Stmt::ClassDef(_) | Stmt::Assert(_) | Stmt::TypeAlias(_)) => return Vec::new(),
        Some(Stmt::FunctionDef(function)) => {
            let defaults = function.parameters.iter_non_variadic_params().filter_map(|it| it.default());
            defaults.for_each(|default| mutator.expression(default, false));
            return mutator.mutants;
        }
        // An error's wording is held to no assertion; that it is raised, is.
        Some(raise @ Stmt::Raise(_)) => {
            mutator.add(raise.range(), "pass".to_owned(), true);
            return mutator.mutants;
        }
        Some(Stmt::Return(ast::StmtReturn { value: Some(value), .. })) if !value.is_literal_expr() => {
            mutator.add(value.range(), "None".to_owned(), false);
        }
        Some(Stmt::Expr(it))
            if (it.value.is_call_expr() || it.value.is_await_expr()) && !is_logging(&it.value) =>
        {
            mutator.add(it.range(), "pass".to_owned(), true);
        }
        Some(whole @ Stmt::AugAssign(it)) => {
            if let Some(other) = other_operator(it.op) {
                mutator.swap(whole.range(), &it.target, &it.value, (it.op.as_str(), other), true);
            }
        }
        _ => {}
    }
    let annotation = origin.statement.and_then(Stmt::as_ann_assign_stmt).map(|it| it.annotation.range());
    for own in origin.expressions.iter().filter(|own| Some(own.expression.range()) != annotation) {
        mutator.expression(own.expression, own.standing.is_condition);
    }
    match origin.statement {
        Some(Stmt::Assign(it)) => mutator.alter(&it.value),
        Some(Stmt::AnnAssign(ast::StmtAnnAssign { value: Some(value), .. }))
        | Some(Stmt::Return(ast::StmtReturn { value: Some(value), .. })) => mutator.alter(value),
        _ => {}
    }
    mutator.mutants
}

fn is_exempt(expression: &Expr) -> bool {
    let is_for_tools = |call: &ast::ExprCall| matches!(last_name(&call.func), "cast" | "TypeVar" | "warn");
    is_logging(expression) || expression.as_call_expr().is_some_and(is_for_tools)
}

fn is_logging(expression: &Expr) -> bool {
    let Expr::Call(call) = expression else { return false };
    let owner = call
        .func
        .as_attribute_expr()
        .map(|it| dotted(&it.value).unwrap_or_else(|| last_name(&it.value).to_owned()));
    // By whole words: a catalog or a dialog is no log.
    let is_log = |word: &str| matches!(word, "log" | "logging" | "structlog") || word.ends_with("logger");
    let is_logger = owner.is_some_and(|owner| owner.to_lowercase().split(['.', '_']).any(is_log));
    matches!(last_name(&call.func), "getLogger" | "get_logger")
        || is_logger && LOG_METHODS.contains(&last_name(&call.func))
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

impl Mutator<'_> {
    fn add(&mut self, range: TextRange, replacement: String, is_statement: bool) {
        let mutation =
            if is_statement { Mutation::Statement(replacement) } else { Mutation::Expression(replacement) };
        self.mutants.push(self.mutant(range, mutation));
    }

    fn mutant(&self, range: TextRange, mutation: Mutation) -> Mutant {
        let (file, original) = (self.source.path.to_string(), self.source.slice(range).to_owned());
        let activation = if self.at_load { Activation::BeforeLoading } else { Activation::BetweenTests };
        Mutant { file, span: self.source.span(range), original, mutation, activation }
    }

    /// For a value that is assigned or returned.
    fn alter(&mut self, value: &Expr) {
        let is_empty = match value {
            Expr::List(it) => it.is_empty(),
            Expr::Tuple(it) => it.is_empty(),
            Expr::Dict(it) => it.is_empty(),
            _ => false,
        };
        if !value.is_literal_expr() && !is_empty && !is_exempt(value) {
            self.mutants.push(self.mutant(value.range(), Mutation::AlteredValue));
        }
    }

    /// Replaces the operator that stands between two operands.
    fn swap(
        &mut self,
        whole: TextRange,
        left: &Expr,
        right: &Expr,
        (old, new): (&str, &str),
        is_statement: bool,
    ) {
        let between = self.source.slice(TextRange::new(left.end(), right.start()));
        if between.contains(old) && !between.contains('#') {
            let before = self.source.slice(TextRange::new(whole.start(), left.end()));
            let after = self.source.slice(TextRange::new(right.start(), whole.end()));
            self.add(whole, format!("{before}{}{after}", between.replacen(old, new, 1)), is_statement);
        }
    }

    fn expression(&mut self, expression: &Expr, is_condition: bool) {
        let (range, text) = (expression.range(), self.source.slice(expression));
        match expression {
            _ if is_exempt(expression) || (is_condition && expression.is_literal_expr()) => return,
            Expr::FString(_) | Expr::TString(_) => return,
            Expr::BinOp(it) if !it.left.is_string_literal_expr() && !it.right.is_string_literal_expr() => {
                if let Some(other) = other_operator(it.op) {
                    self.swap(range, &it.left, &it.right, (it.op.as_str(), other), false);
                }
            }
            Expr::BoolOp(it) => {
                let operators = if it.op.is_and() { ("and", "or") } else { ("or", "and") };
                self.swap(range, &it.values[0], &it.values[1], operators, false);
            }
            Expr::Compare(it) => {
                let lefts = [&*it.left].into_iter().chain(&it.comparators);
                for ((left, right), operator) in lefts.zip(&it.comparators).zip(&it.ops) {
                    let boundary = match operator {
                        CmpOp::Lt => Some(CmpOp::LtE),
                        CmpOp::LtE => Some(CmpOp::Lt),
                        CmpOp::Gt => Some(CmpOp::GtE),
                        CmpOp::GtE => Some(CmpOp::Gt),
                        _ => None,
                    };
                    for other in boundary.into_iter().chain([operator.negate()]) {
                        self.swap(range, left, right, (operator.as_str(), other.as_str()), false);
                    }
                }
            }
            Expr::UnaryOp(it)
                if it.op == UnaryOp::Not || (it.op == UnaryOp::USub && !it.operand.is_literal_expr()) =>
            {
                self.add(range, self.source.slice(&*it.operand).to_owned(), false);
            }
            Expr::BooleanLiteral(it) => {
                self.add(range, if it.value { "False" } else { "True" }.to_owned(), false)
            }
            Expr::NumberLiteral(it) => {
                let next = it.value.as_int().and_then(|it| it.as_u64()?.checked_add(1));
                self.add(range, next.map_or_else(|| format!("({text} + 1)"), |next| next.to_string()), false);
            }
            Expr::StringLiteral(_) => self.add(range, format!("{text} \"X\""), false),
            _ if is_condition => self.add(range, format!("not ({text})"), false),
            _ => {}
        }
        let test = expression.as_if_expr().map(|it| it.test.range());
        children(expression.into(), &mut |child| self.expression(child, Some(child.range()) == test));
    }
}
