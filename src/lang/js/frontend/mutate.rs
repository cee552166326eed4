//! Makes a changed statement wrong in the small ways that people do.

use oxc_ast::ast::{self, Expression, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use oxc_span::{GetSpan, Span};

use super::places;
use super::source::Source;
use crate::analysis::rules::mutants::Call;
use crate::lang::js::NAME;
use crate::model::{Activation, Mutant, Mutation};

/// The attributes that decide only how an element looks.
const STYLING: [&str; 5] = ["className", "class", "style", "sx", "css"];

pub struct Mutator<'s, 'a> {
    source: &'s Source<'a>,
    pub mutants: Vec<Mutant>,
}

fn is_logging(expression: &Expression) -> bool {
    if !expression.is_call_expression() {
        return false;
    }
    let [owners @ .., function] = &places::chain(expression)[..] else { return false };
    Call { language: NAME, owners: owners.iter().map(|owner| with_underscores(owner)).collect(), function }
        .is_logging()
}

/// Puts an underscore between the words of a name: `auditLog` gives `audit_Log`, and `$log` gives `_log`.
fn with_underscores(name: &str) -> String {
    let mut words = String::new();
    for character in name.chars() {
        if character.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push('_');
        }
        words.push(if character.is_alphanumeric() { character } else { '_' });
    }
    words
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

    fn replace(&mut self, expression: Span, replacement: String) {
        self.mutants.push(self.mutant(expression, Mutation::Expression(replacement)));
    }

    fn remove(&mut self, statement: Span) {
        self.mutants.push(self.mutant(statement, Mutation::Statement("{}".to_owned())));
    }

    /// Node cannot fork, and only a fresh process is free of what the last mutant left behind.
    fn mutant(&self, range: Span, mutation: Mutation) -> Mutant {
        Mutant {
            file: self.source.path.to_string(),
            span: self.source.lines.span(range),
            original: self.source.slice(range).to_owned(),
            mutation,
            activation: Activation::BeforeLoading,
            rest_of_line: Default::default(),
            is_styling: false,
        }
    }

    /// Alters a value that is declared or returned, as it runs.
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
        let before = slice(whole.start, left.end);
        let between = slice(left.end, right.start);
        let after = slice(right.start, whole.end);
        if !between.contains("//") && !between.contains("/*") {
            for other in other_operators(operator) {
                self.replace(whole, format!("{before}{}{after}", between.replacen(operator, other, 1)));
            }
        }
    }

    pub fn returned(&mut self, value: &Expression<'a>) {
        if !value.is_literal() && !value.is_undefined() && !is_logging(value) {
            self.replace(value.span(), "undefined".to_owned());
        }
        self.visit_expression(value);
        self.alter(value);
    }

    pub fn defaults(&mut self, parameters: &ast::FormalParameters<'a>) {
        self.visit_formal_parameters(parameters);
    }

    pub fn condition(&mut self, test: &Expression<'a>) {
        match test {
            _ if test.is_literal() => return,
            Expression::BinaryExpression(binary) if !other_operators(binary.operator.as_str()).is_empty() => {
            }
            Expression::LogicalExpression(_) | Expression::UnaryExpression(_) => {}
            _ => self.replace(test.span(), format!("!({})", self.source.slice(test.span()))),
        }
        self.visit_expression(test);
    }

    /// Mutates a statement that has no block.
    pub fn simple(&mut self, statement: &Statement<'a>) {
        match statement {
            // An error's wording is held to no assertion; that it is thrown, is.
            Statement::ThrowStatement(thrown) => self.remove(thrown.span),
            Statement::ReturnStatement(returned) => {
                returned.argument.iter().for_each(|value| self.returned(value))
            }
            Statement::ExpressionStatement(evaluated) if !is_logging(&evaluated.expression) => {
                let acts = matches!(
                    evaluated.expression,
                    Expression::CallExpression(_)
                        | Expression::AwaitExpression(_)
                        | Expression::ChainExpression(_)
                        | Expression::AssignmentExpression(_)
                        | Expression::UpdateExpression(_)
                );
                // Without its call of `super`, a constructor can only crash.
                if acts && !evaluated.expression.is_super_call_expression() {
                    self.remove(evaluated.span);
                }
                self.visit_expression(&evaluated.expression);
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

    fn visit_jsx_attribute(&mut self, attribute: &ast::JSXAttribute<'a>) {
        let first = self.mutants.len();
        walk::walk_jsx_attribute(self, attribute);
        if STYLING.iter().any(|name| attribute.is_identifier(name)) {
            self.mutants[first..].iter_mut().for_each(|mutant| mutant.is_styling = true);
        }
    }

    fn visit_variable_declarator(&mut self, declarator: &ast::VariableDeclarator<'a>) {
        walk::walk_variable_declarator(self, declarator);
        declarator.init.iter().for_each(|value| self.alter(value));
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let range = expression.span();
        let text = self.source.slice(range);
        match expression {
            _ if is_logging(expression) || places::of(self.source, expression).is_some() => return,
            Expression::TemplateLiteral(_) | Expression::TaggedTemplateExpression(_) => return,
            Expression::ConditionalExpression(conditional) => {
                self.condition(&conditional.test);
                self.visit_expression(&conditional.consequent);
                return self.visit_expression(&conditional.alternate);
            }
            Expression::BinaryExpression(binary)
                if binary.operator.as_str() != "+"
                    || !(binary.left.is_string_literal() || binary.right.is_string_literal()) =>
            {
                self.swap(range, binary.left.span(), binary.right.span(), binary.operator.as_str());
            }
            Expression::LogicalExpression(logical) => {
                self.swap(range, logical.left.span(), logical.right.span(), logical.operator.as_str());
            }
            Expression::AssignmentExpression(assignment) => {
                self.swap(
                    range,
                    assignment.left.span(),
                    assignment.right.span(),
                    assignment.operator.as_str(),
                );
            }
            Expression::UnaryExpression(unary)
                if text.starts_with(['!', '-']) && !unary.argument.is_literal() =>
            {
                self.replace(range, text[1..].to_owned());
            }
            Expression::BooleanLiteral(literal) => self.replace(range, (!literal.value).to_string()),
            Expression::NumericLiteral(literal) => self.replace(range, (literal.value + 1.0).to_string()),
            Expression::StringLiteral(_) => {
                let (open, close) = text.split_at(text.len() - 1);
                self.replace(range, format!("{open}X{close}"));
            }
            _ => {}
        }
        walk::walk_expression(self, expression);
    }
}
