//! The part of a run's plan that every language shares.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{Audience, FileSelection, Request, Selection, Site, TimedTest, Trial, Watched};
use crate::project::settings::Settings;

/// The layout of the probe map, which has one byte for each slot.
///
/// Slot 0 is the runtime's own. The sites' probes follow in order, and then the switches of the mutants.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    sites: usize,
}

impl Slots {
    const FIRST_PROBE: usize = 1;

    pub fn new(sites: &[Site]) -> Self {
        Self { sites: sites.len() }
    }

    /// The slot of the site with this index.
    pub fn probe(site: usize) -> usize {
        Self::FIRST_PROBE + site
    }

    /// The index of the site whose probe marks this slot, if it is a probe's.
    pub fn site(self, slot: u32) -> Option<u32> {
        slot.checked_sub(Self::FIRST_PROBE as u32).filter(|&site| (site as usize) < self.sites)
    }

    /// The slot after the last probe's.
    pub fn first_switch(self) -> usize {
        Self::probe(self.sites)
    }

    /// The slot that switches on the mutant with this number.
    pub fn switch(self, mutant: usize) -> usize {
        self.first_switch() + mutant
    }
}

/// `plan/tests.json`: which tests to run, and how.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestPlan {
    /// The names of the tests to run, by file. Null stands for all files, or for all tests of one file.
    pub only: Option<BTreeMap<String, Option<BTreeSet<String>>>>,
    /// Globs of the tests that are no part of the suite.
    pub exclude: Vec<String>,
    /// Tests that a committed filter by name leaves out are no part of the suite either.
    trust_configured: bool,
    /// The tests are to be listed and not run.
    pub list_only: bool,
    /// The names of the variables that the command starts with. It set any other itself.
    variables: Vec<String>,
    /// If there are any, these are tried in place of running the tests.
    pub mutants: Vec<PlannedTrial>,
    /// The ways in which one test can bear on another are to be reported.
    pub follow: bool,
    /// The runner may try its failures again by itself, if it can do so from a clean start.
    pub may_retry: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PlannedTrial {
    /// The number by which the `mutant` event names the mutant.
    pub number: usize,
    /// The slot that switches the mutant on.
    pub slot: usize,
    /// The tests that could notice the mutant, fastest first.
    pub witnesses: Vec<PlannedWitness>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PlannedWitness {
    pub file: String,
    pub name: Option<String>,
    /// After this many seconds the test counts as hung.
    pub limit: f64,
}

impl TestPlan {
    pub fn new(request: &Request, settings: &Settings, slots: Slots, variables: Vec<String>) -> Self {
        Self {
            only: only(request.selection()),
            exclude: settings.exclude_tests.clone(),
            trust_configured: settings.trust_configured_selection,
            list_only: matches!(request, Request::Inventory { .. }),
            variables,
            mutants: request.trials().iter().map(|trial| PlannedTrial::new(trial, slots)).collect(),
            follow: false,
            may_retry: false,
        }
    }
}

fn only(selection: Selection) -> Option<BTreeMap<String, Option<BTreeSet<String>>>> {
    let Selection::Files(files) = selection else { return None };
    let names = files.into_iter().map(|(file, chosen)| match chosen {
        FileSelection::Whole => (file, None),
        FileSelection::Named(names) => (file, Some(names)),
    });
    Some(names.collect())
}

impl PlannedTrial {
    fn new(trial: &Trial, slots: Slots) -> Self {
        let witnesses = trial.witnesses.iter().map(|TimedTest { test, limit }| PlannedWitness {
            file: test.file.clone(),
            name: test.name.clone(),
            limit: *limit,
        });
        Self { number: trial.number, slot: slots.switch(trial.number), witnesses: witnesses.collect() }
    }
}

/// `plan/calls.json`: how to record the calls of the watched functions.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallPlan<'a> {
    functions: Vec<PlannedFunction<'a>>,
    /// Inputs that no test gave may be tried.
    tries_nearby: bool,
    /// The names of the variables whose values must not be shown.
    secrets: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlannedFunction<'a> {
    file: &'a str,
    name: &'a str,
    audience: Audience,
    is_changed: bool,
    leads_to_the_change: bool,
    constants: Vec<serde_json::Value>,
}

impl<'a> CallPlan<'a> {
    pub fn new(watched: &'a [Watched], tries_nearby: bool, secrets: &'a [String]) -> Self {
        let planned = |function: &'a Watched| PlannedFunction {
            file: &function.files.candidate,
            name: &function.names.candidate,
            audience: function.audience,
            is_changed: function.change.is_some(),
            leads_to_the_change: function.leads_to_the_change,
            constants: function.constants.iter().filter_map(|json| json.parse().ok()).collect(),
        };
        Self { functions: watched.iter().map(planned).collect(), tries_nearby, secrets }
    }
}
