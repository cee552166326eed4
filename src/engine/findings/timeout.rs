//! `timeout`: a run passed its time limit, or a test that was always slow passed its own.

use super::failures::{self, Alike};
use super::shared::output_tail;
use crate::engine::inference::blame::{Blame, Blamed};
use crate::engine::{Case, Runs};
use crate::model::{Code, Cut, Exit, Finding, Outcome, Run, RunKind};

pub const EXAMPLE: &str = "A change turns a retry loop into an endless one, and the test that calls it never \
    ends. The finding names that test. Mend the loop or, if the suite is only slow, raise --timeout.";

const STALLED_HINT: &str = "Look for a hang: the whole suite took far less time without the change. If the run is \
    only slow, give --timeout with the seconds that it may take.";

pub fn check(case: &Case, runs: Runs) -> Vec<Finding> {
    let timed_out = whole_runs(case, runs).filter(|(run, _)| run.exit == Exit::TimedOut);
    timed_out.map(|(run, name)| of_run(case, run, name)).collect()
}

pub fn of_slow_tests(case: &Case, failures: &[Blamed]) -> Vec<Finding> {
    let finding = |tests: Alike| {
        let message = format!(
            "{} ran out of time with the change, and took at least half as long without it.",
            tests.subject()
        );
        let hint = "Raise that test's time limit, or run on a less busy machine. The change may also have slowed it.";
        tests.finding(case, Code::Timeout, message).with_hint(hint)
    };
    failures::grouped(failures, Blame::Slowness).into_iter().map(finding).collect()
}

/// The runs of the whole suite, which must reach their end. Each has its name in a sentence.
pub(super) fn whole_runs<'a>(
    case: &Case<'a>,
    runs: Runs<'a>,
) -> impl Iterator<Item = (&'a Run, &'static str)> {
    let retries = case.evidence.all(RunKind::FullRetry).map(|run| (run, "retry"));
    [(runs.candidate, "run with the change"), (runs.base, "run without the change")]
        .into_iter()
        .chain(retries)
}

pub(super) fn of_run(case: &Case, run: &Run, name: &str) -> Finding {
    let interrupted = run.tests.iter().filter(|test| test.outcome == Outcome::Interrupted);
    let hung: Vec<String> = interrupted.map(|test| test.id.clone()).collect();
    let ending = match run.cut {
        Some(Cut::Stalled { seconds }) => {
            format!("was ended after {seconds} seconds in which no test finished")
        }
        _ => "passed its time limit".to_owned(),
    };
    let message = match hung.first() {
        Some(test) => format!("The {name} {ending}, during {test}."),
        None => format!("The {name} {ending}."),
    };
    let finding = case.finding(Code::Timeout, [name.to_owned()], message);
    let finding = finding.with_tests(hung).with_detail(&output_tail(run));
    if matches!(run.cut, Some(Cut::Stalled { .. })) { finding.with_hint(STALLED_HINT) } else { finding }
}
