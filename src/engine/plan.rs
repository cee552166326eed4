//! Puts the runs that the rules ask for into an order, so that none is made before it is known to be needed.

use super::inference::comparison::{Comparison, statements_of};
use super::inference::reverts::Reverts;
use super::inference::{
    affected, blame, checks, cross, drift, freshness, interference, mutants, partial_base, reuse, scope,
    succession,
};
use super::judge::judge;
use super::{Case, Runs};
use crate::model::{Exit, Level, Request, Run, RunKind, Selection};

/// The runs to make next, side by side. When there are none, the evidence is all that there will be.
pub fn next(case: &Case) -> Vec<Request> {
    if case.analysis.fails_a_gate() {
        return Vec::new();
    }
    let options = case.options;
    let base = case.evidence.run(RunKind::Base);
    // What the cache has decides what else must run.
    if base.is_none() && (options.has_cached_base || options.affected) {
        return vec![Request::Base];
    }
    if let Some(base) = base.filter(|_| options.affected) {
        return suite_then_follow_ups(case, &affected::tests(case, base));
    }
    if options.reuse
        && let wanted = not_yet_made(case, reuse::requests(case))
        && !wanted.is_empty()
    {
        return wanted;
    }
    let early = base.filter(|_| options.fail_fast && options.has_cached_base);
    early
        .and_then(|base| first_look(case, affected::tests(case, base)))
        .unwrap_or_else(|| suite_then_follow_ups(case, &Selection::All))
}

/// The tests that reach the change go first. `None` once it is the whole suite's turn.
fn first_look(case: &Case, reached: Selection) -> Option<Vec<Request>> {
    let is_worth_it = reached != Selection::All && !reached.is_empty();
    if !is_worth_it || case.evidence.run(RunKind::Candidate).is_some() {
        return None;
    }
    // A new or edited test may fail only for want of the tests before it, which no run of the base can show.
    let mut failures = case.evidence.all(RunKind::FirstLook).flat_map(Run::failures);
    if failures.any(|test| blame::is_in_a_changed_file(case, test)) {
        return None;
    }
    // A regression must be checked on today's base. With a core to spare, that need not wait for one.
    let recheck = (case.options.cores > 1).then(|| Request::Recheck(reached.clone()));
    let mut wanted = Vec::from_iter([Request::FirstLook(reached)].into_iter().chain(recheck));
    wanted.extend(blame::requests(case, &Selection::All));
    let wanted = not_yet_made(case, wanted);
    (!wanted.is_empty() || blame::has_regressed(case)).then_some(wanted)
}

fn suite_then_follow_ups(case: &Case, suite: &Selection) -> Vec<Request> {
    let Some(runs) = case.runs() else { return both_sides(case, suite) };
    if runs.candidate.exit == Exit::TimedOut && !runs.candidate.has_a_failure() {
        return not_yet_made(case, Vec::from_iter(freshness::confirm_hang(case, runs, suite)));
    }
    // Every further run would load the same build, so none could settle anything.
    if !runs.candidate.stale_builds.is_empty() {
        return Vec::new();
    }
    // No failure is blamed while probes may be its cause. A recheck is short, and needed in any event.
    let mut trials = not_yet_made(case, interference::requests(case));
    let retries = not_yet_made(case, blame::requests(case, suite));
    if !trials.is_empty() {
        trials.extend(retries.into_iter().filter(|retry| retry.kind() == RunKind::Recheck));
        return not_yet_made(case, trials);
    }
    // A regression settles the verdict, so nothing else runs until every failure is blamed.
    if !retries.is_empty() || blame::has_regressed(case) {
        return retries;
    }
    let unchecked = not_yet_made(case, checks::requests(case));
    if !unchecked.is_empty() || checks::is_any_broken(case) {
        return unchecked;
    }
    if let Some(request) = freshness::refresh(case, runs.base) {
        return not_yet_made(case, vec![request]);
    }
    let wanted = follow_ups(case, runs, suite);
    if wanted.is_empty() && runs.base.is_second_hand() {
        return Vec::from_iter(freshness::confirm_findings(case, runs.base, &judge(case).findings));
    }
    wanted
}

fn follow_ups(case: &Case, runs: Runs, suite: &Selection) -> Vec<Request> {
    let mut wanted = Vec::new();
    if !case.options.affected && runs.candidate.is_complete() {
        wanted.extend(scope::requests(case, runs.candidate));
        wanted.extend(drift::requests(case, runs));
    }
    if runs.candidate.has_a_pass() {
        wanted.extend(cross::next_request(case, runs, suite));
        wanted.extend(cross::reverse_request(case, runs));
        wanted.extend(Reverts::weigh(case).wanted);
        wanted.extend(succession::requests(case, runs));
    }
    let comparison = Comparison::weigh(case);
    if case.options.level >= Level::Asserted && !runs.candidate.has_a_failure() {
        wanted.extend(mutants::requests(case, runs.candidate, |_| true));
        mutants::telling_inputs(case, runs.candidate, &mut wanted);
    } else {
        // Mutants stand in where no call could be compared.
        let changes = comparison
            .uncompared
            .iter()
            .filter_map(|&function| case.analysis.watched[function].change.as_ref());
        let statements = Vec::from_iter(changes.flat_map(|change| statements_of(case, change)));
        wanted.extend(mutants::requests(case, runs.candidate, |statement| {
            statements.iter().any(|own| std::ptr::eq(*own, statement))
        }));
    }
    wanted.extend(comparison.wanted);
    not_yet_made(case, wanted)
}

fn both_sides(case: &Case, suite: &Selection) -> Vec<Request> {
    let own_run = Request::Candidate(suite.clone());
    let wanted = match (case.evidence.run(RunKind::Base), case.evidence.run(RunKind::Candidate)) {
        (Some(base), _) => {
            let early = cross::early_request(case, suite).filter(|_| case.options.cores > 1);
            [own_run].into_iter().chain(early).chain(freshness::refresh(case, base)).collect()
        }
        (None, None) if partial_base::is_possible(case) => vec![own_run],
        (None, None) => {
            let early = cross::early_request(case, suite).filter(|_| case.options.cores > 2);
            [own_run, Request::Base].into_iter().chain(early).collect()
        }
        (None, Some(candidate)) => {
            // These need no base, and so go beside it.
            let beside = match candidate.failures().map(|test| &test.key).collect() {
                _ if !candidate.is_complete() || !candidate.stale_builds.is_empty() => Vec::new(),
                _ if !candidate.has_a_failure() => scope::requests(case, candidate),
                failing => vec![Request::Retry(failing)],
            };
            [partial_base::request(case, candidate)].into_iter().chain(beside).collect()
        }
    };
    not_yet_made(case, wanted)
}

fn not_yet_made(case: &Case, requests: Vec<Request>) -> Vec<Request> {
    let mut wanted = Vec::new();
    for request in requests {
        if case.evidence.answer_to(&request).is_none() && !wanted.contains(&request) {
            wanted.push(request);
        }
    }
    wanted
}
