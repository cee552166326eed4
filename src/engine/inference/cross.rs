//! What happens when one side's tests meet the other side's source?
//!
//! The cross run holds the candidate to the base's tests. The reverse run shows which new tests prove the change.

pub mod red;

use std::collections::BTreeSet;

use self::red::RedTests;
use super::lineage::Lineage;
use super::piecing;
use super::results::Results;
use crate::engine::{Case, Runs};
use crate::model::{
    Aid, ChangedFile, MixedTree, Outcome, Request, Role, Run, RunKind, Selection, Side, Test, TestKey,
    TestKind,
};

/// The changed files that can matter to a run, by their places in the change.
struct Split {
    tests_and_harness: BTreeSet<usize>,
    source: BTreeSet<usize>,
}

fn split(case: &Case) -> Split {
    let mut split = Split { tests_and_harness: BTreeSet::new(), source: BTreeSet::new() };
    let mut likely_aids = BTreeSet::new();
    for (number, file) in case.analysis.files.iter().enumerate() {
        let aid = case.roles.aid(file.path());
        if file.is_harness || case.roles.of(file.path()) == Role::Test || aid == Some(Aid::ByName) {
            split.tests_and_harness.insert(number);
        } else if aid == Some(Aid::ByContent) {
            likely_aids.insert(number);
        } else if !case.roles.is_inert(file) {
            split.source.insert(number);
        }
    }
    // If such a module is the only source that edited tests could be about, it is taken for the product.
    if split.source.is_empty() && !split.tests_and_harness.is_empty() {
        split.source = likely_aids;
    } else {
        split.tests_and_harness.extend(likely_aids);
    }
    split
}

/// The changed files that the cross run takes from the base, as helpers, data or tests.
pub fn restored_files<'a>(case: &Case<'a>) -> Vec<&'a ChangedFile> {
    let files = split(case).tests_and_harness.into_iter().map(|number| &case.analysis.files[number]);
    files.filter(|file| case.roles.of(file.path()) == Role::Test || !file.is_harness).collect()
}

/// The cross run, for a spare core to start beside the candidate, unless a part of it may turn out to be enough.
/// Before the base has run, this is a guess from file names.
pub fn early_request(case: &Case, suite: &Selection) -> Option<Request> {
    let isolates_files = case.evidence.run(RunKind::Base).is_some_and(|base| base.trail.isolates_files());
    cross_request(case, suite).filter(|_| !isolates_files)
}

/// The next step towards a cross run, if one is needed. Anything amiss in a part of it is confirmed with the whole.
pub fn next_request(case: &Case, runs: Runs, suite: &Selection) -> Option<Request> {
    let whole = cross_request(case, suite)?;
    let (Request::Cross { tree, selection: Selection::All }, false) = (&whole, case.options.whole_runs)
    else {
        return Some(whole);
    };
    let made = case
        .evidence
        .runs
        .iter()
        .rfind(|(request, _)| matches!(request, Request::Cross { tree: own, .. } if own == tree));
    match made {
        None => {
            let selection = tests_that_may_differ(case, runs, tree).unwrap_or(Selection::All);
            Some(Request::Cross { tree: tree.clone(), selection })
        }
        Some((request, _)) if *request == whole => None,
        Some(_) if case.evidence.run(RunKind::Cross).is_some_and(|cross| cross.is_pieced) => None,
        Some((request, part))
            if piecing::agrees(part, runs.base, &request.selection())
                && leaves_nothing_new(part, runs.base) =>
        {
            Some(piecing::request(case, RunKind::Cross))
        }
        Some(_) => Some(whole),
    }
}

/// `None` if that may be any test.
///
/// An unchanged test is the same in the cross run as on the candidate, unless changed tests hide the change from it,
/// say by resetting what the change leaves behind. That is ruled out if files of tests share no memory, or if
/// `--reuse` has followed what each test leaves.
fn tests_that_may_differ(case: &Case, runs: Runs, tree: &MixedTree) -> Option<Selection> {
    let analysis = case.analysis;
    let restored = tree.from_base.iter().chain(&tree.with_base_tests).map(|&number| &analysis.files[number]);
    let restored: Vec<&str> = restored.flat_map(ChangedFile::paths).collect();
    let stands_alone = |path: &&str| {
        case.roles.yields_tests(path) && analysis.importers.get(*path).is_none_or(BTreeSet::is_empty)
    };
    let options = case.options;
    let is_plain =
        runs.base.is_green() && runs.candidate.is_green() && !options.has_a_build && !options.has_outer_state;
    if !is_plain || !restored.iter().all(stands_alone) {
        return None;
    }
    let mut keys = Vec::from_iter(restored.into_iter().map(TestKey::whole_file));
    if !runs.candidate.trail.isolates_files() {
        if !runs.candidate.is_pieced {
            return None;
        }
        keys.extend(runs.candidate.tests.iter().filter(|test| !test.is_carried).map(|test| test.key.clone()));
    }
    let selection: Selection = keys.iter().collect();
    runs.base.tests.iter().any(|test| !selection.contains(&test.key)).then_some(selection)
}

fn leaves_nothing_new(part: &Run, base: &Run) -> bool {
    part.trail.left_behind.is_subset(&base.trail.left_behind)
}

/// `None` unless tests changed, and either source did too or a red test turned green.
fn cross_request(case: &Case, suite: &Selection) -> Option<Request> {
    let base = case.evidence.run(RunKind::Base);
    let Split { tests_and_harness, source } = split(case);
    let has_edited_tests_inside = |number: &usize| {
        let file = &case.analysis.files[*number];
        let mut base_tests = base.iter().flat_map(|base| &base.tests);
        file.with_base_tests.is_some() && base_tests.any(|test| Some(&*test.key.file) == file.on(Side::Base))
    };
    let follows_renames =
        |number: &usize| case.roles.test_code.following_renames.contains(case.analysis.files[*number].path());
    let (mut with_base_tests, from_base): (BTreeSet<usize>, _) =
        tests_and_harness.into_iter().partition(follows_renames);
    with_base_tests.extend(source.iter().copied().filter(has_edited_tests_inside));
    let tree = MixedTree { from_base, with_base_tests };
    let has_old_tests = base.is_none_or(|base| base.has_a_pass());
    let is_needed =
        tree != MixedTree::default() && ((has_old_tests && !source.is_empty()) || has_a_recovered_test(case));
    is_needed.then(|| Request::Cross { tree, selection: suite.clone() })
}

fn has_a_recovered_test(case: &Case) -> bool {
    let red = case.runs().and_then(|runs| RedTests::of(case, runs));
    red.is_some_and(|red| red.recovered().next().is_some())
}

/// The tests that were red on the base, and that pass only as the change has them.
pub fn bent_tests<'a>(case: &'a Case<'a>, runs: Runs<'a>) -> Vec<red::Bent<'a>> {
    match (RedTests::of(case, runs), case.evidence.run(RunKind::Cross)) {
        (Some(red), Some(cross)) if needs_cross_run(case) => red.bent(cross),
        _ => Vec::new(),
    }
}

pub fn needs_cross_run(case: &Case) -> bool {
    cross_request(case, &Selection::All).is_some()
}

/// `None` unless tests were added or edited beside a change to source.
pub fn reverse_request(case: &Case, runs: Runs) -> Option<Request> {
    let source = split(case).source;
    let tests = new_or_changed(case, runs);
    let is_needed = !source.is_empty() && !tests.is_empty();
    let tree = MixedTree { from_base: source, ..MixedTree::default() };
    is_needed.then(|| Request::Reverse { tree, selection: tests.into_iter().collect() })
}

/// The base's source, with the files that the change adds, under the candidate's tests.
pub fn old_source(case: &Case) -> MixedTree {
    let mut from_base = split(case).source;
    from_base.retain(|&number| case.analysis.files[number].old.is_some());
    MixedTree { from_base, ..MixedTree::default() }
}

/// The passing tests that the change adds or edits.
pub fn new_or_changed<'a>(case: &Case, runs: Runs<'a>) -> BTreeSet<&'a TestKey> {
    let rows = runs.map(|run| run.rows());
    let lineage = Lineage::new(case.analysis, &rows.base, &rows.candidate);
    let differs = |key: &&TestKey| {
        let base_key = lineage.before(key);
        let hash = |side, key| lineage.body(side, key).map(|body| body.hash);
        let has_more_rows = rows.base.get(&base_key) < rows.candidate.get(key);
        has_more_rows || hash(Side::Base, &base_key) != hash(Side::Candidate, key)
    };
    let written = runs.candidate.passes().filter(|test| test.kind == TestKind::Written);
    let keys: BTreeSet<&TestKey> = written.map(|test| &test.key).collect();
    keys.into_iter().filter(differs).collect()
}

/// The ids of the tests that fail without the change and pass with it. A red test that was bent proves nothing.
pub fn proving_tests(case: &Case, runs: Runs) -> Vec<String> {
    let results = runs.map(Results::new);
    let reverse = case.evidence.run(RunKind::Reverse).map(Results::new);
    let new_or_changed = new_or_changed(case, runs);
    let fails_without_the_change = |test: &&Test| {
        let fails_in = |other: &Results| other.failure(&test.key, test, &results.candidate).is_some();
        let hangs_in =
            |other: &Results| other.rows(&test.key).iter().any(|row| row.outcome == Outcome::Interrupted);
        if new_or_changed.contains(&test.key) {
            reverse.as_ref().is_some_and(|reverse| fails_in(reverse) || hangs_in(reverse))
        } else {
            // A test that was there, and red, proves the fix as well.
            results.base.has(&test.key) && fails_in(&results.base)
        }
    };
    let bent = bent_tests(case, runs);
    let honest = runs.candidate.passes().filter(|test| !bent.iter().any(|bent| bent.covers(test)));
    honest.filter(fails_without_the_change).map(|test| test.id.clone()).collect()
}
