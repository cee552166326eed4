//! The code that a run leaves without probes, because they break it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Evidence, Probe, Request, RunKind, Side, Site, Span, Statement};

/// Some code bears a probe before a statement, and none inside an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Layer {
    Statements,
    Expressions,
}

/// Sites that get their probes together, or not at all.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Region {
    pub file: String,
    /// `None` stands for the code outside every function.
    pub function: Option<String>,
    pub layer: Layer,
}

/// How well it is known that probes break a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suspicion {
    /// Its probes alone bring the failure back.
    Confirmed,
    /// The failure names it, and went away with its probes and those of others.
    Named,
    /// The search ended before it was cleared.
    Open,
}

/// A region that a run left without probes, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unprobed {
    pub region: Region,
    pub suspicion: Suspicion,
    /// The id of a test that fails under probes. `None` if the command does, with no failing test.
    pub test: Option<String>,
    /// The line that says most about that test's failure.
    pub error: Option<String>,
}

impl Evidence {
    /// The code that a side's latest measuring run left without probes.
    pub fn unprobed(&self, side: Side) -> &[Unprobed] {
        self.request(RunKind::measuring(side)).map_or(&[], Request::reasons)
    }
}

/// Says which region each site of one side is in: that of the nearest statement at or before it.
pub struct RegionMap<'a> {
    /// For each file, line and column at which a statement starts, the function around that statement.
    functions: BTreeMap<(&'a str, u32, u32), Option<&'a str>>,
}

impl<'a> RegionMap<'a> {
    pub fn new(statements: impl IntoIterator<Item = &'a Statement>, side: Side) -> Self {
        let mut functions = BTreeMap::new();
        let mut mark = |file: &'a str, span: Span, statement: &'a Statement| {
            let name = statement.function.as_ref().map(|function| function.name.as_str());
            functions.insert((file, span.line, span.column), name.filter(|name| !name.is_empty()));
        };
        for statement in statements {
            let version = match (side, statement.side()) {
                (Side::Base, Side::Candidate) => statement.before.as_deref(),
                (Side::Candidate, Side::Base) => None,
                _ => Some(statement),
            };
            if let Some(own) = version {
                mark(&own.file, own.span, own);
                if let Some(function) = &own.function {
                    mark(&function.entry.file, function.entry.span, own);
                }
            }
            if side == Side::Base {
                // A kept statement is known on the base only by what had to run there.
                let given = statement.obligations.iter().filter_map(|obligation| obligation.given.as_ref());
                for site in given.flat_map(|given| given.sites()) {
                    mark(&site.file, site.span, statement);
                }
            }
        }
        Self { functions }
    }

    pub fn region_of(&self, site: &Site) -> Region {
        let file = &*site.file;
        let nearest =
            self.functions.range((file, 0, 0)..=(file, site.span.line, site.span.column)).next_back();
        let layer = match site.probe {
            Probe::Load | Probe::Statement => Layer::Statements,
            _ => Layer::Expressions,
        };
        let function = nearest.and_then(|(_, function)| *function).map(str::to_owned);
        Region { file: file.to_owned(), function, layer }
    }

    /// The sites that lie in none of the regions.
    pub fn without(&self, sites: &[Site], regions: &BTreeSet<Region>) -> Vec<Site> {
        sites.iter().filter(|site| !regions.contains(&self.region_of(site))).cloned().collect()
    }
}
