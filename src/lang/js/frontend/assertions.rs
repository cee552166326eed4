//! Recognises tests and their assertions, and says how much each assertion pins down.

mod constants;
mod context;
mod slack;

use oxc_ast::ast::{Argument, CallExpression, Expression};
use oxc_span::GetSpan;

pub use self::context::weigh;
use super::module::Module;
use super::places;
use super::source::Source;
use crate::model::{Assertion, Probe, Side, Strength, TestBody, hash};

/// The matchers that only one value satisfies.
#[rustfmt::skip]
const EXACT: [&str; 28] = [
    "toBe", "toEqual", "toStrictEqual", "toBeNull", "toBeUndefined", "toBeNaN", "toMatchSnapshot",
    "toMatchInlineSnapshot", "toMatchFileSnapshot", "toHaveBeenCalledWith", "toBeCalledWith",
    "toHaveBeenCalledTimes", "toBeCalledTimes", "equal", "equals", "eql", "strictEqual", "deepEqual",
    "deepStrictEqual", "snapshot", "true", "false", "null", "undefined", "eq", "isTrue", "isFalse", "isNull",
];
/// The matchers that nearly any value satisfies.
#[rustfmt::skip]
const WEAK: [&str; 15] = [
    "toBeDefined", "toBeTruthy", "toBeFalsy", "toHaveBeenCalled", "toBeCalled", "ok", "exist", "notEqual",
    "notStrictEqual", "notDeepEqual", "notDeepStrictEqual", "doesNotThrow", "exists", "isOk", "isDefined",
];
/// The matchers that expect an error.
const THROWS: [&str; 5] = ["toThrow", "toThrowError", "throw", "throws", "rejects"];
/// The members of `expect` that make a matcher or change a setting.
const NOT_ASSERTING: [&str; 3] = ["extend", "addSnapshotSerializer", "addEqualityTesters"];
/// An expected value that holds one of these matches many values, as `expect.any(Number)` does.
const LOOSE_SIGNS: [&str; 3] = ["expect.any", "Containing(", "Matching("];

/// A function whose name is one of these, alone or before a capital letter, is taken to assert something.
const ASSERTING_PREFIXES: [&str; 4] = ["assert", "check", "verify", "expect"];

pub fn is_asserting_name(name: &str) -> bool {
    let mut rests = ASSERTING_PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix));
    matches!(name, "assert" | "expect") || rests.any(|rest| rest.starts_with(char::is_uppercase))
}

/// Weighs a condition that is asserted to be true.
fn strength_of_condition(condition: &Expression) -> Strength {
    match condition {
        Expression::BinaryExpression(comparison) => match comparison.operator.as_str() {
            "===" | "==" if is_summary(&comparison.left, &comparison.right) => Strength::Partial,
            "===" | "==" => Strength::Exact,
            "!==" | "!=" => Strength::Weak,
            _ => Strength::Partial,
        },
        // These are true whatever is in them.
        Expression::ArrayExpression(_) | Expression::ObjectExpression(_) => Strength::Void,
        other if other.is_function() => Strength::Void,
        _ => Strength::Weak,
    }
}

/// Whether only a value's length or type is compared. A length of zero leaves one value.
fn is_summary(subject: &Expression, expected: &Expression) -> bool {
    match subject {
        Expression::StaticMemberExpression(member) => {
            member.property.name == "length" && !expected.is_number_0()
        }
        Expression::UnaryExpression(unary) => unary.operator.is_typeof(),
        _ => false,
    }
}

/// What a call such as `describe(…)` or `test(…)` defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Suite,
    Test,
}

/// Gives the kind and title of the test or group of tests that a call defines.
pub fn block(source: &Source, call: &CallExpression) -> Option<(Block, String)> {
    let [title, .., _] = &call.arguments[..] else { return None };
    let block = match places::chain(&call.callee)[..] {
        ["describe" | "suite" | "xdescribe" | "fdescribe", ..] | ["test", "describe" | "suite", ..] => {
            Block::Suite
        }
        // Much else is called `context`, and has other methods.
        ["context" | "xcontext"] | ["context", "skip" | "only"] => Block::Suite,
        ["test" | "it" | "xit" | "xtest" | "fit" | "specify" | "xspecify", ..] | [_, "test"] => Block::Test,
        _ => return None,
    };
    let title = title.as_expression()?;
    Some((block, places::text(title).unwrap_or(source.slice(title.span())).to_owned()))
}

fn arguments<'a, 'b>(call: &'b CallExpression<'a>) -> Vec<&'b Expression<'a>> {
    call.arguments.iter().filter_map(Argument::as_expression).collect()
}

/// Gives the call that a chain starts with: `expect(total)` in `expect(total).not.toBe(0)`.
fn first_call<'a, 'b>(expression: &'b Expression<'a>) -> Option<&'b CallExpression<'a>> {
    match expression {
        Expression::CallExpression(call) => first_call(&call.callee).or(Some(call)),
        other => first_call(other.as_member_expression()?.object()),
    }
}

/// Gives what stands before `.should` in a chain: `total` in `total.should.equal(3)`.
fn subject_of_should<'a, 'b>(expression: &'b Expression<'a>) -> Option<&'b Expression<'a>> {
    match expression {
        Expression::CallExpression(call) => subject_of_should(&call.callee),
        Expression::StaticMemberExpression(member) => match &member.object {
            Expression::StaticMemberExpression(inner) if inner.property.name == "should" => {
                Some(&inner.object)
            }
            object => subject_of_should(object),
        },
        _ => None,
    }
}

/// Whether `.not` stands between `.should` and the end of the chain.
fn has_not(chain: &Expression) -> bool {
    let Expression::StaticMemberExpression(member) = chain else { return false };
    member.property.name == "not" || member.property.name != "should" && has_not(&member.object)
}

/// The pieces of `expect(subject).matcher(expected)`, `assert.matcher(subject, expected)` or
/// `subject.should.matcher(expected)`.
struct Check<'a, 'b> {
    subject: &'b Expression<'a>,
    matcher: &'a str,
    expected: Vec<&'b Expression<'a>>,
    is_negated: bool,
    /// It names a matcher that checks only when it is called, and does not call it.
    is_uncalled: bool,
}

impl<'a, 'b> Check<'a, 'b> {
    fn of(expression: &'b Expression<'a>) -> Option<Self> {
        let last_call = match expression {
            Expression::CallExpression(call) => Some(&**call),
            // Chai can assert without a call, as in `expect(done).to.be.true`.
            Expression::StaticMemberExpression(_) => None,
            _ => return None,
        };
        if let Some(subject) = subject_of_should(expression) {
            let last = last_call.map_or(expression, |call| &call.callee);
            let matcher = last.as_member_expression()?.static_property_name()?;
            let expected = last_call.map_or(Vec::new(), arguments);
            return Some(Self { subject, matcher, expected, is_negated: has_not(last), is_uncalled: false });
        }
        let first_call = first_call(expression)?;
        let names = places::chain(expression);
        let (subject, expected) = match names[..] {
            ["expect", member, ..] if NOT_ASSERTING.contains(&member) => return None,
            ["expect", _, ..] | [_, "expect", _, ..] if first_call.span != expression.span() => {
                (*arguments(first_call).first()?, last_call.map_or(Vec::new(), arguments))
            }
            ["assert", ..]
            | [_, "assert", _]
            | ["strictEqual" | "deepStrictEqual" | "deepEqual" | "equal" | "ok" | "throws" | "rejects"] => {
                let arguments = arguments(last_call?);
                let (subject, expected) = arguments.split_first()?;
                (*subject, expected.to_vec())
            }
            _ => return None,
        };
        let matcher = *names.last()?;
        let is_uncalled = last_call.is_none()
            && matcher.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        Some(Self { subject, matcher, expected, is_negated: names.contains(&"not"), is_uncalled })
    }

    fn asks_for_truth(&self) -> bool {
        matches!(self.matcher, "ok" | "assert" | "toBeTruthy") && !self.is_negated
    }

    fn strength(&self, source: &Source) -> Strength {
        let expected: Vec<String> = self.expected.iter().map(|value| source.compact(value.span())).collect();
        let is_constant = self.subject.is_literal()
            && self.expected.iter().all(|value| value.is_literal())
            && self.matcher != "fail";
        if is_constant || self.is_uncalled || expected.first() == Some(&source.compact(self.subject.span())) {
            return Strength::Void;
        }
        if self.asks_for_truth() {
            return strength_of_condition(self.subject);
        }
        let takes_any_error = THROWS.contains(&self.matcher)
            && expected.first().is_none_or(|error| matches!(&**error, "Error" | "\"\"" | "/./" | "/.*/"));
        let takes_any_value = expected.first().is_some_and(|value| value == "expect.anything()");
        let is_weak = WEAK.contains(&self.matcher) || self.is_negated;
        let is_loose = expected.iter().any(|value| LOOSE_SIGNS.iter().any(|sign| value.contains(sign)))
            || self.expected.first().is_some_and(|value| is_summary(self.subject, value));
        if is_weak || takes_any_error || takes_any_value {
            Strength::Weak
        } else if EXACT.contains(&self.matcher) && !is_loose {
            Strength::Exact
        } else {
            Strength::Partial
        }
    }
}

/// Reads an expression as an assertion, if it is one. The caller replaces its site with one that has a probe,
/// and [`weigh`] adds what only the rest of the file shows.
pub fn assertion(source: &Source, expression: &Expression) -> Option<Assertion> {
    let check = Check::of(expression)?;
    let range = expression.span();
    Some(Assertion {
        site: source.site(Probe::Part, range),
        hash: hash(&source.compact(range)),
        text: source.slice(range).to_owned(),
        strength: check.strength(source),
        slack: None,
        rows: None,
    })
}

/// Lists a file's tests, and the functions in it that tests may call.
pub fn bodies(side: Side, module: &Module) -> Vec<TestBody> {
    let outline = &module.outline;
    let wholes = outline.wholes();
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

#[cfg(test)]
mod tests;
