//! With nothing cached, which tests must run on the base, and for which can the candidate's run speak?
//!
//! If a change lies wholly inside the bodies of functions, a test that entered none of them can differ on the base only
//! by what other tests left it. That matters if it failed, was skipped or asserted less, so such tests run there
//! too. Whatever is in doubt, or would be held against the change, gets a whole base.

use std::collections::BTreeSet;

use super::piecing;
use crate::engine::Case;
use crate::model::{
    BodyKind, ChangedFile, Exit, FileKind, Outcome, Request, Run, RunKind, Selection, Side, Site, Test,
    TestKey,
};

/// Whether the candidate is to run first, as its run may spare most of the base's.
pub fn is_possible(case: &Case) -> bool {
    let options = case.options;
    let wants_the_base = options.whole_runs || options.affected || options.fail_fast || options.reuse;
    let is_plain = |file: &ChangedFile| is_edited_document(file) || is_source_with_a_footprint(case, file);
    !wants_the_base
        && !options.has_cached_base
        && !options.has_a_build
        && case.analysis.dependencies.is_empty()
        && !case.analysis.files.is_empty()
        && case.analysis.files.iter().all(is_plain)
}

/// A file that comes or goes can be noticed without being opened.
pub fn is_edited_document(file: &ChangedFile) -> bool {
    file.kind == FileKind::Inert && file.old == file.new && !file.is_harness
}

pub fn is_source_with_a_footprint(case: &Case, file: &ChangedFile) -> bool {
    file.kind == FileKind::Measured
        && case.analysis.footprints.contains_key(file.path())
        && case.roles.is_only_source(file.path())
        && !file.is_harness
        && file.with_base_tests.is_none()
}

/// The next step towards a run of the base, now that the candidate's is made.
pub fn request(case: &Case, candidate: &Run) -> Request {
    let Some(selection) = tests(case, candidate) else { return Request::Base };
    let part = Request::SpotCheck(selection.clone());
    match case.evidence.answer_to(&part) {
        None if selection.is_empty() => piecing::request(case, RunKind::Base),
        None => part,
        Some(part) if piecing::agrees(part, candidate, &selection) && !has_opened_a_document(case, part) => {
            piecing::request(case, RunKind::Base)
        }
        Some(_) => Request::Base,
    }
}

/// `None` if the whole base must run.
fn tests(case: &Case, candidate: &Run) -> Option<Selection> {
    let changed = candidate.marked(|site| case.analysis.is_in_footprint(Side::Candidate, site));
    let is_plain_failure = |test: &Test| test.outcome == Outcome::Failed && !test.key.is_whole_file();
    let has_gone_smoothly = candidate.is_complete()
        && candidate.has_a_pass()
        && (candidate.exit == Exit::Success || candidate.has_a_failure())
        && candidate.failures().all(is_plain_failure)
        && candidate.other_copies.is_empty()
        && candidate.stale_builds.is_empty();
    // The run may have found tests in what looked like source.
    let is_still_possible = is_possible(case);
    // What ran outside every test may have made any test's parameters or shared state.
    let is_shared = changed.has_any(&candidate.outside);
    if !is_still_possible || !has_gone_smoothly || is_shared || has_opened_a_document(case, candidate) {
        return None;
    }
    let idle = with_idle_assertions(case, candidate)?;
    let is_needed = |test: &&Test| !test.has_passed() || changed.has_any(&test.hits);
    let selection: Selection =
        candidate.tests.iter().filter(is_needed).map(|test| &test.key).chain(&idle).collect();
    candidate.tests.iter().any(|test| !selection.contains(&test.key)).then_some(selection)
}

fn has_opened_a_document(case: &Case, run: &Run) -> bool {
    let mut documents = case.analysis.files.iter().filter(|file| file.kind == FileKind::Inert);
    documents.any(|file| !run.unopened.contains(file.path()))
}

/// An assertion that did not execute is like a skipped test: a value that another test cached may be the cause.
/// `None` if it stands in a helper that any test may call.
fn with_idle_assertions(case: &Case, candidate: &Run) -> Option<BTreeSet<TestKey>> {
    let mut keys = BTreeSet::new();
    for body in case.analysis.bodies_on(Side::Candidate).filter(|body| case.roles.may_serve_tests(&body.file))
    {
        let mut checks = body.assertions.iter().filter(|assertion| assertion.can_fail());
        if checks.all(|assertion| candidate.is_witnessed(&assertion.site)) {
            continue;
        }
        if !case.roles.yields_tests(&body.file) && candidate.ran(&Site::load(&body.file)) {
            return None;
        }
        let own = body.key();
        // A test may be inherited in another file.
        let may_run_it = |key: &&TestKey| match body.kind {
            BodyKind::Test => key.short_name() == own.short_name(),
            BodyKind::Helper | BodyKind::Examples => key.file == own.file,
        };
        keys.extend(candidate.tests.iter().map(|test| &test.key).filter(may_run_it).cloned());
    }
    Some(keys)
}
