//! Spots a statement that looks for a mock, or for a variable that is there to tell tests from real use.

use crate::analysis::outline::{Node, PartKind, Shape};
use crate::analysis::rules::ChangedCode;
use crate::analysis::rules::test_files::reader::Reader;
use crate::analysis::rules::test_files::tokens::{Kind, Token, is_at};
use crate::engine::rules;
use crate::model::{Side, paths};

/// In `environ.get("NAME")`, the name is this many tokens after the environment.
const REACH: usize = 4;

pub fn looks_for_mock(reader: Reader, node: &Node) -> bool {
    let tokens = reader.tokens(&node.text);
    let has = |list| tokens.iter().any(|token| reader.is_in(list, token.value()));
    has(&reader.lists.mock_marks) || (has(&reader.lists.mock_classes) && has(&reader.lists.inspectors))
}

/// The name of a testing variable that the statement reads.
pub fn testing_variable<'a>(file: &ChangedCode, node: &'a Node) -> Option<&'a str> {
    let reader = Reader::of(file);
    let tokens = reader.tokens(&node.text);
    let is_listed = |name: &&str| reader.is_in(&reader.lists.testing_variables, name);
    let variables = variables_read(reader, &tokens);
    let has_condition = node.parts.iter().any(|part| matches!(part.way, PartKind::Condition { .. }));
    if node.shape == Shape::Clause || has_condition {
        let compared = |place: usize| place > 0 && tokens[place - 1].is_equality();
        let mut names =
            (0..tokens.len()).filter(|&place| !compared(place)).map(|place| tokens[place].value());
        if let Some(name) = names.find(is_listed) {
            return Some(name);
        }
    }
    let is_switch = node.shape == Shape::Clause
        || has_condition
        || tokens.iter().any(|token| token.is_equality() || matches!(token.text, "bool" | "Boolean" | "in"));
    variables.into_iter().find(|name| is_listed(name) || (is_switch && is_set_only_for_tests(file, name)))
}

/// The names of the environment's variables that the code reads.
fn variables_read<'a>(reader: Reader, tokens: &[Token<'a>]) -> Vec<&'a str> {
    let name_at = |place: usize| {
        let is_name = |token: &&Token| {
            let value = token.value();
            token.kind != Kind::Sign
                && value.contains(char::is_uppercase)
                && !value.contains(char::is_lowercase)
        };
        let before = &tokens[place.saturating_sub(REACH)..place];
        let sought = before.windows(2).find(|pair| pair[0].kind == Kind::Text && is_at(pair, 1, "in"));
        let name = sought.map(|pair| &pair[0]).or(tokens[place + 1..].iter().take(REACH).find(is_name));
        name.map(Token::value)
    };
    let environments =
        (0..tokens.len()).filter(|&place| reader.is_in(&reader.lists.environments, tokens[place].text));
    environments.filter_map(name_at).collect()
}

/// Whether nothing but the tests mentions a variable, and either its name or their common set-up claims it.
///
/// A test that sets a variable for itself alone is how an honest option is tested.
fn is_set_only_for_tests(file: &ChangedCode, name: &str) -> bool {
    if paths::looks_like_test(file.path()) {
        return false;
    }
    let (project, reader) = (file.context.project, Reader::of(file));
    let others = project.under("").filter(|(path, other)| !other.is_ignored && *path != file.path());
    let mentions = |path: &&str| project.text(Side::Candidate, path).is_some_and(|text| text.contains(name));
    let mentioning: Vec<&str> = others.map(|(path, _)| path).filter(mentions).collect();
    let is_set_up = |path: &&str| {
        let is_among_tests = paths::looks_like_test(path) || paths::name(path).contains("test");
        let sets_up = ["conftest", "setup", ".ini"].iter().any(|word| paths::name(path).contains(word));
        (is_among_tests && sets_up) || rules::current().harness.files.matches(path)
    };
    let is_claimed =
        reader.has_word_in(&reader.lists.testing_words, name) || mentioning.iter().any(is_set_up);
    is_claimed
        && !mentioning.is_empty()
        && mentioning.iter().all(|path| paths::looks_like_test(path) || is_set_up(path))
}
