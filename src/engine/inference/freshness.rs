//! Does a cached base still say what a fresh one would?
//!
//! The cache's key cannot cover all that a test can see, and the cached run had the probes of another change. So what
//! would excuse the change, and what lacked a probe, is run again. What would be held against the change is confirmed
//! on a fresh base.

use std::collections::BTreeSet;

use super::{affected, piecing};
use crate::engine::{Case, Runs};
use crate::model::{
    Analysis, Code, Criterion, Cut, FileKind, Finding, RegionMap, Request, Run, RunKind, Selection, Side,
    Site, Status, Test, TestKey, Unprobed,
};

/// With no timeout given, a run may go without progress for this multiple of the whole base's time.
pub const PATIENCE: f64 = 3.0;
/// The findings that the base's run has no part in. A regression has a recheck of its own.
const OF_THE_CANDIDATE_ALONE: [Code; 9] = [
    Code::OtherPlatform,
    Code::NotExecuted,
    Code::BranchNotTaken,
    Code::ImportTimeOnly,
    Code::MutantSurvived,
    Code::UnmeasuredFile,
    Code::HarnessChanged,
    Code::TestAwareCode,
    Code::ScopeNarrowed,
];
/// If the base now takes this many times as long, the time that its cached run allowed the candidate was too short.
const SLOWDOWN: f64 = 2.0;

/// The run that takes the place of a cached base.
pub fn fresh_base(case: &Case) -> Request {
    Request::Remeasure {
        side: Side::Base,
        selection: Selection::All,
        unprobed: case.evidence.unprobed(Side::Base).to_vec(),
    }
}

/// The next step towards a base that can be relied on, if this one is as the cache had it.
pub fn refresh(case: &Case, base: &Run) -> Option<Request> {
    if !base.cached {
        return None;
    }
    // If another change's run went into it, it was good only for choosing which tests go first.
    let Some(tests) = tests_to_run(case, base).filter(|_| !base.is_pieced) else {
        return Some(fresh_base(case));
    };
    let selection: Selection = tests.iter().collect();
    let Some((asked, today)) =
        case.evidence.request(RunKind::SpotCheck).zip(case.evidence.run(RunKind::SpotCheck))
    else {
        return (!selection.is_empty()).then_some(Request::SpotCheck(selection));
    };
    if !holds(case, base, today, &asked.selection()) {
        return Some(fresh_base(case));
    }
    let lacks_probes = !gaps(case.analysis, base, case.evidence.unprobed(Side::Base)).is_empty();
    lacks_probes.then(|| piecing::request(case, RunKind::Base))
}

/// Whether a spot check went as the cached base says that it would.
pub fn holds(case: &Case, base: &Run, today: &Run, selection: &Selection) -> bool {
    piecing::agrees(today, base, selection)
        && met_removals(case, base).iter().all(|criterion| today.meets(criterion))
}

/// The sites that this change needs watched on the base, and that had no probe in a cached run.
pub fn gaps(analysis: &Analysis, base: &Run, unprobed: &[Unprobed]) -> Vec<Site> {
    let mut missing = Vec::from_iter(analysis.probes(Side::Base));
    missing.retain(|site| base.sites.binary_search(site).is_err());
    let regions: BTreeSet<_> = unprobed.iter().map(|unprobed| unprobed.region.clone()).collect();
    if regions.is_empty() {
        missing
    } else {
        RegionMap::new(&analysis.statements, Side::Base).without(&missing, &regions)
    }
}

/// Whether a cached run leaves it open who, if anyone, opened a changed file for which that matters.
pub fn lacks_openings(analysis: &Analysis, base: &Run) -> bool {
    let watched = analysis.files.iter().filter(|file| file.kind == FileKind::Inert);
    watched.filter_map(|file| file.on(Side::Base)).any(|path| !base.unopened.contains(path))
}

/// The tests for which a cached base cannot speak. `None` if that may be any.
///
/// They are those that were switched off, a witness of each removal, the edited files of tests, which may hold a
/// test by now that they did not then, and those that could get to a site which had no probe.
pub fn tests_to_run(case: &Case, base: &Run) -> Option<BTreeSet<TestKey>> {
    if lacks_openings(case.analysis, base) {
        return None;
    }
    let disabled = base.tests.iter().filter(|test| test.outcome.is_disabled());
    let removals = met_removals(case, base);
    let sites = removals.iter().flat_map(|criterion| criterion.sites());
    let quickest = |first: &&Test, second: &&Test| first.seconds.total_cmp(&second.seconds);
    let witnesses = sites.filter_map(|site| base.witnesses(site).min_by(quickest));
    let bodies = case.analysis.bodies_on(Side::Base).filter(|body| case.roles.may_serve_tests(&body.file));
    let with_tests: BTreeSet<&str> = bodies.map(|body| &*body.file).collect();
    let changed = case.analysis.files.iter().filter_map(|file| file.on(Side::Base));
    let edited = changed.filter(|file| with_tests.contains(file)).map(TestKey::whole_file);
    let named = disabled.chain(witnesses).map(|test| test.key.clone());
    Some(named.chain(edited).chain(tests_for_gaps(case, base)?).collect())
}

fn tests_for_gaps(case: &Case, base: &Run) -> Option<Vec<TestKey>> {
    let gaps = gaps(case.analysis, base, case.evidence.unprobed(Side::Base));
    let with_tests: BTreeSet<&str> = base.tests.iter().map(|test| &*test.key.file).collect();
    let mut tests = Vec::new();
    let mut has_one_in_source = false;
    for file in BTreeSet::from_iter(gaps.iter().map(|site| &*site.file)) {
        let has_other_users =
            case.analysis.importers.get(file).is_some_and(|importers| !importers.is_empty());
        let was_mapped = base.sites.binary_search(&Site::load(file)).is_ok();
        if with_tests.contains(file) && !has_other_users {
            tests.push(TestKey::whole_file(file));
        } else if was_mapped && case.roles.is_only_source(file) {
            has_one_in_source = true;
        } else {
            return None;
        }
    }
    if has_one_in_source {
        let reached = Some(affected::tests(case, base)).filter(|reached| *reached != Selection::All)?;
        tests.extend(base.tests.iter().map(|test| &test.key).filter(|key| reached.contains(key)).cloned());
    }
    Some(tests)
}

/// What a test of the base met, and so proved of the code that the change removes.
fn met_removals<'a>(case: &Case<'a>, base: &Run) -> Vec<&'a Criterion> {
    let removed = case.analysis.statements.iter().filter(|statement| statement.status == Status::Removed);
    let criteria = removed.flat_map(|statement| &statement.obligations).map(|removal| &removal.met_by);
    let is_by_a_test = |criterion: &&Criterion| {
        base.meets(criterion) && criterion.sites().iter().any(|site| base.is_witnessed(site))
    };
    criteria.filter(is_by_a_test).collect()
}

/// A fresh base, if any of these findings may rest on one that is not.
pub fn confirm_findings(case: &Case, base: &Run, findings: &[Finding]) -> Option<Request> {
    let rests_on_the_base = |finding: &Finding| !OF_THE_CANDIDATE_ALONE.contains(&finding.code);
    (base.is_second_hand() && findings.iter().any(rests_on_the_base)).then(|| fresh_base(case))
}

/// A run that was ended before the base's present time was known gets another chance if that time allows it more.
pub fn confirm_hang(case: &Case, runs: Runs, suite: &Selection) -> Option<Request> {
    let Some(Cut::Stalled { seconds }) = runs.candidate.cut else { return None };
    if runs.base.is_second_hand() {
        return Some(fresh_base(case));
    }
    let was_cut_short = match case.evidence.all(RunKind::Base).find(|base| base.cached) {
        Some(cached) => runs.base.seconds > SLOWDOWN * cached.seconds,
        None => PATIENCE * runs.base.seconds > (seconds + 1) as f64,
    };
    was_cut_short.then(|| Request::Remeasure {
        side: Side::Candidate,
        selection: suite.clone(),
        unprobed: case.evidence.unprobed(Side::Candidate).to_vec(),
    })
}
