//! The facts that runs leave behind. Nothing here judges them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::obligation::{Need, Site};

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// The tests that reach the change, ahead of the rest.
    FirstLook,
    /// The suite with the change.
    Candidate,
    /// The suite without the change.
    Base,
    /// The suite's tests, listed and not run.
    Inventory,
    /// The same list on the base, to notice a test that the command never ran and the change removes.
    BaseInventory,
    /// The candidate's new failures, in a fresh tree with no probes.
    Retry,
    /// The same failures, on the base.
    Recheck,
    /// The whole candidate again, for failures that need other tests to run first.
    FullRetry,
    /// The base's tests and harness on the candidate's source.
    Cross,
    /// The new and changed tests on the base's source.
    Reverse,
    Mutants,
}

/// Names a test alike under every runner and on every run. A file that yields no tests has no name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestKey {
    pub file: String,
    pub name: String,
}

impl fmt::Display for TestKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.name.as_str() {
            "" => write!(formatter, "{}", self.file),
            name if self.file.ends_with(".py") => {
                write!(formatter, "{}::{}", self.file, name.replace('.', "::"))
            }
            name => write!(formatter, "{}::{name}", self.file),
        }
    }
}

/// Ordered so that, of two results for one test, the greater stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    NotRun,
    Skipped,
    ExpectedFailure,
    Passed,
    /// It was running when the time limit came.
    Interrupted,
    Failed,
    /// Its process ended while it ran.
    Crashed,
    Uncollectable,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        self >= Self::Failed
    }

    pub fn is_disabled(self) -> bool {
        matches!(self, Self::Skipped | Self::ExpectedFailure)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    /// As the runner takes it.
    pub id: String,
    pub key: TestKey,
    /// The parameter row. It may differ from run to run.
    pub row: Option<String>,
    pub is_doctest: bool,
    pub outcome: Outcome,
    pub seconds: f64,
    pub message: String,
    pub by_assertion: bool,
    /// Indexes into [`Run::sites`].
    pub hits: Vec<u32>,
    /// Variables that it asked for and that the sandbox dropped.
    pub asked: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    #[default]
    Success,
    Failure(i32),
    TimedOut,
}

/// The number of rows of each test.
pub type Rows = BTreeMap<TestKey, usize>;

/// What a runner collected.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub language: String,
    pub tests: Vec<(TestKey, usize)>,
    /// Nothing but the project's committed settings chose them.
    pub whole: bool,
    pub left_out: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MutantFate {
    Untried,
    Survived,
    Crashed,
    Killed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub exit: Exit,
    pub seconds: f64,
    #[serde(skip)]
    pub cached: bool,
    /// The set-up command failed, so the test command never started.
    pub failed_in_setup: bool,
    /// The end of what the command printed.
    pub output: String,
    pub sites: Vec<Site>,
    pub tests: Vec<Test>,
    /// Sites that ran outside every test.
    pub outside: BTreeSet<u32>,
    pub listings: Vec<Listing>,
    /// Each runner that began a session, with its language.
    pub runners: BTreeMap<String, String>,
    /// Runner sessions that began and left no end record.
    pub unfinished: usize,
    /// How the runners were started, where that may have chosen tests.
    pub signals: BTreeSet<String>,
    /// Variables without which a runner could not load the tests.
    #[serde(skip)]
    pub needed: BTreeMap<String, String>,
    /// Other variables that the command set.
    #[serde(skip)]
    pub added: BTreeMap<String, String>,
    /// Dropped variables that were asked for outside every test.
    pub asked: BTreeSet<String>,
    /// Changed files, and where else they were loaded from.
    pub other_copies: BTreeMap<String, String>,
    /// Watched files, and the project's files that opened them.
    pub opened: BTreeMap<String, BTreeSet<String>>,
    pub instruments: BTreeSet<String>,
    pub mutants: BTreeMap<usize, MutantFate>,
    #[serde(skip)]
    pub index: OnceLock<Index>,
}

/// For each site that ran, the passing tests that executed it.
pub type Index = HashMap<Site, Vec<u32>>;

impl Run {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut witnesses: Vec<Option<Vec<u32>>> = vec![None; self.sites.len()];
            for &site in &self.outside {
                witnesses[site as usize] = Some(Vec::new());
            }
            for (number, test) in self.tests.iter().enumerate() {
                for &site in &test.hits {
                    let tests = witnesses[site as usize].get_or_insert_default();
                    tests.extend((test.outcome == Outcome::Passed).then_some(number as u32));
                }
            }
            let ran = self.sites.iter().zip(witnesses);
            ran.filter_map(|(site, tests)| Some((site.clone(), tests?))).collect()
        })
    }

    pub fn ran(&self, site: &Site) -> bool {
        self.index().contains_key(site)
    }

    pub fn witnesses<'a>(&'a self, site: &Site) -> impl Iterator<Item = &'a Test> + use<'a> {
        self.index().get(site).into_iter().flatten().map(|&number| &self.tests[number as usize])
    }

    pub fn meets(&self, need: &Need) -> bool {
        match need {
            Need::Witnessed(site) => self.witnesses(site).next().is_some(),
            Need::Ran(site) => self.ran(site) && self.has_a_pass(),
            Need::Any(needs) => needs.iter().any(|need| self.meets(need)),
        }
    }

    pub fn has_a_pass(&self) -> bool {
        self.tests.iter().any(|test| test.outcome == Outcome::Passed)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.outcome.is_failure())
    }

    /// Every session that began also ended, so a test that is absent did not run by the runner's choice.
    pub fn is_complete(&self) -> bool {
        self.exit != Exit::TimedOut && self.unfinished == 0
    }

    pub fn is_green(&self) -> bool {
        self.exit == Exit::Success
            && self.is_complete()
            && self.has_a_pass()
            && self.failures().next().is_none()
    }

    pub fn by_key(&self) -> BTreeMap<&TestKey, Vec<&Test>> {
        let mut tests: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for test in &self.tests {
            tests.entry(&test.key).or_default().push(test);
        }
        tests
    }

    /// The tests that ran, skipped ones too.
    pub fn rows(&self) -> Rows {
        let named = self.by_key().into_iter().filter(|(key, _)| !key.name.is_empty());
        named.map(|(key, tests)| (key.clone(), tests.len())).collect()
    }

    /// Whether a runner of the language collected its whole suite in this run.
    pub fn lists_all_of(&self, language: &str) -> bool {
        self.listings.iter().any(|listing| listing.whole && listing.language == language)
    }

    /// Leaves one result for each row of each test, however often it ran.
    pub fn settle(&mut self) {
        let mut settled: BTreeMap<(TestKey, Option<String>), Test> = BTreeMap::new();
        for mut test in std::mem::take(&mut self.tests) {
            let place = (test.key.clone(), test.row.clone());
            if let Some(mut other) = settled.remove(&place) {
                if other.outcome > test.outcome {
                    std::mem::swap(&mut test, &mut other);
                }
                if other.outcome == test.outcome {
                    test.hits.append(&mut other.hits);
                    test.asked.append(&mut other.asked);
                }
                self.outside.extend(other.hits);
            }
            test.hits.sort_unstable();
            test.hits.dedup();
            settled.insert(place, test);
        }
        for test in settled.into_values() {
            match test.outcome {
                Outcome::NotRun => self.outside.extend(test.hits),
                _ => self.tests.push(test),
            }
        }
        self.index = OnceLock::new();
    }
}

/// All runs so far, each with what was asked of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub runs: Vec<(crate::plan::Request, Run)>,
}

impl Evidence {
    /// The latest run for the purpose.
    pub fn run(&self, purpose: Purpose) -> Option<&Run> {
        self.all(purpose).last()
    }

    pub fn all(&self, purpose: Purpose) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |(request, _)| request.purpose == purpose).map(|(_, run)| run)
    }
}
