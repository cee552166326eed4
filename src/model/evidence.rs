//! The facts that runs leave behind. Nothing here judges them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{
    Criterion, Cut, MutantOutcome, Outcome, Probe, Request, Rows, RunKind, Site, Span, Test, TestKey, Trail,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    #[default]
    Success,
    Failure(i32),
    TimedOut,
}

/// The steps of a run, in order. A step that fails ends the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    /// The run's own servers, and its ways to the host's ports.
    Services,
    /// The user's set-up command.
    Build,
    #[default]
    Test,
}

/// The program that runs a language's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interpreter {
    pub language: String,
    pub version: String,
    pub path: String,
}

/// What a runner collected.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    pub language: String,
    /// Each test, with its number of parameter rows.
    pub tests: Vec<(TestKey, usize)>,
    /// Nothing but the project's committed settings chose them.
    pub whole: bool,
    /// The number of tests that those settings left out.
    pub left_out: usize,
}

/// A changed file that the tests loaded from somewhere other than the tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OtherCopy {
    pub path: String,
    /// How users of its language make tests load the checkout, as a sentence.
    pub cure: String,
}

/// A changed template that its engine compiles as the base has it, and no longer does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BrokenTemplate {
    pub file: String,
    pub line: Option<u32>,
    /// The engine's name.
    pub engine: String,
    pub message: String,
}

/// What a framework said when it was asked to compare its models with its migrations.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SchemaComparison {
    /// What a new migration would have to do, one step each.
    pub differences: BTreeSet<String>,
    /// Why the two could not be compared, if they could not.
    pub failure: Option<String>,
    /// The project's files that define models.
    pub model_files: BTreeSet<String>,
    /// The command that generates a migration.
    pub generator: String,
    /// For each new migration, the lines of the steps that leave the database as it is.
    pub idle_steps: BTreeMap<String, BTreeSet<u32>>,
}

/// What one run showed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub exit: Exit,
    /// The phase that `exit` is of. No later one began.
    pub ended_in: Phase,
    /// If this is set, `exit` is `TimedOut`.
    pub cut: Option<Cut>,
    /// The runner's exit code says only that it was given no tests, as a shard may be.
    pub had_nothing_to_run: bool,
    pub seconds: f64,
    /// It was made earlier, and read from the cache.
    pub cached: bool,
    /// It was put together from a run of some tests and another run's results for the rest.
    #[serde(default)]
    pub is_pieced: bool,
    /// The end of what the command printed.
    pub output: String,
    /// The sites that had probes, sorted.
    pub sites: Vec<Site>,
    pub tests: Vec<Test>,
    /// The sites that ran outside every test, as indexes into `sites`.
    pub outside: BTreeSet<u32>,
    pub listings: Vec<Listing>,
    /// Each runner that began a session, with its language.
    pub runners: BTreeMap<String, String>,
    /// The number of runner sessions that began and left no end record.
    pub unfinished: usize,
    /// How the runners were started, where that may have chosen tests.
    pub signals: BTreeSet<String>,
    /// Variables without which a runner could not load the tests. Their values are never stored.
    #[serde(skip)]
    pub needed: BTreeMap<String, String>,
    /// Other variables that the command set.
    #[serde(skip)]
    pub added: BTreeMap<String, String>,
    /// Dropped variables that were asked for outside every test.
    pub asked: BTreeSet<String>,
    /// By the changed file's path in the project.
    pub other_copies: BTreeMap<String, OtherCopy>,
    /// The folders of built code that the tests loaded and this run did not make, each with a changed file that
    /// its package has.
    pub stale_builds: BTreeMap<String, String>,
    /// For each watched file, the project's files that opened it.
    pub opened: BTreeMap<String, BTreeSet<String>>,
    /// The files that were watched and that no process is known to have opened, in any phase.
    pub unopened: BTreeSet<String>,
    /// The changed dependencies that a process loaded, each as its name, a space and its version.
    pub packages: BTreeSet<String>,
    pub broken_templates: BTreeSet<BrokenTemplate>,
    pub schemas: BTreeSet<SchemaComparison>,
    /// The folders below the project's in which a runner began a session with settings of their own.
    pub members: BTreeSet<String>,
    /// The instruments that were used besides probes.
    pub instruments: BTreeSet<String>,
    /// By the mutant's number.
    pub mutants: BTreeMap<usize, MutantOutcome>,
    /// The calls of watched functions, in each test's own order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<super::Call>,
    /// The sandbox was too open for calls on inputs that no test gave.
    #[serde(default)]
    pub kept_to_the_tests: bool,
    #[serde(default)]
    pub trail: Trail,
    /// Built on first use.
    #[serde(skip)]
    pub witness_index: OnceLock<WitnessIndex>,
}

/// For each site that ran, the passing tests that executed it, as indexes into [`Run::tests`].
pub type WitnessIndex = HashMap<Site, Vec<u32>>;

/// Some of one run's sites.
pub struct Marked(Vec<bool>);

impl Marked {
    pub fn has_any<'a>(&self, hits: impl IntoIterator<Item = &'a u32>) -> bool {
        hits.into_iter().any(|&hit| self.0[hit as usize])
    }
}

impl Run {
    fn witness_index(&self) -> &WitnessIndex {
        self.witness_index.get_or_init(|| {
            let mut witnesses: Vec<Option<Vec<u32>>> = vec![None; self.sites.len()];
            for &site in &self.outside {
                witnesses[site as usize] = Some(Vec::new());
            }
            for (number, test) in (0..).zip(&self.tests) {
                let crashed = self.only_crashed_in(test);
                for &hit in &test.hits {
                    let tests = witnesses[hit as usize].get_or_insert_default();
                    let site = &self.sites[hit as usize];
                    let is_void = site.precedes_its_code() && crashed.contains(&(&site.file, site.span));
                    if test.has_passed() && !is_void {
                        tests.push(number);
                    }
                }
            }
            let sites = self.sites.iter().zip(witnesses);
            sites.filter_map(|(site, tests)| Some((site.clone(), tests?))).collect()
        })
    }

    /// The places whose statement never completed in a test, because it crashed.
    fn only_crashed_in(&self, test: &Test) -> BTreeSet<(&str, Span)> {
        let places = |probe: Probe| -> BTreeSet<_> {
            let sites = test.hits.iter().map(|&hit| &self.sites[hit as usize]);
            sites.filter(|site| site.probe == probe).map(|site| (&*site.file, site.span)).collect()
        };
        &places(Probe::Crashed) - &places(Probe::Completed)
    }

    /// Whether a passing test got to the site, and is no witness because the statement there only crashed.
    pub fn only_crashed(&self, site: &Site) -> bool {
        let Ok(place) = self.sites.binary_search(site) else { return false };
        let got_there = |test: &Test| test.hits.contains(&(place as u32));
        !self.is_witnessed(site) && self.witnesses(&site.with(Probe::Crashed)).any(got_there)
    }

    pub fn ran(&self, site: &Site) -> bool {
        self.witness_index().contains_key(site)
    }

    /// The passing tests that executed the site.
    pub fn witnesses<'a>(&'a self, site: &Site) -> impl Iterator<Item = &'a Test> + use<'a> {
        self.witness_index().get(site).into_iter().flatten().map(|&number| &self.tests[number as usize])
    }

    pub fn is_witnessed(&self, site: &Site) -> bool {
        self.witnesses(site).next().is_some()
    }

    pub fn meets(&self, criterion: &Criterion) -> bool {
        match criterion {
            Criterion::Witnessed(site) => self.is_witnessed(site),
            Criterion::Ran(site) => self.ran(site) && self.has_a_pass(),
            Criterion::Any(criteria) => criteria.iter().any(|criterion| self.meets(criterion)),
            Criterion::InOneTest(first, second) => {
                let tests = |sites: &[Site]| -> BTreeSet<*const Test> {
                    sites.iter().flat_map(|site| self.witnesses(site)).map(std::ptr::from_ref).collect()
                };
                !tests(first).is_disjoint(&tests(second))
            }
            Criterion::Not(criterion) => !self.meets(criterion),
        }
    }

    /// Whether some of its results were not made just now.
    pub fn is_second_hand(&self) -> bool {
        self.cached || self.is_pieced
    }

    /// For each of the run's sites, whether it is one of those wanted.
    pub fn marked(&self, is_wanted: impl Fn(&Site) -> bool) -> Marked {
        Marked(self.sites.iter().map(is_wanted).collect())
    }

    /// Gives the run other sites, which must be sorted. `place` says which of them an old one becomes, if any.
    pub fn move_to(&mut self, sites: Vec<Site>, place: impl Fn(&Site) -> Option<Site>) {
        let new_index = |site| Some(sites.binary_search(&place(site)?).ok()? as u32);
        let places: Vec<Option<u32>> = self.sites.iter().map(new_index).collect();
        let moved = |hit: &u32| places[*hit as usize];
        for test in &mut self.tests {
            test.hits = test.hits.iter().filter_map(moved).collect();
        }
        self.outside = self.outside.iter().filter_map(moved).collect();
        self.trail.lasting = self.trail.lasting.iter().filter_map(moved).collect();
        self.sites = sites;
        self.witness_index = OnceLock::new();
    }

    pub fn passes(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.has_passed())
    }

    pub fn failures(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|test| test.outcome.is_failure())
    }

    pub fn has_a_pass(&self) -> bool {
        self.passes().next().is_some()
    }

    pub fn has_a_failure(&self) -> bool {
        self.failures().next().is_some()
    }

    /// Every session that began also ended, so a test that is absent did not run by the runner's choice.
    pub fn is_complete(&self) -> bool {
        self.exit != Exit::TimedOut && self.unfinished == 0
    }

    pub fn is_green(&self) -> bool {
        self.exit == Exit::Success && self.is_complete() && self.has_a_pass() && !self.has_a_failure()
    }

    /// Whether the command failed in something other than a test, such as a browser or a linter.
    pub fn has_failed_outside_tests(&self) -> bool {
        self.exit != Exit::Success && !self.has_a_failure()
    }

    /// Whether every hit names a site of the run. Evidence that was read from a file may be damaged.
    pub fn is_consistent(&self) -> bool {
        let mut hits =
            self.tests.iter().flat_map(|test| &test.hits).chain(&self.outside).chain(&self.trail.lasting);
        hits.all(|&hit| (hit as usize) < self.sites.len())
    }

    /// The rows of each test.
    pub fn by_key(&self) -> BTreeMap<&TestKey, Vec<&Test>> {
        let mut tests: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for test in &self.tests {
            tests.entry(&test.key).or_default().push(test);
        }
        tests
    }

    /// The tests that have a result, skipped ones too.
    pub fn rows(&self) -> Rows {
        let named = self.by_key().into_iter().filter(|(key, _)| !key.is_whole_file());
        named.map(|(key, tests)| (key.clone(), tests.len())).collect()
    }

    /// The tests that any runner collected, whether they ran or not.
    pub fn listed(&self) -> impl Iterator<Item = &TestKey> {
        self.listings.iter().flat_map(|listing| &listing.tests).map(|(key, _)| key)
    }

    /// Whether the runner of this name, in any version, began a session.
    pub fn used(&self, runner: &str) -> bool {
        self.runners.keys().any(|with_version| with_version.split(' ').next() == Some(runner))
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
        self.witness_index = OnceLock::new();
    }
}

/// All runs so far, in the order in which they were asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Evidence {
    pub runs: Vec<(Request, Run)>,
    /// The evidence that this was merged from, if it was.
    #[serde(skip)]
    pub shards: Vec<Evidence>,
}

impl Evidence {
    /// The latest run of a kind.
    pub fn run(&self, kind: RunKind) -> Option<&Run> {
        self.all(kind).last()
    }

    pub fn all(&self, kind: RunKind) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(move |(request, _)| request.kind() == kind).map(|(_, run)| run)
    }

    /// What was asked of the latest run of a kind.
    pub fn request(&self, kind: RunKind) -> Option<&Request> {
        self.runs.iter().map(|(request, _)| request).rfind(|request| request.kind() == kind)
    }

    /// The run that was made for exactly this request.
    pub fn answer_to(&self, request: &Request) -> Option<&Run> {
        self.runs.iter().find(|(made, _)| made == request).map(|(_, run)| run)
    }
}
