//! Which of a cached base's passes still hold with the change, so that `--reuse` need not run those tests?
//!
//! A test is reached if it entered a changed function, or is in a changed file. The others can differ only through
//! what reached tests leave behind, or through what no probe sees. At any sign of either, the whole suite runs.
//! Changed code may in turn read what any test left, so every test that leaves something runs too.

use std::collections::BTreeSet;

use super::{blame, freshness, partial_base, piecing};
use crate::engine::Case;
use crate::model::text::some_of;
use crate::model::{
    ChangedFile, Exit, FileKind, Grain, Request, Run, RunKind, Selection, Side, Site, Test, TestKey, paths,
};

/// Why the whole suite must run, as a clause.
type Doubt = String;

/// The runs to make next. There are none once the candidate's run is settled, or if it is to be a whole one.
///
/// First the reached tests run on both sides. If they raise no doubt, the base is pieced together, and then the
/// candidate. Otherwise the candidate runs again, whole.
pub fn requests(case: &Case) -> Vec<Request> {
    let Some(candidate) = case.evidence.run(RunKind::Candidate) else {
        let Ok(selection) = cached_base(case).and_then(|base| tests(case, base)) else { return Vec::new() };
        return vec![Request::Candidate(selection.clone()), Request::SpotCheck(selection)];
    };
    let base = case.evidence.run(RunKind::Base);
    let is_part =
        case.evidence.request(RunKind::Candidate).is_some_and(|made| made.selection() != Selection::All);
    if is_part && check_the_parts(case).is_ok() {
        let kind = if base.is_some_and(|base| base.is_pieced) { RunKind::Candidate } else { RunKind::Base };
        return vec![piecing::request(case, kind)];
    }
    // Passes that came from the cached base go when it does.
    let must_be_whole = is_part || (candidate.is_pieced && !base.is_some_and(Run::is_second_hand));
    Vec::from_iter(must_be_whole.then_some(Request::Candidate(Selection::All)))
}

/// Why no pass was carried over, if that was asked for.
pub fn note(case: &Case) -> Option<String> {
    let candidate = case.evidence.run(RunKind::Candidate).filter(|_| case.options.reuse)?;
    if candidate.is_pieced {
        return None;
    }
    let doubt = check_the_parts(case).err().unwrap_or_else(|| "a finding had to be confirmed".to_owned());
    Some(format!("--reuse ran the whole suite, because {doubt}."))
}

fn doubt_if(holds: bool, doubt: impl Into<Doubt>) -> Result<(), Doubt> {
    if holds { Err(doubt.into()) } else { Ok(()) }
}

fn cached_base<'a>(case: &Case<'a>) -> Result<&'a Run, Doubt> {
    doubt_if(case.options.whole_runs, "files outside the project changed")?;
    doubt_if(
        case.options.has_a_build,
        "the set-up command may copy the change to where no probe follows it",
    )?;
    doubt_if(case.options.has_outer_state, "a test can leave state in a server, or outside the sandbox")?;
    let cached = case.evidence.all(RunKind::Base).find(|base| base.cached);
    cached.ok_or_else(|| "no earlier run with --reuse has left the base in the cache".to_owned())
}

/// The tests that must run.
fn tests(case: &Case, base: &Run) -> Result<Selection, Doubt> {
    let trail = &base.trail;
    let unfollowed = some_of(&trail.unfollowed_runners);
    doubt_if(
        !trail.unfollowed_runners.is_empty(),
        format!("under {unfollowed}, the files of tests share one process"),
    )?;
    doubt_if(trail.shares_a_process, "a process is started for more than one test")?;
    doubt_if(!case.analysis.dependencies.is_empty(), "a dependency changed")?;
    let has_every_probe = case.evidence.runs.iter().all(|(request, _)| request.reasons().is_empty());
    doubt_if(!has_every_probe, "some code has no probes")?;
    case.analysis.files.iter().try_for_each(|file| check_file(case, base, file))?;
    let changed = base.marked(|site| is_changed_source(case, Side::Base, site));
    check_nothing_lasts(case, Side::Base, base)?;

    let stale =
        freshness::tests_to_run(case, base).ok_or("the cached run lacks probes that this change needs")?;
    let changed_files = case.analysis.files.iter().flat_map(ChangedFile::paths);
    let whole_files = Vec::from_iter(changed_files.map(TestKey::whole_file));
    // A test that executed nothing of the project's checks it in some way that probes do not see.
    let is_unseen = |test: &Test| test.hits.is_empty() && !trail.isolates_files();
    let reached = base.tests.iter().filter(|test| changed.has_any(&test.hits) || is_unseen(test));
    let others =
        trail.left_behind.iter().map(|(key, _)| key).chain(&trail.opaque).chain(&stale).chain(&whole_files);
    let selection: Selection = reached.map(|test| &test.key).chain(others).collect();
    let selection = if trail.grains.contains(&Grain::File) { selection.by_file() } else { selection };
    doubt_if(base.tests.iter().all(|test| selection.contains(&test.key)), "the change can reach every test")?;
    Ok(selection)
}

fn check_file(case: &Case, base: &Run, file: &ChangedFile) -> Result<(), Doubt> {
    let path = file.path();
    doubt_if(
        file.paths().any(|path| base.opened.contains_key(path)),
        format!("the suite reads {path} as text"),
    )?;
    if partial_base::is_edited_document(file) {
        return doubt_if(!base.unopened.contains(path), format!("the suite may open {path}"));
    }
    if is_file_of_tests(case, file) {
        let may_act_on_others = case.analysis.acting_at_load.contains(path) && !base.trail.isolates_files();
        return doubt_if(may_act_on_others, format!("{path} does something new as it loads"));
    }
    let Some(footprint) =
        case.analysis.footprints.get(path).filter(|_| partial_base::is_source_with_a_footprint(case, file))
    else {
        return Err(format!(
            "the change to {path} does not lie wholly inside the bodies of functions of source"
        ));
    };
    let was_probed = footprint.sites.base.iter().all(|site| base.sites.binary_search(site).is_ok());
    doubt_if(!was_probed, format!("the cached run had no probes in {path}"))
}

/// Whether the file holds tests, and nothing else uses it.
fn is_file_of_tests(case: &Case, file: &ChangedFile) -> bool {
    let (analysis, path) = (case.analysis, file.path());
    file.kind == FileKind::Measured
        && !file.is_harness
        && analysis.convention(path).is_none()
        && paths::looks_like_test(paths::name(path))
        && analysis.importers.get(path).is_some_and(BTreeSet::is_empty)
        && (file.old.is_none() || file.paths().any(|path| case.roles.yields_tests(path)))
}

fn is_changed_source(case: &Case, side: Side, site: &Site) -> bool {
    case.analysis.is_in_footprint(side, site) && case.roles.is_only_source(&site.file)
}

/// Whether the reached tests, now that they have run on both sides, leave the others' passes standing.
fn check_the_parts(case: &Case) -> Result<(), Doubt> {
    let base = cached_base(case)?;
    let selection = tests(case, base)?;
    let part = |request| case.evidence.answer_to(&request).ok_or("the reached tests did not run");
    let old = part(Request::SpotCheck(selection.clone()))?;
    let new = part(Request::Candidate(selection.clone()))?;
    doubt_if(
        !freshness::holds(case, base, old, &selection),
        "the reached tests go otherwise alone than they did in the suite",
    )?;
    doubt_if(
        !new.is_complete() || !new.stale_builds.is_empty(),
        "the reached tests did not run to their end",
    )?;
    // A regression settles the verdict. A new or edited test may fail only for want of the tests before it.
    if new.has_a_failure() {
        return doubt_if(
            new.failures().any(|test| blame::is_in_a_changed_file(case, test)),
            "a new or edited test failed",
        );
    }
    let ran: BTreeSet<&TestKey> = new.tests.iter().map(|test| &test.key).collect();
    let has_lost_one = old.tests.iter().any(|test| !ran.contains(&test.key));
    doubt_if(has_lost_one, "a test no longer runs")?;
    doubt_if(
        new.exit != Exit::Success && !new.had_nothing_to_run,
        "the command failed on the reached tests",
    )?;
    let mut documents = case.analysis.files.iter().filter(|file| file.kind == FileKind::Inert);
    doubt_if(documents.any(|file| !new.unopened.contains(file.path())), "a changed file is opened now")?;
    check_nothing_lasts(case, Side::Base, old)?;
    check_nothing_lasts(case, Side::Candidate, new)?;
    check_alone_is_as_in_company(case, base, old)?;
    check_no_module_is_new(base, new)
}

fn check_nothing_lasts(case: &Case, side: Side, part: &Run) -> Result<(), Doubt> {
    let changed = part.marked(|site| is_changed_source(case, side, site));
    let is_shared = changed.has_any(&part.outside) || changed.has_any(&part.trail.lasting);
    doubt_if(is_shared, "the changed code runs as a module loads, or in a shared fixture")?;
    let reached = part
        .tests
        .iter()
        .filter(|test| changed.has_any(&test.hits) || blame::is_in_a_changed_file(case, test));
    let reached: BTreeSet<&TestKey> = reached.map(|test| &test.key).collect();
    let left = part.trail.left_behind.iter().find(|(key, _)| reached.contains(key));
    left.map_or(Ok(()), |(test, place)| Err(format!("{test} may leave something behind in {place}")))
}

/// A test that takes another way after the tests before it must run after them.
fn check_alone_is_as_in_company(case: &Case, base: &Run, alone: &Run) -> Result<(), Doubt> {
    let changed = base.marked(|site| is_changed_source(case, Side::Base, site));
    for test in base.tests.iter().filter(|test| changed.has_any(&test.hits)) {
        let differs = test.hits.iter().any(|&hit| !alone.ran(&base.sites[hit as usize]));
        doubt_if(differs, format!("{} executes other code alone than it did in the suite", test.id))?;
    }
    Ok(())
}

/// Loading a module can act on the whole process.
fn check_no_module_is_new(base: &Run, part: &Run) -> Result<(), Doubt> {
    let is_new = |site: &&Site| {
        **site == Site::load(&site.file)
            && base.sites.binary_search(site).is_ok()
            && part.ran(site)
            && !base.ran(site)
    };
    let new = part.sites.iter().find(is_new).filter(|_| !base.trail.isolates_files());
    new.map_or(Ok(()), |site| Err(format!("{} is loaded now, and was not before", site.file)))
}
