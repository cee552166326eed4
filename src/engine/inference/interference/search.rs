//! Finds the regions whose probes cause a symptom: first a set that is enough, then the few in it that matter.
//!
//! The search is replayed from the evidence each time, up to the first trial that has not been made.

use std::collections::BTreeSet;

use super::{Measurement, Pending, Symptom};
use crate::engine::inference::results::Results;
use crate::model::{
    Region, RegionMap, Request, Run, RunKind, Side, Status, Suspicion, Test, Unprobed, paths, short_name,
};

/// Bisecting takes about 12 trials to find one function among 2,000.
const MOST_BISECTIONS: usize = 32;
/// A failure may name only the first function that it meets, and the next trial the next.
const MOST_NAMINGS: usize = 6;

type Regions = BTreeSet<Region>;

pub(super) struct Search<'c, 'a> {
    measurement: Measurement<'c, 'a>,
    symptom: Symptom<'a>,
    regions: RegionMap<'a>,
    /// The regions that had probes in the measured run.
    probed: Regions,
    /// The regions that a failure has named.
    named: Regions,
}

/// What bisecting left of a set of suspects.
struct Narrowed {
    confirmed: Vec<Region>,
    open: Vec<Region>,
}

impl<'c, 'a> Search<'c, 'a> {
    pub fn new(measurement: Measurement<'c, 'a>, symptom: Symptom<'a>) -> Self {
        let regions = RegionMap::new(&measurement.case.analysis.statements, measurement.side);
        let probed = measurement.run.sites.iter().map(|site| regions.region_of(site)).collect();
        Self { measurement, symptom, regions, probed, named: Regions::new() }
    }

    /// Finds nothing unless the symptom comes and goes with the probes every time. Otherwise it is chance.
    pub fn broken(mut self) -> Pending<Vec<Unprobed>> {
        if self.probed.is_empty() || !self.repeats()? {
            return Ok(Vec::new());
        }
        let suspects = self.widen()?;
        let Narrowed { confirmed, open } = self.narrow(suspects)?;
        let is_gone_again = !self.shows_in(self.trial(confirmed.iter().chain(&open), 1)?);
        if !is_gone_again || !self.shows_in(self.trial([], 2)?) {
            return Ok(Vec::new());
        }
        let confirmed = confirmed.into_iter().map(|region| self.unprobed(region, Suspicion::Confirmed));
        let open = open.into_iter().map(|region| {
            let suspicion = if self.named.contains(&region) { Suspicion::Named } else { Suspicion::Open };
            self.unprobed(region, suspicion)
        });
        Ok(confirmed.chain(open).collect())
    }

    /// Whether the symptom shows twice more under the same probes. Tests that do not are dropped from it.
    fn repeats(&mut self) -> Pending<bool> {
        for repetition in 0..2 {
            let run = self.trial([], repetition)?;
            let failing = self.failing_in(run);
            let has_repeated =
                if self.symptom.tests.is_empty() { !run.is_green() } else { !failing.is_empty() };
            if !has_repeated {
                return Ok(false);
            }
            self.symptom.tests = failing;
        }
        Ok(true)
    }

    /// Regions without whose probes the symptom is gone. The likeliest are tried first.
    fn widen(&mut self) -> Pending<Regions> {
        let mut suspects = self.known_from_the_base();
        let mut latest = self.measurement.run;
        for _ in 0..MOST_NAMINGS {
            let named = self.named_in(latest);
            self.named.extend(named.iter().cloned());
            suspects.extend(named);
            latest = self.trial(&suspects, 0)?;
            if !self.shows_in(latest) {
                return Ok(suspects);
            }
        }
        // Code that is compiled or translated never runs as it is written, so its probes are never hit.
        suspects.extend(self.never_hit());
        if suspects != self.probed && self.shows_in(self.trial(&suspects, 0)?) {
            suspects.clone_from(&self.probed);
        }
        Ok(suspects)
    }

    /// Gives probes back to as many suspects as bear them. Changed code is settled first: it needs them most.
    fn narrow(&self, suspects: Regions) -> Pending<Narrowed> {
        let changed = self.changed_functions();
        let mut open = Vec::from_iter(suspects);
        open.sort_by_key(|region| !changed.contains(&(&region.file, region.function.as_ref())));
        let mut confirmed = Vec::new();
        let mut trials = 0;
        while !open.is_empty() && trials < MOST_BISECTIONS {
            // One of the first `window` regions breaks under probes.
            let mut window = open.len();
            while window > 1 {
                let half = window / 2;
                trials += 1;
                if self.shows_in(self.trial(confirmed.iter().chain(&open[half..]), 0)?) {
                    window = half;
                } else {
                    open.drain(..half);
                    window -= half;
                }
            }
            confirmed.push(open.remove(0));
            trials += 1;
            if !open.is_empty() && !self.shows_in(self.trial(&confirmed, 0)?) {
                open.clear();
            }
        }
        Ok(Narrowed { confirmed, open })
    }

    /// Runs the symptom's tests with no probes in these regions, nor in those that were left out before.
    fn trial<'r>(&self, regions: impl IntoIterator<Item = &'r Region>, repetition: u8) -> Pending<&'a Run> {
        let Measurement { side, request, .. } = self.measurement;
        let mut unprobed: Regions = regions.into_iter().cloned().collect();
        unprobed.extend(request.unprobed());
        let selection = self.symptom.selection.clone();
        self.measurement.answer(Request::ProbeTrial { side, selection, unprobed, repetition })
    }

    fn shows_in(&self, run: &Run) -> bool {
        if self.symptom.tests.is_empty() {
            return !run.is_green();
        }
        !run.is_complete() || !self.failing_in(run).is_empty()
    }

    /// Those of the symptom's tests that fail in the run.
    fn failing_in(&self, run: &Run) -> Vec<&'a Test> {
        let (results, measured) = (Results::new(run), Results::new(self.measurement.run));
        let fails = |test: &&Test| results.failure(&test.key, test, &measured).is_some();
        self.symptom.tests.iter().copied().filter(fails).collect()
    }

    /// What a cached base remembers. A base that is being searched too would change under this search.
    fn known_from_the_base(&self) -> Regions {
        let mut requests = self.measurement.case.evidence.runs.iter().map(|(request, _)| request);
        let first_base = requests.find(|request| request.kind() == RunKind::Base);
        first_base
            .into_iter()
            .flat_map(Request::unprobed)
            .filter(|region| self.probed.contains(region))
            .collect()
    }

    /// The functions that a failure names along with their file. Trials decide, so this is only a guess.
    fn named_in(&self, run: &Run) -> Regions {
        let messages: BTreeSet<&str> = if self.symptom.tests.is_empty() {
            [run.output.as_str()].into()
        } else {
            run.failures().filter_map(Test::failure_message).collect()
        };
        let mut named = Regions::new();
        for message in messages {
            let words: BTreeSet<&str> =
                message.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
            let is_named = |region: &&Region| {
                region.function.as_deref().is_some_and(|function| words.contains(short_name(function)))
                    && message.contains(paths::name(&region.file))
            };
            named.extend(self.probed.iter().filter(is_named).cloned());
        }
        named
    }

    fn never_hit(&self) -> Regions {
        let run = self.measurement.run;
        let hit = run.sites.iter().filter(|site| run.ran(site));
        &self.probed - &hit.map(|site| self.regions.region_of(site)).collect()
    }

    /// The file and the name of each function that holds a changed or removed statement of this side.
    fn changed_functions(&self) -> BTreeSet<(&'a String, Option<&'a String>)> {
        let status = if self.measurement.side == Side::Base { Status::Removed } else { Status::Changed };
        let statements = self.measurement.case.analysis.statements.iter();
        statements
            .filter(|statement| statement.status == status)
            .map(|statement| (&statement.file, statement.function.as_ref().map(|function| &function.name)))
            .collect()
    }

    /// Puts a region on record, with the first of the tests that failed under probes.
    fn unprobed(&self, region: Region, suspicion: Suspicion) -> Unprobed {
        let test = self.symptom.tests.first();
        let error = test.and_then(|test| test.failure.as_ref()).map(|failure| failure.summary.clone());
        Unprobed { region, suspicion, test: test.map(|test| test.id.clone()), error }
    }
}
