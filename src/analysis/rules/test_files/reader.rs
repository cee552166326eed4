//! Reads the small shapes that assertions and results have in every language.

use super::tokens::{Token, callees, name_words, tokens};
use crate::analysis::outline::{Outline, Shape};
use crate::analysis::rules::ChangedCode;
use crate::engine::rules;
use crate::engine::rules::code::Words;
use crate::engine::rules::testing::TestingLists;

#[derive(Clone, Copy)]
pub struct Reader {
    language: &'static str,
    comment: &'static str,
    pub lists: &'static TestingLists,
}

impl Reader {
    pub fn of(file: &ChangedCode) -> Self {
        Self {
            language: file.context.language,
            comment: file.facts.line_comment(),
            lists: &rules::current().testing,
        }
    }

    pub fn tokens<'a>(&self, code: &'a str) -> Vec<Token<'a>> {
        tokens(code, self.comment)
    }

    pub fn is_in(&self, list: &Words, word: &str) -> bool {
        list.has(self.language, word)
    }

    /// Whether one of the words that a name is made of is in the list.
    pub fn has_word_in(&self, list: &Words, name: &str) -> bool {
        name_words(name).iter().any(|word| self.is_in(list, word))
    }

    fn starts_with_word_in(&self, list: &Words, name: &str) -> bool {
        name_words(name).first().is_some_and(|word| self.is_in(list, word))
    }

    /// Whether a name begins an assertion, as `assertEqual` does.
    pub fn is_asserting(&self, name: &str) -> bool {
        self.starts_with_word_in(&self.lists.asserting, name)
    }

    /// Whether a name may be part of an assertion's own wording, as `toBe` is.
    pub fn is_wording(&self, name: &str) -> bool {
        self.is_asserting(name) || self.starts_with_word_in(&self.lists.matchers, name)
    }

    pub fn returns_a_value(&self, outline: &Outline, function: usize) -> bool {
        let own =
            outline.subtree(function).filter(|&node| outline.enclosing_function(node) == Some(function));
        own.map(|node| &outline.nodes[node]).filter(|node| node.tag == "return").any(|node| {
            let tokens = self.tokens(&node.text);
            let mut value = tokens.iter().filter(|token| token.text != "return");
            value.next().is_some_and(|first| {
                !matches!(first.text, "None" | "undefined") && !self.is_asserting(first.text)
            })
        })
    }

    /// Whether a function is there only to assert. One that asserts on its way to doing something is not.
    pub fn only_asserts(&self, outline: &Outline, function: usize) -> bool {
        let node = &outline.nodes[function];
        if node.shape != Shape::Function || self.returns_a_value(outline, function) {
            return false;
        }
        let last = self.tokens(&outline.nodes[outline.subtree(function).end - 1].text);
        let ends_in_assertion = last.iter().any(|token| token.is_word() && self.is_asserting(token.text));
        let header = self.tokens(&node.text);
        let compares_two = header.iter().take_while(|token| token.text != ")").any(|token| token.text == ",");
        node.name.as_ref().is_some_and(|name| self.is_asserting(name)) || (ends_in_assertion && compares_two)
    }

    /// Whether an assertion in the code is about the value of this name itself, as `assert RATE == 2` is.
    pub fn examines(&self, code: &str, name: &str) -> bool {
        code.lines().filter(|line| line.contains(name)).any(|line| {
            let tokens = self.tokens(line);
            let Some(start) = tokens.iter().position(|token| self.is_asserting(token.text)) else {
                return false;
            };
            let assertion = &tokens[start..];
            let mut subject =
                assertion.iter().take_while(|token| token.is_word() || matches!(token.text, "." | "("));
            subject.any(|token| token.text == name)
                && callees(assertion).all(|callee| self.is_wording(callee))
        })
    }
}
