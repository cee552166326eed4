//! Decides how long each run may take.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::engine::inference::freshness::PATIENCE;
use crate::model::{Evidence, Request, Run, RunKind};
use crate::project::settings::Settings;

const DEFAULT_TIMEOUT: u64 = 1800;
/// A run may go without progress for at least this many seconds, for a loaded machine or a new slow test in a quick suite.
const LEAST_PATIENCE_SECONDS: f64 = 60.0;
/// A run that may well hang gets this many seconds, plus this multiple of the candidate's time.
const GRACE_SECONDS: f64 = 10.0;
const SLOWDOWN: f64 = 5.0;

pub struct TimeLimits<'a> {
    settings: &'a Settings,
    /// All runs of mutants share one budget, which starts with the first.
    mutants_deadline: OnceLock<Instant>,
    /// So do all runs of reverts, and all comparisons.
    reverts_deadline: OnceLock<Instant>,
    comparisons_deadline: OnceLock<Instant>,
    /// The seconds that a run may go without progress. There is no such limit until the base has ended.
    patience: AtomicU64,
}

impl<'a> TimeLimits<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            mutants_deadline: OnceLock::new(),
            reverts_deadline: OnceLock::new(),
            comparisons_deadline: OnceLock::new(),
            patience: AtomicU64::new(u64::MAX),
        }
    }

    /// Tightens the limits of all other runs, those that are under way too.
    pub fn learn_from_base(&self, base: &Run) {
        // The time of a base that broke off, or ran nothing, says nothing about the suite's.
        let is_a_measure = base.is_complete() && base.has_a_pass() && self.settings.timeout.is_none();
        let seconds = (PATIENCE * base.seconds).max(LEAST_PATIENCE_SECONDS) as u64;
        self.patience.store(if is_a_measure { seconds } else { u64::MAX }, Ordering::Relaxed);
    }

    /// For a candidate that runs before any base. If it is cut short, the base's time may earn it another run.
    pub fn assume_a_quick_base(&self) {
        if self.settings.timeout.is_none() {
            self.patience.store(LEAST_PATIENCE_SECONDS as u64, Ordering::Relaxed);
        }
    }

    /// Whether a run that has made no progress for this long is taken to hang.
    pub fn is_stalled(&self, request: &Request, silence: Duration) -> bool {
        // A mutant's tests report nothing, and have limits of their own. Nor does a check report.
        let is_watched = !matches!(request.kind(), RunKind::Base | RunKind::Mutants | RunKind::Check);
        is_watched && silence.as_secs() >= self.patience.load(Ordering::Relaxed)
    }

    /// The limit of a run that starts now, or `None` if its budget is spent.
    pub fn of(&self, request: &Request, evidence: &Evidence) -> Option<Duration> {
        let mut limit = Duration::from_secs(self.settings.timeout.unwrap_or(DEFAULT_TIMEOUT));
        if may_well_hang(request)
            && let Some(candidate) = evidence.run(RunKind::Candidate)
        {
            limit = limit.min(Duration::from_secs_f64(GRACE_SECONDS + SLOWDOWN * candidate.seconds));
        }
        match self.time_left(request.kind()) {
            Some(Duration::ZERO) => None,
            Some(left) => Some(limit.min(left)),
            None => Some(limit),
        }
    }

    pub fn is_spent(&self, kind: RunKind) -> bool {
        self.time_left(kind) == Some(Duration::ZERO)
    }

    /// `None` if runs of this kind share no budget.
    fn time_left(&self, kind: RunKind) -> Option<Duration> {
        let (deadline, seconds) = match kind {
            RunKind::Mutants => (&self.mutants_deadline, self.settings.mutant_budget),
            RunKind::Revert => (&self.reverts_deadline, self.settings.revert_budget),
            RunKind::Compare => (&self.comparisons_deadline, self.settings.compare_budget),
            _ => return None,
        };
        // A greater number of seconds could overflow the clock.
        let budget = Duration::from_secs(seconds.min(u32::MAX.into()));
        let deadline = deadline.get_or_init(|| Instant::now() + budget);
        Some(deadline.saturating_duration_since(Instant::now()))
    }
}

/// Times how long a run has written no event.
pub struct Silence {
    since: Instant,
    bytes: u64,
}

impl Silence {
    pub fn begin() -> Self {
        Self { since: Instant::now(), bytes: 0 }
    }

    /// `bytes` is the size of all the run's events by now.
    pub fn length(&mut self, bytes: u64) -> Duration {
        if bytes != self.bytes {
            *self = Self { since: Instant::now(), bytes };
        }
        self.since.elapsed()
    }
}

/// These run passing tests on code that is meant to be wrong. A control gets the same time as its mutant.
fn may_well_hang(request: &Request) -> bool {
    matches!(request.task(), Request::Reverse { .. } | Request::LoneMutant { .. } | Request::MutantControl(_))
        || request.kind() == RunKind::Revert
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Exit, Outcome, Selection, Test, TestKey, TestKind};
    use crate::project::settings::Options;

    /// Whether a candidate counts as hung after so many seconds of silence.
    fn is_stalled(timeout: Option<u64>, base: Option<(Exit, f64)>, silence: u64) -> bool {
        let settings = Settings::new(&Options { timeout, ..Options::default() }, None).unwrap();
        let limits = TimeLimits::new(&settings);
        if let Some((exit, seconds)) = base {
            let test = Test::started("a".to_owned(), TestKey::named("file", "a"), None, TestKind::Written);
            let tests = vec![Test { outcome: Outcome::Passed, ..test }];
            limits.learn_from_base(&Run { exit, seconds, tests, ..Run::default() });
        }
        limits.is_stalled(&Request::Candidate(Selection::All), Duration::from_secs(silence))
    }

    #[test]
    fn a_silence_is_a_hang_at_a_multiple_of_the_bases_time_and_never_below_the_floor() {
        for (base_seconds, patience) in [(1.0, 60), (100.0, 300)] {
            let base = Some((Exit::Success, base_seconds));
            assert!(!is_stalled(None, base, patience - 1));
            assert!(is_stalled(None, base, patience));
        }
    }

    #[test]
    fn no_silence_is_a_hang_under_a_given_timeout_or_without_a_finished_base() {
        assert!(!is_stalled(Some(900), Some((Exit::Success, 1.0)), 800));
        assert!(!is_stalled(None, None, 800));
        assert!(!is_stalled(None, Some((Exit::TimedOut, 1.0)), 800));
    }
}
