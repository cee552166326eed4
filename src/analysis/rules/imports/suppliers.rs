//! Could the project supply, as it runs, an import that no file satisfies?
//!
//! A wrong "yes" costs only a run of the suite, which then decides. A wrong "no" is an UNSAFE that nothing can
//! waive. So any sign in the text is enough.

use super::DoubtfulImport;
use crate::analysis::rules::{Context, lists};
use crate::engine::rules::code::Words;
use crate::model::{ImportFailure, Side, paths};

/// The candidate's files that have a sign of any kind, each with its text.
pub struct Suppliers<'a> {
    context: Context<'a>,
    files: Vec<(&'a str, String)>,
}

impl<'a> Suppliers<'a> {
    pub fn find(context: Context<'a>) -> Self {
        let signs = &lists().suppliers;
        let with_a_sign = |path| {
            let text = context.project.text(Side::Candidate, path)?;
            let kinds = [&signs.search_paths, &signs.stand_ins, &signs.exclusions, &signs.skips];
            kinds.iter().any(|kind| has_sign(context, kind, &text)).then_some((path, text))
        };
        let files = context.code.own_files(Side::Candidate).into_iter().filter_map(with_a_sign).collect();
        Self { context, files }
    }

    pub fn may_supply(&self, import: &DoubtfulImport) -> bool {
        self.is_below_a_skip(import)
            || self.may_be_on_a_search_path(import)
            || self.may_have_a_stand_in(import)
            || self.may_be_left_out(import)
    }

    fn with(&self, kind: &'static Words) -> impl Iterator<Item = &(&'a str, String)> {
        self.files.iter().filter(move |(_, text)| has_sign(self.context, kind, text))
    }

    fn is_below_a_skip(&self, import: &DoubtfulImport) -> bool {
        let Some((_, text)) = self.files.iter().find(|(path, _)| *path == import.file) else { return false };
        let mut above = text.lines().take(import.line as usize);
        above.any(|line| has_sign(self.context, &lists().suppliers.skips, line))
    }

    /// A search path can add modules, and cannot add a name to one.
    fn may_be_on_a_search_path(&self, import: &DoubtfulImport) -> bool {
        let ImportFailure::NoModule { module } = &import.cause else { return false };
        let serves = |path: &str| {
            if path == import.file {
                return true;
            }
            // Another file's path serves the project's own modules only if a namesake is left somewhere.
            self.has_file_named(Side::Candidate, last_word(module)) || !self.is_own(&import.cause)
        };
        self.with(&lists().suppliers.search_paths).any(|(path, _)| serves(path))
    }

    fn may_have_a_stand_in(&self, import: &DoubtfulImport) -> bool {
        let words = [last_word(import.cause.module()), last_word(import.cause.wanted())];
        let is_own = self.is_own(&import.cause);
        // What a test puts in the place of the project's own code, the project's users do not get.
        let needs_source = is_own && !paths::looks_like_test(&import.file);
        self.with(&lists().suppliers.stand_ins).any(|(path, text)| {
            // The name of a package may be computed, or come from a list elsewhere.
            let may_name_it = !is_own || words.iter().any(|word| has_word(text, word));
            may_name_it && !(needs_source && paths::looks_like_test(path))
        })
    }

    /// A pattern or a computed list may keep any test file from being loaded.
    fn may_be_left_out(&self, import: &DoubtfulImport) -> bool {
        paths::looks_like_test(&import.file) && self.with(&lists().suppliers.exclusions).next().is_some()
    }

    fn is_own(&self, cause: &ImportFailure) -> bool {
        let module = cause.module();
        module.starts_with('.') || self.has_file_named(Side::Base, last_word(module))
    }

    fn has_file_named(&self, side: Side, name: &str) -> bool {
        let is_named = |path: &&str| path.split('/').any(|part| part.split('.').next() == Some(name));
        self.context.code.own_files(side).iter().any(is_named)
    }
}

fn has_sign(context: Context, kind: &Words, text: &str) -> bool {
    kind.of(context.language).any(|sign| text.contains(sign))
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(is_separator).any(|other| other == word)
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && !matches!(letter, '_' | '-' | '$')
}

/// `labels` for `depot.labels`, `../labels.js` and `@depot/labels`.
fn last_word(module: &str) -> &str {
    let mut words = paths::name(module).split('.').filter(|word| !word.is_empty());
    let word = if module.contains('/') { words.next() } else { words.next_back() };
    word.unwrap_or(module)
}
