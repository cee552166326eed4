//! Tries the plan's mutants against the witnesses that one program of tests has. A variable switches each one on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use super::artifacts::Artifact;
use super::failures;
use super::libtest::{self, Log};
use super::runner::Tests;
use super::session::{Key, Session};
use crate::exec::protocol::{Event, ReportedFailure};
use crate::model::{FailureKind, MutantOutcome, Outcome};

pub const SWITCH: &str = "VERDIFF_RUST_MUTANT";
/// A mutant's witnesses may take this multiple of their time without it, on top of their own limit.
const SLOWDOWN: u32 = 5;

/// For each test that ran to a result, why it failed, if it did.
pub type Results = BTreeMap<String, Option<ReportedFailure>>;

/// `try_tests` runs the named tests with the mutant of a slot, or with none, for no longer than a limit.
pub fn try_all(
    session: &Session,
    linked: &[Artifact],
    tests: &BTreeMap<&str, &Key>,
    try_tests: impl Fn(&[&str], Option<usize>, Option<Duration>) -> io::Result<Results>,
) -> io::Result<()> {
    let killed = session.folder("killed")?;
    let withdrawn = |list: fn(&Artifact) -> &BTreeSet<usize>, slot| {
        linked.iter().any(|artifact| list(artifact).contains(slot))
    };
    // Each set of witnesses runs once without a mutant, to show which of them pass on their own.
    let mut controls: BTreeMap<Vec<&str>, (Results, Duration)> = BTreeMap::new();
    for trial in session.tests().mutants.iter().filter(|trial| session.plan.mutants.contains(&trial.slot)) {
        let is_a_witness = |key: &Key| {
            trial
                .witnesses
                .iter()
                .any(|witness| witness.file == key.file && witness.name.as_ref() == Some(&key.name))
        };
        let witnesses =
            Vec::from_iter(tests.iter().filter(|(_, key)| is_a_witness(key)).map(|(name, _)| *name));
        if witnesses.is_empty()
            || killed.join(trial.slot.to_string()).exists()
            || withdrawn(|artifact| &artifact.left_out, &trial.slot)
        {
            continue;
        } else if withdrawn(|artifact| &artifact.unviable, &trial.slot) {
            session.emit([Event::Mutant { number: trial.number, outcome: MutantOutcome::Crashed }])?;
            continue;
        }
        if !controls.contains_key(&witnesses) {
            let began = Instant::now();
            controls.insert(witnesses.clone(), (try_tests(&witnesses, None, None)?, began.elapsed()));
        }
        let (control, time) = &controls[&witnesses];
        let passing =
            Vec::from_iter(witnesses.iter().copied().filter(|name| matches!(control.get(*name), Some(None))));
        if passing.is_empty() {
            continue;
        }
        let own_limit = trial.witnesses.iter().map(|witness| witness.limit).fold(0.0, f64::max);
        let results = try_tests(
            &passing,
            Some(trial.slot),
            Some(Duration::from_secs_f64(own_limit) + *time * SLOWDOWN),
        )?;
        let of_test = |name: &&str| match results.get(*name) {
            Some(None) => MutantOutcome::Survived,
            Some(Some(failure)) if failure.kind != FailureKind::Crash => MutantOutcome::Killed,
            _ => MutantOutcome::Crashed,
        };
        let outcome = passing.iter().map(of_test).max().unwrap_or(MutantOutcome::Untried);
        if outcome == MutantOutcome::Killed {
            fs::write(killed.join(trial.slot.to_string()), "")?;
        }
        session.emit([Event::Mutant { number: trial.number, outcome }])?;
    }
    Ok(())
}

pub fn switch_on(command: &mut Command, slot: Option<usize>) {
    command.envs(slot.map(|slot| (SWITCH, slot.to_string())));
}

impl Tests<'_> {
    pub fn try_mutant(
        &self,
        names: &[&str],
        slot: Option<usize>,
        limit: Option<Duration>,
    ) -> io::Result<Results> {
        let scratch = self.session.scratch()?;
        let mut log = Log::new(scratch.path(), names.iter().copied());
        let mut command = log.exact_command(self.program, &self.options);
        switch_on(&mut command, slot);
        let ran = libtest::run(command, scratch.path(), limit, || Ok(()))?;
        log.read();
        let mut results = Results::new();
        for (&name, (outcome, _)) in
            log.results.iter().filter(|(_, (outcome, _))| *outcome != Outcome::Skipped)
        {
            // libtest says why tests failed only at its end, which one that hangs or aborts keeps it from.
            let is_unexplained = outcome.is_failure() && !log.explains(ran.code) && names.len() > 1;
            if is_unexplained && results.values().flatten().all(|failure| failure.kind == FailureKind::Crash)
            {
                results.append(&mut self.try_mutant(&[name], slot, limit)?);
            } else {
                results.insert(
                    name.to_owned(),
                    outcome.is_failure().then(|| self.failure(failures::section(&ran.output, name))),
                );
            }
        }
        Ok(results)
    }

    /// The same for a process that is one test.
    pub fn try_mutant_as_one(
        &self,
        name: &str,
        mut command: Command,
        slot: Option<usize>,
        limit: Option<Duration>,
    ) -> io::Result<Results> {
        switch_on(&mut command, slot);
        let ran = libtest::run(command, self.session.scratch()?.path(), limit, || Ok(()))?;
        Ok(Results::from([(name.to_owned(), (ran.code != Some(0)).then(|| self.failure(&ran.output)))]))
    }
}
