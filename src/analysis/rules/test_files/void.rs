//! Reads from a test's text whether it is switched off for good, and whether it looks at what it calls.

use std::collections::BTreeSet;

use super::reader::Reader;
use super::tokens::{Kind, Token, callees, is_at};
use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::ChangedCode;
use crate::model::{Assertion, Blindness, BodyKind, Role, Side, Switch, TestBody, WrittenTest};

/// The qualified names of the candidate's functions that return a value.
pub fn returning(file: &ChangedCode) -> BTreeSet<String> {
    let (reader, outline) = (Reader::of(file), &file.compared().candidate);
    let is_source_function = |&node: &usize| {
        outline.nodes[node].shape == Shape::Function && outline.nodes[node].role == Role::Source
    };
    let functions = (0..outline.nodes.len()).filter(is_source_function);
    functions
        .filter(|&node| reader.returns_a_value(outline, node))
        .map(|node| outline.qualified_name(node))
        .collect()
}

/// `bodies` are the file's own, on both sides.
pub fn written(file: &ChangedCode, bodies: &[TestBody]) -> Vec<WrittenTest> {
    let Some(text) = file.context.project.text(Side::Candidate, file.path()) else { return Vec::new() };
    let (reader, outline) = (Reader::of(file), &file.compared().candidate);
    let marks = Marks { reader, outline, lines: text.lines().collect() };
    let written = |body: &TestBody| {
        let is_its_node = |&node: &usize| {
            outline.nodes[node].shape == Shape::Function && outline.nodes[node].span.line == body.line
        };
        let node = (0..outline.nodes.len()).find(is_its_node)?;
        let inside = &outline.nodes[outline.subtree(node)][1..];
        let statements: Vec<Vec<Token>> = inside.iter().map(|node| reader.tokens(&node.text)).collect();
        let called = statements.iter().flat_map(|tokens| callees(tokens));
        let callees = called.filter(|callee| !is_harmless(reader, callee)).map(String::from).collect();
        let blindness = blindness(reader, body, &statements, &callees);
        Some(WrittenTest { key: body.key(), line: body.line, switch: marks.switch(node), blindness, callees })
    };
    let tests = bodies.iter().filter(|body| body.side == Side::Candidate && body.kind == BodyKind::Test);
    tests.filter_map(written).collect()
}

fn is_harmless(reader: Reader, callee: &str) -> bool {
    let is_constructor = callee.starts_with(char::is_uppercase);
    is_constructor || reader.is_wording(callee) || reader.is_in(&reader.lists.printers, callee)
}

/// The code that can switch the tests of one file off.
struct Marks<'a> {
    reader: Reader,
    outline: &'a Outline,
    lines: Vec<&'a str>,
}

impl Marks<'_> {
    fn switch(&self, test: usize) -> Switch {
        let nodes = &self.outline.nodes;
        let around: Vec<usize> = self.outline.lineage(test).collect();
        let statements_of = |node: usize| {
            let children = nodes[node].children.iter().map(|&child| &nodes[child]);
            children.filter(|child| child.shape == Shape::Statement).map(|child| child.text.clone())
        };
        let is_group_mark = |code: &String| {
            self.reader
                .tokens(code)
                .iter()
                .any(|token| self.reader.is_in(&self.reader.lists.group_marks, token.text))
        };
        let mut code: Vec<String> = statements_of(test).collect();
        code.extend(
            around
                .iter()
                .chain([&Outline::ROOT])
                .flat_map(|&group| statements_of(group))
                .filter(is_group_mark),
        );
        code.extend(around.iter().chain([&test]).map(|&node| self.lead_in(node)));
        code.extend(
            around
                .iter()
                .filter(|&&node| nodes[node].shape == Shape::Statement)
                .map(|&node| nodes[node].text.clone()),
        );
        let is_under_condition = around.iter().any(|&node| nodes[node].shape == Shape::Clause);
        let least = if is_under_condition { Switch::Conditional } else { Switch::On };
        let switches = code.iter().map(|code| self.switch_in(&self.reader.tokens(code)));
        let switch = switches.fold(least, Switch::max);
        // One arm of a condition may define a skipped stand-in for the other's test.
        if is_under_condition { switch.min(Switch::Conditional) } else { switch }
    }

    /// The lines between a node and the one before it, where its decorators stand.
    fn lead_in(&self, node: usize) -> String {
        let start = self.outline.nodes[node - 1].span.end_line as usize;
        let end = (self.outline.nodes[node].span.line as usize).saturating_sub(1);
        self.lines.get(start..end).map_or(String::new(), |lines| lines.join("\n"))
    }

    fn switch_in(&self, tokens: &[Token]) -> Switch {
        let lists = self.reader.lists;
        let switch_at = |place: usize| {
            let takes_condition = self.reader.is_in(&lists.conditional_switches, tokens[place].text);
            if !takes_condition && !self.reader.is_in(&lists.switches, tokens[place].text) {
                return Switch::On;
            }
            let has_argument = is_at(tokens, place + 1, "(") || is_at(tokens, place + 1, ":");
            let is_always = match &tokens[place + 1..] {
                _ if !has_argument => !takes_condition,
                _ if self.reader.is_in(&lists.switches_with_a_reason, tokens[place].text) => true,
                [_, first, next, ..] if matches!(next.text, "," | ")" | "}") => {
                    first.is_boolean()
                        || first.kind == Kind::Number
                        || (first.kind == Kind::Text && !takes_condition)
                }
                [_, first, next, ..] if next.text == "=" => first.text != "condition" && !takes_condition,
                [_, first, ..] => first.text == ")",
                _ => false,
            };
            if is_always { Switch::Off } else { Switch::Conditional }
        };
        (0..tokens.len()).map(switch_at).fold(Switch::On, Switch::max)
    }
}

fn blindness(
    reader: Reader,
    body: &TestBody,
    statements: &[Vec<Token>],
    callees: &BTreeSet<String>,
) -> Option<Blindness> {
    if callees.is_empty() || statements.iter().flatten().any(|token| matches!(token.text, "raise" | "throw"))
    {
        return None;
    }
    let is_own_twin = |assertion: &&Assertion| {
        compares_with_itself(reader, &reader.tokens(&assertion.text), statements, callees)
    };
    let (twins, others): (Vec<_>, Vec<_>) = body.assertions.iter().partition(is_own_twin);
    if others.into_iter().any(Assertion::can_fail) {
        return None;
    }
    Some(if twins.is_empty() { Blindness::IgnoresResult } else { Blindness::ComparesWithItself })
}

/// Whether both sides of an equality are one call, written out or kept in a variable, in a test with no other.
fn compares_with_itself(
    reader: Reader,
    assertion: &[Token],
    statements: &[Vec<Token>],
    callees: &BTreeSet<String>,
) -> bool {
    let value_of = |name: &str| {
        let mut values = statements.iter().filter_map(|tokens| {
            let sign = tokens.iter().take(3).position(|token| token.text == "=")?;
            is_at(tokens, sign.checked_sub(1)?, name).then(|| &tokens[sign + 1..])
        });
        let value = values.next()?;
        values.next().is_none().then_some(value)
    };
    let is_operand = |token: &&Token| match token.kind {
        Kind::Word => !reader.is_wording(token.text) && !matches!(token.text, "self" | "await"),
        Kind::Sign => !token.is_equality() && !matches!(token.text, "(" | ")" | "," | "." | ";"),
        Kind::Number | Kind::Text => true,
    };
    let expanded =
        assertion.iter().flat_map(|token| value_of(token.text).unwrap_or(std::slice::from_ref(token)));
    let operands: Vec<&str> = expanded.filter(is_operand).map(|token| token.text).collect();
    let (left, right) = operands.split_at(operands.len() / 2);
    // A call in between may be what the test is about, as when it checks that a count stays the same.
    left == right && callees.iter().all(|callee| left.contains(&callee.as_str()))
}
