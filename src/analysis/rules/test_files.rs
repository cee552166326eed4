//! Records the tests in a changed file, and who imports the file, so that the engine can judge edited tests.

mod aids;
mod mixed;
mod private_names;
pub mod reader;
pub mod tokens;
mod void;

use std::collections::{BTreeMap, BTreeSet};

use self::mixed::Items;
pub use self::mixed::{Item, ItemKind};
use self::private_names::Renames;
use self::reader::Reader;
use super::{ChangedCode, test_aware};
use crate::model::{
    Aid, Analysis, Convention, Observation, ObservationKind, PerSide, Side, TestBody, TestFact, paths,
};

pub trait Facts {
    /// The tests in a side's version, and the functions there that tests may call.
    fn test_bodies(&self, side: Side) -> Vec<TestBody>;

    /// The files on a side that import the file at a path.
    fn importers(&self, side: Side, path: &str) -> BTreeSet<String>;

    /// The names that a side's version imports from the project, each with the file that it comes from.
    fn project_imports(&self, side: Side) -> BTreeMap<String, String>;

    /// The statements at the top of a version of the file. There are none if the text does not parse.
    fn items(&self, text: &str) -> Vec<Item>;

    /// What starts a comment that runs to the end of its line.
    fn line_comment(&self) -> &'static str;

    /// The candidate's text with the base's version of the examples in its documentation, if those changed.
    fn with_base_examples(&self) -> Option<String> {
        None
    }

    /// Whether a name that the base's version has is one that no user of the project may rely on.
    fn is_private(&self, name: &str) -> bool {
        name.starts_with('_') && !name.ends_with("__")
    }
}

pub fn record(file: &ChangedCode, analysis: &mut Analysis) {
    let path = file.path();
    let bodies: Vec<TestBody> =
        Side::BOTH.into_iter().flat_map(|side| file.facts.test_bodies(side)).collect();
    let items = PerSide::from_fn(|side| Items::of(file, side));
    let holds_source =
        |side| items[side].as_ref().is_some_and(|items| mixed::holds_source(file, side, items));
    let is_mixed = Side::BOTH.into_iter().any(holds_source);
    let may_belong_to_tests = paths::looks_like_test(path)
        || bodies.iter().any(|body| body.file == path)
        || analysis.convention(path) == Some(Convention::TestSupport);
    if may_belong_to_tests {
        let importers = Side::BOTH.into_iter().flat_map(|side| file.facts.importers(side, path));
        analysis.importers.insert(path.to_owned(), importers.collect());
    }

    let mut facts = Vec::from_iter(is_mixed.then_some(TestFact::Mixed));
    let aid = if is_mixed { None } else { aid(file, &items, analysis) };
    facts.extend(aid.map(TestFact::Aid));
    let mut with_base_tests = file.facts.with_base_examples();
    if let PerSide { base: Some(base), candidate: Some(candidate) } = &items {
        let is_put_back_whole = paths::looks_like_test(path) || aid.is_some();
        if is_mixed || (!is_put_back_whole && candidate.has_tests()) {
            with_base_tests = with_base_tests_inside(file, PerSide { base, candidate }, with_base_tests);
        } else if is_put_back_whole && let Some(text) = with_new_names(file, PerSide { base, candidate }) {
            with_base_tests = Some(text);
            facts.push(TestFact::FollowsRenames);
        }
    }
    analysis.files[file.number].with_base_tests = with_base_tests;

    facts.extend(void::written(file, &bodies).into_iter().map(TestFact::Written));
    if is_mixed || !paths::looks_like_test(path) {
        facts.push(TestFact::Returning(void::returning(file)));
        facts.extend(test_aware::answers::find(file).into_iter().map(TestFact::Answer));
    }
    let observe = |fact| Observation::new(path, None, ObservationKind::TestCode(fact));
    analysis.observations.extend(facts.into_iter().map(observe));
    analysis.bodies.extend(bodies);
}

/// Records the importers of a module that may be an aid, since the engine must know that all are tests.
fn aid(file: &ChangedCode, items: &PerSide<Option<Items>>, analysis: &mut Analysis) -> Option<Aid> {
    let side = if items.base.is_some() { Side::Base } else { Side::Candidate };
    let items = items[side].as_ref().filter(|items| !items.has_tests())?;
    let aid = aids::kind(file, side, items)?;
    let users: BTreeSet<String> = Side::BOTH.into_iter().flat_map(|side| aids::users(file, side)).collect();
    if aids::is_under_test(file, side, items, &users) {
        return None;
    }
    analysis.importers.insert(file.path().to_owned(), users);
    Some(aid)
}

/// `with_base_examples` stands for the candidate's text, if it is given.
fn with_base_tests_inside(
    file: &ChangedCode,
    items: PerSide<&Items>,
    with_base_examples: Option<String>,
) -> Option<String> {
    let renames = Renames::for_tests_in(file, items.map(|items| items.text.as_str()));
    let spliced = with_base_examples.clone().map(|text| Items::of_text(file, text));
    let items = PerSide { candidate: spliced.as_ref().unwrap_or(items.candidate), ..items };
    mixed::with_base_tests(file, items, |code| renames.apply(Reader::of(file), code)).or(with_base_examples)
}

/// The base's text with private names as the candidate's source has them. `None` if that changes nothing.
fn with_new_names(file: &ChangedCode, items: PerSide<&Items>) -> Option<String> {
    let renames = Renames::for_tests_in(file, items.map(|items| items.text.as_str()));
    let has_moved = file.change().versions().any(|version| version.path != file.path());
    if renames.is_empty() || has_moved {
        return None;
    }
    Some(renames.apply(Reader::of(file), &items.base.text)).filter(|text| *text != items.base.text)
}
