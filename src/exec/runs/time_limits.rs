//! Decides how long each run may take.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::model::{Evidence, Request, RunKind};
use crate::project::settings::Settings;

/// A run that may well hang gets this many seconds, plus this multiple of the candidate's time.
const GRACE_SECONDS: f64 = 10.0;
const SLOWDOWN: f64 = 5.0;

pub struct TimeLimits<'a> {
    settings: &'a Settings,
    /// All runs of mutants share one budget, which starts with the first.
    mutants_deadline: OnceLock<Instant>,
    /// So do all runs of reverts.
    reverts_deadline: OnceLock<Instant>,
}

impl<'a> TimeLimits<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, mutants_deadline: OnceLock::new(), reverts_deadline: OnceLock::new() }
    }

    /// The limit of a run that starts now, or `None` if its budget is spent.
    pub fn of(&self, request: &Request, evidence: &Evidence) -> Option<Duration> {
        let mut limit = Duration::from_secs(self.settings.timeout);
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
            _ => return None,
        };
        // A greater number of seconds could overflow the clock.
        let budget = Duration::from_secs(seconds.min(u32::MAX.into()));
        let deadline = deadline.get_or_init(|| Instant::now() + budget);
        Some(deadline.saturating_duration_since(Instant::now()))
    }
}

/// These run passing tests on code that is meant to be wrong. A control gets the same time as its mutant.
fn may_well_hang(request: &Request) -> bool {
    matches!(request, Request::Reverse { .. } | Request::LoneMutant { .. } | Request::MutantControl(_))
        || request.kind() == RunKind::Revert
}
