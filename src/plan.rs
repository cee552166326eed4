//! Names the runs that the evidence still lacks. Pure: no I/O, and no knowledge of any language.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::change::Side;
use crate::evidence::{Evidence, Exit, Outcome, Purpose, Run, TestKey};
use crate::judge::{self, Roles};
use crate::obligation::{Analysis, FileKind, Role};
use crate::rules::Level;

/// A hung mutant is given up after this many times its witness's measured time, plus the floor.
const MUTANT_SLOWDOWN: f64 = 5.0;
const MUTANT_FLOOR_SECONDS: f64 = 2.0;

/// How much of the suite the user wants run, and how deep.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Aim {
    pub level: Level,
    /// Only the tests that reach the change.
    pub affected: bool,
    /// The base's evidence is at hand, so the tests that reach the change can go first.
    pub witnesses_first: bool,
    pub cores: usize,
}

/// The files that a run sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tree {
    Whole(Side),
    /// The candidate, but for these changed files, by their place in the change.
    Mixed {
        from_base: BTreeSet<usize>,
        old_doctests: BTreeSet<usize>,
    },
}

/// For each file, some of its tests by name, or all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection(pub BTreeMap<String, Option<BTreeSet<String>>>);

impl Selection {
    pub fn contains(&self, key: &TestKey) -> bool {
        self.0
            .get(&key.file)
            .is_some_and(|names| names.as_ref().is_none_or(|names| names.contains(&key.name)))
    }
}

impl<'a> FromIterator<&'a TestKey> for Selection {
    fn from_iter<I: IntoIterator<Item = &'a TestKey>>(keys: I) -> Self {
        let mut files = BTreeMap::new();
        for key in keys {
            let names = files.entry(key.file.clone()).or_insert_with(|| Some(BTreeSet::new()));
            match names {
                Some(names) if !key.name.is_empty() => drop(names.insert(key.name.clone())),
                _ => *names = None,
            }
        }
        Self(files)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The mutant's number.
    pub number: usize,
    /// Fastest first, each with its limit in seconds.
    pub witnesses: Vec<(TestKey, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub purpose: Purpose,
    pub tree: Tree,
    pub only: Option<Selection>,
    /// For the inventory: also set the variables that the command did.
    pub with_added_variables: bool,
    /// Mutants to try one after another.
    pub trials: Vec<Trial>,
    /// A mutant that is switched on from the start.
    pub switched_on: Option<usize>,
}

impl Request {
    pub fn new(purpose: Purpose, side: Side) -> Self {
        let tree = Tree::Whole(side);
        Self { purpose, tree, only: None, with_added_variables: false, trials: Vec::new(), switched_on: None }
    }

    fn only(self, only: Option<Selection>) -> Self {
        Self { only, ..self }
    }
}

/// The runs to make next, side by side. When there are none, the evidence is all there will be.
pub fn next(analysis: &Analysis, evidence: &Evidence, aim: Aim) -> Vec<Request> {
    let missing = |requests: Vec<Request>| -> Vec<Request> {
        let is_made = |request: &Request| evidence.runs.iter().any(|(made, _)| made == request);
        requests.into_iter().filter(|request| !is_made(request)).collect()
    };
    if analysis.fails_a_gate() {
        return Vec::new();
    }
    let roles = Roles::new(analysis, evidence);
    let base = evidence.run(Purpose::Base);
    let mut only = None;
    if aim.affected || aim.witnesses_first {
        let Some(base) = base else { return vec![Request::new(Purpose::Base, Side::Base)] };
        only = affected(analysis, &roles, base);
    }
    if !aim.affected
        && let Some(first) = only.take().filter(|first| !first.0.is_empty())
    {
        let look = Request::new(Purpose::FirstLook, Side::Candidate).only(Some(first));
        let wanted = missing([vec![look], retries(analysis, evidence, None)].concat());
        if evidence.run(Purpose::Candidate).is_none()
            && (!wanted.is_empty() || judge::has_regressed(analysis, evidence))
        {
            return wanted;
        }
    }

    let mut wanted = vec![
        Request::new(Purpose::Candidate, Side::Candidate).only(only.clone()),
        Request::new(Purpose::Base, Side::Base),
    ];
    let (Some(candidate), Some(base)) = (evidence.run(Purpose::Candidate), base) else {
        // With a core to spare, start the cross run on a guess at which files are tests.
        let mut wanted = missing(wanted);
        wanted.extend(cross(analysis, &roles, None, only).filter(|_| wanted.len() < aim.cores));
        return missing(wanted);
    };
    if candidate.exit == Exit::TimedOut && candidate.failures().next().is_none() {
        return Vec::new();
    }
    wanted = missing(retries(analysis, evidence, only.clone()));
    if !wanted.is_empty() || judge::has_regressed(analysis, evidence) {
        return wanted;
    }
    if !aim.affected && candidate.is_complete() {
        wanted.extend(inventories(analysis, &roles, candidate, evidence));
    }
    if candidate.has_a_pass() {
        wanted.extend(cross(analysis, &roles, Some(base), only));
        wanted.extend(reverse(analysis, &roles, base, candidate));
    }
    if aim.level == Level::Asserted && candidate.failures().next().is_none() {
        wanted.extend(mutants(analysis, &roles, candidate, evidence, aim.cores));
    }
    missing(wanted)
}

/// The tests that could notice the change, or `None` if any of them could.
fn affected(analysis: &Analysis, roles: &Roles, base: &Run) -> Option<Selection> {
    let mut files = analysis.reach.files.clone();
    for file in &analysis.files {
        match (roles.of(file.path()), &file.kind) {
            _ if file.is_harness || file.supports_tests => return None,
            (_, FileKind::Unmeasured(_)) => return None,
            _ => files.extend(file.new.clone()),
        }
    }
    let is_reached =
        |hits: &[u32]| hits.iter().any(|&hit| analysis.reach.sites.contains(&base.sites[hit as usize]));
    // What ran outside every test may have made any test's parameters or shared state.
    if is_reached(&Vec::from_iter(base.outside.iter().copied())) || !base.is_complete() {
        return None;
    }
    let tests = base.tests.iter().filter(|test| test.outcome.is_failure() || is_reached(&test.hits));
    let mut selection: Selection = tests.map(|test| &test.key).collect();
    selection.0.extend(files.into_iter().map(|file| (file, None)));
    Some(selection)
}

fn retries(analysis: &Analysis, evidence: &Evidence, whole: Option<Selection>) -> Vec<Request> {
    let suspects = judge::suspects(analysis, evidence);
    let Some(base) = evidence.run(Purpose::Base).filter(|_| !suspects.is_empty()) else { return Vec::new() };
    let some = Some(suspects.iter().map(|test| &test.key).collect::<Selection>());
    let retry = Request::new(Purpose::Retry, Side::Candidate).only(some.clone());
    let is_retried = evidence.runs.iter().any(|(made, _)| *made == retry);
    let mut wanted = vec![retry];
    // A cached base says how the tests went then; a broken-off one may not have reached them.
    if base.cached || !base.is_green() {
        wanted.push(Request::new(Purpose::Recheck, Side::Base).only(some));
    }
    if is_retried && evidence.run(Purpose::Candidate).is_some() && !judge::has_regressed(analysis, evidence) {
        wanted.push(Request::new(Purpose::FullRetry, Side::Candidate).only(whole));
    }
    // Either the cached base is out of date, or the test fails only when it runs alone.
    if base.cached && evidence.all(Purpose::Recheck).any(|run| run.failures().next().is_some()) {
        wanted.push(Request::new(Purpose::Recheck, Side::Base));
    }
    wanted
}

fn inventories(analysis: &Analysis, roles: &Roles, candidate: &Run, evidence: &Evidence) -> Vec<Request> {
    if judge::unlisted_languages(analysis, candidate).is_empty() || candidate.runners.is_empty() {
        return Vec::new();
    }
    let first = evidence.all(Purpose::Inventory).next();
    let is_broken = first.is_some_and(|run| run.failures().next().is_some() || run.listings.is_empty());
    let with_added_variables = is_broken && !candidate.added.is_empty();
    let base = needs_base_inventory(analysis, roles).then_some((Purpose::BaseInventory, Side::Base));
    let wanted = [(Purpose::Inventory, Side::Candidate)].into_iter().chain(base);
    wanted.map(|(purpose, side)| Request { with_added_variables, ..Request::new(purpose, side) }).collect()
}

/// Whether the change could have taken away a test that the command does not run.
pub fn needs_base_inventory(analysis: &Analysis, roles: &Roles) -> bool {
    let may_hold_tests = |path: &String| roles.of(path) == Role::Test || crate::paths::looks_like_test(path);
    analysis.files.iter().any(|file| file.is_harness || file.old.iter().any(may_hold_tests))
}

/// The changed files that are tests or harness, and those that are anything else that can matter.
fn split(analysis: &Analysis, roles: &Roles) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let (mut tests, mut source) = (BTreeSet::new(), BTreeSet::new());
    for (number, file) in analysis.files.iter().enumerate() {
        if file.is_harness || roles.of(file.path()) == Role::Test {
            tests.insert(number);
        } else if !roles.is_inert(file) {
            source.insert(number);
        }
    }
    (tests, source)
}

pub fn needs_cross_run(analysis: &Analysis, roles: &Roles, base: &Run) -> bool {
    cross(analysis, roles, Some(base), None).is_some()
}

fn cross(analysis: &Analysis, roles: &Roles, base: Option<&Run>, only: Option<Selection>) -> Option<Request> {
    let (from_base, source) = split(analysis, roles);
    let has_doctests = |path: &str| base.is_some_and(|base| base.tests.iter().any(|it| it.key.file == path));
    let old_doctests: BTreeSet<usize> = (source.iter().copied())
        .filter(|&number| analysis.files[number].with_old_doctests.is_some())
        .filter(|&number| analysis.files[number].old.as_deref().is_some_and(has_doctests))
        .collect();
    let has_old_tests = base.is_none_or(Run::has_a_pass);
    let is_needed = has_old_tests && !source.is_empty() && !(from_base.is_empty() && old_doctests.is_empty());
    let tree = Tree::Mixed { from_base, old_doctests };
    is_needed.then(|| Request { tree, ..Request::new(Purpose::Cross, Side::Candidate).only(only) })
}

fn reverse(analysis: &Analysis, roles: &Roles, base: &Run, candidate: &Run) -> Option<Request> {
    let (_, source) = split(analysis, roles);
    let fresh = judge::new_or_changed(analysis, base, candidate);
    let is_needed = !source.is_empty() && !fresh.is_empty();
    let tree = Tree::Mixed { from_base: source, old_doctests: BTreeSet::new() };
    let only = Some(fresh.into_iter().collect());
    is_needed.then(|| Request { tree, ..Request::new(Purpose::Reverse, Side::Candidate).only(only) })
}

fn mutants(
    analysis: &Analysis,
    roles: &Roles,
    candidate: &Run,
    evidence: &Evidence,
    cores: usize,
) -> Vec<Request> {
    let request = |trials: &[Trial]| {
        let only = trials.iter().flat_map(|trial| &trial.witnesses).map(|(key, _)| key).collect();
        Request::new(Purpose::Mutants, Side::Candidate).only(Some(only))
    };
    let mut alone = Vec::new();
    // Those that fall due later are kept apart, so that the first batches stay as they were made.
    let (mut batches, mut later) = (vec![Vec::new(); cores.max(1)], Vec::new());
    for (number, statement, mutant) in judge::mutants_due(analysis, evidence) {
        if roles.of(&statement.file) == Role::Test
            || !statement.obligations.iter().all(|it| candidate.meets(&it.need))
        {
            continue;
        }
        let mut seconds: BTreeMap<&TestKey, f64> = BTreeMap::new();
        for test in
            judge::witnesses(statement, candidate).into_iter().filter(|it| it.outcome == Outcome::Passed)
        {
            let slowest = seconds.entry(&test.key).or_default();
            *slowest = slowest.max(test.seconds);
        }
        let limit =
            |(key, seconds): (&TestKey, f64)| (key.clone(), MUTANT_FLOOR_SECONDS + seconds * MUTANT_SLOWDOWN);
        let mut witnesses: Vec<_> = seconds.into_iter().map(limit).collect();
        witnesses.sort_by(|a, b| a.1.total_cmp(&b.1));
        let trial = Trial { number, witnesses };
        if trial.witnesses.is_empty() {
            continue;
        } else if mutant.at_load {
            // The same tests with no mutant show which of them pass on their own.
            let control = request(&[trial]);
            alone.push(Request { switched_on: Some(number), ..control.clone() });
            alone.extend(Some(control).filter(|control| !alone.contains(control)));
        } else if mutant.is_last_resort && statement.mutants.iter().any(|it| !it.is_last_resort) {
            later.push(trial);
        } else if let Some(shortest) = batches.iter_mut().min_by_key(|batch| batch.len()) {
            shortest.push(trial);
        }
    }
    let batches = batches.into_iter().chain([later]).filter(|trials| !trials.is_empty());
    batches.map(|trials| Request { trials: trials.clone(), ..request(&trials) }).chain(alone).collect()
}
