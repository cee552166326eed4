//! Does a run fail only because probes break some code and, if so, which?
//!
//! A compiler of bytecode, code that reads a function's text and a type check all see the probes. Such code
//! is found by trial, and the side is then measured again without probes in it.

mod search;
#[cfg(test)]
mod tests;

use search::Search;

use super::results::Results;
use crate::engine::Case;
use crate::model::{
    Criterion, Exit, RegionMap, Request, Run, RunKind, Selection, Side, Statement, Test, Unprobed,
};

/// Mending one failure may bring another to light. A side is measured at most this many times.
const MOST_MEASUREMENTS: usize = 4;

/// An answer, or the runs that must be made first.
type Pending<T> = Result<T, Vec<Request>>;

/// What goes wrong under probes, and not without them.
struct Symptom<'a> {
    /// The tests that it takes to show it.
    selection: Selection,
    /// The tests that fail. If there are none, it is the command that fails.
    tests: Vec<&'a Test>,
}

/// One side's latest run under probes.
#[derive(Clone, Copy)]
struct Measurement<'c, 'a> {
    case: &'c Case<'a>,
    side: Side,
    request: &'a Request,
    run: &'a Run,
}

/// The runs that confirm each side's failures without probes, find what probes break, and measure around it.
pub fn requests(case: &Case) -> Vec<Request> {
    let measurements = [Side::Candidate, Side::Base].map(|side| Measurement::latest(case, side));
    measurements.into_iter().flatten().flat_map(Measurement::requests).collect()
}

/// Whether probes still break something in the candidate's last run.
pub fn is_unresolved(case: &Case) -> bool {
    let measurement = Measurement::latest(case, Side::Candidate);
    measurement.is_some_and(|measurement| measurement.broken().is_ok_and(|broken| !broken.is_empty()))
}

/// Why a side's run lacked a probe that could have met the criterion, if it did.
pub fn left_out<'a>(case: &Case<'a>, side: Side, criterion: &Criterion) -> Option<&'a Unprobed> {
    LeftOut::new(case, side).cause(criterion)
}

/// Answers the same question for many criteria.
pub struct LeftOut<'a> {
    unprobed: &'a [Unprobed],
    regions: RegionMap<'a>,
}

impl<'a> LeftOut<'a> {
    pub fn new(case: &Case<'a>, side: Side) -> Self {
        let unprobed = case.evidence.unprobed(side);
        let statements = unprobed.iter().flat_map(|unprobed| {
            let file = case.analysis.renamed(&unprobed.region.file);
            let is_in_file = move |statement: &&Statement| {
                statement.file == file || statement.file == unprobed.region.file
            };
            case.analysis.statements.iter().filter(is_in_file)
        });
        Self { unprobed, regions: RegionMap::new(statements, side) }
    }

    pub fn cause(&self, criterion: &Criterion) -> Option<&'a Unprobed> {
        let holds_a_site = |unprobed: &&Unprobed| {
            criterion.sites().into_iter().any(|site| self.regions.region_of(site) == unprobed.region)
        };
        self.unprobed.iter().find(holds_a_site)
    }
}

impl<'c, 'a> Measurement<'c, 'a> {
    fn latest(case: &'c Case<'a>, side: Side) -> Option<Self> {
        let kind = RunKind::measuring(side);
        Some(Self { case, side, request: case.evidence.request(kind)?, run: case.evidence.run(kind)? })
    }

    fn requests(self) -> Vec<Request> {
        let broken = match self.broken() {
            Ok(broken) => broken,
            Err(wanted) => return wanted,
        };
        if broken.is_empty() || self.case.evidence.all(self.request.kind()).count() >= MOST_MEASUREMENTS {
            return Vec::new();
        }
        let unprobed = [self.request.reasons().to_vec(), broken].concat();
        vec![Request::Remeasure { side: self.side, selection: self.request.selection(), unprobed }]
    }

    /// The regions whose probes make this run fail.
    fn broken(self) -> Pending<Vec<Unprobed>> {
        let symptom = if self.run.has_a_failure() { self.cured_tests()? } else { self.cured_command()? };
        match symptom {
            Some(symptom) => Search::new(self, symptom).broken(),
            None => Ok(Vec::new()),
        }
    }

    fn answer(self, request: Request) -> Pending<&'a Run> {
        self.case.evidence.answer_to(&request).ok_or_else(|| vec![request])
    }

    /// The failing tests that pass without probes.
    fn cured_tests(self) -> Pending<Option<Symptom<'a>>> {
        let failing: Selection = self.run.failures().map(|test| &test.key).collect();
        let alone = self.answer(match self.side {
            Side::Base => Request::Recheck(failing),
            Side::Candidate => Request::Retry(failing),
        })?;
        let tests = self.cured_in(alone);
        if !tests.is_empty() {
            return Ok(Some(Symptom { selection: tests.iter().map(|test| &test.key).collect(), tests }));
        }
        if !self.fails_otherwise_in(alone) {
            return Ok(None);
        }
        // Alone, a test may fail for want of those before it, which says nothing about probes.
        let tests = self.cured_in(self.whole_without_probes()?);
        Ok((!tests.is_empty()).then(|| Symptom { selection: self.request.selection(), tests }))
    }

    /// A step of the command that is no test, such as a compiler, may reject the probes.
    fn cured_command(self) -> Pending<Option<Symptom<'a>>> {
        let has_failed = matches!(self.run.exit, Exit::Failure(_)) && !self.run.had_nothing_to_run;
        if !has_failed || self.run.sites.is_empty() {
            return Ok(None);
        }
        let is_cured = self.whole_without_probes()?.is_green();
        Ok(is_cured.then(|| Symptom { selection: self.request.selection(), tests: Vec::new() }))
    }

    fn whole_without_probes(self) -> Pending<&'a Run> {
        self.answer(match self.side {
            Side::Base => Request::Recheck(Selection::All),
            Side::Candidate => Request::FullRetry(self.request.selection()),
        })
    }

    fn cured_in(self, plain: &Run) -> Vec<&'a Test> {
        let (probed, plain) = (Results::new(self.run), Results::new(plain));
        let is_cured = |test: &&Test| {
            let has_run = test.key.is_whole_file() || plain.has(&test.key);
            plain.run.is_complete() && has_run && plain.failure(&test.key, test, &probed).is_none()
        };
        self.run.failures().filter(is_cured).collect()
    }

    /// Whether each failure came back, in the other run, as an error of another class.
    fn fails_otherwise_in(self, plain: &Run) -> bool {
        let (probed, plain) = (Results::new(self.run), Results::new(plain));
        let class = |test: &Test| test.failure.as_ref().and_then(|failure| failure.error_class.clone());
        let differs = |test: &Test| {
            plain.failure(&test.key, test, &probed).is_some_and(|again| class(again) != class(test))
        };
        self.run.failures().all(differs)
    }
}
