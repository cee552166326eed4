//! Recognises tests and their assertions, and says how much each assertion pins down.

use oxc_ast::ast::{Argument, CallExpression, Expression};
use oxc_span::GetSpan;

use super::module::Module;
use super::places;
use super::source::Source;
use crate::model::{Assertion, Probe, Side, Strength, TestBody, hash};

#[rustfmt::skip]
const EXACT: [&str; 23] = [
    "toBe", "toEqual", "toStrictEqual", "toBeNull", "toBeUndefined", "toBeNaN", "toMatchSnapshot",
    "toMatchInlineSnapshot", "toMatchFileSnapshot", "toHaveBeenCalledWith", "toBeCalledWith",
    "toHaveBeenCalledTimes", "toBeCalledTimes", "equal", "equals", "eql", "strictEqual", "deepEqual",
    "deepStrictEqual", "snapshot", "true", "false", "null",
];
#[rustfmt::skip]
const WEAK: [&str; 12] = [
    "toBeDefined", "toBeTruthy", "toBeFalsy", "toHaveBeenCalled", "toBeCalled", "ok", "exist", "notEqual",
    "notStrictEqual", "notDeepEqual", "notDeepStrictEqual", "doesNotThrow",
];
const THROWS: [&str; 5] = ["toThrow", "toThrowError", "throw", "throws", "rejects"];
/// Members of `expect` that make a matcher or change a setting.
const NOT_ASSERTING: [&str; 3] = ["extend", "addSnapshotSerializer", "addEqualityTesters"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Suite,
    Test,
}

/// The kind and title of the test or group of tests that a call defines.
pub fn block(source: &Source, call: &CallExpression) -> Option<(Block, String)> {
    let [title, .., _] = &call.arguments[..] else { return None };
    let block = match places::chain(&call.callee)[..] {
        ["describe" | "suite" | "xdescribe" | "fdescribe", ..] | ["test", "describe" | "suite", ..] => {
            Block::Suite
        }
        ["test" | "it" | "xit" | "xtest" | "fit", ..] | [_, "test"] => Block::Test,
        _ => return None,
    };
    let title = title.as_expression()?;
    Some((block, places::text(title).unwrap_or(source.slice(title.span())).to_owned()))
}

fn arguments<'a, 'b>(call: &'b CallExpression<'a>) -> Vec<&'b Expression<'a>> {
    call.arguments.iter().filter_map(Argument::as_expression).collect()
}

/// The call that a chain starts with: `expect(total)` in `expect(total).not.toBe(0)`.
fn first_call<'a, 'b>(expression: &'b Expression<'a>) -> Option<&'b CallExpression<'a>> {
    match expression {
        Expression::CallExpression(it) => first_call(&it.callee).or(Some(it)),
        other => first_call(other.as_member_expression()?.object()),
    }
}

/// Its site is for the caller to fill in.
pub fn assertion(source: &Source, expression: &Expression) -> Option<Assertion> {
    let last = match expression {
        Expression::CallExpression(it) => Some(&**it),
        Expression::StaticMemberExpression(_) => None,
        _ => return None,
    };
    let (first, names) = (first_call(expression)?, places::chain(expression));
    let (subject, expected) = match names[..] {
        ["expect", member, ..] if NOT_ASSERTING.contains(&member) => return None,
        ["expect", _, ..] | [_, "expect", _, ..] if first.span != expression.span() => {
            (*arguments(first).first()?, last.map_or(Vec::new(), arguments))
        }
        ["assert", ..]
        | [_, "assert", _]
        | ["strictEqual" | "deepStrictEqual" | "deepEqual" | "equal" | "ok" | "throws" | "rejects"] => {
            let all = arguments(last?);
            (*all.first()?, all[1..].to_vec())
        }
        _ => return None,
    };
    let matcher = *names.last()?;
    let code =
        |it: &Expression| source.slice(it.span()).split_whitespace().collect::<String>().replace('\'', "\"");
    let is_constant = subject.is_literal() && expected.iter().all(|it| it.is_literal()) && matcher != "fail";
    let is_loose = |it: &&Expression| {
        ["expect.any", "Containing(", "Matching("].iter().any(|sign| code(it).contains(sign))
    };
    let strength = match subject {
        _ if is_constant || expected.first().is_some_and(|it| code(it) == code(subject)) => Strength::Void,
        Expression::BinaryExpression(it) if matches!(matcher, "ok" | "assert") => {
            match it.operator.as_str() {
                "===" | "==" => Strength::Exact,
                "!==" | "!=" => Strength::Weak,
                _ => Strength::Partial,
            }
        }
        _ if WEAK.contains(&matcher) || matcher == "assert" || names.contains(&"not") => Strength::Weak,
        _ if THROWS.contains(&matcher) && expected.is_empty() => Strength::Weak,
        _ if expected.first().is_some_and(|it| code(it) == "expect.anything()") => Strength::Weak,
        _ if EXACT.contains(&matcher) && !expected.iter().any(is_loose) => Strength::Exact,
        _ => Strength::Partial,
    };
    let slack = match (matcher, expected.get(1)) {
        ("toBeCloseTo", Some(Expression::NumericLiteral(digits))) => Some(10_f64.powf(-digits.value) / 2.0),
        ("toBeCloseTo", None) => Some(0.005),
        _ => None,
    };
    let (site, text) =
        (source.site(Probe::Part, expression.span()), source.slice(expression.span()).to_owned());
    Some(Assertion { site, hash: hash(&code(expression)), text, strength, slack })
}

pub fn bodies(side: Side, module: &Module) -> Vec<TestBody> {
    let (outline, wholes) = (&module.outline, module.outline.wholes());
    let bodies = module.bodies.iter().map(|body| TestBody {
        side,
        kind: body.kind,
        file: outline.file.to_string(),
        name: body.name.clone(),
        line: outline.nodes[body.node].span.line,
        hash: hash(&Vec::from_iter(outline.nodes[body.node].children.iter().map(|&child| wholes[child]))),
        words: outline.all_words(body.node),
        text: body.text.clone(),
        assertions: body.assertions.clone(),
    });
    bodies.collect()
}
