//! Makes a changed statement wrong in the small ways that people do.

use oxc_ast::ast::{self, Expression, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use oxc_span::{GetSpan, Span};

use super::places;
use super::source::Source;
use crate::model::{Activation, Mutant, Mutation};

const LOG_METHODS: [&str; 7] = ["trace", "debug", "info", "warn", "error", "fatal", "log"];

pub struct Mutator<'s, 'a> {
    source: &'s Source<'a>,
    pub mutants: Vec<Mutant>,
}

fn is_logging(expression: &Expression) -> bool {
    let is_logger = |name: &&str| *name == "console" || name.to_lowercase().contains("log");
    expression.is_call_expression()
        && match &places::chain(expression)[..] {
            ["debug" | "log"] => true,
            [owners @ .., method] => LOG_METHODS.contains(method) && owners.iter().any(is_logger),
            [] => false,
        }
}

fn other_operators(operator: &str) -> &'static [&'static str] {
    match operator {
        "+" => &["-"],
        "-" => &["+"],
        "*" => &["/"],
        "/" | "%" | "**" => &["*"],
        "+=" => &["-="],
        "-=" => &["+="],
        "*=" => &["/="],
        "/=" => &["*="],
        "&" => &["|"],
        "|" | "^" => &["&"],
        "<<" => &[">>"],
        ">>" | ">>>" => &["<<"],
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        "===" => &["!=="],
        "!==" => &["==="],
        "==" => &["!="],
        "!=" => &["=="],
        "&&" => &["||"],
        "||" | "??" => &["&&"],
        _ => &[],
    }
}

impl<'s, 'a> Mutator<'s, 'a> {
    pub fn new(source: &'s Source<'a>) -> Self {
        Self { source, mutants: Vec::new() }
    }

    fn add(&mut self, range: Span, replacement: String, is_statement: bool) {
        let mutation =
            if is_statement { Mutation::Statement(replacement) } else { Mutation::Expression(replacement) };
        self.mutants.push(self.mutant(range, mutation));
    }

    /// Node cannot fork, and only a fresh process is free of what the last mutant left behind.
    fn mutant(&self, range: Span, mutation: Mutation) -> Mutant {
        let (file, original) = (self.source.path.to_string(), self.source.slice(range).to_owned());
        let span = self.source.lines.span(range);
        Mutant { file, span, original, mutation, activation: Activation::BeforeLoading }
    }

    /// For a value that is declared or returned.
    fn alter(&mut self, value: &Expression<'a>) {
        let is_as_written = matches!(
            value.get_inner_expression(),
            Expression::ArrayExpression(_) | Expression::ObjectExpression(_) | Expression::ClassExpression(_)
        ) || value.get_inner_expression().is_function()
            || value.is_literal()
            || value.is_undefined();
        if !is_as_written && !is_logging(value) && places::of(self.source, value).is_none() {
            self.mutants.push(self.mutant(value.span(), Mutation::AlteredValue));
        }
    }

    fn swap(&mut self, whole: Span, left: Span, right: Span, operator: &str) {
        let slice = |start, end| self.source.slice(Span::new(start, end));
        let (before, between, after) =
            (slice(whole.start, left.end), slice(left.end, right.start), slice(right.start, whole.end));
        if !between.contains("//") && !between.contains("/*") {
            for other in other_operators(operator) {
                self.add(whole, format!("{before}{}{after}", between.replacen(operator, other, 1)), false);
            }
        }
    }

    pub fn returned(&mut self, value: &Expression<'a>) {
        if !value.is_literal() && !value.is_undefined() && !is_logging(value) {
            self.add(value.span(), "undefined".to_owned(), false);
        }
        self.visit_expression(value);
        self.alter(value);
    }

    pub fn condition(&mut self, test: &Expression<'a>) {
        match test {
            _ if test.is_literal() => return,
            Expression::BinaryExpression(it) if !other_operators(it.operator.as_str()).is_empty() => {}
            Expression::LogicalExpression(_) | Expression::UnaryExpression(_) => {}
            _ => self.add(test.span(), format!("!({})", self.source.slice(test.span())), false),
        }
        self.visit_expression(test);
    }

    /// For a statement that has no block.
    pub fn simple(&mut self, statement: &Statement<'a>) {
        match statement {
            // An error's wording is held to no assertion; that it is thrown, is.
            Statement::ThrowStatement(it) => self.add(it.span, "{}".to_owned(), true),
            Statement::ReturnStatement(it) => it.argument.iter().for_each(|value| self.returned(value)),
            Statement::ExpressionStatement(it) if !is_logging(&it.expression) => {
                let acts = matches!(
                    it.expression,
                    Expression::CallExpression(_)
                        | Expression::AwaitExpression(_)
                        | Expression::ChainExpression(_)
                        | Expression::AssignmentExpression(_)
                        | Expression::UpdateExpression(_)
                );
                // Without its call of `super`, a constructor can only crash.
                if acts && !it.expression.is_super_call_expression() {
                    self.add(it.span, "{}".to_owned(), true);
                }
                self.visit_expression(&it.expression);
            }
            Statement::ExpressionStatement(_) => {}
            other => self.visit_statement(other),
        }
    }
}

impl<'a> Visit<'a> for Mutator<'_, 'a> {
    fn visit_ts_type(&mut self, _: &ast::TSType<'a>) {}
    fn visit_function(&mut self, _: &ast::Function<'a>, _: ScopeFlags) {}
    fn visit_arrow_function_expression(&mut self, _: &ast::ArrowFunctionExpression<'a>) {}
    fn visit_class(&mut self, _: &ast::Class<'a>) {}
    fn visit_property_key(&mut self, _: &ast::PropertyKey<'a>) {}

    fn visit_variable_declarator(&mut self, declarator: &ast::VariableDeclarator<'a>) {
        walk::walk_variable_declarator(self, declarator);
        declarator.init.iter().for_each(|value| self.alter(value));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let (range, text) = (expression.span(), self.source.slice(expression.span()));
        match expression {
            _ if is_logging(expression) || places::of(self.source, expression).is_some() => return,
            Expression::TemplateLiteral(_) | Expression::TaggedTemplateExpression(_) => return,
            Expression::ConditionalExpression(it) => {
                self.condition(&it.test);
                self.visit_expression(&it.consequent);
                return self.visit_expression(&it.alternate);
            }
            Expression::BinaryExpression(it)
                if it.operator.as_str() != "+"
                    || !(it.left.is_string_literal() || it.right.is_string_literal()) =>
            {
                self.swap(range, it.left.span(), it.right.span(), it.operator.as_str());
            }
            Expression::LogicalExpression(it) => {
                self.swap(range, it.left.span(), it.right.span(), it.operator.as_str());
            }
            Expression::AssignmentExpression(it) => {
                self.swap(range, it.left.span(), it.right.span(), it.operator.as_str());
            }
            Expression::UnaryExpression(it) if text.starts_with(['!', '-']) && !it.argument.is_literal() => {
                self.add(range, text[1..].to_owned(), false);
            }
            Expression::BooleanLiteral(it) => self.add(range, (!it.value).to_string(), false),
            Expression::NumericLiteral(it) => self.add(range, (it.value + 1.0).to_string(), false),
            Expression::StringLiteral(_) => {
                let (open, close) = text.split_at(text.len() - 1);
                self.add(range, format!("{open}X{close}"), false);
            }
            _ => {}
        }
        walk::walk_expression(self, expression);
    }
}
