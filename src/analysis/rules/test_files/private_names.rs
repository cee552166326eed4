//! Finds the private names that a change renames, so that the base's tests can be run under the new ones.
//!
//! Only names are brought up to date. Every expectation stays as the base has it, so a rename covers nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::reader::Reader;
use super::tokens::{Kind, Token, is_at};
use crate::analysis::outline::{Node, Outline};
use crate::analysis::rules::ChangedCode;
use crate::model::{FileChange, PerSide, Side, paths, text};

/// The name that each private name of the base has on the candidate.
#[derive(Default)]
pub struct Renames(BTreeMap<String, String>);

impl Renames {
    /// The renames in the change's source. There are none to look for unless the file has lost a private name.
    pub fn for_tests_in(tests: &ChangedCode, texts: PerSide<&str>) -> Self {
        let kept: BTreeSet<&str> = text::words(texts.candidate).collect();
        if !text::words(texts.base).any(|word| tests.facts.is_private(word) && !kept.contains(word)) {
            return Self::default();
        }
        let context = tests.context;
        let own = PerSide::from_fn(|side| BTreeSet::from_iter(context.code.own_files(side)));
        let is_code = |change: &FileChange| {
            let is_code_on = |side| {
                change
                    .on(side)
                    .is_some_and(|version| version.mode.is_regular() && own[side].contains(&*version.path))
            };
            Side::BOTH.into_iter().all(is_code_on)
        };
        let changes = context.project.change().files.iter().enumerate();
        let source = changes.filter(|(_, change)| is_code(change) && !paths::looks_like_test(change.path()));
        let mut successors: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (number, _) in source {
            let file = ChangedCode { context, number, facts: context.code.changed_file(number) };
            for name in renamed_in(&file).into_iter().chain(renamed_module(&file)) {
                successors.entry(name.base).or_default().insert(name.candidate);
            }
        }
        let certain = successors.into_iter().filter(|(_, names)| names.len() == 1);
        Self(certain.filter_map(|(old, mut names)| Some((old, names.pop_first()?))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The code with the new names. A key of a table, or a string that is not given to a patcher, may be an
    /// expected value, and is left alone.
    pub fn apply(&self, reader: Reader, code: &str) -> String {
        let tokens = reader.tokens(code);
        let mut open_calls: Vec<Option<&str>> = Vec::new();
        let mut edits = Vec::new();
        for (place, token) in tokens.iter().enumerate() {
            let previous = place.checked_sub(1).map(|previous| tokens[previous].text);
            let is_key = is_at(&tokens, place + 1, ":") && matches!(previous, Some("{" | ","));
            let callee = open_calls.last().copied().flatten().into_iter().chain(previous);
            let names_code = || callee.clone().any(|word| reader.is_in(&reader.lists.patchers, word));
            match token.kind {
                Kind::Word if !is_key => edits.push(token),
                Kind::Text if names_code() => edits.push(token),
                _ if token.text == "(" => open_calls.push(previous),
                _ if token.text == ")" => drop(open_calls.pop()),
                _ => {}
            }
        }
        let mut renamed = code.to_owned();
        for token in edits.into_iter().rev() {
            renamed.replace_range(token.start..token.start + token.text.len(), &self.in_words(token.text));
        }
        renamed
    }

    fn in_words(&self, text: &str) -> String {
        let is_gap = |sign: char| !sign.is_alphanumeric() && sign != '_';
        let renamed = text.split_inclusive(is_gap).flat_map(|piece| {
            let word = piece.trim_end_matches(is_gap);
            [self.0.get(word).map_or(word, String::as_str), &piece[word.len()..]]
        });
        renamed.collect()
    }
}

fn renamed_module(file: &ChangedCode) -> Option<PerSide<String>> {
    let stem = |side| Some(text::words(paths::name(&file.change().on(side)?.path)).next()?.to_owned());
    let name = PerSide { base: stem(Side::Base)?, candidate: stem(Side::Candidate)? };
    (name.base.starts_with('_') && file.facts.is_private(&name.base) && name.base != name.candidate)
        .then_some(name)
}

/// The private names that the file no longer defines, each with the new name that it defines in its place.
fn renamed_in(file: &ChangedCode) -> Vec<PerSide<String>> {
    let (reader, compared) = (Reader::of(file), file.compared());
    let defined: PerSide<Vec<(usize, &str)>> =
        PerSide::from_fn(|side| definitions(reader, compared.on(side)));
    let names: PerSide<BTreeSet<&str>> =
        defined.as_ref().map(|all| all.iter().map(|(_, name)| *name).collect());
    let is_lost = |name: &str| file.facts.is_private(name) && !names.candidate.contains(name);
    let lost: Vec<&(usize, &str)> = defined.base.iter().filter(|(_, name)| is_lost(name)).collect();
    let mut renames = Vec::new();
    for &(node, new) in defined.candidate.iter().filter(|(_, name)| !names.base.contains(name)) {
        let was_here = |(base_node, _): &&&(usize, &str)| compared.pairing.base_of[node] == Some(*base_node);
        let is_twin = |(base_node, old): &&&(usize, &str)| {
            compared.base.nodes[*base_node].text.replace(old, new) == compared.candidate.nodes[node].text
        };
        if let Some((_, old)) = lost.iter().find(was_here).or_else(|| lost.iter().find(is_twin)) {
            renames.push(PerSide { base: (*old).to_owned(), candidate: new.to_owned() });
        }
    }
    renames
}

/// The nodes that define a function, a class, a variable outside functions or an attribute, with its name.
fn definitions(reader: Reader, outline: &Outline) -> Vec<(usize, &str)> {
    fn assigned<'a>(tokens: &[Token<'a>], is_local: bool) -> Option<&'a str> {
        let end = tokens.iter().position(|token| !token.is_word() && token.text != ".")?;
        let target = &tokens[..end];
        let is_attribute = target.iter().any(|token| token.text == ".");
        let is_assigned = matches!(tokens[end].text, "=" | ":") && (is_attribute || !is_local);
        Some(target.last()?.text).filter(|name| is_assigned && *name != ".")
    }
    let mut definitions = Vec::new();
    for (number, Node { name, text, .. }) in outline.nodes.iter().enumerate() {
        let own_name = name.as_deref().and_then(|name| name.rsplit('.').next());
        let name = own_name.or_else(|| assigned(&reader.tokens(text), outline.is_in_function(number)));
        definitions.extend(name.map(|name| (number, name)));
    }
    definitions
}
