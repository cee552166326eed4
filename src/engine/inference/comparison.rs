//! Do old and new code answer some call differently, with no test to notice?
//!
//! Each version runs the same tests in a tree of its own, so neither meets objects that the other built.

pub mod answers;
pub mod examples;
mod witnesses;

use std::collections::{BTreeMap, BTreeSet};

use answers::{Difference, Outcome, Recording, Tally};
use examples::Telling;

use super::cross;
use super::results::Results;
use crate::engine::{Case, Runs};
use crate::model::{
    Cut, FunctionChange, Level, Request, Revert, Rival, Run, Selection, Statement, Status, Test, TestKey,
};

/// An answer, or the runs that it takes.
type Known<T> = Result<T, Vec<Request>>;

/// A function with more runs of changed lines than this is taken back only as a whole.
const MOST_PIECES: usize = 6;

#[derive(Default)]
pub struct Comparison<'a> {
    /// The smallest call that shows each changed function to differ unnoticed, by the function's number.
    pub unnoticed: BTreeMap<usize, Telling<'a>>,
    /// The changed functions that tests ran, of which no call was compared and no test misses the change.
    pub uncompared: BTreeSet<usize>,
    /// The changed functions whose difference some test fails without.
    pub asserted: BTreeSet<usize>,
    /// `None` if nothing was compared.
    pub tally: Option<Tally>,
    pub is_out_of_budget: bool,
    pub kept_to_the_tests: bool,
    pub wanted: Vec<Request>,
}

/// The changed statements that are a function's own.
pub fn statements_of<'a>(case: &Case<'a>, change: &FunctionChange) -> impl Iterator<Item = &'a Statement> {
    let (file, lines) = (change.entry.file.clone(), change.lines.clone());
    let all = case.analysis.statements.iter().filter(|statement| statement.status == Status::Changed);
    all.filter(move |statement| statement.file == *file && lines.contains(&statement.span.line))
}

/// The changed functions that the base has too and that a passing test called, each after its number.
fn subjects<'a>(case: &Case<'a>, candidate: &Run) -> Vec<(usize, &'a FunctionChange)> {
    let changed = case
        .analysis
        .watched
        .iter()
        .enumerate()
        .filter_map(|(number, function)| Some((number, function.change.as_ref()?)));
    let is_due = |change: &FunctionChange| {
        !change.is_new
            && case.roles.needs_witnesses(&change.entry.file)
            && !witnesses::of(case, candidate, change).is_empty()
    };
    changed.filter(|(_, change)| is_due(change)).collect()
}

impl<'a> Comparison<'a> {
    pub fn weigh(case: &Case<'a>) -> Self {
        let is_due = |runs: &Runs| runs.candidate.is_complete() && !runs.candidate.has_a_failure();
        let Some(runs) = case.runs().filter(is_due).filter(|_| case.options.level >= Level::Compared) else {
            return Self::default();
        };
        if !case.evidence.shards.is_empty() {
            return Self::of_shards(case);
        }
        let subjects = subjects(case, runs.candidate);
        if subjects.is_empty() {
            return Self::default();
        }
        let tests =
            witnesses::chosen(case, runs, &Vec::from_iter(subjects.iter().map(|(_, change)| *change)));
        let inquiry = Inquiry { case, runs, selection: tests.into_iter().collect(), subjects };
        let mut comparison = inquiry.conclude().unwrap_or_else(|wanted| Self { wanted, ..Self::default() });
        let made =
            case.evidence.runs.iter().filter(|(request, _)| matches!(request, Request::Compare { .. }));
        for (request, run) in made {
            comparison.is_out_of_budget |=
                run.cut == Some(Cut::OutOfBudget) && request.lone_mutant().is_none();
            comparison.kept_to_the_tests |= run.kept_to_the_tests;
        }
        comparison
    }

    /// Each shard compared the calls of its own tests, and a test of any shard may notice a difference.
    fn of_shards(case: &Case<'a>) -> Self {
        let (mut all, mut reached) = (Self::default(), BTreeSet::new());
        for evidence in &case.evidence.shards {
            let shard = Self::weigh(&Case::new(case.rules, case.analysis, evidence, case.options));
            all.unnoticed.extend(shard.unnoticed);
            all.uncompared.extend(shard.uncompared);
            all.asserted.extend(shard.asserted);
            all.is_out_of_budget |= shard.is_out_of_budget;
            all.kept_to_the_tests |= shard.kept_to_the_tests;
            if let Some(tally) = shard.tally {
                reached.extend(tally.reached.clone());
                let sum = all.tally.get_or_insert_default();
                sum.own += tally.own;
                sum.nearby += tally.nearby;
                sum.unsteady += tally.unsteady;
                tally.gaps.into_iter().for_each(|(gap, count)| *sum.gaps.entry(gap).or_default() += count);
            }
        }
        all.unnoticed.retain(|function, _| !all.asserted.contains(function));
        all.uncompared.retain(|function| !all.asserted.contains(function) && !reached.contains(function));
        all
    }
}

struct Inquiry<'c, 'a> {
    case: &'c Case<'a>,
    runs: Runs<'a>,
    selection: Selection,
    subjects: Vec<(usize, &'a FunctionChange)>,
}

fn answers_to<'a, const N: usize>(case: &Case<'a>, requests: [Request; N]) -> Known<[&'a Run; N]> {
    let runs = requests.iter().map(|request| case.evidence.answer_to(request)).collect::<Option<Vec<_>>>();
    runs.and_then(|runs| runs.try_into().ok()).ok_or_else(|| requests.to_vec())
}

fn recording(rival: &Rival, selection: &Selection, is_repeat: bool) -> Request {
    Request::Compare { rival: rival.clone(), selection: selection.clone(), is_repeat }
}

/// The calls that a rival and the candidate answer differently, each time. Repeats are made only if needed.
fn steady_outcome<'a>(
    case: &Case<'a>,
    rival: &Rival,
    selection: &Selection,
    counts: impl Fn(&TestKey) -> bool,
    needs_repeats: impl Fn(&Outcome) -> bool,
) -> Known<Outcome<'a>> {
    let both = |is_repeat| {
        answers_to(case, [rival, &Rival::New].map(|rival| recording(rival, selection, is_repeat)))
    };
    let [old, new] = both(false)?;
    let at_first = answers::compare(
        Recording { first: old, repeat: None },
        Recording { first: new, repeat: None },
        &counts,
    );
    if !needs_repeats(&at_first) {
        return Ok(at_first);
    }
    let [old_again, new_again] = both(true)?;
    let recordings =
        [(old, old_again), (new, new_again)].map(|(first, repeat)| Recording { first, repeat: Some(repeat) });
    Ok(answers::compare(recordings[0], recordings[1], counts))
}

impl<'a> Inquiry<'_, 'a> {
    fn recorded(&self, rival: &Rival) -> Known<&'a Run> {
        Ok(answers_to(self.case, [recording(rival, &self.selection, false)])?[0])
    }

    fn conclude(&self) -> Known<Comparison<'a>> {
        let with_old_source = Rival::Old(cross::old_source(self.case));
        let first_runs =
            [&with_old_source, &Rival::New].map(|rival| recording(rival, &self.selection, false));
        let [old, new] = answers_to(self.case, first_runs)?;
        let (old_results, new_results) = (Results::new(old), Results::new(new));
        let passing = BTreeSet::from_iter(new.passes().map(|test| &test.key));
        let fails_on_old = |test: &&Test| old_results.failure(&test.key, test, &new_results).is_some();
        let noticing = BTreeSet::from_iter(new.passes().filter(fails_on_old).map(|test| &test.key));

        // The base's own tests stand in if these do not load, as far as the change left them alone.
        let is_unloadable = passing.iter().any(|key| old_results.load_failure(key).is_some());
        let rival = if is_unloadable { Rival::Base } else { with_old_source };
        let edited =
            if is_unloadable { cross::new_or_changed(self.case, self.runs) } else { BTreeSet::new() };
        let counts = |key: &TestKey| passing.contains(key) && !edited.contains(key);
        let is_watched_over = |change: &FunctionChange| {
            self.runs.candidate.witnesses(&change.entry).any(|test| noticing.contains(&test.key))
        };
        let lacking = |tally: &Tally| {
            let unreached = self
                .subjects
                .iter()
                .filter(|(number, change)| !tally.reached.contains(number) && !is_watched_over(change));
            BTreeSet::from_iter(unreached.map(|(number, _)| *number))
        };

        let at_first = steady_outcome(self.case, &rival, &self.selection, counts, |_| false)?;
        let suspects = self.unnoticed_among(&at_first.differences, &noticing, new)?;
        let needs_repeats = |outcome: &Outcome| {
            !suspects.is_empty() || !lacking(&outcome.tally).is_empty() && !outcome.tally.gaps.is_empty()
        };
        let outcome = steady_outcome(self.case, &rival, &self.selection, counts, needs_repeats)?;
        let unnoticed = self.unnoticed_among(&outcome.differences, &noticing, new)?;

        let mut comparison = Comparison { uncompared: lacking(&outcome.tally), ..Comparison::default() };
        let watched_over = self
            .subjects
            .iter()
            .filter(|(number, change)| is_watched_over(change) && !unnoticed.contains_key(number));
        comparison.asserted = watched_over.map(|(number, _)| *number).collect();
        for (function, differences) in unnoticed {
            // One call may show several functions to differ, and is then one finding.
            let is_told = |difference: &Difference| {
                comparison.unnoticed.values().any(|told| std::ptr::eq(told.difference.new, difference.new))
            };
            if !differences.iter().any(is_told) {
                let telling = examples::smallest(self.case, &rival, differences, &mut comparison.wanted);
                comparison.unnoticed.extend(telling.map(|telling| (function, telling)));
            }
        }
        comparison.tally = Some(outcome.tally);
        Ok(comparison)
    }

    /// For each changed function, the differences that it causes and that none of the `noticing` tests is about.
    fn unnoticed_among(
        &self,
        differences: &[Difference<'a>],
        noticing: &BTreeSet<&TestKey>,
        new: &'a Run,
    ) -> Known<BTreeMap<usize, Vec<Difference<'a>>>> {
        let (mut unnoticed, mut wanted) = (BTreeMap::new(), Vec::new());
        for (number, change) in &self.subjects {
            // A difference in which no changed function ran comes of what one left behind in that test.
            let ran_earlier = |difference: &Difference| {
                let key = TestKey::named(&difference.call.file, &difference.call.test);
                difference.entered().is_empty()
                    && self.runs.candidate.witnesses(&change.entry).any(|test| test.key == key)
            };
            let (direct, others): (Vec<_>, Vec<_>) =
                differences.iter().cloned().partition(|difference| difference.entered().contains(number));
            let is_plainly_its_own = !direct.is_empty() && noticing.is_empty();
            // Only taking the function back shows whether it, and not some constant, is behind such a difference.
            let indirect =
                others.into_iter().filter(|difference| !is_plainly_its_own && ran_earlier(difference));
            let own = Vec::from_iter(direct.into_iter().chain(indirect));
            let left = if own.is_empty() || is_plainly_its_own {
                Ok(own)
            } else {
                self.unnoticed_in(change, own, noticing, new)
            };
            match left {
                Ok(left) if left.is_empty() => {}
                Ok(left) => drop(unnoticed.insert(*number, left)),
                Err(requests) => wanted.extend(requests),
            }
        }
        if wanted.is_empty() { Ok(unnoticed) } else { Err(wanted) }
    }

    /// Takes the function back, and then each piece of it, so that a tested piece carries no other through.
    fn unnoticed_in(
        &self,
        change: &FunctionChange,
        mut differences: Vec<Difference<'a>>,
        noticing: &BTreeSet<&TestKey>,
        new: &'a Run,
    ) -> Known<Vec<Difference<'a>>> {
        let is_noticed = |run: &Run| {
            let fails_anyway = |test: &Test| new.failures().any(|other| other.key == test.key);
            run.failures()
                .any(|test| noticing.contains(&test.key) || test.key.is_whole_file() && !fails_anyway(test))
        };
        let caused_by = |run: &'a Run| {
            let [reverted, new] = [run, new].map(|first| Recording { first, repeat: None });
            answers::compare(reverted, new, |_| true).differences
        };
        let mut whole = Revert::default();
        change.pieces.iter().for_each(|piece| whole.include(piece));
        let without_it = self.recorded(&Rival::Reverted(whole))?;
        let needs_the_rest = self.only_breaks(without_it);
        let mut caused = Vec::new();
        if !needs_the_rest && !is_noticed(without_it) {
            caused = caused_by(without_it);
        } else if (2..=MOST_PIECES).contains(&change.pieces.len()) {
            let requests = change
                .pieces
                .iter()
                .map(|piece| recording(&Rival::Reverted(piece.clone()), &self.selection, false));
            let runs = requests
                .clone()
                .map(|request| self.case.evidence.answer_to(&request))
                .collect::<Option<Vec<_>>>();
            let runs = runs.ok_or_else(|| Vec::from_iter(requests))?;
            caused.extend(runs.into_iter().filter(|run| !is_noticed(run)).flat_map(caused_by));
        }
        differences.retain(|difference| {
            caused.iter().any(|other| difference.is_repeated_by(other))
                || needs_the_rest && self.is_far_from(noticing, difference)
        });
        Ok(differences)
    }

    /// Whether changed functions ran in the call, and none of these tests runs any of them.
    fn is_far_from(&self, tests: &BTreeSet<&TestKey>, difference: &Difference) -> bool {
        let entered = difference.entered();
        let changes = entered.iter().filter_map(|&number| self.case.analysis.watched[number].change.as_ref());
        let mut witnesses = changes.flat_map(|change| self.runs.candidate.witnesses(&change.entry));
        !entered.is_empty() && !witnesses.any(|test| tests.contains(&test.key))
    }

    /// Whether a test met a missing name, or text that does not parse.
    fn only_breaks(&self, run: &Run) -> bool {
        let mut classes = run.failures().filter_map(|test| test.failure.as_ref()?.error_class.as_deref());
        classes.any(|class| self.case.rules.reverting.breakage.matches(class))
    }
}
