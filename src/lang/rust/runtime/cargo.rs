//! Stands in for cargo. It reads from the arguments whether they leave tests out, and sees the build through.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use super::libtest::{self, Options};
use super::session::{Ended, IS_WHOLE, MARKS, Mark, Session, become_command, code_of, is_in_a_test};
use super::{BUILD_OPTIONS, failures, nextest};
use crate::exec::protocol::Event;
use crate::lang::rust::manifests;

/// How often a build shows that it goes on, so that it is not taken for a hang.
const HEARTBEAT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(2);
/// These decide what is built. Each comes with whether it takes a value.
const BUILDING: [(&str, bool); 5] =
    [("--features", true), ("-F", true), ("--all-features", false), ("--release", false), ("-r", false)];
/// These choose no tests.
#[rustfmt::skip]
const HARMLESS: [(&str, bool); 15] = [
    ("--workspace", false), ("--all", false), ("--no-fail-fast", false), ("--locked", false), ("--frozen", false),
    ("--offline", false), ("--quiet", false), ("-q", false), ("--verbose", false), ("-v", false), ("-vv", false),
    ("--jobs", true), ("-j", true), ("--color", true), ("--message-format", true),
];
/// Cargo's words for an error that lies in the project, and not in what this machine has.
const IN_THE_PROJECT: [&str; 5] = [
    "failed to run custom build command",
    "failed to parse manifest",
    "failed to load manifest",
    "Cargo.toml:",
    "cyclic package dependency",
];
const NOT_DOWNLOADED: &str =
    "\nThe sandbox has no network. Run `cargo fetch` first, or give verdiff --install 'cargo fetch'.";

/// What the arguments of `cargo test` or `cargo nextest run` say.
#[derive(Default)]
struct Reading {
    building: Vec<String>,
    narrowing: Vec<String>,
    has_every_member: bool,
}

fn read(arguments: &[String]) -> Reading {
    let (own, for_libtest) =
        arguments.split_at(arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len()));
    let mut reading = Reading::default();
    let mut rest = own.iter().cloned();
    while let Some(argument) = rest.next() {
        let name = argument.split('=').next().unwrap_or(&argument);
        let takes_a_value = |list: &[(&str, bool)]| {
            list.iter().find(|(listed, _)| *listed == name).map(|(_, takes)| *takes && name == argument)
        };
        reading.has_every_member |= name == "--workspace" || name == "--all";
        match (takes_a_value(&BUILDING), takes_a_value(&HARMLESS)) {
            (Some(takes), _) => {
                reading.building.extend([argument].into_iter().chain(takes.then(|| rest.next()).flatten()))
            }
            (_, Some(takes)) => drop(takes.then(|| rest.next())),
            _ => reading.narrowing.push(argument),
        }
    }
    let options = Options::read(for_libtest.get(1..).unwrap_or_default());
    reading.narrowing.extend(
        options
            .others
            .iter()
            .filter(|option| matches!(option.as_str(), "--ignored" | "--list" | "--bench"))
            .cloned(),
    );
    reading.narrowing.extend(options.filters);
    reading
}

pub fn run(session: &Session, mut arguments: Vec<String>) -> Ended {
    let plan = &session.plan;
    let first = arguments.iter().position(|argument| !argument.starts_with(['-', '+'])).unwrap_or(0);
    let (runner, end) = match &Vec::from_iter(arguments.iter().skip(first).take(2).map(String::as_str))[..] {
        _ if is_in_a_test() => {
            return become_command(&[vec![plan.cargo.display().to_string()], arguments].concat());
        }
        ["test" | "t", ..] => ("cargo", first + 1),
        ["nextest", "run" | "r"] => ("nextest", first + 2),
        _ => return see_through(session, Command::new(&plan.cargo).args(arguments)).map(|built| built.code),
    };
    if plan.is_idle {
        return Ok(0);
    }
    let reading = read(&arguments[end..]);
    let is_at_the_root = std::env::current_dir().is_ok_and(|folder| folder == plan.root);
    let has_every_member = is_at_the_root && (reading.has_every_member || plan.is_one_package);
    let mut signals = Vec::new();
    if !reading.narrowing.is_empty() {
        signals.push(format!("{runner} was given `{}`", reading.narrowing.join(" ")));
    }
    if !has_every_member {
        signals.push(format!("{runner} was not started in the project's folder with `--workspace`"));
    }
    if runner == "nextest" {
        signals.push("nextest runs no example in documentation, which `cargo test --doc` does".to_owned());
    }
    let is_whole = plan.is_own_command || signals.is_empty();
    let options = Vec::from_iter(reading.building.iter().map(|option| option.replace(' ', ","))).join(" ");
    let needed = BTreeMap::from([(BUILD_OPTIONS.to_owned(), options)]);
    session.begin(
        runner,
        if is_whole { Vec::new() } else { signals },
        needed,
        (runner == "nextest").then_some(nextest::NO_TESTS),
    )?;
    session.emit(
        plan.old_builds
            .iter()
            .map(|(folder, file)| Event::StaleBuild { folder: folder.clone(), file: file.clone() }),
    )?;

    // One program's failure must not keep the tests of the others from running.
    if !arguments.iter().any(|argument| argument.contains("fail-fast") || argument.starts_with("--max-fail"))
    {
        arguments.insert(end, "--no-fail-fast".to_owned());
    }
    let mut command = Command::new(&plan.cargo);
    let built = see_through(session, command.args(arguments).envs(is_whole.then_some((IS_WHOLE, "1"))))?;
    if built.code == 0 && is_whole {
        session.found([], true)?;
    }
    // Otherwise the session stays open: the tests are unknown, through no fault of the code.
    if built.code == 0 || built.is_explained || built.code == nextest::NO_TESTS as u8 {
        session.emit([Event::End])?;
    }
    Ok(built.code)
}

pub struct Built {
    pub code: u8,
    /// Tests ran, or an error in the project was reported.
    pub is_explained: bool,
}

/// Runs cargo, and reports an error in a manifest or a build script, which no other stand-in sees.
pub fn see_through(session: &Session, command: &mut Command) -> io::Result<Built> {
    let marks = session.scratch()?;
    let has = |mark: Mark| mark.path(marks.path()).exists();
    let errors = marks.path().join("errors");
    let mut cargo = command.env(MARKS, marks.path()).stderr(fs::File::create(&errors)?).spawn()?;
    let (mut said, mut beat) = (fs::File::open(&errors)?, Instant::now());
    while cargo.try_wait()?.is_none() {
        io::copy(&mut said, &mut io::stderr())?;
        if beat.elapsed() > HEARTBEAT && !has(Mark::Testing) {
            beat = Instant::now();
            session.outside(Vec::new())?;
        }
        std::thread::sleep(PAUSE);
    }
    io::copy(&mut said, &mut io::stderr())?;
    let code = code_of(cargo.wait()?);
    if code != 0 && !has(Mark::Testing) && !has(Mark::BuildFailed) {
        let said = strip_ansi_escapes::strip_str(libtest::read_output(&errors)?);
        let error = said.find("error").map_or("", |start| &said[start..]);
        if error.contains("offline") {
            writeln!(io::stderr(), "{NOT_DOWNLOADED}")?;
        } else if IN_THE_PROJECT.iter().any(|words| error.contains(words)) {
            session.cannot_load(manifests::NAME, failures::of_a_build(error))?;
            return Ok(Built { code, is_explained: true });
        }
    }
    Ok(Built { code, is_explained: has(Mark::Testing) || has(Mark::BuildFailed) })
}
