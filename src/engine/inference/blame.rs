//! Whose fault is each failing test: the change's, the base's, the probes' or chance's?

use super::lineage::Lineage;
use super::results::Results;
use super::{freshness, interference};
use crate::engine::Case;
use crate::model::{Request, Run, RunKind, Selection, Test, TestKey};

/// A test that took less than this on the base was nowhere near a time limit.
const SLOW_SECONDS: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Change,
    Base,
    Chance,
    /// It fails only under probes, and leaving some out did not get to the end of that.
    Probes,
    /// It ran over its runner's time limit, which the base is close to as well.
    Slowness,
    /// A run that would tell is missing, or did not finish.
    Unknown,
}

/// A test that fails with the change.
pub struct Blamed<'a> {
    pub test: &'a Test,
    pub blame: Blame,
    /// The base's own run did not have this failure, so it takes more runs to blame it.
    is_new: bool,
}

/// The runs that bear on a failure.
struct Attempts<'a> {
    candidate: Results<'a>,
    base: Results<'a>,
    /// Each with the tests that it was asked for.
    rechecks: Vec<(&'a Selection, Results<'a>)>,
    retries: Vec<Results<'a>>,
}

pub fn failures<'a>(case: &Case<'a>) -> Vec<Blamed<'a>> {
    let evidence = case.evidence;
    let candidate = evidence.run(RunKind::Candidate).or(evidence.run(RunKind::FirstLook));
    let (Some(candidate), Some(base)) = (candidate, evidence.run(RunKind::Base)) else { return Vec::new() };
    if !candidate.has_a_failure() {
        return Vec::new();
    }
    let lineage = Lineage::new(case.analysis, &base.rows(), &candidate.rows());
    let results = |kind| evidence.all(kind).map(Results::new);
    let recheck = |(request, run): &'a (Request, Run)| match request {
        Request::Recheck(selection) => Some((selection, Results::new(run))),
        _ => None,
    };
    let runs = Attempts {
        candidate: Results::new(candidate),
        base: Results::new(base),
        rechecks: evidence.runs.iter().filter_map(recheck).collect(),
        retries: results(RunKind::Retry).chain(results(RunKind::FullRetry)).collect(),
    };
    let mut blamed: Vec<Blamed> =
        candidate.failures().map(|test| runs.blame(test, &lineage.before(&test.key))).collect();
    let mut by_chance = blamed.iter_mut().filter(|failure| failure.blame == Blame::Chance).peekable();
    if by_chance.peek().is_some() && interference::is_unresolved(case) {
        by_chance.for_each(|failure| failure.blame = Blame::Probes);
    }
    blamed
}

pub fn is_in_a_changed_file(case: &Case, test: &Test) -> bool {
    case.analysis.files.iter().flat_map(|file| file.paths()).any(|path| path == test.key.file)
}

pub fn has_regressed(case: &Case) -> bool {
    failures(case).iter().any(|failure| failure.blame == Blame::Change)
}

/// The runs that it takes to blame the failures. `suite` is what the candidate's own run selects.
pub fn requests(case: &Case, suite: &Selection) -> Vec<Request> {
    let (evidence, failures) = (case.evidence, failures(case));
    let Some(base) = evidence.run(RunKind::Base) else { return Vec::new() };
    if failures.is_empty() {
        return Vec::new();
    }
    let retry = Request::Retry(failures.iter().map(|failure| &failure.test.key).collect());
    let is_retried = evidence.answer_to(&retry).is_some();
    let mut wanted = vec![retry];
    let new_failures = failures.iter().filter(|failure| failure.is_new);
    let suspects: Selection = new_failures.map(|failure| &failure.test.key).collect();
    // A cached base says how the tests went then. One that broke off may not have reached them.
    let is_old = |test: &Test| suspects.contains(&test.key) && test.is_carried;
    let is_rechecked = |(request, run): &(Request, Run)| {
        let asked = request.selection();
        let covers_all = failures.iter().all(|failure| !failure.is_new || asked.contains(&failure.test.key));
        request.kind() == RunKind::Recheck && covers_all && run.is_green()
    };
    let may_be_outdated = base.cached || !base.is_green() || base.tests.iter().any(is_old);
    if !suspects.is_empty() && may_be_outdated && !evidence.runs.iter().any(is_rechecked) {
        wanted.push(Request::Recheck(suspects));
    }
    let any_is = |blame| failures.iter().any(|failure| failure.blame == blame);
    let is_in_doubt = !any_is(Blame::Change) && (any_is(Blame::Chance) || any_is(Blame::Unknown));
    if is_retried && is_in_doubt && evidence.run(RunKind::Candidate).is_some() {
        wanted.push(Request::FullRetry(suite.clone()));
    }
    // A recheck runs its tests alone, so only a whole base can settle a failure that depends on the order.
    let mut in_other_company = evidence.all(RunKind::Recheck).chain(evidence.all(RunKind::FullRetry));
    if base.is_second_hand() && in_other_company.any(Run::has_a_failure) {
        wanted.push(freshness::fresh_base(case));
    }
    wanted
}

impl Attempts<'_> {
    /// `base_key` is the name that the test has on the base.
    fn blame<'a>(&self, test: &'a Test, base_key: &TestKey) -> Blamed<'a> {
        if self.fails_in(&self.base, base_key, test) {
            return Blamed { test, blame: self.after_retries(test, Blame::Base), is_new: false };
        }
        let if_confirmed =
            if self.was_nearly_as_slow(test, base_key) { Blame::Slowness } else { Blame::Change };
        let blame = self
            .held_against_the_base(test, base_key)
            .unwrap_or_else(|| self.after_retries(test, if_confirmed));
        Blamed { test, blame, is_new: true }
    }

    /// A busy machine can double a test's time.
    fn was_nearly_as_slow(&self, test: &Test, base_key: &TestKey) -> bool {
        let is_out_of_time = test.failure.as_ref().is_some_and(|failure| {
            let words = failure.summary.to_lowercase();
            !test.failed_an_assertion() && (words.contains("timed out") || words.contains("timeout"))
        });
        let on_the_base = self.rechecks.iter().map(|(_, recheck)| recheck).chain([&self.base]);
        let mut before = on_the_base.flat_map(|results| results.rows(base_key));
        is_out_of_time && before.any(|row| row.seconds >= (test.seconds / 2.0).max(SLOW_SECONDS))
    }

    fn fails_in(&self, results: &Results, key: &TestKey, test: &Test) -> bool {
        results.failure(key, test, &self.candidate).is_some()
    }

    /// `None` if the base is known not to have the failure.
    fn held_against_the_base(&self, test: &Test, key: &TestKey) -> Option<Blame> {
        let asked = self.rechecks.iter().filter(|(selection, _)| selection.contains(&test.key));
        let rechecks: Vec<&Results> = asked.map(|(_, recheck)| recheck).collect();
        if rechecks.iter().any(|recheck| self.fails_in(recheck, key, test)) {
            // Alone, a test may fail for want of those before it. A whole run of the base knows better.
            let passes = |results: &Results| results.has(key) && !self.fails_in(results, key, test);
            let passed_just_now = (!self.base.run.is_second_hand() && passes(&self.base))
                || rechecks.iter().copied().any(passes);
            return (!passed_just_now).then_some(Blame::Base);
        }
        let has_answer = |results: &Results| results.has(key) || results.run.is_complete();
        let is_known = has_answer(&self.base) || rechecks.iter().copied().any(has_answer);
        (!is_known).then_some(Blame::Unknown)
    }

    /// `if_confirmed` is to blame if the test fails without probes too.
    fn after_retries(&self, test: &Test, if_confirmed: Blame) -> Blame {
        if self.retries.iter().any(|retry| self.fails_in(retry, &test.key, test)) {
            if_confirmed
        } else if self.retries.iter().any(|retry| retry.run.is_complete()) {
            Blame::Chance
        } else {
            Blame::Unknown
        }
    }
}
