//! Joins what several shards know into what one machine would have known, had it run them all.

use std::collections::BTreeSet;

use crate::engine::inference::cross;
use crate::model::{
    Analysis, Evidence, Exit, FileKind, Fit, MixedTree, Outcome, Request, Run, RunKind, Side, Site, Tree,
};
use crate::report::{Isolation, ReportContext};
use crate::verify::SavedEvidence;

/// The rules read one run of each of these kinds. They read every run of the others.
const JOINED: [RunKind; 6] = [
    RunKind::Base,
    RunKind::Candidate,
    RunKind::Inventory,
    RunKind::BaseInventory,
    RunKind::Cross,
    RunKind::Reverse,
];

fn add_new<T: Clone + PartialEq>(to: &mut Vec<T>, from: &[T]) {
    for item in from {
        if !to.contains(item) {
            to.push(item.clone());
        }
    }
}

/// Whatever any shard's interpreter asks for is asked of the whole.
pub fn analysis(shards: &[SavedEvidence]) -> Analysis {
    let mut all = shards[0].analysis.clone();
    for SavedEvidence { analysis: other, .. } in &shards[1..] {
        add_new(&mut all.observations, &other.observations);
        add_new(&mut all.checks, &other.checks);
        for (file, other) in all.files.iter_mut().zip(&other.files) {
            file.is_harness |= other.is_harness;
            if matches!(other.kind, FileKind::Unmeasured(_)) {
                file.kind = other.kind.clone();
            }
        }
        // One shard that has the new version installed can prove it.
        for (known, other) in all.dependencies.iter_mut().zip(&other.dependencies) {
            if known.fit != Fit::Fits && (&known.file, &known.new) == (&other.file, &other.new) {
                known.clone_from(other);
            }
        }
        for statement in &other.statements {
            let place = (&statement.file, statement.span);
            let start = all.statements.partition_point(|known| (&known.file, known.span) < place);
            let mut here =
                all.statements[start..].iter_mut().take_while(|known| (&known.file, known.span) == place);
            match here.find(|known| (known.status, &known.digest) == (statement.status, &statement.digest)) {
                Some(known) => add_new(&mut known.obligations, &statement.obligations),
                None => all.statements.insert(start, statement.clone()),
            }
        }
        all.every_statement.extend(other.every_statement.iter().cloned());
        all.languages.extend(other.languages.iter().cloned());
    }
    all
}

/// The environment is as open as the most open shard's.
pub fn context(shards: &[SavedEvidence]) -> ReportContext {
    let mut all = shards[0].context.clone();
    let mut commands = vec![&shards[0].context.environment.command];
    for SavedEvidence { context: other, .. } in &shards[1..] {
        let ours = &mut all.environment;
        let theirs = &other.environment;
        add_new(&mut commands, &[&theirs.command]);
        add_new(&mut ours.interpreters, &theirs.interpreters);
        add_new(&mut ours.checks, &theirs.checks);
        add_new(&mut ours.bound, &theirs.bound);
        add_new(&mut ours.variables, &theirs.variables);
        add_new(&mut ours.services, &theirs.services);
        add_new(&mut ours.forwarded, &theirs.forwarded);
        ours.install = ours.install.take().or(theirs.install.clone());
        ours.network |= theirs.network;
        if theirs.isolation == Isolation::Copy {
            ours.isolation = Isolation::Copy;
        }
        add_new(&mut all.notes, &other.notes);
        for side in Side::BOTH {
            all.texts[side].extend(other.texts[side].clone());
        }
    }
    all.environment.command = Vec::from_iter(commands.into_iter().map(String::as_str)).join("\n");
    all
}

pub fn evidence(shards: &[SavedEvidence]) -> Evidence {
    let mut all = Evidence::default();
    for kind in JOINED {
        let Some((request, _)) = shards.iter().find_map(|shard| latest(shard, kind)) else { continue };
        let runs = shards.iter().filter_map(|shard| match shard.evidence.run(kind) {
            None if kind == RunKind::Cross => stand_in_for_cross(shard, request, &all),
            made => made,
        });
        let run = join(&Vec::from_iter(runs));
        all.runs.push((request.clone(), run));
    }
    let others = shards
        .iter()
        .flat_map(|shard| &shard.evidence.runs)
        .filter(|(request, _)| !JOINED.contains(&request.kind()));
    all.runs.extend(others.cloned());
    all.shards = shards.iter().map(|shard| shard.evidence.clone()).collect();
    all
}

fn latest(shard: &SavedEvidence, kind: RunKind) -> Option<&(Request, Run)> {
    shard.evidence.runs.iter().rfind(|(request, _)| request.kind() == kind)
}

/// If only other shards' test modules changed, this shard's candidate run was of the base's tests already.
fn stand_in_for_cross<'a>(shard: &'a SavedEvidence, cross: &Request, all: &Evidence) -> Option<&'a Run> {
    let Tree::Mixed(MixedTree { from_base, .. }) = cross.tree() else { return None };
    let tests = [RunKind::Base, RunKind::Candidate].into_iter().filter_map(|kind| all.run(kind));
    let modules: BTreeSet<&str> = tests.flat_map(|run| &run.tests).map(|test| &*test.key.file).collect();
    let is_module =
        |&number: &usize| shard.analysis.files.get(number).is_some_and(|file| modules.contains(file.path()));
    let was_needed = cross::needs_cross_run(&shard.case());
    if was_needed || !from_base.iter().all(is_module) {
        return None;
    }
    shard.evidence.run(RunKind::Candidate)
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
            signals, asked, other_copies, stale_builds, opened, instruments, packages, broken_templates, schemas, members,
            needed: _, added: _, mutants: _, calls: _, kept_to_the_tests: _, cut: _, unopened: _, witness_index: _,
            is_pieced: _, trail: _,
        } = run.clone();

        if !had_nothing_to_run && (badness(exit), unfinished) > (badness(all.exit), all.unfinished) {
            all.exit = exit;
            all.output = output;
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
        all.stale_builds.extend(stale_builds);
        all.instruments.extend(instruments);
        all.packages.extend(packages);
        all.broken_templates.extend(broken_templates);
        all.schemas.extend(schemas);
        all.members.extend(members);
    }
    let listed_by_any = runs.iter().flat_map(|run| &run.unopened);
    all.unopened =
        listed_by_any.filter(|file| runs.iter().all(|run| run.unopened.contains(*file))).cloned().collect();
    drop_skips_of_loaded_files(&mut all);
    all.settle();
    all
}

/// A file that one shard skipped whole must not answer for tests that another shard found in it.
fn drop_skips_of_loaded_files(all: &mut Run) {
    let named = all.listed().chain(all.tests.iter().map(|test| &test.key)).filter(|key| !key.is_whole_file());
    let loaded: BTreeSet<String> = named.map(|key| key.file.clone()).collect();
    all.tests.retain(|test| {
        !(test.key.is_whole_file() && test.outcome == Outcome::Skipped && loaded.contains(&test.key.file))
    });
}
