//! What would a whole run have shown? Puts a run of some tests together with another run's results for the rest.
//!
//! Whether the other run may speak for those tests is for `partial_base`, `reuse` and `cross` to say.

use std::collections::{BTreeSet, HashMap};

use crate::engine::Case;
use crate::model::{
    Analysis, Evidence, Exit, FileSelection, Listing, Outcome, Phase, Request, Run, RunKind, Selection, Side,
    Site, TestKey,
};

pub fn request(case: &Case, kind: RunKind) -> Request {
    let unprobed = case.evidence.request(kind).map_or(&[][..], Request::reasons).to_vec();
    Request::Pieced { kind, unprobed }
}

/// Answers a [`Request::Pieced`]. `None` if the runs that it takes have not been made.
pub fn piece(analysis: &Analysis, evidence: &Evidence, kind: RunKind) -> Option<Run> {
    let latest = |kind| Some((evidence.request(kind)?.selection(), evidence.run(kind)?));
    Some(match kind {
        RunKind::Base => base(analysis, evidence, latest(RunKind::SpotCheck))?,
        RunKind::Candidate => candidate(analysis, evidence.run(RunKind::Base)?, latest(kind)?),
        RunKind::Cross => {
            let (selection, part) = latest(kind)?;
            let mut donor = evidence.run(RunKind::Candidate)?.clone();
            donor.move_to(Vec::new(), |_| None);
            with_the_rest(part.clone(), &selection, donor)
        }
        _ => return None,
    })
}

/// Whether a part of a suite ran to its end, and each of its tests went as in `whole`, or passed where that failed.
pub fn agrees(part: &Run, whole: &Run, selection: &Selection) -> bool {
    let mut expected = outcomes(whole, selection);
    expected
        .iter_mut()
        .filter(|(_, outcome)| outcome.is_failure())
        .for_each(|(_, outcome)| *outcome = Outcome::Passed);
    expected.sort();
    let has_ended_well = part.exit == Exit::Success || part.had_nothing_to_run;
    has_ended_well
        && part.ended_in == Phase::Test
        && part.is_complete()
        && !part.has_a_failure()
        && outcomes(part, selection) == expected
}

/// How each row of the selected tests ended. The rows' names are left out, as they may differ from run to run.
fn outcomes<'a>(run: &'a Run, selection: &Selection) -> Vec<(&'a TestKey, Outcome)> {
    let selected = run.tests.iter().filter(|test| selection.contains(&test.key));
    let mut outcomes: Vec<_> = selected.map(|test| (&test.key, test.outcome)).collect();
    outcomes.sort();
    outcomes
}

/// The rest comes from the cached base if there is one, and else from the candidate.
fn base(analysis: &Analysis, evidence: &Evidence, part: Option<(Selection, &Run)>) -> Option<Run> {
    let sites = part
        .as_ref()
        .map_or_else(|| Vec::from_iter(analysis.probes(Side::Base)), |(_, run)| run.sites.clone());
    let mut donor = evidence.run(RunKind::Base).or(evidence.run(RunKind::Candidate))?.clone();
    if evidence.run(RunKind::Base).is_some() {
        donor.move_to(sites, |site| Some(site.clone()));
    } else {
        donor.move_to(sites, twin_on(analysis, Side::Base));
    }
    let Some((selection, part)) = part else {
        donor.tests.iter_mut().for_each(|test| test.is_carried = true);
        return Some(Run { is_pieced: true, cached: false, ..donor });
    };
    let own =
        Run { exit: Exit::Success, schemas: donor.schemas.clone(), seconds: donor.seconds, ..part.clone() };
    Some(with_the_rest(own, &selection, donor))
}

/// A carried pass witnesses no source. What it executed there still runs, and its own assertions still count.
fn candidate(analysis: &Analysis, base: &Run, (selection, part): (Selection, &Run)) -> Run {
    let mut donor = base.clone();
    donor.move_to(part.sites.clone(), twin_on(analysis, Side::Candidate));
    let assertions = analysis.bodies_on(Side::Candidate).flat_map(|body| &body.assertions);
    let assertions: BTreeSet<&Site> = assertions.map(|assertion| &assertion.site).collect();
    let assertions = donor.marked(|site| assertions.contains(site));
    for test in donor.tests.iter_mut().filter(|test| !selection.contains(&test.key)) {
        donor.outside.extend(&test.hits);
        test.hits.retain(|hit| assertions.has_any([hit]));
    }
    let exit = if part.had_nothing_to_run { Exit::Success } else { part.exit };
    with_the_rest(Run { exit, seconds: base.seconds, ..part.clone() }, &selection, donor)
}

/// Gives, for a site of the other side, the same site on this one.
fn twin_on(analysis: &Analysis, side: Side) -> impl Fn(&Site) -> Option<Site> {
    let twins = analysis.footprints.values().flat_map(|footprint| &footprint.twins);
    let twins: HashMap<&Site, &Site> = twins.map(|twin| (&twin[side.other()], &twin[side])).collect();
    let changed: BTreeSet<&str> = analysis.files.iter().flat_map(|file| file.paths()).collect();
    move |site| {
        if changed.contains(&*site.file) { twins.get(site).copied().cloned() } else { Some(site.clone()) }
    }
}

/// `donor` has the same sites as `part`.
fn with_the_rest(mut part: Run, selection: &Selection, donor: Run) -> Run {
    part.listings = listings(&part, selection, &donor);
    let own: BTreeSet<TestKey> = part.tests.iter().map(|test| test.key.clone()).collect();
    for mut test in donor.tests {
        if !selection.contains(&test.key) && !own.contains(&test.key) {
            test.is_carried = true;
            part.tests.push(test);
        }
    }
    for (file, openers) in donor.opened {
        part.opened.entry(file).or_default().extend(openers);
    }
    part.unopened.retain(|file| donor.unopened.contains(file));
    part.outside.extend(donor.outside);
    part.runners.extend(donor.runners);
    part.members.extend(donor.members);
    part.asked.extend(donor.asked);
    part.trail.lasting.extend(donor.trail.lasting);
    part.trail.grains.extend(donor.trail.grains);
    part.trail.unfollowed_runners.extend(donor.trail.unfollowed_runners);
    part.settle();
    Run { is_pieced: true, had_nothing_to_run: false, ..part }
}

/// What the part collected stands for the files that it was asked for whole. For the others, the donor's does.
fn listings(part: &Run, selection: &Selection, donor: &Run) -> Vec<Listing> {
    let is_own = |key: &TestKey| match selection {
        Selection::All => true,
        Selection::Files(files) => files.get(&key.file) == Some(&FileSelection::Whole),
    };
    let narrowed = |listing: &Listing, takes_own: bool| Listing {
        tests: listing.tests.iter().filter(|(key, _)| is_own(key) == takes_own).cloned().collect(),
        whole: if takes_own { donor.lists_all_of(&listing.language) } else { listing.whole },
        ..listing.clone()
    };
    let own = part.listings.iter().map(|listing| narrowed(listing, true));
    donor.listings.iter().map(|listing| narrowed(listing, false)).chain(own).collect()
}
