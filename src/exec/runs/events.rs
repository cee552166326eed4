//! Reads what the instruments wrote. Every runner adapter, in every language, writes these events.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustix::fs::OFlags;
use serde::Deserialize;

use super::failure;
use crate::model::{Exit, Listing, MutantOutcome, OtherCopy, Outcome, Rows, Run, Test, TestKey, TestKind};
use crate::support::error::{Context, Error, Result};
use crate::support::limits;

/// One line of an `events-*` file. Hits are slots of the probe map, in which the first site has slot 1.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Event {
    Begin {
        language: String,
        runner: String,
        signals: Vec<String>,
        needed: BTreeMap<String, String>,
        added: BTreeMap<String, String>,
        /// The exit code by which the runner says that it was given no tests.
        no_tests_code: Option<i32>,
    },
    Found {
        language: String,
        tests: Vec<(String, String, Option<String>)>,
        whole: bool,
        left_out: usize,
    },
    Start {
        id: String,
        file: String,
        name: String,
        row: Option<String>,
        doctest: bool,
    },
    Finish {
        outcome: Outcome,
        seconds: f64,
        message: String,
        by_assertion: bool,
        hits: Vec<u32>,
        asked: BTreeSet<String>,
    },
    Outside {
        hits: Vec<u32>,
        asked: BTreeSet<String>,
    },
    End,
    /// An error that ended a process, with the project's file that it came from.
    Uncaught {
        file: String,
        message: String,
    },
    OtherCopy {
        file: String,
        path: String,
        cure: String,
    },
    Opened {
        file: String,
        by: String,
    },
    Instrument {
        name: String,
    },
    Mutant {
        number: usize,
        fate: MutantOutcome,
    },
}

/// The suite can write to this folder, so a link or a pipe in it is never followed or waited for.
fn files(folder: &Path, start: &str) -> Result<Vec<(PathBuf, u64)>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).on("read", folder)?.flatten() {
        if let Some(metadata) = entry.metadata().ok().filter(|it| it.is_file())
            && entry.file_name().to_string_lossy().starts_with(start)
        {
            found.push((entry.path(), metadata.len()));
        }
    }
    if found.iter().map(|(_, size)| size).sum::<u64>() > limits::EVIDENCE_BYTES {
        let limit = limits::in_mib(limits::EVIDENCE_BYTES);
        return Err(Error::new(format!("the run wrote over {limit} of evidence"))
            .cure("Split the suite into shards."));
    }
    found.sort();
    Ok(found)
}

fn open(path: &Path) -> Result<File> {
    File::options()
        .read(true)
        .custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32)
        .open(path)
        .on("read", path)
}

/// Fills in a run whose `exit` and `sites` are set.
pub fn read(folder: &Path, run: &mut Run) -> Result<()> {
    let mut uncaught = None;
    for (path, _) in files(folder, "events-")? {
        let mut reader = BufReader::new(open(&path)?);
        let (mut open_tests, mut open_sessions, mut line) = (Vec::new(), 0_usize, Vec::new());
        while (&mut reader).take(limits::EVENT_BYTES).read_until(b'\n', &mut line).on("read", &path)? > 0 {
            if line.len() as u64 == limits::EVENT_BYTES {
                let limit = limits::in_mib(limits::EVENT_BYTES);
                return Err(Error::new(format!("the run wrote an event of over {limit} of evidence"))
                    .cure("Shorten the ids of the parametrised tests, or split the suite."));
            }
            match serde_json::from_slice(&line) {
                Ok(Event::Uncaught { file, message }) => uncaught = Some((file, message)),
                Ok(event) => take(event, run, &mut open_tests, &mut open_sessions),
                Err(error) => {
                    tracing::debug!("unreadable event: {error}");
                    run.unfinished += 1;
                }
            }
            line.clear();
        }
        run.unfinished += open_sessions;
        for mut test in open_tests {
            test.outcome = if run.exit == Exit::TimedOut { Outcome::Interrupted } else { Outcome::Crashed };
            run.tests.push(test);
        }
    }
    for (path, _) in files(folder, "hits-")? {
        let mut map = Vec::new();
        open(&path)?.take(run.sites.len() as u64 + 1).read_to_end(&mut map).on("read", &path)?;
        run.outside.extend((0..).zip(map.iter().skip(1)).filter(|(_, hit)| **hit == 1).map(|(site, _)| site));
    }
    // The project's code broke the command before any runner could report on it.
    if let Some((file, message)) = uncaught.filter(|_| run.tests.is_empty() && run.exit != Exit::Success) {
        let key = TestKey::whole_file(&file);
        let failure = Some(failure::read(&message, Outcome::Uncollectable, false));
        run.tests.push(Test {
            outcome: Outcome::Uncollectable,
            failure,
            ..Test::started(file, key, None, TestKind::Written)
        });
    }
    run.had_nothing_to_run &= run.tests.is_empty();
    run.settle();
    Ok(())
}

fn key(file: String, name: String) -> TestKey {
    TestKey { file, name: Some(name).filter(|name| !name.is_empty()) }
}

fn take(event: Event, run: &mut Run, open_tests: &mut Vec<Test>, open_sessions: &mut usize) {
    let slots = 1..=run.sites.len() as u32;
    let sites =
        |hits: Vec<u32>| hits.into_iter().filter(move |slot| slots.contains(slot)).map(|slot| slot - 1);
    match event {
        Event::Begin { language, runner, signals, needed, added, no_tests_code } => {
            run.had_nothing_to_run |= no_tests_code.map(Exit::Failure) == Some(run.exit);
            *open_sessions += 1;
            run.runners.insert(runner, language);
            run.signals.extend(signals);
            run.needed.extend(needed);
            run.added.extend(added);
        }
        Event::End => *open_sessions = open_sessions.saturating_sub(1),
        Event::Found { language, tests, whole, left_out } => {
            let mut rows = Rows::new();
            for (file, name, _) in BTreeSet::from_iter(tests) {
                *rows.entry(key(file, name)).or_default() += 1;
            }
            run.listings.push(Listing { language, tests: rows.into_iter().collect(), whole, left_out });
        }
        Event::Start { id, file, name, row, doctest } => {
            let kind = if doctest { TestKind::Derived } else { TestKind::Written };
            open_tests.push(Test::started(id, key(file, name), row, kind));
        }
        Event::Finish { outcome, seconds, message, by_assertion, hits, asked } => {
            if let Some(test) = open_tests.pop() {
                let failure = outcome.is_failure().then(|| failure::read(&message, outcome, by_assertion));
                run.tests.push(Test {
                    outcome,
                    seconds,
                    failure,
                    hits: sites(hits).collect(),
                    asked,
                    ..test
                });
            }
        }
        Event::Outside { hits, asked } => {
            run.outside.extend(sites(hits));
            run.asked.extend(asked);
        }
        Event::OtherCopy { file, path, cure } => {
            drop(run.other_copies.insert(file, OtherCopy { path, cure }))
        }
        Event::Opened { file, by } => drop(run.opened.entry(file).or_default().insert(by)),
        Event::Instrument { name } => drop(run.instruments.insert(name)),
        Event::Mutant { number, fate } => {
            let best = run.mutants.entry(number).or_insert(fate);
            *best = fate.max(*best);
        }
        Event::Uncaught { .. } => {}
    }
}

/// Counts finished tests while a run goes on, and holds it to the limit on evidence.
#[derive(Default)]
pub struct Tally {
    read: HashMap<PathBuf, u64>,
    pub tests: usize,
}

impl Tally {
    pub fn update(&mut self, folder: &Path, counts: bool) -> Result<()> {
        for (path, size) in files(folder, "events-")?.into_iter().filter(|_| counts) {
            let offset = self.read.entry(path.clone()).or_default();
            if size > *offset {
                let (mut file, mut fresh) = (open(&path)?, Vec::new());
                file.seek(SeekFrom::Start(*offset)).on("read", &path)?;
                *offset += file.take(limits::EVENT_BYTES).read_to_end(&mut fresh).on("read", &path)? as u64;
                self.tests += fresh.find_iter(r#""event":"finish""#).count();
                self.tests = self.tests.saturating_sub(fresh.find_iter(r#""outcome":"notRun""#).count());
            }
        }
        Ok(())
    }
}
