//! What every stand-in does: read the plan, write events, and start the program that it stands for.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use serde::de::DeserializeOwned;

use crate::exec::protocol::{Event, ListedTest, ReportedFailure, TestPlan};
use crate::lang::rust::NAME;
use crate::lang::rust::frontend::module_tree::joined;
use crate::lang::rust::plan::Plan;
use crate::model::{Outcome, TestKind, paths};

/// The exit code by which cargo and libtest say that something failed.
pub const FAILED: u8 = 101;
/// Set for a test and all that it starts. A runner that a test starts is a part of that test.
pub const IN_A_TEST: &str = "VERDIFF_RUST_IN_A_TEST";
/// Set if the options of cargo leave no test out.
pub const IS_WHOLE: &str = "VERDIFF_CARGO_IS_WHOLE";
/// The folder in which the stand-ins leave word for the one of cargo that they run under.
pub const MARKS: &str = "VERDIFF_CARGO_MARKS";

/// An exit code.
pub type Ended = io::Result<u8>;

pub struct Session {
    pub run: PathBuf,
    pub plan: Plan,
    tests: OnceCell<TestPlan>,
}

/// A test as the protocol names it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Key {
    pub id: String,
    pub file: String,
    pub name: String,
    pub row: Option<String>,
    pub kind: TestKind,
}

/// How one test went.
pub struct Finished {
    pub outcome: Outcome,
    pub seconds: f64,
    pub failure: Option<ReportedFailure>,
    pub hits: Vec<u32>,
}

/// What the stand-ins tell the one of cargo.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Testing,
    BuildFailed,
}

impl Key {
    pub fn listed(&self) -> ListedTest {
        ListedTest { file: self.file.clone(), name: Some(self.name.clone()), row: self.row.clone() }
    }
}

impl Finished {
    pub fn as_only(outcome: Outcome) -> Self {
        Self { outcome, seconds: 0.0, failure: None, hits: Vec::new() }
    }
}

impl Mark {
    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(format!("{self:?}"))
    }

    pub fn leave(self) -> io::Result<()> {
        std::env::var_os(MARKS).map_or(Ok(()), |folder| fs::write(self.path(folder.as_ref()), ""))
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

pub fn is_in_a_test() -> bool {
    std::env::var_os(IN_A_TEST).is_some()
}

pub fn code_of(status: ExitStatus) -> u8 {
    status.code().map_or(FAILED, |code| code as u8)
}

/// Hands this process over to the program that the first word names.
pub fn become_command(words: &[String]) -> Ended {
    let (program, arguments) = words.split_first().ok_or(io::Error::other("no program is named"))?;
    Err(Command::new(program).args(arguments).exec())
}

/// The values that follow an option, or its `=`.
pub fn values<'a>(arguments: &'a [String], option: &'a str) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter_map(move |(place, argument)| match argument.strip_prefix(option)? {
        "" => arguments.get(place + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// The slots that are marked in a map, and whether a thread that marked some is still running.
pub fn read_map(path: &Path) -> (Vec<u32>, bool) {
    // A test that hit no probe has no map.
    let map = fs::read(path).unwrap_or_default();
    (
        (0..).zip(&map).skip(1).filter(|(_, mark)| **mark == 1).map(|(slot, _)| slot).collect(),
        map.first().is_some_and(|threads| *threads > 0),
    )
}

/// Where the recorder keeps the map of the test with this name.
pub fn map_of(folder: &Path, name: &str) -> PathBuf {
    let hash = name
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    folder.join(format!("{hash:016x}"))
}

impl Session {
    pub fn open() -> io::Result<Self> {
        let run = PathBuf::from(std::env::var_os("VERDIFF_RUN").unwrap_or("/run/verdiff/run".into()));
        Ok(Self { plan: read_json(&run.join("plan/rust.json"))?, run, tests: OnceCell::new() })
    }

    pub fn part<T: DeserializeOwned>(&self, name: &str) -> io::Result<T> {
        read_json(&self.run.join(format!("plan/{name}.json")))
    }

    pub fn tests(&self) -> &TestPlan {
        self.tests.get_or_init(|| self.part("tests").expect("every run has a plan of its tests"))
    }

    /// A folder that all stand-ins of this run share.
    pub fn folder(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.run.join("out/rust").join(name);
        fs::create_dir_all(&folder).and(Ok(folder))
    }

    /// A folder that is removed when it is dropped.
    pub fn scratch(&self) -> io::Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.folder("scratch")?)
    }

    /// A path from the project's folder. `None` if it lies outside the repository, or among what is built.
    pub fn in_project(&self, path: &Path) -> Option<String> {
        let from_top = |path: &Path| {
            let whole = format!("/{}", joined("", std::path::absolute(path).ok()?.to_str()?));
            Some(Path::new(&whole).strip_prefix(&self.plan.top).ok()?.to_str()?.to_owned())
        };
        let (root, inside) = (from_top(&self.plan.root)?, from_top(path)?);
        (!path.starts_with(&self.plan.target)).then(|| paths::relative(&root, &inside))
    }

    pub fn emit(&self, events: impl IntoIterator<Item = Event>) -> io::Result<()> {
        let mut lines = Vec::new();
        for event in events {
            serde_json::to_writer(&mut lines, &event)?;
            lines.push(b'\n');
        }
        let path = self.run.join(format!("out/events-rust-{}", std::process::id()));
        File::options().append(true).create(true).open(path)?.write_all(&lines)
    }

    /// With no slots, it shows only that the run goes on.
    pub fn outside(&self, hits: Vec<u32>) -> io::Result<()> {
        self.emit([Event::Outside { hits, asked: BTreeSet::new() }])
    }

    pub fn begin(
        &self,
        runner: &str,
        signals: Vec<String>,
        needed: BTreeMap<String, String>,
        no_tests_code: Option<i32>,
    ) -> io::Result<()> {
        let runner =
            if runner == "cargo" { format!("cargo {}", self.plan.version) } else { runner.to_owned() };
        let language = NAME.to_owned();
        self.emit([Event::Begin {
            language,
            runner,
            signals,
            needed,
            added: BTreeMap::new(),
            no_tests_code,
            member: None,
            grain: None,
        }])
    }

    /// Lists the tests that are part of the suite.
    pub fn found<'a>(&self, keys: impl IntoIterator<Item = &'a Key>, is_whole: bool) -> io::Result<()> {
        let (excluded, kept): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| self.is_excluded(key));
        let tests = kept.into_iter().map(Key::listed).collect();
        self.emit([Event::Found {
            language: NAME.to_owned(),
            tests,
            whole: is_whole && self.tests().only.is_none(),
            left_out: excluded.len(),
        }])
    }

    pub fn is_excluded(&self, key: &Key) -> bool {
        self.tests().exclude.iter().any(|glob| {
            let pattern = Vec::from_iter(glob.split('*').map(regex::escape)).join(".*");
            let pattern = regex::Regex::new(&format!("^{pattern}($|::)"));
            pattern.is_ok_and(|pattern| pattern.is_match(&key.id))
        })
    }

    pub fn is_wanted(&self, key: &Key) -> bool {
        let is_selected = |only: &BTreeMap<String, Option<BTreeSet<String>>>| {
            only.get(&key.file)
                .is_some_and(|names| names.as_ref().is_none_or(|names| names.contains(&key.name)))
        };
        self.tests().only.as_ref().is_none_or(is_selected) && !self.is_excluded(key)
    }

    pub fn start(key: &Key) -> Event {
        Event::Start { id: key.id.clone(), test: key.listed(), kind: key.kind }
    }

    pub fn finish(Finished { outcome, seconds, failure, hits }: Finished) -> Event {
        Event::Finish { outcome, seconds, failure, hits, asked: BTreeSet::new() }
    }

    /// Reports that the tests cannot be built or listed, because of this file.
    pub fn cannot_load(&self, file: &str, failure: ReportedFailure) -> io::Result<()> {
        let test = ListedTest { file: file.to_owned(), name: None, row: None };
        let finished = Finished { failure: Some(failure), ..Finished::as_only(Outcome::Uncollectable) };
        self.emit([
            Event::Start { id: file.to_owned(), test, kind: TestKind::Derived },
            Self::finish(finished),
        ])?;
        Mark::BuildFailed.leave()
    }
}
