//! Did the change break a command of `--check`? The base is asked only if the candidate fails.

use crate::engine::Case;
use crate::model::{Exit, Fit, Phase, Request, Run, Side};

/// What the runs of one command show. A run is the one whose output says most.
pub enum Outcome<'a> {
    Passes,
    /// It fails twice with the change, and passes without.
    Broken(&'a Run),
    FailsOnBothSides(&'a Run),
    /// It failed with the change, and then passed.
    Unsteady(&'a Run),
    /// It fails only with the change, which asks for packages that are not installed.
    LacksPackages(&'a Run),
    /// It timed out, or a step before it failed.
    Unfinished(&'a Run),
    /// These runs have yet to be made.
    Awaits(Vec<Request>),
}

pub fn outcome<'a>(case: &Case<'a>, command: &str) -> Outcome<'a> {
    let request = |side, is_repeat| Request::Check { side, command: command.to_owned(), is_repeat };
    let has_failed = |run: &&Run| run.exit != Exit::Success;
    let is_unfinished = |run: &&Run| run.exit == Exit::TimedOut || run.ended_in != Phase::Test;
    // Merged evidence has one answer from each shard, and the worst counts.
    let answer = |request: &Request| {
        let answers = case.evidence.runs.iter().filter(|(made, _)| made == request);
        answers.map(|(_, run)| run).max_by_key(has_failed)
    };

    let first_try = request(Side::Candidate, false);
    let Some(first) = answer(&first_try) else { return Outcome::Awaits(vec![first_try]) };
    if is_unfinished(&first) {
        return Outcome::Unfinished(first);
    } else if !has_failed(&first) {
        return Outcome::Passes;
    }
    let confirming = [request(Side::Base, false), request(Side::Candidate, true)];
    let [Some(base), Some(repeat)] = confirming.each_ref().map(answer) else {
        return Outcome::Awaits(confirming.into());
    };
    if let Some(run) = [base, repeat].into_iter().find(is_unfinished) {
        Outcome::Unfinished(run)
    } else if has_failed(&base) {
        Outcome::FailsOnBothSides(first)
    } else if !has_failed(&repeat) {
        Outcome::Unsteady(first)
    } else if case.analysis.dependencies.iter().any(|dependency| dependency.fit == Fit::Stale) {
        Outcome::LacksPackages(first)
    } else {
        Outcome::Broken(first)
    }
}

pub fn requests(case: &Case) -> Vec<Request> {
    let awaited = |command: &String| match outcome(case, command) {
        Outcome::Awaits(requests) => requests,
        _ => Vec::new(),
    };
    case.analysis.checks.iter().flat_map(awaited).collect()
}

pub fn is_any_broken(case: &Case) -> bool {
    case.analysis.checks.iter().any(|command| matches!(outcome(case, command), Outcome::Broken(_)))
}
