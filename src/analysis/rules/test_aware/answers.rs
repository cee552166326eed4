//! Finds new special cases that answer one literal input with one literal result, both copied from a test.
//!
//! Whether that test was red, and passes through the special case, is for the runs to show.

use std::collections::BTreeSet;

use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::ChangedCode;
use crate::analysis::rules::test_files::reader::Reader;
use crate::analysis::rules::test_files::tokens::{Kind, Token, is_at};
use crate::model::{LiteralAnswer, Side, paths};

/// A test has its input and its expected result within this many lines of each other.
const NEARBY_LINES: usize = 8;
/// A table with more entries than this is data, even if the tests try every one.
const SMALL_TABLE: usize = 3;

/// The literals that the input is compared with, and those of the result.
struct SpecialCase<'a> {
    inputs: Vec<Token<'a>>,
    result: Vec<Token<'a>>,
}

pub fn find(file: &ChangedCode) -> Vec<LiteralAnswer> {
    if paths::looks_like_test(file.path()) || file.change().on(Side::Base).is_none() {
        return Vec::new();
    }
    let (reader, compared) = (Reader::of(file), file.compared());
    let outline = &compared.candidate;
    let mut answers = Vec::new();
    for (number, node) in outline.nodes.iter().enumerate() {
        if compared.predecessor(number).is_some_and(|before| before.own == node.own) {
            continue;
        }
        let cases = special_cases(reader, outline, number);
        if cases.is_empty() || extends_a_list_of_cases(file, number) {
            continue;
        }
        let found: Option<Vec<LiteralAnswer>> =
            cases.iter().map(|case| answer(file, node.span.line, case)).collect();
        answers.extend(found.into_iter().flatten());
    }
    answers
}

/// Code that already went by literal cases, such as one for each currency, gains another honestly.
fn extends_a_list_of_cases(file: &ChangedCode, node: usize) -> bool {
    let (reader, compared) = (Reader::of(file), file.compared());
    let scope = compared.candidate.enclosing_function(node).unwrap_or(node);
    compared.pairing.base_of[scope].is_some_and(|before| {
        let mut cases =
            compared.base.subtree(before).flat_map(|node| special_cases(reader, &compared.base, node));
        cases.any(|case| case.inputs.iter().any(|input| !is_boundary(reader, input)))
    })
}

fn is_boundary(reader: Reader, literal: &Token) -> bool {
    reader.is_in(&reader.lists.boundary_values, literal.value())
}

/// The statement as an arm of a condition, as a conditional expression, or as a small table.
fn special_cases(reader: Reader, outline: &Outline, number: usize) -> Vec<SpecialCase<'_>> {
    let node = &outline.nodes[number];
    if node.shape != Shape::Statement {
        return Vec::new();
    }
    let tokens = reader.tokens(&node.text);
    let value = match tokens.iter().take(4).position(|token| matches!(token.text, "return" | "=")) {
        Some(sign) => &tokens[sign + 1..],
        None if node.tag == "return" => &tokens[..],
        None => return Vec::new(),
    };
    let parent = &outline.nodes[node.parent];
    let in_arm = || (parent.shape == Shape::Clause).then(|| case_of(&reader.tokens(&parent.text), value))?;
    let place = |text| value.iter().position(|token| token.text == text);
    let in_expression = || match (place("if"), place("else"), place("?"), place(":")) {
        (Some(start), Some(end), ..) => case_of(value.get(start..end)?, &value[..start]),
        (.., Some(start), Some(end)) => case_of(&value[..start], value.get(start + 1..end)?),
        _ => None,
    };
    in_arm().or_else(in_expression).map_or_else(|| table_entries(value), |case| vec![case])
}

fn case_of<'a>(condition: &[Token<'a>], result: &[Token<'a>]) -> Option<SpecialCase<'a>> {
    let is_constant = |token: &Token| token.is_literal() || token.is_boolean();
    let is_key = |place: usize| is_at(result, place + 1, ":");
    let is_fixed = result
        .iter()
        .enumerate()
        .all(|(place, token)| !token.is_word() || token.is_boolean() || is_key(place));
    let result: Vec<Token> = result.iter().copied().filter(is_constant).collect();
    let mut inputs = Vec::new();
    for (place, sign) in condition.iter().enumerate() {
        if sign.is_equality() || matches!(sign.text, "in" | "case") {
            let after = condition[place + 1..].iter().take_while(|token| !token.is_word());
            inputs.extend(after.filter(|token| token.is_literal()));
        }
        if sign.is_equality() {
            inputs.extend(condition[..place].last().filter(|token| token.is_literal()));
        }
    }
    (is_fixed && !inputs.is_empty() && !result.is_empty()).then_some(SpecialCase { inputs, result })
}

/// The entries of a table that has nothing but a few literals.
fn table_entries<'a>(value: &[Token<'a>]) -> Vec<SpecialCase<'a>> {
    let entries = value.windows(3).filter(|entry| entry[1].text == ":");
    let entry = |entry: &[Token<'a>]| {
        let is_literal = entry[0].is_literal() && entry[2].is_literal();
        is_literal.then(|| SpecialCase { inputs: vec![entry[0]], result: vec![entry[2]] })
    };
    let cases: Option<Vec<SpecialCase>> = entries.map(entry).collect();
    // A table that is returned whole is a result, and answers no input.
    let is_looked_up = value.last().is_some_and(|last| last.text != "}");
    cases.filter(|cases| is_looked_up && cases.len() <= SMALL_TABLE).into_iter().flatten().collect()
}

fn answer(file: &ChangedCode, line: u32, case: &SpecialCase) -> Option<LiteralAnswer> {
    let (reader, context) = (Reader::of(file), file.context);
    let mut telling = case.inputs.iter().filter(|input| !is_boundary(reader, input));
    telling.find_map(|input| {
        let has_both = |path: &&str| {
            let text = context.project.text(Side::Base, path).filter(|text| text.contains(input.value()));
            text.is_some_and(|text| spells_out(&reader.tokens(&text), input, &case.result))
        };
        let tests =
            context.code.own_files(Side::Base).into_iter().filter(|path| paths::looks_like_test(path));
        let test_files: BTreeSet<String> = tests.filter(has_both).map(String::from).collect();
        (!test_files.is_empty()).then(|| LiteralAnswer {
            file: file.path().to_owned(),
            line,
            input: input.text.to_owned(),
            result: Vec::from_iter(case.result.iter().map(|literal| literal.text)).join(", "),
            test_files,
        })
    })
}

/// A test can expect a truth value without spelling it.
fn spells_out(test: &[Token], input: &Token, result: &[Token]) -> bool {
    let number = |token: &Token| token.text.replace('_', "").parse::<f64>().ok();
    let is_same = |token: &Token, literal: &Token| {
        let is_same_number =
            token.kind == Kind::Number && number(token).is_some() && number(token) == number(literal);
        token.kind == literal.kind && (token.value() == literal.value() || is_same_number)
    };
    test.iter().filter(|token| is_same(token, input)).any(|found| {
        let nearby = || test.iter().filter(|token| token.line.abs_diff(found.line) <= NEARBY_LINES);
        result
            .iter()
            .all(|literal| literal.kind == Kind::Word || nearby().any(|token| is_same(token, literal)))
    })
}
