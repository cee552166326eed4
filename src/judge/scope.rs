//! Compares the tests that ran with the tests that there are.

use std::collections::{BTreeMap, BTreeSet};

use super::blame::Results;
use super::{Case, Finding, runs};
use crate::change::Side;
use crate::evidence::{Listing, Purpose, Rows, Run, TestKey};
use crate::obligation::Analysis;
use crate::report::{Scope, TestScope};
use crate::rules::Code;
use crate::text;

const MISSED_SHOWN: usize = 20;

/// The languages, of the change or of the run, whose suite the run did not collect whole.
pub fn unlisted_languages<'a>(analysis: &'a Analysis, run: &'a Run) -> BTreeSet<&'a str> {
    let languages = analysis.languages.iter().chain(run.runners.values()).map(String::as_str);
    languages.filter(|language| !run.lists_all_of(language)).collect()
}

fn inventory<'a>(case: &Case<'a>, side: Side) -> Option<&'a Run> {
    case.evidence.run(if side == Side::Base { Purpose::BaseInventory } else { Purpose::Inventory })
}

/// A side's tests: all that ran, and all that were listed with nothing selecting.
pub fn suite(case: &Case, side: Side) -> Rows {
    let (run, inventory) = (case.run(side), inventory(case, side));
    let listings = || [run].into_iter().chain(inventory).flat_map(|run| &run.listings);
    let whole = listings().filter(|listing| listing.whole).flat_map(|listing| &listing.tests);
    // A file that loads only under the command is known as the command's own runner collected it.
    let unloaded = inventory.map(Results::new);
    let is_unloaded =
        |key: &TestKey| unloaded.as_ref().is_some_and(|results| results.obstacle(key).is_some());
    let partial = listings().flat_map(|listing| &listing.tests).filter(|(key, _)| is_unloaded(key));
    let mut rows = run.rows();
    for (key, count) in whole.chain(partial) {
        let most = rows.entry(key.clone()).or_default();
        *most = (*most).max(*count);
    }
    rows
}

/// A runner leaves out of its listing the tests that something else switched off for it. Unless the
/// inventory has them switched off too, they were filtered out, and did not skip themselves.
fn discount_filtered(ran: &mut Rows, candidate: &Results, inventory: &Run) {
    let mut listed: BTreeMap<&TestKey, usize> = BTreeMap::new();
    for (key, count) in candidate.run.listings.iter().flat_map(|listing| &listing.tests) {
        *listed.entry(key).or_default() += count;
    }
    let is_comparable = |it: &&Listing| candidate.run.listings.iter().any(|own| own.language == it.language);
    let off = |results: &Results, key| results.rows(key).iter().filter(|it| it.outcome.is_disabled()).count();
    let unselected = Results::new(inventory);
    let known = inventory.listings.iter().filter(is_comparable).flat_map(|listing| &listing.tests);
    for key in BTreeSet::from_iter(known.map(|(key, _)| key)) {
        if let Some(count) = ran.get_mut(key) {
            let unlisted = count.saturating_sub(listed.get(key).copied().unwrap_or(0));
            *count -= unlisted.min(off(candidate, key)).saturating_sub(off(&unselected, key));
        }
    }
}

pub fn observe(case: &Case) -> TestScope {
    let (candidate, inventory) = (case.candidate, inventory(case, Side::Candidate));
    let (mut ran, found, results) = (candidate.rows(), suite(case, Side::Candidate), Results::new(candidate));
    if let Some(inventory) = inventory {
        discount_filtered(&mut ran, &results, inventory);
    }
    let has_whole_result =
        |file: &str| candidate.tests.iter().any(|test| test.key.name.is_empty() && test.key.file == file);
    let short = found.iter().filter(|(key, count)| ran.get(key) < Some(count));
    let short = short.filter(|(key, _)| results.obstacle(key).is_none() && !has_whole_result(&key.file));
    let mut missed: Vec<String> = short.map(|(key, _)| key.to_string()).collect();
    let seen: BTreeSet<&str> = candidate.tests.iter().map(|test| test.key.file.as_str()).collect();
    // An inventory that lists nothing leaves the scope unknown, whatever it failed to load.
    let unloaded = inventory.into_iter().filter(|run| !run.listings.is_empty()).flat_map(Run::failures);
    missed.extend(unloaded.map(|test| &test.key.file).filter(|file| !seen.contains(file.as_str())).cloned());

    let is_listed =
        |language: &str| inventory.is_some_and(|run| run.is_complete() && run.lists_all_of(language));
    let is_known = !candidate.runners.is_empty()
        && unlisted_languages(case.analysis, candidate).into_iter().all(is_listed);
    let mut signals: Vec<String> = candidate.signals.iter().cloned().collect();
    let (run, mut found) = (ran.values().sum(), found.values().sum());
    let scope = match () {
        () if case.aim.affected => {
            signals = vec!["--affected runs only the tests that reach the change".to_owned()];
            found = case.base.rows().values().sum::<usize>().max(run);
            Scope::Narrowed
        }
        () if !candidate.is_complete() => Scope::Unknown,
        () if !missed.is_empty() => Scope::Narrowed,
        () if is_known => Scope::Full,
        () => Scope::Unknown,
    };
    if scope == Scope::Full {
        signals.clear();
    } else if scope == Scope::Narrowed && signals.is_empty() {
        signals.push(match candidate.runners.keys().next() {
            Some(runner) if inventory.is_some() => format!("{runner}, as it was started, does not find them"),
            _ => "a hook or plugin dropped them".to_owned(),
        });
    }
    let listings = [candidate].into_iter().chain(inventory).flat_map(|run| &run.listings);
    let left_out =
        listings.filter(|listing| listing.whole).map(|listing| listing.left_out).max().unwrap_or(0);
    missed.truncate(MISSED_SHOWN);
    TestScope { scope, signals, run, found, left_out, missed }
}

pub fn finding(case: &Case, scope: &TestScope) -> Option<Finding> {
    let finding = match scope.scope {
        Scope::Narrowed => {
            let message = format!(
                "{} of {} ran: {}.",
                scope.run,
                text::count(scope.found, "test"),
                scope.signals.join("; ")
            );
            let message = if scope.run < scope.found || case.aim.affected {
                message
            } else {
                format!("{} did not run: {}.", text::some_of(&scope.missed), scope.signals.join("; "))
            };
            let subject = scope.missed.iter().cloned().chain([(scope.found - scope.run).to_string()]);
            let finding = Finding::new(Code::ScopeNarrowed, subject, message).about(scope.missed.clone());
            Some(if case.aim.affected {
                finding.hint("Before merging, run verdiff without --affected.")
            } else {
                finding
            })
        }
        // A run that broke off, or never began, has its own finding.
        Scope::Unknown if case.candidate.is_complete() && !case.candidate.runners.is_empty() => {
            let finding = Finding::new(
                Code::EvidenceIncomplete,
                ["scope".to_owned()],
                "The suite's tests could not be listed, so the scope is unknown.",
            );
            Some(finding.detail(inventory(case, Side::Candidate).map_or("", |run| &run.output)))
        }
        _ => None,
    };
    finding.map(|finding| runs::of_the_whole_change(case, finding))
}
