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
}

impl<'a> TimeLimits<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, mutants_deadline: OnceLock::new() }
    }

    /// The limit of a run that starts now, or `None` if its budget is spent.
    pub fn of(&self, request: &Request, evidence: &Evidence) -> Option<Duration> {
        let mut limit = Duration::from_secs(self.settings.timeout);
        if may_well_hang(request)
            && let Some(candidate) = evidence.run(RunKind::Candidate)
        {
            limit = limit.min(Duration::from_secs_f64(GRACE_SECONDS + SLOWDOWN * candidate.seconds));
        }
        if request.kind() == RunKind::Mutants {
            limit = limit.min(self.time_left_for_mutants());
            if limit.is_zero() {
                return None;
            }
        }
        Some(limit)
    }

    fn time_left_for_mutants(&self) -> Duration {
        // A greater number of seconds could overflow the clock.
        let budget = Duration::from_secs(self.settings.mutant_budget.min(u32::MAX.into()));
        let deadline = self.mutants_deadline.get_or_init(|| Instant::now() + budget);
        deadline.saturating_duration_since(Instant::now())
    }
}

/// These run passing tests on code that is meant to be wrong. A control gets the same time as its mutant.
fn may_well_hang(request: &Request) -> bool {
    matches!(request, Request::Reverse { .. } | Request::LoneMutant { .. } | Request::MutantControl(_))
}
