//! Did the whole suite run? Compares the tests that ran with the tests that there are.

use std::collections::{BTreeMap, BTreeSet};

use super::results::Results;
use crate::engine::{Case, Runs};
use crate::model::{
    Analysis, InventoryVariables, Listing, Request, Role, Rows, Run, RunKind, Scope, Side, TestKey,
    TestScope, paths,
};

const MISSED_SHOWN: usize = 20;

/// The languages, of the change or of the run, whose suite the run did not collect whole.
pub fn unlisted_languages<'a>(analysis: &'a Analysis, run: &'a Run) -> BTreeSet<&'a str> {
    let languages = analysis.languages.iter().chain(run.runners.values()).map(String::as_str);
    // In a workspace, one runner's whole listing says nothing of the others'.
    languages.filter(|language| !run.lists_all_of(language) || !run.members.is_empty()).collect()
}

/// The inventories that are needed because the candidate's own run may have been narrowed.
pub fn requests(case: &Case, candidate: &Run) -> Vec<Request> {
    if unlisted_languages(case.analysis, candidate).is_empty() || candidate.runners.is_empty() {
        return Vec::new();
    }
    let first_try = case.evidence.all(RunKind::Inventory).next();
    let has_failed = first_try.is_some_and(|run| run.has_a_failure() || run.listings.is_empty());
    let variables = if has_failed && !candidate.added.is_empty() {
        InventoryVariables::All
    } else {
        InventoryVariables::Needed
    };
    let mut wanted = vec![Request::Inventory { side: Side::Candidate, variables }];
    if may_remove_unrun_tests(case) {
        wanted.push(Request::Inventory { side: Side::Base, variables });
    }
    wanted
}

/// Whether the change could have taken away a test that the command does not run.
pub fn may_remove_unrun_tests(case: &Case) -> bool {
    let may_hold_tests = |path: &str| case.roles.of(path) == Role::Test || paths::looks_like_test(path);
    case.analysis.files.iter().any(|file| file.is_harness || file.on(Side::Base).is_some_and(may_hold_tests))
}

pub fn inventory<'a>(case: &Case<'a>, side: Side) -> Option<&'a Run> {
    case.evidence.run(match side {
        Side::Base => RunKind::BaseInventory,
        Side::Candidate => RunKind::Inventory,
    })
}

/// A side's tests: all that ran, and all that were listed with nothing selecting.
pub fn suite(case: &Case, runs: Runs, side: Side) -> Rows {
    let inventory = inventory(case, side);
    let listings = || [runs[side]].into_iter().chain(inventory).flat_map(|run| &run.listings);
    let whole = listings().filter(|listing| listing.whole).flat_map(|listing| &listing.tests);
    // A file that loads only under the command is known as the command's own runner collected it.
    let inventory = inventory.map(Results::new);
    let did_not_load =
        |key: &TestKey| inventory.as_ref().is_some_and(|results| results.load_failure(key).is_some());
    let partial = listings().flat_map(|listing| &listing.tests).filter(|(key, _)| did_not_load(key));
    let mut rows = runs[side].rows();
    for (key, count) in whole.chain(partial) {
        let most = rows.entry(key.clone()).or_default();
        *most = (*most).max(*count);
    }
    rows
}

pub fn observe(case: &Case, runs: Runs) -> TestScope {
    let (candidate, inventory) = (Results::new(runs.candidate), inventory(case, Side::Candidate));
    let mut ran = runs.candidate.rows();
    if let Some(inventory) = inventory {
        discount_filtered(&mut ran, &candidate, inventory);
    }
    let suite = suite(case, runs, Side::Candidate);
    let mut missed = missed(&suite, &ran, &candidate, inventory);
    let scope = extent(case, runs.candidate, &missed);
    missed.truncate(MISSED_SHOWN);

    let run: usize = ran.values().sum();
    let found =
        if case.options.affected { run.max(runs.base.rows().values().sum()) } else { suite.values().sum() };
    let listings = [runs.candidate].into_iter().chain(inventory).flat_map(|run| &run.listings);
    let left_out =
        listings.filter(|listing| listing.whole).map(|listing| listing.left_out).max().unwrap_or(0);
    TestScope { scope, signals: signals(case, runs.candidate, scope), run, found, left_out, missed }
}

/// A runner leaves out of its listing the tests that something else switched off for it. Unless the
/// inventory has them switched off too, they were filtered out, and did not skip themselves.
fn discount_filtered(ran: &mut Rows, candidate: &Results, inventory: &Run) {
    let own_listings = &candidate.run.listings;
    let mut listed: BTreeMap<&TestKey, usize> = BTreeMap::new();
    for (key, count) in own_listings.iter().flat_map(|listing| &listing.tests) {
        *listed.entry(key).or_default() += count;
    }
    let is_comparable = |listing: &&Listing| own_listings.iter().any(|own| own.language == listing.language);
    let known = inventory.listings.iter().filter(is_comparable).flat_map(|listing| &listing.tests);
    let known: BTreeSet<&TestKey> = known.map(|(key, _)| key).collect();
    let unselected = Results::new(inventory);
    for key in known {
        if let Some(count) = ran.get_mut(key) {
            let unlisted = count.saturating_sub(listed.get(key).copied().unwrap_or(0));
            *count -=
                unlisted.min(candidate.disabled_rows(key)).saturating_sub(unselected.disabled_rows(key));
        }
    }
}

/// The tests, and the files of tests, that did not run and have no result that says why.
fn missed(suite: &Rows, ran: &Rows, candidate: &Results, inventory: Option<&Run>) -> Vec<String> {
    let is_explained = |key: &TestKey| {
        candidate.load_failure(key).is_some() || candidate.has(&TestKey::whole_file(&key.file))
    };
    let short = suite.iter().filter(|(key, count)| ran.get(key) < Some(count) && !is_explained(key));
    let mut missed: Vec<String> = short.map(|(key, _)| key.to_string()).collect();
    // An inventory that lists nothing leaves the scope unknown, whatever it failed to load.
    if let Some(inventory) = inventory.filter(|run| !run.listings.is_empty()) {
        let seen: BTreeSet<&String> = candidate.run.tests.iter().map(|test| &test.key.file).collect();
        let unloaded = inventory.failures().map(|test| &test.key.file);
        missed.extend(unloaded.filter(|file| !seen.contains(file)).cloned());
    }
    missed
}

fn extent(case: &Case, candidate: &Run, missed: &[String]) -> Scope {
    let inventory = inventory(case, Side::Candidate);
    let is_listed =
        |language: &str| inventory.is_some_and(|run| run.is_complete() && run.lists_all_of(language));
    if case.options.affected {
        Scope::Narrowed
    } else if !candidate.is_complete() {
        Scope::Unknown
    } else if !missed.is_empty() {
        Scope::Narrowed
    } else if !candidate.runners.is_empty()
        && unlisted_languages(case.analysis, candidate).into_iter().all(is_listed)
    {
        Scope::Full
    } else {
        Scope::Unknown
    }
}

/// What may have narrowed the run.
fn signals(case: &Case, candidate: &Run, scope: Scope) -> Vec<String> {
    match scope {
        Scope::Full => Vec::new(),
        Scope::Narrowed if case.options.affected => {
            vec!["--affected runs only the tests that reach the change".to_owned()]
        }
        Scope::Narrowed if candidate.signals.is_empty() => {
            vec![match (candidate.runners.keys().next(), inventory(case, Side::Candidate)) {
                (Some(runner), Some(_)) => format!("{runner}, as it was started, does not find them"),
                _ => "a hook, a plugin or a mark on another test left them out".to_owned(),
            }]
        }
        Scope::Narrowed | Scope::Unknown => candidate.signals.iter().cloned().collect(),
    }
}
