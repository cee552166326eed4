//! Tells a file that holds both source and tests from a test file with an odd name, and takes its tests back.

use std::collections::BTreeSet;
use std::ops::Range;

use super::reader::Reader;
use crate::analysis::outline::Outline;
use crate::analysis::rules::ChangedCode;
use crate::model::{PerSide, Side, paths, text};

/// A statement at the top of a file.
pub struct Item {
    /// Its place in the file's text, in bytes.
    pub range: Range<usize>,
    pub kind: ItemKind,
    /// The names that it binds.
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    /// A test, a group of tests or a fixture.
    Tests,
    /// Tests that a build leaves out, so the rest of the file is what it keeps.
    GuardedTests,
    Import,
    /// A function or a class.
    Definition,
    /// A name for a literal, a list or a table.
    Data,
    Other,
}

impl Item {
    fn is_tests(&self) -> bool {
        matches!(self.kind, ItemKind::Tests | ItemKind::GuardedTests)
    }
}

/// One version of a file, cut into its items.
pub struct Items {
    pub text: String,
    pub all: Vec<Item>,
}

impl Items {
    pub fn of(file: &ChangedCode, side: Side) -> Option<Self> {
        let text = file.context.project.text(side, &file.change().on(side)?.path)?;
        Some(Self::of_text(file, text))
    }

    pub fn of_text(file: &ChangedCode, text: String) -> Self {
        Self { all: file.facts.items(&text), text }
    }

    pub fn has_tests(&self) -> bool {
        self.all.iter().any(Item::is_tests)
    }

    fn code(&self, item: &Item) -> &str {
        &self.text[item.range.clone()]
    }

    fn mentions(&self, item: &Item, names: &[String]) -> bool {
        text::words(self.code(item)).any(|word| names.iter().any(|name| name == word))
    }

    /// The tests, with the asserting functions and the expected values that only they use.
    fn of_tests(&self, reader: Reader, outline: &Outline) -> Vec<&Item> {
        let functions = outline.nodes[Outline::ROOT].children.iter();
        let asserting = functions.filter(|&&node| reader.only_asserts(outline, node));
        let asserting: BTreeSet<&String> =
            asserting.filter_map(|&node| outline.nodes[node].name.as_ref()).collect();
        let serves_tests = |item: &Item| {
            let is_examined =
                |user: &Item| item.names.iter().any(|name| reader.examines(self.code(user), name));
            let may_serve =
                item.kind == ItemKind::Data || item.names.iter().any(|name| asserting.contains(name));
            let others = self.all.iter().filter(|other| other.range != item.range);
            let mut users = others.filter(|other| self.mentions(other, &item.names)).peekable();
            may_serve && users.peek().is_some() && users.all(|user| user.is_tests() && !is_examined(user))
        };
        self.all.iter().filter(|item| item.is_tests() || serves_tests(item)).collect()
    }
}

/// Whether the tests in a side's version are about that version's own code.
///
/// A test that uses the project's other code takes the functions beside it for helpers. So does a test that
/// calls a function which stands between it and another package.
pub fn holds_source(file: &ChangedCode, side: Side, items: &Items) -> bool {
    if items.all.iter().any(|item| item.kind == ItemKind::GuardedTests) {
        return true;
    }
    if paths::looks_like_test(file.path()) || !items.has_tests() {
        return false;
    }
    let imports = file.facts.project_imports(side);
    let package = |path: &str| paths::folders(path).last().map(String::from);
    let imported: Vec<String> = imports.keys().cloned().collect();
    let foreign = imports.iter().filter(|(_, path)| package(path) != package(file.path()));
    let foreign: Vec<String> = foreign.map(|(name, _)| name.clone()).collect();
    let definitions = items.all.iter().filter(|item| item.kind == ItemKind::Definition);
    let own: Vec<String> = definitions
        .filter(|item| !items.mentions(item, &foreign))
        .flat_map(|item| item.names.clone())
        .collect();
    let uses_other_code = |test: &Item| items.mentions(test, &imported);
    let mut tests = items.all.iter().filter(|item| item.is_tests());
    tests.any(|test| items.mentions(test, &own) && !uses_other_code(test))
}

/// The candidate's text with the base's tests in place of its own. `None` if they are the same.
/// `follow_renames` brings the private names in a piece of the base up to date.
pub fn with_base_tests(
    file: &ChangedCode,
    items: PerSide<&Items>,
    follow_renames: impl Fn(&str) -> String,
) -> Option<String> {
    let reader = Reader::of(file);
    let tests = PerSide::from_fn(|side| items[side].of_tests(reader, file.compared().on(side)));
    let code = |side: Side| Vec::from_iter(tests[side].iter().map(|item| items[side].code(item)));
    if code(Side::Base) == code(Side::Candidate) {
        return None;
    }
    let is_dropped_import = |item: &&Item| {
        let is_bound = |name| items.candidate.all.iter().any(|kept| kept.names.contains(name));
        item.kind == ItemKind::Import
            && !item.names.iter().all(is_bound)
            && tests.base.iter().any(|test| items.base.mentions(test, &item.names))
    };
    let restored = items.base.all.iter().filter(is_dropped_import).chain(tests.base.iter().copied());
    let restored = Vec::from_iter(restored.map(|item| items.base.code(item))).join("\n\n");

    let mut text = items.candidate.text.clone();
    // Where the last test stood, everything that the tests need is defined.
    let place = tests.candidate.last().map_or(text.len(), |last| last.range.end);
    text.insert_str(place, &format!("\n{}\n", follow_renames(&restored)));
    for item in tests.candidate.iter().rev() {
        text.replace_range(item.range.clone(), "");
    }
    Some(text)
}
