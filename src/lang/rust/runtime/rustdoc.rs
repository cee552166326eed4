//! Stands in for rustdoc, and reports the examples in documentation as tests.
//!
//! An example's process is not told which example it is. But with one thread, rustdoc prints an example's name just
//! before it runs it, and the recorder reads that. Several such processes of rustdoc share the examples.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::artifacts::{self, Artifact};
use super::libtest::{self, Options};
use super::mutants::{self, Results};
use super::names::Names;
use super::session::{
    Ended, FAILED, Finished, IS_WHOLE, Key, Mark, Session, become_command, code_of, is_in_a_test, map_of,
    read_map, values,
};
use super::{failures, probes};
use crate::exec::protocol::{Event, ReportedFailure};
use crate::model::Outcome;

const MOST_PROCESSES: usize = 5;
const PAUSE: Duration = Duration::from_millis(5);

struct Examples<'a> {
    session: &'a Session,
    /// rustdoc's arguments, without those for its tests.
    arguments: Vec<String>,
    options: Options,
    names: Names<'a>,
}

pub fn run(session: &Session, arguments: &[String]) -> Ended {
    let plain = || [&["rustdoc".to_owned()], arguments].concat();
    let root = arguments
        .iter()
        .find(|argument| argument.ends_with(".rs"))
        .and_then(|root| session.in_project(root.as_ref()));
    let Some(root) = root.filter(|_| arguments.iter().any(|argument| argument == "--test")) else {
        return become_command(&[plain(), probes::search_path(session).into()].concat());
    };
    let with_probes = probes::arguments(session, "rustc")?;
    let for_tests =
        Vec::from_iter(values(arguments, "--test-args").flat_map(str::split_whitespace).map(str::to_owned));
    if is_in_a_test() || for_tests.iter().any(|argument| argument == "--list") {
        return become_command(&[plain(), with_probes].concat());
    }
    Mark::Testing.leave()?;
    let linked = artifacts::linked(session, artifacts::given(arguments));
    let fallback = Artifact { root, ..Artifact::default() };
    let library = linked.iter().find(|artifact| artifact.root == fallback.root).unwrap_or(&fallback);
    let mut options = Options::read(&for_tests);
    options.others.retain(|option| option == "--ignored" || option == "--include-ignored");
    let arguments = [without(&without(arguments, "--test-args"), "--test-runtool"), with_probes].concat();
    let examples = Examples { session, arguments, options, names: Names::of(session, library) };
    session.begin("cargo", Vec::new(), BTreeMap::new(), None)?;
    let code = examples.run(&linked, &library.root)?;
    code.map_or(Ok(FAILED), |code| session.emit([Event::End]).and(Ok(code)))
}

/// Leaves out an option, with the value after it.
fn without(arguments: &[String], option: &str) -> Vec<String> {
    let is_dropped = |place: usize| arguments[place] == option || place > 0 && arguments[place - 1] == option;
    (0..arguments.len()).filter(|&place| !is_dropped(place)).map(|place| arguments[place].clone()).collect()
}

/// The end of an example's name, as in `42)`. rustdoc splits its filters at spaces, so none can be a whole name.
fn line_of(name: &str) -> &str {
    name.rsplit(' ').next().unwrap_or(name)
}

/// Each example that rustdoc announced: its name, the text that announced it, and its outcome if it has one.
fn announced(output: &str) -> impl Iterator<Item = (&str, &str, Option<Outcome>)> {
    output.lines().filter_map(|line| {
        let dots = line.find(" ... ").filter(|_| line.starts_with("test "))?;
        let name_end = line[..dots].rfind(')').filter(|_| line[..dots].contains("(line "))?;
        let outcome = match &line[dots + 5..] {
            "ok" => Some(Outcome::Passed),
            "FAILED" => Some(Outcome::Failed),
            said => said.starts_with("ignored").then_some(Outcome::Skipped),
        };
        Some((&line[5..=name_end], &line[..dots + 5], outcome))
    })
}

impl Examples<'_> {
    fn command(&self, filters: &[String]) -> Command {
        let mut command = Command::new("rustdoc");
        let for_tests = ["--test-threads=1", "--color=never"]
            .into_iter()
            .chain(filters.iter().chain(&self.options.others).map(String::as_str));
        command.args(&self.arguments).args(for_tests.flat_map(|argument| ["--test-args", argument]));
        command
    }

    /// The examples of one item are its rows, in the order of their lines.
    fn keys<'n>(&self, names: impl Iterator<Item = &'n str>) -> BTreeMap<&'n str, Key> {
        let mut names = Vec::from_iter(BTreeSet::from_iter(names));
        names.sort_by_key(|name| line_of(name).trim_end_matches(')').parse::<u32>().ok());
        let mut rows: BTreeMap<String, usize> = BTreeMap::new();
        let numbered = |name: &'n str| {
            let key = self.names.of_example(name)?;
            let row = *rows.entry(key.id.clone()).and_modify(|row| *row += 1).or_insert(1);
            Some((
                name,
                Key {
                    id: if row == 1 { key.id } else { format!("{}[{row}]", key.id) },
                    row: Some(row.to_string()),
                    ..key
                },
            ))
        };
        names.into_iter().filter_map(numbered).collect()
    }

    fn failure(&self, output: &str, name: &str) -> ReportedFailure {
        failures::of_a_test(failures::section(output, name), |_, _| None)
    }

    /// `None` if rustdoc ended in a way that its examples do not explain.
    fn run(&self, linked: &[Artifact], root: &str) -> io::Result<Option<u8>> {
        let (session, plan) = (self.session, self.session.tests());
        let may_have_one = |file: &String| {
            !file.ends_with(".rs")
                || linked.iter().any(|artifact| artifact.root == root && artifact.files.contains(file))
        };
        if plan.only.as_ref().is_some_and(|only| !only.keys().any(may_have_one)) {
            return Ok(Some(0));
        }
        let is_all = plan.only.is_none()
            && plan.exclude.is_empty()
            && !plan.list_only
            && self.options.filters.is_empty();
        if is_all {
            return self.run_in_shares(
                None,
                &Vec::from_iter((0..10).map(|digit| format!("{digit})"))),
                linked,
                root,
            );
        }
        let listing = libtest::run(
            self.command(&[&self.options.filters[..], &["--list".to_owned()]].concat()),
            session.scratch()?.path(),
            None,
            || Ok(()),
        )?;
        if listing.code != Some(0) {
            return self.report_failure(root, &listing.output);
        }
        let listed = libtest::listed(&listing.output);
        let keys = self.keys(listed.iter().map(String::as_str));
        session.found(keys.values(), std::env::var_os(IS_WHOLE).is_some())?;
        let wanted: BTreeMap<&str, &Key> =
            keys.iter().filter(|(_, key)| session.is_wanted(key)).map(|(name, key)| (*name, key)).collect();
        if !plan.mutants.is_empty() {
            mutants::try_all(session, linked, &wanted, |names, slot, limit| {
                self.try_mutant(names, slot, limit)
            })?;
        } else if !plan.list_only && !wanted.is_empty() {
            let lines = BTreeSet::from_iter(wanted.keys().map(|name| line_of(name).to_owned()));
            return self.run_in_shares(Some(&wanted), &Vec::from_iter(lines), linked, root);
        }
        Ok(Some(0))
    }

    fn report_failure(&self, root: &str, output: &str) -> io::Result<Option<u8>> {
        eprint!("{output}");
        let has_an_error = output.lines().any(|line| line.starts_with("error"));
        has_an_error
            .then(|| self.session.cannot_load(root, failures::of_a_build(output)).and(Ok(FAILED)))
            .transpose()
    }

    /// Runs the examples that the filters choose. With no `wanted`, those are all that the crate has.
    fn run_in_shares(
        &self,
        wanted: Option<&BTreeMap<&str, &Key>>,
        filters: &[String],
        linked: &[Artifact],
        root: &str,
    ) -> io::Result<Option<u8>> {
        let (session, scratch, began) = (self.session, self.session.scratch()?, Instant::now());
        let (outputs, codes): (Vec<String>, Vec<u8>) =
            self.side_by_side(filters, scratch.path())?.into_iter().unzip();
        let output = outputs.concat();
        let all = Vec::from_iter(outputs.iter().flat_map(|output| announced(output)));
        if all.is_empty() && codes.iter().any(|code| *code != 0) {
            return self.report_failure(root, &outputs[0]);
        }
        print!("{output}");
        let own_keys = self.keys(all.iter().map(|(name, ..)| *name).filter(|_| wanted.is_none()));
        if wanted.is_none() {
            session.found(own_keys.values(), std::env::var_os(IS_WHOLE).is_some())?;
        }
        if !all.is_empty() {
            artifacts::report(session, linked)?;
        }
        let seconds = began.elapsed().as_secs_f64() * outputs.len() as f64 / all.len().max(1) as f64;
        let mut has_a_failure = false;
        for (name, announcement, outcome) in &all {
            let Some(key) = wanted.map_or(own_keys.get(name), |wanted| wanted.get(name).copied()) else {
                continue;
            };
            let outcome = outcome.unwrap_or(Outcome::Crashed);
            has_a_failure |= outcome.is_failure();
            let (failure, hits) = (
                outcome.is_failure().then(|| self.failure(&output, name)),
                read_map(&map_of(scratch.path(), announcement)).0,
            );
            session
                .emit([Session::start(key), Session::finish(Finished { outcome, seconds, failure, hits })])?;
        }
        let is_explained = |(output, code): (&String, &u8)| {
            *code == 0 || announced(output).any(|(.., outcome)| outcome == Some(Outcome::Failed))
        };
        Ok(if has_a_failure {
            Some(FAILED)
        } else {
            outputs.iter().zip(&codes).all(is_explained).then_some(0)
        })
    }

    /// Deals the filters out to several processes. Returns the output and the exit code of each.
    fn side_by_side(&self, filters: &[String], maps: &Path) -> io::Result<Vec<(String, u8)>> {
        // From the edition of 2024 on, rustdoc builds all examples as one program, which each process would build again.
        let are_merged = values(&self.arguments, "--edition").any(|edition| edition >= "2024");
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let count = if are_merged { 1 } else { cores.min(MOST_PROCESSES).min(filters.len()) };
        let logs = Vec::from_iter((0..count).map(|number| maps.join(format!("log-{number}"))));
        let start = |(number, log): (usize, &std::path::PathBuf)| {
            let mut command =
                self.command(&Vec::from_iter(filters.iter().skip(number).step_by(count).cloned()));
            libtest::start(command.env("VERDIFF_RUST_MAPS", maps).env("VERDIFF_RUST_LOG", log), log)
        };
        let mut results = Vec::new();
        let mut written = 0;
        for (mut child, log) in
            logs.iter().enumerate().map(start).collect::<io::Result<Vec<_>>>()?.into_iter().zip(&logs)
        {
            while child.try_wait()?.is_none() {
                let now = logs.iter().filter_map(|log| log.metadata().ok()).map(|log| log.len()).sum();
                if std::mem::replace(&mut written, now) != now {
                    self.session.outside(Vec::new())?;
                }
                std::thread::sleep(PAUSE);
            }
            results.push((libtest::read_output(log)?, code_of(child.wait()?)));
        }
        Ok(results)
    }

    /// An example is compiled each time that it runs, so they are tried one at a time, until one notices.
    fn try_mutant(
        &self,
        names: &[&str],
        slot: Option<usize>,
        limit: Option<Duration>,
    ) -> io::Result<Results> {
        let mut results = Results::new();
        for share in names.chunks(if slot.is_some() { 1 } else { names.len() }) {
            let mut command =
                self.command(&Vec::from_iter(share.iter().map(|name| line_of(name).to_owned())));
            mutants::switch_on(&mut command, slot);
            let ran = libtest::run(command, self.session.scratch()?.path(), limit, || Ok(()))?;
            for (name, _, outcome) in announced(&ran.output).filter(|(name, ..)| share.contains(name)) {
                results.extend(outcome.map(|outcome| {
                    (name.to_owned(), outcome.is_failure().then(|| self.failure(&ran.output, name)))
                }));
            }
            if results.values().flatten().any(|failure| failure.kind != crate::model::FailureKind::Crash)
                || ran.code.is_none()
            {
                break;
            }
        }
        Ok(results)
    }
}
