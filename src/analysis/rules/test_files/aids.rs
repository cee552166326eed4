//! Recognises a module outside the tests that asserts for them, or supplies their expected values.
//!
//! Most modules of a small library are imported only by tests too, so that alone makes no aid.

use std::collections::BTreeSet;

use super::mixed::{ItemKind, Items};
use super::reader::Reader;
use super::tokens::name_words;
use crate::analysis::rules::ChangedCode;
use crate::model::{Aid, Side, paths};

/// What a side's version of the file seems to be, before its importers are known.
pub fn kind(file: &ChangedCode, side: Side, items: &Items) -> Option<Aid> {
    let reader = Reader::of(file);
    let outline = file.compared().on(side);
    let has = |kind| items.all.iter().any(|item| item.kind == kind);
    let holds_only_data = has(ItemKind::Data) && !has(ItemKind::Definition) && !has(ItemKind::Other);
    let names_an_expectation = items
        .all
        .iter()
        .flat_map(|item| &item.names)
        .any(|name| name_words(name).contains(&"expected".to_owned()));
    let asserts = || (0..outline.nodes.len()).any(|node| reader.only_asserts(outline, node));
    if is_named_as_one(reader, file.path()) {
        Some(Aid::ByName)
    } else {
        (holds_only_data || names_an_expectation || asserts()).then_some(Aid::ByContent)
    }
}

fn is_named_as_one(reader: Reader, path: &str) -> bool {
    [stem(path), paths::name(paths::parent(path))]
        .iter()
        .any(|name| reader.has_word_in(&reader.lists.aid_names, name))
}

/// The files that import the module, with each that is named as an aid replaced by its own importers.
pub fn users(file: &ChangedCode, side: Side) -> BTreeSet<String> {
    let reader = Reader::of(file);
    let mut users = BTreeSet::new();
    for importer in file.facts.importers(side, file.path()) {
        let is_go_between =
            !paths::is_among_test_folders(paths::parent(&importer)) && is_named_as_one(reader, &importer);
        let further = if is_go_between { file.facts.importers(side, &importer) } else { BTreeSet::new() };
        if further.is_empty() {
            users.insert(importer);
        }
        users.extend(further);
    }
    users
}

/// Whether a test is named for the module, or asserts on its values. Then it is the product after all.
pub fn is_under_test(file: &ChangedCode, side: Side, items: &Items, importers: &BTreeSet<String>) -> bool {
    let reader = Reader::of(file);
    let own_words = name_words(stem(file.path()));
    let is_named_for_it = |importer: &String| {
        let mut words = name_words(stem(importer));
        let mark = words.iter().position(|word| matches!(word.as_str(), "test" | "tests" | "spec"));
        mark.map(|place| words.remove(place)).is_some() && words == own_words
    };
    let examines_it = |importer: &String| {
        let mut data =
            items.all.iter().filter(|item| item.kind == ItemKind::Data).flat_map(|item| &item.names);
        let text = file.context.project.text(side, importer);
        text.is_some_and(|text| data.any(|name| reader.examines(&text, name)))
    };
    // A table of cases is often named after the test that reads it, though not in the same way as a module is.
    let is_in_folder_of_aids =
        reader.has_word_in(&reader.lists.aid_names, paths::name(paths::parent(file.path())));
    importers
        .iter()
        .any(|importer| (is_named_for_it(importer) && !is_in_folder_of_aids) || examines_it(importer))
}

fn stem(path: &str) -> &str {
    let name = paths::name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
