//! The runs that the engine can ask for.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Attempt, Example, Region, Revert, Rival, Side, TestKey, Unprobed};

/// One run to make. Two equal requests are the same run, so it is made once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// The whole suite without the change, under probes.
    Base,
    /// The suite with the change, under probes.
    Candidate(Selection),
    /// A side's suite once more, never from the cache. It takes the place of the side's earlier run.
    Remeasure { side: Side, selection: Selection, unprobed: Vec<Unprobed> },
    /// What `Base` or `Candidate` is made as, if the cache knows of code that probes break.
    Remembered { side: Side, selection: Selection, unprobed: Vec<Unprobed> },
    /// Tests that fail only under probes, with those of some regions left out. `repetition` tells twins apart.
    ProbeTrial { side: Side, selection: Selection, unprobed: BTreeSet<Region>, repetition: u8 },
    /// The tests of the base that no other run can speak for, under its probes.
    SpotCheck(Selection),
    /// No new run: the latest part of a suite, with another run's results for the rest. It counts as one of `kind`.
    Pieced { kind: RunKind, unprobed: Vec<Unprobed> },
    /// The tests that reach the change, ahead of the rest, so that a regression shows early.
    FirstLook(Selection),
    /// A side's tests, listed and not run.
    Inventory { side: Side, variables: InventoryVariables },
    /// The candidate's failures again, in a fresh tree with no probes.
    Retry(Selection),
    /// The whole candidate again, for failures that need other tests to run first.
    FullRetry(Selection),
    /// Tests that fail on either side, on the base with no probes.
    Recheck(Selection),
    /// The base's tests and harness on the candidate's source.
    Cross { tree: MixedTree, selection: Selection },
    /// The new and changed tests on the base's source.
    Reverse { tree: MixedTree, selection: Selection },
    /// A side's whole suite once more, under probes, to see whether drift repeats.
    Repeat(Side),
    /// The base's whole suite, to see which files of a large project it loads.
    Survey,
    /// Mutants that one runner tries in turn.
    Mutants(Vec<Trial>),
    /// One mutant, by its number, that is switched on before anything loads.
    LoneMutant { number: usize, selection: Selection },
    /// A lone mutant's tests with no mutant, to show which of them pass on their own.
    MutantControl(Selection),
    /// A run of mutants, or its control, with the base's tests in place of the candidate's.
    WithBaseTests { tree: MixedTree, request: Box<Request> },
    /// The candidate with a piece of the change taken back.
    Revert { revert: Revert, selection: Selection, attempt: Attempt },
    /// The tests that failed under a revert, with none, to show which of them pass on their own.
    RevertControl(Selection),
    /// A command of `--check` in place of the tests, with no probes. A failure is tried again, as a repeat.
    Check { side: Side, command: String, is_repeat: bool },
    /// Records the calls of the watched functions. A repeat shows what differs from run to run.
    Compare { rival: Rival, selection: Selection, is_repeat: bool },
    /// Runs a test that a finding is about to offer.
    Example { rival: Rival, example: Example },
}

/// A request without its payload. The rules look runs up by it, and reports list it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RunKind {
    FirstLook,
    Candidate,
    Base,
    Inventory,
    BaseInventory,
    Retry,
    Recheck,
    FullRetry,
    Cross,
    Reverse,
    Mutants,
    Revert,
    Repeat,
    BaseRepeat,
    ProbeTrial,
    SpotCheck,
    Survey,
    Check,
    Compare,
}

impl RunKind {
    /// The kind of the run whose witnesses count for a side.
    pub fn measuring(side: Side) -> Self {
        match side {
            Side::Base => Self::Base,
            Side::Candidate => Self::Candidate,
        }
    }
}

impl Request {
    pub fn with_base_tests(self, tree: &MixedTree) -> Self {
        Self::WithBaseTests { tree: tree.clone(), request: Box::new(self) }
    }

    /// What is asked of the run, whichever side's tests it has.
    pub fn task(&self) -> &Self {
        match self {
            Self::WithBaseTests { request, .. } => request,
            _ => self,
        }
    }

    pub fn kind(&self) -> RunKind {
        match self {
            Self::Base => RunKind::Base,
            Self::Candidate(_) => RunKind::Candidate,
            Self::Remeasure { side, .. } | Self::Remembered { side, .. } => RunKind::measuring(*side),
            Self::ProbeTrial { .. } => RunKind::ProbeTrial,
            Self::SpotCheck(_) => RunKind::SpotCheck,
            Self::Survey => RunKind::Survey,
            Self::Pieced { kind, .. } => *kind,
            Self::FirstLook(_) => RunKind::FirstLook,
            Self::Inventory { side: Side::Candidate, .. } => RunKind::Inventory,
            Self::Inventory { side: Side::Base, .. } => RunKind::BaseInventory,
            Self::Retry(_) => RunKind::Retry,
            Self::FullRetry(_) => RunKind::FullRetry,
            Self::Recheck(_) => RunKind::Recheck,
            Self::Repeat(Side::Candidate) => RunKind::Repeat,
            Self::Repeat(Side::Base) => RunKind::BaseRepeat,
            Self::Cross { .. } => RunKind::Cross,
            Self::Reverse { .. } => RunKind::Reverse,
            Self::Mutants(_) | Self::LoneMutant { .. } | Self::MutantControl(_) => RunKind::Mutants,
            Self::WithBaseTests { request, .. } => request.kind(),
            Self::Revert { .. } | Self::RevertControl(_) => RunKind::Revert,
            Self::Check { .. } => RunKind::Check,
            Self::Compare { .. } | Self::Example { .. } => RunKind::Compare,
        }
    }

    /// The files that the run sees.
    pub fn tree(&self) -> Tree<'_> {
        match self {
            Self::Base
            | Self::Survey
            | Self::Recheck(_)
            | Self::SpotCheck(_)
            | Self::Pieced { kind: RunKind::Base, .. } => Tree::Whole(Side::Base),
            Self::Remeasure { side, .. } | Self::Remembered { side, .. } | Self::ProbeTrial { side, .. } => {
                Tree::Whole(*side)
            }
            Self::Inventory { side, .. } | Self::Repeat(side) | Self::Check { side, .. } => {
                Tree::Whole(*side)
            }
            Self::Cross { tree, .. } | Self::Reverse { tree, .. } => Tree::Mixed(tree),
            Self::WithBaseTests { tree, .. } => Tree::Mixed(tree),
            Self::Revert { revert, .. } => Tree::Reverted(revert),
            Self::Compare { rival, .. } | Self::Example { rival, .. } => rival.tree(),
            Self::Candidate(_)
            | Self::Pieced { .. }
            | Self::FirstLook(_)
            | Self::Retry(_)
            | Self::FullRetry(_)
            | Self::Mutants(_)
            | Self::LoneMutant { .. }
            | Self::RevertControl(_)
            | Self::MutantControl(_) => Tree::Whole(Side::Candidate),
        }
    }

    /// The tests that the run is about.
    pub fn selection(&self) -> Selection {
        match self {
            Self::Base
            | Self::Inventory { .. }
            | Self::Repeat(_)
            | Self::Survey
            | Self::Check { .. }
            | Self::Pieced { .. } => Selection::All,
            Self::WithBaseTests { request, .. } => request.selection(),
            Self::Mutants(trials) => {
                trials.iter().flat_map(|trial| &trial.witnesses).map(|witness| &witness.test).collect()
            }
            Self::Example { example, .. } => {
                [&TestKey::named(&example.file, &example.name)].into_iter().collect()
            }
            Self::Candidate(selection)
            | Self::Compare { selection, .. }
            | Self::FirstLook(selection)
            | Self::Retry(selection)
            | Self::FullRetry(selection)
            | Self::Recheck(selection)
            | Self::Remeasure { selection, .. }
            | Self::Remembered { selection, .. }
            | Self::ProbeTrial { selection, .. }
            | Self::SpotCheck(selection)
            | Self::Cross { selection, .. }
            | Self::Reverse { selection, .. }
            | Self::LoneMutant { selection, .. }
            | Self::Revert { selection, .. }
            | Self::RevertControl(selection)
            | Self::MutantControl(selection) => selection.clone(),
        }
    }

    /// The number of the mutant that is on from the start.
    pub fn lone_mutant(&self) -> Option<usize> {
        match self.task() {
            Self::LoneMutant { number, .. }
            | Self::Compare { rival: Rival::Mutant(number), .. }
            | Self::Example { rival: Rival::Mutant(number), .. } => Some(*number),
            _ => None,
        }
    }

    /// The mutants that the run's runner tries in turn.
    pub fn trials(&self) -> &[Trial] {
        match self.task() {
            Self::Mutants(trials) => trials,
            _ => &[],
        }
    }

    /// The regions that the request itself asks to have without probes.
    pub fn unprobed(&self) -> BTreeSet<Region> {
        match self {
            Self::ProbeTrial { unprobed, .. } => unprobed.clone(),
            _ => self.reasons().iter().map(|unprobed| unprobed.region.clone()).collect(),
        }
    }

    /// Why a run whose witnesses count leaves probes out.
    pub fn reasons(&self) -> &[Unprobed] {
        match self {
            Self::Remeasure { unprobed, .. }
            | Self::Remembered { unprobed, .. }
            | Self::Pieced { unprobed, .. } => unprobed,
            _ => &[],
        }
    }

    /// The side whose probes the run carries, if it carries any.
    pub fn probed_side(&self) -> Option<Side> {
        match self {
            Self::Base | Self::Survey | Self::SpotCheck(_) => Some(Side::Base),
            Self::Remeasure { side, .. } | Self::Remembered { side, .. } | Self::ProbeTrial { side, .. } => {
                Some(*side)
            }
            Self::Repeat(side) => Some(*side),
            Self::Candidate(_) => Some(Side::Candidate),
            _ => None,
        }
    }
}

/// Which of the variables that the test command set are given to an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InventoryVariables {
    /// Only those without which the runner cannot load tests. Any other may be choosing among them.
    Needed,
    All,
}

#[derive(Clone, Copy, Debug)]
pub enum Tree<'a> {
    Whole(Side),
    Mixed(&'a MixedTree),
    Reverted(&'a Revert),
}

impl Tree<'_> {
    /// The side whose interpreters and packages run the tree.
    pub fn environment(self) -> Side {
        match self {
            Self::Whole(side) => side,
            Self::Mixed(_) | Self::Reverted(_) => Side::Candidate,
        }
    }
}

/// The candidate, with parts of the base put back. Files are given by their place in the change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MixedTree {
    /// These files are as the base has them.
    pub from_base: BTreeSet<usize>,
    /// These files are the candidate's, but for the tests that are written inside them.
    pub with_base_tests: BTreeSet<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Selection {
    All,
    /// Only tests of these files.
    Files(BTreeMap<String, FileSelection>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileSelection {
    Whole,
    Named(BTreeSet<String>),
}

impl Selection {
    pub fn contains(&self, key: &TestKey) -> bool {
        let Self::Files(files) = self else { return true };
        match files.get(&key.file) {
            Some(FileSelection::Whole) => true,
            Some(FileSelection::Named(names)) => key.name.as_ref().is_some_and(|name| names.contains(name)),
            None => false,
        }
    }

    /// The same, with each file that it touches taken whole.
    pub fn by_file(self) -> Self {
        match self {
            Self::All => Self::All,
            Self::Files(files) => {
                Self::Files(files.into_keys().map(|file| (file, FileSelection::Whole)).collect())
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Files(files) if files.is_empty())
    }
}

impl<'a> FromIterator<&'a TestKey> for Selection {
    fn from_iter<I: IntoIterator<Item = &'a TestKey>>(keys: I) -> Self {
        let mut files = BTreeMap::new();
        for key in keys {
            let chosen = files.entry(key.file.clone()).or_insert(FileSelection::Named(BTreeSet::new()));
            if let (FileSelection::Named(names), Some(name)) = (&mut *chosen, &key.name) {
                names.insert(name.clone());
            } else {
                *chosen = FileSelection::Whole;
            }
        }
        Self::Files(files)
    }
}

/// One mutant, with the tests that could notice it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The mutant's place in [`super::Analysis::all_mutants`].
    pub number: usize,
    /// The fastest comes first.
    pub witnesses: Vec<TimedTest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimedTest {
    pub test: TestKey,
    /// After this many seconds the test counts as hung.
    pub limit: f64,
}
