//! Stands between cargo and each program of tests, and reports those tests.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::artifacts::{self, Artifact, Harness};
use super::libtest::{self, Log, Options, Ran};
use super::names::Names;
use super::session::{
    Ended, FAILED, Finished, IN_A_TEST, IS_WHOLE, Key, Mark, Session, become_command, is_in_a_test, map_of,
    read_map,
};
use super::{failures, mutants, nextest};
use crate::exec::protocol::{Event, ReportedFailure};
use crate::model::{Outcome, TestKind};

/// After this long with no result, what is known is reported, in case the run is ended as hung.
const QUIET: Duration = Duration::from_secs(1);

/// One program of tests.
pub struct Tests<'a> {
    pub session: &'a Session,
    pub program: &'a str,
    pub artifact: &'a Artifact,
    pub names: Names<'a>,
    pub options: Options,
}

/// `command` is a program that cargo has built, with its arguments.
pub fn run(session: &Session, command: &[String]) -> Ended {
    let record = command.first().map(|program| artifacts::name_of(program)).filter(|_| !is_in_a_test());
    let artifact = record.as_ref().and_then(|record| Artifact::read(session, record));
    let (Some(record), Some(artifact)) =
        (record, artifact.filter(|artifact| artifact.harness != Harness::None))
    else {
        return become_command(command);
    };
    let (program, arguments) = (&command[0], &command[1..]);
    let has = |option: &str| arguments.iter().any(|argument| argument == option);
    let tests = Tests {
        session,
        program,
        artifact: &artifact,
        names: Names::of(session, &artifact),
        options: Options::read(arguments),
    };
    Mark::Testing.leave()?;
    if std::env::var_os("NEXTEST").is_some() && !has("--list") {
        return nextest::run_one(&tests, arguments);
    } else if has("--format") && has("--list") {
        return nextest::list(&tests, record, arguments);
    } else if has("--list") || has("--bench") {
        return become_command(command);
    }
    session.begin("cargo", Vec::new(), BTreeMap::new(), None)?;
    let code = match artifact.harness {
        Harness::Custom => tests.run_as_one(record, arguments)?,
        _ => tests.run(record)?,
    };
    // With no code, the program ended in a way that its tests do not explain, and the session stays open.
    code.map_or(Ok(FAILED), |code| session.emit([Event::End]).and(Ok(code)))
}

impl Tests<'_> {
    /// The names that the program lists with these arguments. `None` if it cannot, which is then reported.
    pub fn list(&self, arguments: &[String]) -> io::Result<Option<Vec<String>>> {
        let listing = Command::new(self.program).args(arguments).env(IN_A_TEST, "1").output()?;
        if !listing.status.success() {
            let said = format!(
                "{}\nThe program of tests ended with {}.",
                String::from_utf8_lossy(&listing.stderr),
                listing.status
            );
            eprintln!("{said}");
            return self.session.cannot_load(&self.artifact.root, self.failure(&said)).and(Ok(None));
        }
        Ok(Some(libtest::listed(&String::from_utf8_lossy(&listing.stdout))))
    }

    pub fn failure(&self, output: &str) -> ReportedFailure {
        failures::of_a_test(output, |file, line| self.names.is_test_code(file, line))
    }

    fn run(&self, record: String) -> io::Result<Option<u8>> {
        let (session, options) = (self.session, &self.options);
        let asked = [&options.filters[..], &options.others, &["--list".to_owned()]].concat();
        let Some(listed) = self.list(&asked)? else { return Ok(Some(FAILED)) };
        let keys: BTreeMap<&str, Key> =
            listed.iter().map(|name| (name.as_str(), self.names.of_test(name))).collect();
        session.found(keys.values(), std::env::var_os(IS_WHOLE).is_some())?;
        let linked = artifacts::linked(session, [record]);
        artifacts::report(session, &linked)?;
        let wanted: BTreeMap<&str, &Key> =
            keys.iter().filter(|(_, key)| session.is_wanted(key)).map(|(name, key)| (*name, key)).collect();
        if !session.tests().mutants.is_empty() {
            mutants::try_all(session, &linked, &wanted, |names, slot, limit| {
                self.try_mutant(names, slot, limit)
            })?;
        } else if !session.tests().list_only && !wanted.is_empty() {
            return self.run_together(&wanted, wanted.len() == keys.len());
        }
        Ok(Some(0))
    }

    fn run_together(&self, wanted: &BTreeMap<&str, &Key>, are_all: bool) -> io::Result<Option<u8>> {
        let scratch = self.session.scratch()?;
        let mut log = Log::new(scratch.path(), wanted.keys().copied());
        let command = if are_all {
            log.command(self.program, &self.options, &self.options.filters)
        } else {
            log.exact_command(self.program, &self.options)
        };
        let mut watch = Watch { since: Some(Instant::now()), announced: 0, reported: Vec::new() };
        let ran = libtest::run(command, scratch.path(), None, || {
            watch.look(self.session, &mut log, wanted, scratch.path())
        })?;
        watch.withdraw(self.session)?;
        log.read();
        print!("{}", ran.output.replace("warning: `--logfile` is deprecated\n", ""));

        let mut results: BTreeMap<&str, Finished> = BTreeMap::new();
        let mut has_lasting_threads = false;
        for (&name, &(outcome, seconds)) in &log.results {
            let (hits, is_still_running) = read_map(&map_of(scratch.path(), name));
            has_lasting_threads |= is_still_running;
            let failure = outcome.is_failure().then(|| self.failure(failures::section(&ran.output, name)));
            results.insert(name, Finished { outcome, seconds, failure, hits });
        }
        // A thread that outlives its test, as in a pool, works for later ones. Only a process each tells them apart.
        for (name, together) in
            results.iter_mut().filter(|(_, result)| has_lasting_threads && result.outcome == Outcome::Passed)
        {
            let alone = self.run_alone(name)?;
            if alone.outcome == Outcome::Passed {
                together.hits = alone.hits;
            }
        }
        // A test that ends the process takes the results of others with it.
        for name in log.unfinished() {
            results.insert(name, self.run_alone(name)?);
        }
        let has_a_failure = results.values().any(|result| result.outcome.is_failure());
        self.session.emit(
            results
                .into_iter()
                .flat_map(|(name, result)| [Session::start(wanted[name]), Session::finish(result)]),
        )?;
        Ok(if has_a_failure { Some(FAILED) } else { log.explains(ran.code).then_some(0) })
    }

    fn run_alone(&self, name: &str) -> io::Result<Finished> {
        let scratch = self.session.scratch()?;
        let mut log = Log::new(scratch.path(), [name]);
        let (ran, hits) = self.with_one_map(log.exact_command(self.program, &self.options))?;
        log.read();
        let (outcome, said) = match log.results.get(name) {
            Some((outcome, _)) if log.explains(ran.code) => (*outcome, failures::section(&ran.output, name)),
            _ => (Outcome::Crashed, &*ran.output),
        };
        self.session.outside(Vec::new())?;
        Ok(Finished {
            outcome,
            seconds: ran.seconds,
            failure: outcome.is_failure().then(|| self.failure(said)),
            hits,
        })
    }

    /// Runs a process that is one test, with all its threads and children. Returns the slots that it hit too.
    pub fn with_one_map(&self, mut command: Command) -> io::Result<(Ran, Vec<u32>)> {
        let scratch = self.session.scratch()?;
        let map = scratch.path().join("map");
        command.env("VERDIFF_RUST_MAP", &map);
        Ok((libtest::run(command, scratch.path(), None, || Ok(()))?, read_map(&map).0))
    }

    /// A program with a harness of its own is one test, which passes if it exits with 0.
    fn run_as_one(&self, record: String, arguments: &[String]) -> io::Result<Option<u8>> {
        let (session, file) = (self.session, &self.artifact.root);
        let key = Key {
            id: format!("{file}::main"),
            file: file.clone(),
            name: "main".to_owned(),
            row: None,
            kind: TestKind::Written,
        };
        let command = || {
            let mut command = Command::new(self.program);
            command.args(arguments);
            command
        };
        session.found([&key], std::env::var_os(IS_WHOLE).is_some())?;
        let linked = artifacts::linked(session, [record]);
        artifacts::report(session, &linked)?;
        // A filter may leave out any of its checks, so it counts as not run.
        let is_filtered = !self.options.filters.is_empty() || self.options.are_ignored_alone();
        let wanted = BTreeMap::from_iter(session.is_wanted(&key).then_some(("main", &key)));
        if !session.tests().mutants.is_empty() {
            mutants::try_all(session, &linked, &wanted, |_, slot, limit| {
                self.try_mutant_as_one("main", command(), slot, limit)
            })?;
        } else if !session.tests().list_only && !wanted.is_empty() && !is_filtered {
            return self.report_one(&key, command()).map(Some);
        }
        Ok(Some(0))
    }

    /// Runs and reports a process that is one test.
    pub fn report_one(&self, key: &Key, command: Command) -> Ended {
        self.session.emit([Session::start(key)])?;
        let (ran, hits) = self.with_one_map(command)?;
        print!("{}", ran.output);
        // A test that ends its process with code 0 has not reached its end.
        let has_ended = self.artifact.harness == Harness::Custom || ran.output.contains("\ntest result: ");
        let outcome = match ran.code {
            _ if !has_ended => Outcome::Crashed,
            Some(0) => Outcome::Passed,
            _ => Outcome::Failed,
        };
        let failure = outcome
            .is_failure()
            .then(|| self.failure(ran.output.split("\nfailures:\n").next().unwrap_or(&ran.output)));
        self.session.emit([Session::finish(Finished { outcome, seconds: ran.seconds, failure, hits })])?;
        Ok(if outcome == Outcome::Passed { 0 } else { FAILED })
    }
}

/// Keeps the run's events up to date while a program's tests run.
struct Watch {
    /// When the last result came, unless the silence since has been dealt with.
    since: Option<Instant>,
    /// How many tests have been reported as started, and not as finished.
    announced: usize,
    reported: Vec<String>,
}

impl Watch {
    fn look(
        &mut self,
        session: &Session,
        log: &mut Log,
        keys: &BTreeMap<&str, &Key>,
        maps: &Path,
    ) -> io::Result<()> {
        if log.read() {
            self.since = Some(Instant::now());
            return self.withdraw(session).and_then(|()| session.outside(Vec::new()));
        }
        if self.since.take_if(|since| since.elapsed() > QUIET).is_none() {
            return Ok(());
        }
        let failed = log.results.iter().filter(|(name, (outcome, _))| {
            outcome.is_failure() && !self.reported.iter().any(|known| known == *name)
        });
        for (name, (outcome, _)) in Vec::from_iter(failed) {
            session.emit([Session::start(keys[name]), Session::finish(Finished::as_only(*outcome))])?;
            self.reported.push((*name).to_owned());
        }
        let running = Vec::from_iter(
            log.unfinished().filter(|name| fs::exists(map_of(maps, name)).is_ok_and(|exists| exists)),
        );
        self.announced = running.len();
        session.emit(running.into_iter().map(|name| Session::start(keys[name])))
    }

    fn withdraw(&mut self, session: &Session) -> io::Result<()> {
        session.emit(
            (0..std::mem::take(&mut self.announced))
                .map(|_| Session::finish(Finished::as_only(Outcome::NotRun))),
        )
    }
}
