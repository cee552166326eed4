//! Puts the runs that the rules ask for into an order, so that none is made before it is known to be needed.

use super::inference::comparison::{Comparison, statements_of};
use super::inference::reverts::Reverts;
use super::inference::{
    affected, blame, checks, cross, drift, freshness, interference, mutants, scope, succession,
};
use super::judge::judge;
use super::{Case, Runs};
use crate::model::{Exit, Level, Request, RunKind, Selection};

/// The runs to make next, side by side. When there are none, the evidence is all that there will be.
pub fn next(case: &Case) -> Vec<Request> {
    if case.analysis.fails_a_gate() {
        return Vec::new();
    }
    let options = case.options;
    if !options.affected && !options.witnesses_first {
        return suite_then_follow_ups(case, &Selection::All);
    }
    let Some(base) = case.evidence.run(RunKind::Base) else { return vec![Request::Base] };
    let reached = affected::tests(case, base);
    if options.affected {
        return suite_then_follow_ups(case, &reached);
    }
    first_look(case, reached).unwrap_or_else(|| suite_then_follow_ups(case, &Selection::All))
}

/// The tests that reach the change go first. `None` once it is the whole suite's turn.
fn first_look(case: &Case, reached: Selection) -> Option<Vec<Request>> {
    let is_worth_it = reached != Selection::All && !reached.is_empty();
    if !is_worth_it || case.evidence.run(RunKind::Candidate).is_some() {
        return None;
    }
    let mut wanted = vec![Request::FirstLook(reached)];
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
    let wanted = follow_ups(case, runs, suite);
    if wanted.is_empty() && runs.base.cached {
        return Vec::from_iter(freshness::confirm_findings(case, runs.base, &judge(case).findings));
    }
    wanted
}

fn follow_ups(case: &Case, runs: Runs, suite: &Selection) -> Vec<Request> {
    let mut wanted = Vec::from_iter(freshness::check_excuses(case, runs.base));
    if !case.options.affected && runs.candidate.is_complete() {
        wanted.extend(scope::requests(case, runs.candidate));
        wanted.extend(drift::requests(case, runs));
    }
    if runs.candidate.has_a_pass() {
        wanted.extend(cross::cross_request(case, suite));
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
    let mut wanted = vec![Request::Candidate(suite.clone()), Request::Base];
    wanted.retain(|request| case.evidence.run(request.kind()).is_none());
    // With a core to spare, the cross run starts now, on a guess at which files are tests.
    if wanted.len() < case.options.cores {
        wanted.extend(cross::cross_request(case, suite));
    }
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
