//! Lowers a Python file to an outline, leaving out comments, docstrings, layout and typing.

use std::collections::BTreeSet;

use ruff_python_ast::comparable::{ComparableExpr, ComparablePattern, ComparableStmt};
use ruff_python_ast::helpers::{any_over_expr, is_docstring_stmt};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::parts::{self, Standing};
use super::source::{Source, children};
use super::symbols::is_builtin;
use super::typing::{self, Typing};
use crate::analysis::outline::{Node, Outline, Part, PartKind, Shape};
use crate::model::text::quote;
use crate::model::{Probe, hash};

/// What a node was lowered from.
#[derive(Clone, Default)]
pub struct Origin<'a> {
    pub statement: Option<&'a Stmt>,
    /// Its own expressions, each with whether it is a condition.
    pub expressions: Vec<(&'a Expr, bool)>,
    /// The class whose body it stands in.
    pub class: Option<&'a ast::StmtClassDef>,
    /// The node's hash without annotations that could only fail as the file loads.
    pub behaviour: u64,
}

#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    parent: usize,
    in_function: bool,
    class: Option<&'a ast::StmtClassDef>,
}

struct Lowerer<'a> {
    source: &'a Source,
    typing: Typing,
    /// The file's names at run time, if its annotations are evaluated as it loads.
    eager_names: Option<&'a BTreeSet<String>>,
    outline: Outline,
    origins: Vec<Origin<'a>>,
}

/// `bound` are the names that the file binds at module level.
pub fn lower<'a>(source: &'a Source, bound: &'a BTreeSet<String>) -> (Outline, Vec<Origin<'a>>) {
    let is_lazy = source.module.body.iter().filter_map(Stmt::as_import_from_stmt).any(|import| {
        import.module.as_deref() == Some("__future__")
            && import.names.iter().any(|it| &it.name == "annotations")
    });
    let (outline, origins) = (Outline::new(&source.path), vec![Origin::default()]);
    let eager_names = (!is_lazy).then_some(bound);
    let mut lowerer = Lowerer { source, typing: Typing::new(source), eager_names, outline, origins };
    lowerer.block(&source.module.body, Scope::default());
    (lowerer.outline, lowerer.origins)
}

fn hashed(expression: &Expr) -> u64 {
    hash(&ComparableExpr::from(expression))
}

fn words(expression: &Expr, into: &mut Vec<u64>) {
    any_over_expr(expression, |inner| {
        match inner {
            Expr::Name(name) => into.push(hash(&name.id.as_str())),
            Expr::Attribute(attribute) => into.push(hash(&attribute.attr.as_str())),
            literal if literal.is_literal_expr() => into.push(hashed(literal)),
            _ => {}
        }
        false
    });
}

impl<'a> Lowerer<'a> {
    /// A node whose hash, words and parts come from `expressions`.
    fn node(&self, shape: Shape, tag: &'static str, range: TextRange, origin: &Origin, scope: Scope) -> Node {
        let mut node = Node::new(shape, tag, self.source.span(range));
        node.text = self.source.slice(range).to_owned();
        node.site = Some(self.source.site_at(range.start()));
        node.own = hash(&(tag, Vec::from_iter(origin.expressions.iter().map(|(it, _)| hashed(it)))));
        for &(expression, is_condition) in &origin.expressions {
            words(expression, &mut node.words);
            let standing = Standing { is_condition, ..Standing::default() };
            parts::collect(self.source, expression, standing, scope.in_function, &mut node.parts);
        }
        node
    }

    fn add(&mut self, node: Node, origin: Origin<'a>, scope: Scope<'a>) -> Scope<'a> {
        let behaviour = if origin.behaviour == 0 { node.own } else { origin.behaviour };
        self.origins.push(Origin { class: scope.class, behaviour, ..origin });
        Scope { parent: self.outline.add(scope.parent, node), ..scope }
    }

    fn group(&mut self, shape: Shape, tag: &'static str, range: TextRange, scope: Scope<'a>) -> Scope<'a> {
        self.add(Node::new(shape, tag, self.source.span(range)), Origin::default(), scope)
    }

    /// A clause that decides nothing itself, such as `else`.
    fn plain_clause(&mut self, tag: &'static str, body: &'a [Stmt], guard: Option<String>, scope: Scope<'a>) {
        if let Some(first) = body.first() {
            let inside = self.group(Shape::Clause, tag, first.range(), scope);
            let node = &mut self.outline.nodes[inside.parent];
            (node.entry, node.guard) = (self.source.entry(body), guard);
            self.block(body, inside);
        }
    }

    fn block(&mut self, block: &'a [Stmt], scope: Scope<'a>) {
        block
            .iter()
            .filter(|it| !is_docstring_stmt(it))
            .for_each(|statement| self.statement(statement, scope));
    }

    fn statement(&mut self, statement: &'a Stmt, scope: Scope<'a>) {
        let origin = |expressions| Origin { statement: Some(statement), expressions, ..Origin::default() };
        let up_to = |last: TextSize| TextRange::new(statement.start(), last);
        match statement {
            Stmt::FunctionDef(function) => self.function(statement, function, scope),
            Stmt::ClassDef(class) => self.class(statement, class, scope),
            Stmt::If(it) => self.branches(it, scope),
            Stmt::Try(it) => self.attempt(statement, it, scope),
            Stmt::While(it) => {
                let origin = origin(vec![(&*it.test, true)]);
                let mut node = self.node(Shape::Statement, "while", up_to(it.test.end()), &origin, scope);
                node.guard = Some(format!("{} is true", quote(self.source.slice(&*it.test))));
                self.looped(node, origin, &it.body, &it.orelse, scope);
            }
            Stmt::For(it) => {
                let origin = origin(vec![(&*it.target, false), (&*it.iter, false)]);
                let tag = if it.is_async { "async for" } else { "for" };
                let mut node = self.node(Shape::Statement, tag, up_to(it.iter.end()), &origin, scope);
                node.guard = Some(format!("{} is not empty", quote(self.source.slice(&*it.iter))));
                self.looped(node, origin, &it.body, &it.orelse, scope);
            }
            Stmt::With(it) => {
                let items = it
                    .items
                    .iter()
                    .flat_map(|item| [Some(&item.context_expr), item.optional_vars.as_deref()]);
                let origin = origin(items.flatten().map(|expression| (expression, false)).collect());
                let range = up_to(it.items.last().map_or(it.end(), Ranged::end));
                let mut node = self.node(Shape::Statement, "with", range, &origin, scope);
                node.own = hash(&(
                    node.own,
                    it.is_async,
                    Vec::from_iter(it.items.iter().map(|it| it.optional_vars.is_some())),
                ));
                let inside = self.add(node, origin, scope);
                self.block(&it.body, inside);
            }
            Stmt::Match(it) => {
                let origin = origin(vec![(&*it.subject, false)]);
                let node = self.node(Shape::Statement, "match", up_to(it.subject.end()), &origin, scope);
                let inside = self.add(node, origin, scope);
                it.cases.iter().for_each(|case| self.case(statement, case, inside));
            }
            _ => self.simple(statement, scope),
        }
    }

    fn looped(
        &mut self,
        node: Node,
        origin: Origin<'a>,
        body: &'a [Stmt],
        orelse: &'a [Stmt],
        scope: Scope<'a>,
    ) {
        let inside = self.add(node, origin, scope);
        self.block(body, inside);
        self.plain_clause("else", orelse, Some("the loop ends without `break`".to_owned()), inside);
    }

    fn simple(&mut self, statement: &'a Stmt, scope: Scope<'a>) {
        let mut origin = Origin { statement: Some(statement), ..Origin::default() };
        let mut annotation = None;
        let (shape, tag) = match statement {
            Stmt::Pass(_) => (Shape::Filler, "pass"),
            Stmt::Expr(it) if it.value.is_ellipsis_literal_expr() => (Shape::Filler, "pass"),
            Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) | Stmt::TypeAlias(_) => {
                (Shape::Statement, "assign")
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => (Shape::Statement, "import"),
            Stmt::Return(_) => (Shape::Statement, "return"),
            Stmt::Raise(_) => (Shape::Statement, "raise"),
            Stmt::Assert(_) => (Shape::Statement, "assert"),
            Stmt::Expr(_) => (Shape::Statement, "expression"),
            _ => (Shape::Statement, "other"),
        };
        match statement {
            _ if shape == Shape::Filler => {}
            Stmt::AnnAssign(it) => {
                let matters = scope.class.is_some_and(typing::field_annotations_matter);
                if it.value.is_none() && !matters {
                    return;
                }
                let own = [Some(&*it.target), it.value.as_deref(), matters.then_some(&*it.annotation)];
                origin.expressions.extend(own.into_iter().flatten().map(|it| (it, false)));
                annotation = (!matters && !scope.in_function).then_some(&*it.annotation);
            }
            // No passing test can evaluate an assertion's message.
            Stmt::Assert(it) => origin.expressions.push((&it.test, false)),
            _ => children(statement.into(), &mut |expression| origin.expressions.push((expression, false))),
        }
        let mut node = self.node(shape, tag, statement.range(), &origin, scope);
        if shape != Shape::Filler && !matches!(statement, Stmt::Assign(_) | Stmt::AnnAssign(_)) {
            node.own = hash(&ComparableStmt::from(statement));
        }
        if statement.as_ann_assign_stmt().is_some_and(|it| it.value.is_none()) {
            node.own = hash(&(node.own, "bare annotation"));
        }
        if tag == "import" {
            let names =
                node.text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
            node.words.extend(names.map(|name| hash(&name)));
        }
        origin.behaviour = node.own;
        self.heed_annotations(&mut node, annotation, scope);
        self.add(node, origin, scope);
    }

    /// An annotation is inert unless it is evaluated as the file loads and names something unknown.
    fn heed_annotations(
        &self,
        node: &mut Node,
        annotations: impl IntoIterator<Item = &'a Expr>,
        scope: Scope,
    ) {
        let Some(names) = self.eager_names.filter(|_| !scope.in_function) else { return };
        let is_unknown = |it: &Expr| {
            it.as_name_expr().is_some_and(|name| !names.contains(name.id.as_str()) && !is_builtin(&name.id))
        };
        for annotation in annotations.into_iter().filter(|it| any_over_expr(it, is_unknown)) {
            node.own = hash(&(node.own, hashed(annotation)));
        }
    }

    fn function(&mut self, statement: &'a Stmt, function: &'a ast::StmtFunctionDef, scope: Scope<'a>) {
        if self.typing.is_overload(function) {
            return;
        }
        let parameters = &function.parameters;
        let annotations =
            || parameters.iter().filter_map(|it| it.annotation()).chain(function.returns.as_deref());
        let matters = typing::function_annotations_matter(function);
        let expressions = (function.decorator_list.iter().map(|it| &it.expression))
            .chain(parameters.iter().filter_map(|it| it.default()))
            .chain(annotations().filter(|_| matters));
        let mut origin = Origin { statement: Some(statement), ..Origin::default() };
        origin.expressions.extend(expressions.map(|it| (it, false)));

        let range = TextRange::new(self.source.start(statement), parameters.end());
        let mut node = self.node(Shape::Function, "def", range, &origin, scope);
        let each = parameters
            .iter()
            .map(|it| (it.name().as_str(), it.default().is_some(), matters && it.annotation().is_some()));
        let groups = (
            parameters.posonlyargs.len(),
            parameters.args.len(),
            parameters.vararg.is_some(),
            parameters.kwonlyargs.len(),
        );
        node.own = hash(&(node.own, function.name.as_str(), function.is_async, Vec::from_iter(each), groups));
        node.words.extend(parameters.iter().map(|it| hash(&it.name().as_str())));
        node.name = Some(function.name.to_string());
        node.entry = self.source.entry(&function.body);
        origin.behaviour = node.own;
        self.heed_annotations(&mut node, annotations().filter(|_| function.type_params.is_none()), scope);
        let inside = self.add(node, origin, scope);
        if !typing::is_placeholder(function, scope.class) {
            self.block(&function.body, Scope { in_function: true, class: None, ..inside });
        }
    }

    fn class(&mut self, statement: &'a Stmt, class: &'a ast::StmtClassDef, scope: Scope<'a>) {
        let expressions = (class.decorator_list.iter().map(|it| &it.expression))
            .chain(class.bases())
            .chain(class.keywords().iter().map(|it| &it.value));
        let mut origin = Origin { statement: Some(statement), ..Origin::default() };
        origin.expressions.extend(expressions.map(|it| (it, false)));
        let range = TextRange::new(
            self.source.start(statement),
            class.arguments.as_ref().map_or(class.name.end(), |it| it.end()),
        );
        let mut node = self.node(Shape::Class, "class", range, &origin, scope);
        let keywords = Vec::from_iter(class.keywords().iter().map(|it| it.arg.as_deref()));
        node.own = hash(&(node.own, class.name.as_str(), class.decorator_list.len(), keywords));
        node.name = Some(class.name.to_string());
        let inside = self.add(node, origin, scope);
        self.block(&class.body, Scope { class: Some(class), ..inside });
    }

    fn branches(&mut self, it: &'a ast::StmtIf, scope: Scope<'a>) {
        let rest =
            it.elif_else_clauses.iter().map(|clause| (clause.start(), clause.test.as_ref(), &clause.body));
        let mut clauses: Vec<_> = [(it.start(), Some(&*it.test), &it.body)].into_iter().chain(rest).collect();
        clauses.retain(|(_, test, _)| !test.is_some_and(|test| self.typing.is_type_checking(test)));
        match clauses[..] {
            [] => return,
            [(_, None, body)] => return self.block(body, scope),
            _ => {}
        }
        let inside = self.group(Shape::Container, "if", it.range(), scope);
        let mut previous = None;
        for (start, test, body) in clauses {
            let Some(test) = test else {
                self.plain_clause(
                    "else",
                    body,
                    previous.take().map(|test| format!("{test} is false")),
                    inside,
                );
                continue;
            };
            let origin = Origin { expressions: vec![(test, true)], ..Origin::default() };
            let mut node = self.node(Shape::Clause, "if", TextRange::new(start, test.end()), &origin, inside);
            let text = previous.insert(quote(self.source.slice(test)));
            (node.entry, node.guard) = (self.source.entry(body), Some(format!("{text} is true")));
            let clause = self.add(node, origin, inside);
            self.block(body, clause);
        }
    }

    fn attempt(&mut self, statement: &'a Stmt, it: &'a ast::StmtTry, scope: Scope<'a>) {
        let inside = self.group(Shape::Container, "try", it.range(), scope);
        self.plain_clause("try", &it.body, None, inside);
        for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
            let kind = handler.type_.as_deref();
            let origin =
                Origin { expressions: Vec::from_iter(kind.map(|kind| (kind, false))), ..Origin::default() };
            let range = TextRange::new(
                handler.start(),
                kind.map_or(handler.start() + TextSize::of("except"), Ranged::end),
            );
            let mut node = self.node(Shape::Clause, "except", range, &origin, inside);
            let caught = hash(&(node.own, it.is_star));
            node.own = hash(&(caught, handler.name.as_deref()));
            (node.site, node.entry) =
                (Some(self.source.statement_site(statement)), self.source.entry(&handler.body));
            node.guard = Some(format!(
                "{} is raised",
                kind.map_or("an error".to_owned(), |it| quote(self.source.slice(it)))
            ));
            let way = node.entry.clone().map(|site| PartKind::Skippable { what: "clause", site });
            let part = way.map(|way| Part {
                hash: caught,
                text: node.text.clone(),
                way,
                in_function: scope.in_function,
            });
            node.parts.splice(..0, part);
            let clause = self.add(node, origin, inside);
            self.block(&handler.body, clause);
        }
        self.plain_clause("else", &it.orelse, None, inside);
        self.plain_clause("finally", &it.finalbody, None, inside);
    }

    fn case(&mut self, statement: &'a Stmt, case: &'a ast::MatchCase, scope: Scope<'a>) {
        let guard = case.guard.as_deref();
        let origin =
            Origin { expressions: Vec::from_iter(guard.map(|guard| (guard, true))), ..Origin::default() };
        let range = TextRange::new(case.start(), guard.map_or(case.pattern.end(), Ranged::end));
        let mut node = self.node(Shape::Clause, "case", range, &origin, scope);
        let pattern = hash(&ComparablePattern::from(&case.pattern));
        node.own = hash(&(node.own, pattern));
        node.words.push(pattern);
        (node.site, node.entry) =
            (Some(self.source.statement_site(statement)), self.source.entry(&case.body));
        node.guard = Some(format!("{} matches", quote(&node.text)));
        let way = node.entry.clone().map(|site| match case.pattern.is_irrefutable() {
            true => PartKind::Skippable { what: "clause", site },
            false => PartKind::Condition {
                if_true: site,
                if_false: self.source.site(Probe::CaseMissed, &case.pattern),
            },
        });
        let part = way.map(|way| Part {
            hash: pattern,
            text: node.text.clone(),
            way,
            in_function: scope.in_function,
        });
        node.parts.splice(..0, part);
        let clause = self.add(node, origin, scope);
        self.block(&case.body, clause);
    }
}
