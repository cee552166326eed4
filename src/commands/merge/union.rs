//! Joins what several legs know into what one machine would have known, had it run them all.

use std::collections::BTreeSet;

use crate::engine::inference::cross;
use crate::verify::SavedEvidence;

use crate::exec::sandbox::Isolation;
use crate::model::{
    Analysis, Evidence, Exit, FileKind, MixedTree, Outcome, Request, Run, RunKind, Side, Site, Tree,
};
use crate::report::ReportContext;

/// The rules read one run of each of these kinds. They read every run of the others.
const JOINED: [RunKind; 6] = [
    RunKind::Base,
    RunKind::Candidate,
    RunKind::Inventory,
    RunKind::BaseInventory,
    RunKind::Cross,
    RunKind::Reverse,
];

fn add_new<T: Clone>(to: &mut Vec<T>, from: &[T], is_same: impl Fn(&T, &T) -> bool) {
    for item in from {
        if !to.iter().any(|known| is_same(known, item)) {
            to.push(item.clone());
        }
    }
}

/// Whatever any leg's interpreter asks for is asked of the whole.
pub fn analysis(legs: &[SavedEvidence]) -> Analysis {
    let mut all = legs[0].analysis.clone();
    for SavedEvidence { analysis: other, .. } in &legs[1..] {
        add_new(&mut all.observations, &other.observations, PartialEq::eq);
        for (file, other) in all.files.iter_mut().zip(&other.files) {
            file.is_harness |= other.is_harness;
            if matches!(other.kind, FileKind::Unmeasured(_)) {
                file.kind = other.kind.clone();
            }
        }
        for statement in &other.statements {
            let place = (&statement.file, statement.span);
            let start = all.statements.partition_point(|it| (&it.file, it.span) < place);
            let mut here = all.statements[start..].iter_mut().take_while(|it| (&it.file, it.span) == place);
            match here.find(|it| (it.status, &it.digest) == (statement.status, &statement.digest)) {
                Some(known) => add_new(&mut known.obligations, &statement.obligations, PartialEq::eq),
                None => all.statements.insert(start, statement.clone()),
            }
        }
        all.languages.extend(other.languages.iter().cloned());
    }
    all
}

/// The environment is as open as the most open leg's.
pub fn frame(legs: &[SavedEvidence]) -> ReportContext {
    let mut all = legs[0].context.clone();
    let mut commands = vec![&legs[0].context.environment.command];
    for SavedEvidence { context: other, .. } in &legs[1..] {
        let (ours, theirs) = (&mut all.environment, &other.environment);
        add_new(&mut commands, &[&theirs.command], PartialEq::eq);
        add_new(&mut ours.interpreters, &theirs.interpreters, PartialEq::eq);
        add_new(&mut ours.bound, &theirs.bound, PartialEq::eq);
        add_new(&mut ours.variables, &theirs.variables, PartialEq::eq);
        ours.network |= theirs.network;
        if theirs.isolation == Isolation::Copy {
            ours.isolation = Isolation::Copy;
        }
        add_new(&mut all.notes, &other.notes, PartialEq::eq);
        for side in Side::BOTH {
            all.texts[side].extend(other.texts[side].clone());
        }
    }
    all.environment.command = Vec::from_iter(commands.into_iter().map(String::as_str)).join("\n");
    all
}

pub fn evidence(legs: &[SavedEvidence]) -> Evidence {
    let mut all = Evidence::default();
    for purpose in JOINED {
        let Some((request, _)) = legs.iter().find_map(|leg| latest(leg, purpose)) else { continue };
        let runs = legs.iter().filter_map(|leg| match leg.evidence.run(purpose) {
            None if purpose == RunKind::Cross => stand_in_for_cross(leg, request, &all),
            made => made,
        });
        let run = join(&Vec::from_iter(runs));
        all.runs.push((request.clone(), run));
    }
    let others = legs.iter().flat_map(|leg| &leg.evidence.runs).filter(|it| !JOINED.contains(&it.0.kind()));
    all.runs.extend(others.cloned());
    all
}

fn latest(leg: &SavedEvidence, purpose: RunKind) -> Option<&(Request, Run)> {
    leg.evidence.runs.iter().rfind(|(request, _)| request.kind() == purpose)
}

/// If only other legs' test modules changed, this leg's candidate run was of the base's tests already.
fn stand_in_for_cross<'a>(leg: &'a SavedEvidence, cross: &Request, all: &Evidence) -> Option<&'a Run> {
    let Tree::Mixed(MixedTree { from_base, .. }) = cross.tree() else { return None };
    let tests = [RunKind::Base, RunKind::Candidate].into_iter().filter_map(|it| all.run(it));
    let modules: BTreeSet<&str> = tests.flat_map(|run| &run.tests).map(|test| &*test.key.file).collect();
    let is_module =
        |&number: &usize| leg.analysis.files.get(number).is_some_and(|it| modules.contains(it.path()));
    let was_needed = cross::needs_cross_run(&leg.case());
    leg.evidence.run(RunKind::Candidate).filter(|_| !was_needed && from_base.iter().all(is_module))
}

fn join(runs: &[&Run]) -> Run {
    let sites: BTreeSet<&Site> = runs.iter().flat_map(|run| &run.sites).collect();
    let mut all = Run { sites: sites.into_iter().cloned().collect(), ..Run::default() };
    let badness = |exit| (exit == Exit::TimedOut, exit != Exit::Success);
    for &run in runs {
        // Every field is named, so that a new one cannot be left out of a merge unnoticed.
        #[rustfmt::skip]
        let Run {
            exit, seconds, cached, ended_in, had_nothing_to_run, output, sites, tests, outside, listings, runners, unfinished,
            signals, asked, other_copies, opened, instruments, needed: _, added: _, mutants: _, witness_index: _,
        } = run.clone();

        if !had_nothing_to_run && (badness(exit), unfinished) > (badness(all.exit), all.unfinished) {
            (all.exit, all.output) = (exit, output);
        }
        let place = |hit: u32| all.sites.partition_point(|site| *site < sites[hit as usize]) as u32;
        all.outside.extend(outside.into_iter().map(place));
        for mut test in tests {
            test.hits.iter_mut().for_each(|hit| *hit = place(*hit));
            all.tests.push(test);
        }
        for (file, openers) in opened {
            all.opened.entry(file).or_default().extend(openers);
        }
        all.seconds += seconds;
        all.cached |= cached;
        all.ended_in = all.ended_in.min(ended_in);
        all.unfinished += unfinished;
        all.listings.extend(listings);
        all.runners.extend(runners);
        all.signals.extend(signals);
        all.asked.extend(asked);
        all.other_copies.extend(other_copies);
        all.instruments.extend(instruments);
    }
    // A file that one leg skipped whole must not answer for tests that another leg found in it.
    let listed = all.listings.iter().flat_map(|listing| &listing.tests).map(|(key, _)| key);
    let named = listed.chain(all.tests.iter().map(|test| &test.key)).filter(|key| !key.is_whole_file());
    let loaded: BTreeSet<String> = named.map(|key| key.file.clone()).collect();
    all.tests.retain(|it| {
        !(it.key.is_whole_file() && it.outcome == Outcome::Skipped && loaded.contains(&it.key.file))
    });
    all.settle();
    all
}
