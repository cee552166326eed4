//! Turns the events and probe maps that a run left into its evidence.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::output::{self, OutputFile};
use crate::exec::protocol::{Event, ListedTest, Slots};
use crate::model::{Exit, Listing, OtherCopy, Outcome, Request, Rows, Run, Test, TestKey, TestKind};
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

/// Fills in a run whose `exit` and `sites` are set.
pub fn read(folder: &Path, run: &mut Run) -> Result<()> {
    read_files(&output::event_files(folder)?, &output::probe_maps(folder)?, run)
}

/// The retry that a run's own runner made, if that has a result for each of the run's failures.
pub fn read_retry(folder: &Path, run: &Run) -> Result<Option<(Request, Run)>> {
    let mut retry = Run::default();
    read_files(&output::retry_files(folder)?, &[], &mut retry)?;
    retry.seconds = retry.tests.iter().map(|test| test.seconds).sum();
    let tried = retry.by_key();
    let is_whole = retry.is_complete() && run.failures().all(|test| tried.contains_key(&test.key));
    let request = Request::Retry(run.failures().map(|test| &test.key).collect());
    Ok((is_whole && run.has_a_failure()).then_some((request, retry)))
}

fn read_files(events: &[OutputFile], maps: &[OutputFile], run: &mut Run) -> Result<()> {
    let mut reader = Reader {
        slots: Slots::new(&run.sites),
        run,
        open_tests: Vec::new(),
        open_sessions: 0,
        uncaught: None,
    };
    events.iter().try_for_each(|file| reader.read_events(file))?;
    maps.iter().try_for_each(|file| reader.read_probe_map(file))?;
    reader.finish();
    Ok(())
}

struct Reader<'a> {
    run: &'a mut Run,
    slots: Slots,
    /// The tests that the current file has started and not finished, innermost last.
    open_tests: Vec<Test>,
    /// The number of sessions that the current file has begun and not ended.
    open_sessions: usize,
    /// The latest error that ended a process, as a failure to load the file that it came from.
    uncaught: Option<Test>,
}

impl Reader<'_> {
    fn read_events(&mut self, file: &OutputFile) -> Result<()> {
        let mut lines = BufReader::new(file.open()?);
        let mut line = Vec::new();
        while (&mut lines).take(limits::EVENT_BYTES).read_until(b'\n', &mut line).on("read", &file.path)? > 0
        {
            if line.len() as u64 == limits::EVENT_BYTES {
                let limit = limits::in_mib(limits::EVENT_BYTES);
                return Err(Error::new(format!("the run wrote an event of over {limit} of evidence"))
                    .cure("Shorten the ids of the parametrised tests, or split the suite."));
            }
            match serde_json::from_slice(&line) {
                Ok(event) => self.take(event),
                Err(error) => {
                    tracing::debug!("unreadable event: {error}");
                    self.run.unfinished += 1;
                }
            }
            line.clear();
        }
        self.run.unfinished += std::mem::take(&mut self.open_sessions);
        let outcome = if self.run.exit == Exit::TimedOut { Outcome::Interrupted } else { Outcome::Crashed };
        self.run.tests.extend(self.open_tests.drain(..).map(|test| Test { outcome, ..test }));
        Ok(())
    }

    fn take(&mut self, event: Event) {
        let run = &mut *self.run;
        match event {
            Event::Begin { language, runner, signals, needed, added, no_tests_code, member, grain } => {
                match grain {
                    Some(grain) => drop(run.trail.grains.insert(grain)),
                    None => drop(run.trail.unfollowed_runners.insert(runner.clone())),
                }
                run.members.extend(member);
                self.open_sessions += 1;
                run.had_nothing_to_run |= no_tests_code.map(Exit::Failure) == Some(run.exit);
                run.runners.insert(runner, language);
                run.signals.extend(signals);
                run.needed.extend(needed);
                run.added.extend(added);
            }
            Event::End => self.open_sessions = self.open_sessions.saturating_sub(1),
            Event::Found { language, tests, whole, left_out } => {
                run.listings.push(Listing { language, tests: count_rows(tests), whole, left_out });
            }
            Event::Start { id, test: ListedTest { file, name, row }, kind } => {
                self.open_tests.push(Test::started(id, TestKey { file, name }, row, kind));
            }
            Event::Finish { outcome, seconds, failure, hits, asked } => {
                let Some(test) = self.open_tests.pop() else { return };
                let failure = if outcome.is_failure() { failure.map(Into::into) } else { None };
                let hits = sites(self.slots, hits).collect();
                run.tests.push(Test { outcome, seconds, failure, hits, asked, ..test });
            }
            Event::Outside { hits, asked } => {
                run.outside.extend(sites(self.slots, hits));
                run.asked.extend(asked);
            }
            Event::Uncaught { file, failure } => {
                let test = Test::started(file.clone(), TestKey::whole_file(&file), None, TestKind::Written);
                self.uncaught =
                    Some(Test { outcome: Outcome::Uncollectable, failure: Some(failure.into()), ..test });
            }
            Event::OtherCopy { file, path, cure } => {
                run.other_copies.insert(file, OtherCopy { path, cure });
            }
            Event::StaleBuild { folder, file } => drop(run.stale_builds.insert(folder, file)),
            Event::Opened { file, by } => {
                run.opened.entry(file).or_default().insert(by);
            }
            Event::Loaded { packages } => run.packages.extend(packages),
            Event::BrokenTemplate(template) => drop(run.broken_templates.insert(template)),
            Event::Schema(comparison) => drop(run.schemas.insert(comparison)),
            Event::Instrument { name } => {
                run.instruments.insert(name);
            }
            Event::Lasting { hits } => run.trail.lasting.extend(sites(self.slots, hits)),
            Event::Opaque { file: None, .. } => run.trail.shares_a_process = true,
            Event::Opaque { file: Some(file), name } => {
                run.trail.opaque.insert(TestKey { file, name });
            }
            Event::LeftBehind { file, name, place } => {
                run.trail.left_behind.insert((TestKey { file, name }, place));
            }
            Event::Call(call) => run.calls.push(*call),
            Event::Mutant { number, outcome } => {
                let best = run.mutants.entry(number).or_insert(outcome);
                *best = outcome.max(*best);
            }
        }
    }

    /// What is still marked in a map was given to no test.
    fn read_probe_map(&mut self, file: &OutputFile) -> Result<()> {
        let mut map = Vec::new();
        file.open()?.take(self.slots.first_switch() as u64).read_to_end(&mut map).on("read", &file.path)?;
        let marked = (0..).zip(map).filter(|(_, mark)| *mark == 1).map(|(slot, _)| slot);
        self.run.outside.extend(sites(self.slots, marked));
        Ok(())
    }

    fn finish(self) {
        // The project's code broke the command before any runner could report on it.
        if self.run.tests.is_empty() && self.run.exit != Exit::Success {
            self.run.tests.extend(self.uncaught);
        }
        self.run.settle();
        // This comes after settling, which drops the records of tests that did not run.
        self.run.had_nothing_to_run &= self.run.tests.is_empty();
    }
}

fn sites(slots: Slots, hits: impl IntoIterator<Item = u32>) -> impl Iterator<Item = u32> {
    hits.into_iter().filter_map(move |slot| slots.site(slot))
}

/// Each test, with the number of its distinct rows.
fn count_rows(listed: Vec<ListedTest>) -> Vec<(TestKey, usize)> {
    let mut rows = Rows::new();
    for ListedTest { file, name, .. } in BTreeSet::from_iter(listed) {
        *rows.entry(TestKey { file, name }).or_default() += 1;
    }
    rows.into_iter().collect()
}
