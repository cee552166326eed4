//! Joins what several legs know into what one machine would have known, had it run them all.

use std::collections::BTreeSet;

use super::Leg;
use crate::evidence::{Evidence, Exit, Outcome, Purpose, Run};
use crate::judge::Roles;
use crate::obligation::{Analysis, FileKind, Site};
use crate::plan::{self, Request, Tree};
use crate::report::Frame;
use crate::sandbox::Isolation;

/// The rules read one run of each of these kinds. They read every run of the others.
const JOINED: [Purpose; 6] = [
    Purpose::Base,
    Purpose::Candidate,
    Purpose::Inventory,
    Purpose::BaseInventory,
    Purpose::Cross,
    Purpose::Reverse,
];
/// How pytest and unittest say that they were given no tests, as a shard may be.
const NOTHING_TO_RUN: Exit = Exit::Failure(5);

fn add_new<T: Clone>(to: &mut Vec<T>, from: &[T], is_same: impl Fn(&T, &T) -> bool) {
    for item in from {
        if !to.iter().any(|known| is_same(known, item)) {
            to.push(item.clone());
        }
    }
}

/// Whatever any leg's interpreter asks for is asked of the whole.
pub fn analysis(legs: &[Leg]) -> Analysis {
    let mut all = legs[0].analysis.clone();
    for Leg { analysis: other, .. } in &legs[1..] {
        add_new(&mut all.faults, &other.faults, |a, b| {
            (a.code, &a.file, a.line, &a.message) == (b.code, &b.file, b.line, &b.message)
        });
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
            match here.find(|it| (it.fate, &it.digest) == (statement.fate, &statement.digest)) {
                Some(known) => add_new(&mut known.obligations, &statement.obligations, |a, b| {
                    (a.code, &a.need, &a.given) == (b.code, &b.need, &b.given)
                }),
                None => all.statements.insert(start, statement.clone()),
            }
        }
        all.languages.extend(other.languages.iter().cloned());
    }
    all
}

/// The environment is as open as the most open leg's.
pub fn frame(legs: &[Leg]) -> Frame {
    let mut all = legs[0].frame.clone();
    let mut commands = vec![&legs[0].frame.environment.command];
    for Leg { frame: other, .. } in &legs[1..] {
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
        all.texts.iter_mut().zip(other.texts.clone()).for_each(|(texts, more)| texts.extend(more));
    }
    all.environment.command = Vec::from_iter(commands.into_iter().map(String::as_str)).join("\n");
    all
}

pub fn evidence(legs: &[Leg]) -> Evidence {
    let mut all = Evidence::default();
    for purpose in JOINED {
        let Some((request, _)) = legs.iter().find_map(|leg| latest(leg, purpose)) else { continue };
        let runs = legs.iter().filter_map(|leg| match leg.evidence.run(purpose) {
            None if purpose == Purpose::Cross => stand_in_for_cross(leg, request, &all),
            made => made,
        });
        let run = join(&Vec::from_iter(runs));
        all.runs.push((request.clone(), run));
    }
    let others = legs.iter().flat_map(|leg| &leg.evidence.runs).filter(|it| !JOINED.contains(&it.0.purpose));
    all.runs.extend(others.cloned());
    all
}

fn latest(leg: &Leg, purpose: Purpose) -> Option<&(Request, Run)> {
    leg.evidence.runs.iter().rfind(|(request, _)| request.purpose == purpose)
}

/// If only other legs' test modules changed, this leg's candidate run was of the base's tests already.
fn stand_in_for_cross<'a>(leg: &'a Leg, cross: &Request, all: &Evidence) -> Option<&'a Run> {
    let Tree::Mixed { from_base, .. } = &cross.tree else { return None };
    let tests = [Purpose::Base, Purpose::Candidate].into_iter().filter_map(|it| all.run(it));
    let modules: BTreeSet<&str> = tests.flat_map(|run| &run.tests).map(|test| &*test.key.file).collect();
    let is_module =
        |&number: &usize| leg.analysis.files.get(number).is_some_and(|it| modules.contains(it.path()));
    let roles = Roles::new(&leg.analysis, &leg.evidence);
    let was_needed = plan::needs_cross_run(&leg.analysis, &roles, leg.evidence.run(Purpose::Base)?);
    leg.evidence.run(Purpose::Candidate).filter(|_| !was_needed && from_base.iter().all(is_module))
}

fn join(runs: &[&Run]) -> Run {
    let sites: BTreeSet<&Site> = runs.iter().flat_map(|run| &run.sites).collect();
    let mut all = Run { sites: sites.into_iter().cloned().collect(), ..Run::default() };
    let badness = |exit| (exit == Exit::TimedOut, exit != Exit::Success);
    for &run in runs {
        // Every field is named, so that a new one cannot be left out of a merge unnoticed.
        #[rustfmt::skip]
        let Run {
            exit, seconds, cached, failed_in_setup, output, sites, tests, outside, listings, runners, unfinished,
            signals, asked, other_copies, opened, instruments, needed: _, added: _, mutants: _, index: _,
        } = run.clone();
        let has_nothing_to_run = exit == NOTHING_TO_RUN && tests.is_empty() && !runners.is_empty();
        if !has_nothing_to_run && (badness(exit), unfinished) > (badness(all.exit), all.unfinished) {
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
        all.failed_in_setup |= failed_in_setup;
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
    let named = listed.chain(all.tests.iter().map(|test| &test.key)).filter(|key| !key.name.is_empty());
    let loaded: BTreeSet<String> = named.map(|key| key.file.clone()).collect();
    all.tests.retain(|it| {
        !(it.key.name.is_empty() && it.outcome == Outcome::Skipped && loaded.contains(&it.key.file))
    });
    all.settle();
    all
}
