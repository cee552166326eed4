//! Walks a statement's own expressions for its hash, its skippable parts, its reads and its functions.

use std::collections::HashMap;
use std::hash::Hash;

use oxc_ast::AstKind;
use oxc_ast::ast::{self, Expression};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use oxc_span::{GetSpan, Span};

use super::assertions::{self, Block};
use super::module::Place;
use super::places;
use super::probes::Insertion;
use super::source::Source;
use crate::analysis::outline::{Part, PartKind};
use crate::model::{Assertion, Probe, Site, hash};

/// Code with statements of its own, which gets its own nodes.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    Function(&'a ast::Function<'a>),
    Arrow(&'a ast::ArrowFunctionExpression<'a>),
    Class(&'a ast::Class<'a>),
}

impl<'a> Code<'a> {
    pub fn of(expression: &'a Expression<'a>) -> Option<Self> {
        match expression.get_inner_expression() {
            Expression::FunctionExpression(it) => Some(Self::Function(it)),
            Expression::ArrowFunctionExpression(it) => Some(Self::Arrow(it)),
            Expression::ClassExpression(it) => Some(Self::Class(it)),
            _ => None,
        }
    }

    pub fn span(self) -> Span {
        match self {
            Self::Function(it) => it.span,
            Self::Arrow(it) => it.span,
            Self::Class(it) => it.span,
        }
    }
}

/// What the surroundings of a function say about it.
#[derive(Clone, Debug, Default)]
pub enum Role {
    #[default]
    Anonymous,
    Named(String),
    /// It is called where it stands, as the wrapper of a UMD module is.
    Wrapper,
    Block(Block, String),
}

pub struct Read {
    pub place: Place,
    pub range: Span,
    /// The innermost skippable part around it.
    pub part: Option<Site>,
}

pub struct Scanner<'s, 'a> {
    source: &'s Source<'a>,
    pub in_function: bool,
    /// Where the statement starts, if a parenthesis there could continue the line before.
    pub open_start: Option<u32>,
    tokens: Vec<u64>,
    pub words: Vec<u64>,
    pub parts: Vec<Part>,
    pub probes: Vec<(Site, Insertion)>,
    pub reads: Vec<Read>,
    pub nested: Vec<(Code<'a>, Role)>,
    /// Each with the innermost skippable part around it.
    pub assertions: Vec<(Assertion, Option<Site>)>,
    /// Modules that are required whenever the statement runs.
    pub required: Vec<(&'a str, Span)>,
    roles: HashMap<Span, Role>,
    /// Expressions that their parent does not always evaluate, with what to call them.
    skippable: HashMap<Span, &'static str>,
    conditions: Vec<Span>,
    part: Option<Site>,
    /// What lies within is accounted for, as a read or as an assertion.
    read: Span,
    asserted: Span,
    /// The optional chain being walked, if it may be wrapped.
    chain: Option<Span>,
    deleted: Span,
}

impl<'s, 'a> Scanner<'s, 'a> {
    pub fn new(source: &'s Source<'a>, in_function: bool) -> Self {
        let (open_start, tokens, words, parts, probes, reads, nested, assertions, required) =
            Default::default();
        let (roles, skippable, conditions, part, read, asserted, chain, deleted) = Default::default();
        Self {
            source,
            in_function,
            open_start,
            tokens,
            words,
            parts,
            probes,
            reads,
            nested,
            assertions,
            required,
            roles,
            skippable,
            conditions,
            part,
            read,
            asserted,
            chain,
            deleted,
        }
    }

    pub fn hash(&self) -> u64 {
        hash(&self.tokens)
    }

    pub fn token(&mut self, token: impl Hash) {
        self.tokens.push(hash(&token));
    }

    pub fn word(&mut self, word: &str) {
        self.token(word);
        self.words.push(hash(&word));
    }

    pub fn condition(&mut self, test: &Expression<'a>) {
        self.conditions.push(test.span());
        self.visit_expression(test);
    }

    pub fn may_skip(&mut self, what: &'static str, expression: &Expression<'a>) {
        self.skippable.insert(expression.span(), what);
    }

    /// A function takes its name from what it is assigned to, but not from inside a probe.
    fn may_skip_value(&mut self, what: &'static str, value: Option<&Expression<'a>>) {
        if let Some(value) = value.filter(|it| !it.get_inner_expression().is_anonymous_function_definition())
        {
            self.may_skip(what, value);
        }
    }

    pub fn cast(&mut self, expression: &Expression<'a>, role: Role) {
        self.roles.insert(expression.get_inner_expression().span(), role);
    }

    fn nest(&mut self, code: Code<'a>) {
        self.tokens.push(u64::MAX);
        self.nested.push((code, self.roles.remove(&code.span()).unwrap_or_default()));
    }

    pub fn probe(&mut self, probe: Probe, range: Span, insertion: Insertion) -> Site {
        let site = self.source.site(probe, range);
        if self.open_start == Some(insertion.start()) {
            let semicolon = super::probes::Spot::At(insertion.start()).insert(";");
            self.probes.push((site.clone(), semicolon[0]));
        }
        self.probes.push((site.clone(), insertion));
        site
    }

    fn add_part(&mut self, at: usize, hash: u64, range: Span, way: PartKind) {
        let (text, in_function) = (self.source.slice(range).to_owned(), self.in_function);
        self.parts.insert(at, Part { hash, text, way, in_function });
    }

    fn note_read(&mut self, place: Place, range: Span) {
        if !self.read.contains_inclusive(range) {
            self.read = range;
            self.reads.push(Read { place, range, part: self.part.clone() });
        }
    }

    /// What follows `?.` runs only if there is something before it. `inside` is a probe for after it.
    fn optional(&mut self, object: &Expression<'a>, end: u32, inside: Option<Insertion>) {
        // A plain name can be looked at twice, and that leaves the chain as TypeScript knows it.
        let named = match object {
            Expression::Identifier(name) => self.chain.map(|chain| (name, chain)),
            _ => None,
        };
        let outside = named.map(|(name, chain)| Insertion::unless_nullish(chain, name.span));
        let Some(insertion) = outside.or(inside) else { return };
        let link = Span::new(object.span().end, end);
        let site = self.probe(Probe::Part, link, insertion);
        let whole = Span::new(object.span().start, self.chain.map_or(end, |chain| chain.end.max(end)));
        let code: String = self.source.slice(whole).split_whitespace().collect();
        let way = PartKind::Skippable { what: "optional access in", site };
        self.add_part(self.parts.len(), hash(&code.replace('\'', "\"")), whole, way);
    }

    fn call(&mut self, call: &'a ast::CallExpression<'a>) {
        self.token(call.optional);
        let arguments = || call.arguments.iter().filter_map(ast::Argument::as_expression);
        let invoked = match &call.callee {
            Expression::StaticMemberExpression(it) if matches!(&*it.property.name, "call" | "apply") => {
                &it.object
            }
            callee => callee,
        };
        if invoked.get_inner_expression().is_function() {
            arguments().chain([invoked]).for_each(|it| self.cast(it, Role::Wrapper));
        } else if let Some((block, title)) = assertions::block(self.source, call) {
            arguments().for_each(|it| self.cast(it, Role::Block(block, title.clone())));
        }
        if let Some(specifier) = places::required(call).filter(|_| self.part.is_none()) {
            self.required.push((specifier, call.span));
        }
        // Naming an object to a spy reads none of its members.
        if let Expression::StaticMemberExpression(it) = &call.callee
            && matches!(&*it.property.name, "spyOn" | "method")
            && let Some(object) = arguments().next()
        {
            self.read = Span::new(call.span.start, object.span().end);
        }
        if call.optional {
            let inside = match call.arguments.first() {
                Some(ast::Argument::SpreadElement(it)) => Insertion::of(Probe::Part, it.argument.span()),
                Some(first) => Insertion::of(Probe::Part, first.span()),
                None => Insertion::as_no_arguments(call.span.end - 1, self.source.is_typescript()),
            };
            self.optional(&call.callee, call.span.end, Some(inside));
        }
    }

    /// Layout within JSX text is dropped by every compiler, but spaces within a line are kept.
    fn jsx_text(&mut self, text: &str) {
        let last = text.matches('\n').count();
        let lines = text.split('\n').enumerate().map(|(number, line)| {
            let line = if number > 0 { line.trim_start_matches([' ', '\t']) } else { line };
            if number < last { line.trim_end_matches([' ', '\t', '\r']) } else { line }
        });
        let text = Vec::from_iter(lines.filter(|line| !line.is_empty())).join(" ");
        if !text.is_empty() {
            self.word(&text);
        }
    }
}

/// Whether the node leaves no mark of its own kind: it is typing, or a spelling that means the same.
fn is_transparent(kind: AstKind) -> bool {
    use AstKind::*;
    matches!(
        kind,
        TSAsExpression(_)
            | TSSatisfiesExpression(_)
            | TSTypeAssertion(_)
            | TSNonNullExpression(_)
            | TSInstantiationExpression(_)
            | IdentifierName(_)
            | StringLiteral(_)
            | JSXText(_)
            | JSXClosingElement(_)
            | JSXEmptyExpression(_)
            | JSXExpressionContainer(_)
    )
}

impl<'a> Visit<'a> for Scanner<'_, 'a> {
    fn visit_ts_type(&mut self, _: &ast::TSType<'a>) {}
    fn visit_ts_type_annotation(&mut self, _: &ast::TSTypeAnnotation<'a>) {}
    fn visit_ts_type_parameter_instantiation(&mut self, _: &ast::TSTypeParameterInstantiation<'a>) {}
    fn visit_jsx_closing_element(&mut self, _: &ast::JSXClosingElement<'a>) {}

    fn visit_function(&mut self, it: &ast::Function<'a>, _: ScopeFlags) {
        self.nest(Code::Function(self.alloc(it)));
    }

    fn visit_arrow_function_expression(&mut self, it: &ast::ArrowFunctionExpression<'a>) {
        self.nest(Code::Arrow(self.alloc(it)));
    }

    fn visit_class(&mut self, it: &ast::Class<'a>) {
        self.nest(Code::Class(self.alloc(it)));
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        let range = it.span();
        let (first_token, first_part, outer) = (self.tokens.len(), self.parts.len(), self.part.clone());
        let probe = |this: &mut Self, probe| this.probe(probe, range, Insertion::of(probe, range));
        let way = if self.conditions.pop_if(|it| *it == range).is_some() && !it.is_literal() {
            let (if_true, if_false) = (probe(self, Probe::IfTrue), probe(self, Probe::IfFalse));
            Some(("condition", PartKind::Condition { if_true, if_false }))
        } else if let Some(what) = self.skippable.remove(&range) {
            let site = probe(self, Probe::Part);
            self.part = Some(site.clone());
            Some((what, PartKind::Skippable { what, site }))
        } else {
            None
        };
        if let Some(place) = places::of(self.source, it) {
            self.note_read(place, range);
        }
        if !self.asserted.contains_inclusive(range)
            && let Some(assertion) = assertions::assertion(self.source, it)
        {
            self.asserted = range;
            self.assertions.push((assertion, self.part.clone()));
        }
        let chain = self.chain;
        if let Expression::ChainExpression(_) = it {
            self.chain = Some(range).filter(|it| *it != self.deleted);
        }
        walk::walk_expression(self, it);
        (self.part, self.chain) = (outer, chain);
        if let Some((role, way)) = way {
            self.add_part(first_part, hash(&(role, &self.tokens[first_token..])), range, way);
        }
    }

    fn enter_node(&mut self, kind: AstKind<'a>) {
        if !is_transparent(kind) {
            self.tokens.push(1 + kind.ty() as u64);
        }
        match kind {
            AstKind::IdentifierReference(it) => {
                self.word(&it.name);
                self.note_read(places::of_name(self.source, it), it.span);
            }
            AstKind::IdentifierName(it) => self.word(&it.name),
            AstKind::BindingIdentifier(it) => self.word(&it.name),
            AstKind::LabelIdentifier(it) => self.word(&it.name),
            AstKind::PrivateIdentifier(it) => self.word(&it.name),
            AstKind::JSXIdentifier(it) => self.word(&it.name),
            AstKind::StringLiteral(it) => self.word(&it.value),
            AstKind::TemplateElement(it) => self.word(&it.value.raw),
            AstKind::BigIntLiteral(it) => self.word(&it.value),
            AstKind::NumericLiteral(it) => self.word(&it.value.to_string()),
            AstKind::RegExpLiteral(it) => self.word(self.source.slice(it.span)),
            AstKind::JSXText(it) => self.jsx_text(&it.value),
            AstKind::BooleanLiteral(it) => self.token(it.value),
            AstKind::UnaryExpression(it) => {
                self.token(it.operator.as_str());
                if it.operator.is_delete() {
                    self.deleted = it.argument.span();
                }
            }
            AstKind::UpdateExpression(it) => self.token((it.operator.as_str(), it.prefix)),
            AstKind::BinaryExpression(it) => self.token(it.operator.as_str()),
            AstKind::YieldExpression(it) => self.token(it.delegate),
            AstKind::VariableDeclaration(it) => self.token(it.kind.as_str()),
            AstKind::ArrayPattern(it) => self.token(Vec::from_iter(it.elements.iter().map(Option::is_some))),
            AstKind::ArrayAssignmentTarget(it) => {
                self.token(Vec::from_iter(it.elements.iter().map(Option::is_some)));
            }
            AstKind::BindingProperty(it) => self.token(it.computed),
            AstKind::AssignmentTargetPropertyProperty(it) => self.token(it.computed),
            AstKind::ObjectProperty(it) => {
                self.token((it.computed, it.kind as u8));
                if let Some(name) = it.key.static_name() {
                    self.cast(&it.value, Role::Named(name.into_owned()));
                }
            }
            AstKind::VariableDeclarator(it) => {
                if let Some((name, value)) = it.id.get_identifier_name().zip(it.init.as_ref()) {
                    self.cast(value, Role::Named(name.to_string()));
                }
            }
            AstKind::LogicalExpression(it) => {
                self.token(it.operator.as_str());
                let what = match it.operator {
                    ast::LogicalOperator::And => "`&&` operand",
                    ast::LogicalOperator::Or => "`||` operand",
                    ast::LogicalOperator::Coalesce => "`??` operand",
                };
                self.may_skip(what, &it.right);
            }
            AstKind::ConditionalExpression(it) => {
                self.conditions.push(it.test.span());
                self.may_skip("first arm", &it.consequent);
                self.may_skip("second arm", &it.alternate);
            }
            AstKind::AssignmentExpression(it) => {
                self.token(it.operator.as_str());
                self.may_skip_value("assigned value", Some(&it.right).filter(|_| it.operator.is_logical()));
                if let Some(name) = it.left.get_identifier_name() {
                    self.cast(&it.right, Role::Named(name.to_owned()));
                }
                if it.operator.is_assign() && places::of_target(self.source, &it.left).is_some() {
                    self.read = it.left.span();
                }
            }
            AstKind::FormalParameter(it) => {
                self.token(it.accessibility.is_some() || it.readonly || it.r#override);
                self.may_skip_value("default", it.initializer.as_deref());
            }
            AstKind::AssignmentPattern(it) => self.may_skip_value("default", Some(&it.right)),
            AstKind::AssignmentTargetWithDefault(it) => self.may_skip_value("default", Some(&it.init)),
            AstKind::AssignmentTargetPropertyIdentifier(it) => {
                self.may_skip_value("default", it.init.as_ref())
            }
            AstKind::CallExpression(it) => self.call(it),
            // Making an instance reads no static member.
            AstKind::NewExpression(it) => {
                if let Some(class) = places::of(self.source, &it.callee) {
                    self.note_read(class.member("prototype"), it.callee.span());
                }
            }
            AstKind::PrivateFieldExpression(it) if it.optional => {
                self.token("?.");
                self.optional(&it.object, it.span.end, None);
            }
            AstKind::StaticMemberExpression(it) if it.optional => {
                self.token("?.");
                let inside = Insertion::around(it.property.span, "[(HIT,\"", "\")]");
                self.optional(&it.object, it.span.end, Some(inside));
            }
            AstKind::ComputedMemberExpression(it) if it.optional => {
                self.token("?.");
                self.optional(
                    &it.object,
                    it.span.end,
                    Some(Insertion::of(Probe::Part, it.expression.span())),
                );
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        if !is_transparent(kind) {
            self.tokens.push(0);
        }
    }
}
