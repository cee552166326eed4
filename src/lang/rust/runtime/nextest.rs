//! Serves nextest, which first has each program list its tests, and then starts a process for each test.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use super::runner::Tests;
use super::session::{Ended, FAILED, Finished, Key, Session, read_json};
use super::{artifacts, mutants};
use crate::exec::protocol::Event;
use crate::model::{Outcome, text};

/// The exit code by which nextest says that it was given no tests.
pub const NO_TESTS: i32 = 4;

/// Where a test's key is kept from the listing, which spares each test's process the reading of the source.
fn place_of_key(tests: &Tests, name: &str) -> io::Result<PathBuf> {
    Ok(tests.session.folder("keys")?.join(text::digest([tests.program, name])))
}

fn alone(tests: &Tests, name: &str) -> Command {
    let mut command = Command::new(tests.program);
    command.args(["--exact", name, "--nocapture"]);
    command
}

/// Lists only the tests that the plan wants. nextest asks twice: for all tests, and for those that are ignored.
pub fn list(tests: &Tests, record: String, arguments: &[String]) -> Ended {
    let session = tests.session;
    session.begin("nextest", Vec::new(), BTreeMap::new(), Some(NO_TESTS))?;
    let Some(listed) = tests.list(arguments)? else { return session.emit([Event::End]).and(Ok(FAILED)) };
    let keys: BTreeMap<&str, Key> =
        listed.iter().map(|name| (name.as_str(), tests.names.of_test(name))).collect();
    let mut wanted: BTreeMap<&str, &Key> =
        keys.iter().filter(|(_, key)| session.is_wanted(key)).map(|(name, key)| (*name, key)).collect();
    let linked = artifacts::linked(session, [record]);
    let tries_mutants = !session.tests().mutants.is_empty();
    if !tests.options.are_ignored_alone() {
        session.found(keys.values(), false)?;
        artifacts::report(session, &linked)?;
        mutants::try_all(session, &linked, &wanted, |names, slot, limit| {
            let each =
                names.iter().map(|name| tests.try_mutant_as_one(name, alone(tests, name), slot, limit));
            Ok(each.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect())
        })?;
    } else if !tries_mutants {
        // If nextest is told to run one of them, that result outranks this.
        session.emit(
            wanted
                .values()
                .flat_map(|key| [Session::start(key), Session::finish(Finished::as_only(Outcome::Skipped))]),
        )?;
    }
    wanted.retain(|_, _| !tries_mutants);
    for (name, key) in wanted {
        fs::write(place_of_key(tests, name)?, serde_json::to_vec(key)?)?;
        println!("{name}: test");
    }
    session.emit([Event::End]).and(Ok(0))
}

pub fn run_one(tests: &Tests, arguments: &[String]) -> Ended {
    let name = tests
        .options
        .filters
        .iter()
        .find(|filter| !filter.starts_with('-'))
        .ok_or(io::Error::other("nextest named no test"))?;
    let mut command = Command::new(tests.program);
    command.args(arguments);
    tests.report_one(&read_json(&place_of_key(tests, name)?)?, command)
}
