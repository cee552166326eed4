//! Makes the probes that tell a statement which completed from one which crashed.
//!
//! A declaration cannot be put into a `try` of its own, so a whole function body or `try` block gets one. A
//! variable there holds the slots of the statement under way, and the runtime marks them as control leaves.

use std::collections::{BTreeMap, BTreeSet};

use oxc_span::Span;

use super::{Filled, Insertion, Layer, Spot};
use crate::lang::js::frontend::module::Module;
use crate::lang::js::frontend::source::is_typescript;
use crate::model::{Probe, Site};

/// The variable that holds the slots of the statement under way.
const CURRENT: &str = "__cov_verdiff_current";

/// The code that one `try` is put around. No handler of the project's stands between it and its statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Region {
    Statements(Span),
    /// All that follows the arrow of a function without braces.
    Value(Span),
}

/// Where it shows that a statement has done its own work.
#[derive(Clone, Copy, Debug)]
pub enum Ending {
    /// Control gets past it.
    After,
    /// Control leaves the region with no error.
    Leaves,
    /// The error at this range has been made.
    Thrown(Span),
    /// The condition at this range has gone either way.
    Tested(Span),
    /// Control enters the loop's body, or gets past the loop.
    Loop { body: Span },
}

#[derive(Clone, Copy, Debug)]
pub struct Watch {
    pub region: Region,
    /// The range of the statement.
    pub range: Span,
    /// Where another statement can be put before it.
    pub spot: Spot,
    pub ending: Ending,
}

impl Region {
    pub fn range(self) -> Span {
        match self {
            Self::Statements(range) | Self::Value(range) => range,
        }
    }

    fn insertion(self) -> Insertion {
        let insertion = match self {
            Self::Statements(range) => Insertion::around(range, ";DECLARE;try{", "}HANDLE"),
            Self::Value(range) => Insertion::around(range, "{DECLARE;try{return(", ")}HANDLE}"),
        };
        Insertion { layer: Layer::Block, ..insertion }
    }
}

impl Watch {
    fn insertions(self) -> Vec<Insertion> {
        let mut insertions = match self.region {
            Region::Statements(_) => self.spot.insert(";BEGIN;"),
            Region::Value(_) => vec![Insertion::around(self.range, "(BEGIN,", ")")],
        };
        let after = Insertion { layer: Layer::Statement, ..Insertion::around(self.range, "", ";HIT;") };
        match self.ending {
            Ending::After => insertions.push(after),
            Ending::Leaves => {}
            Ending::Thrown(error) => insertions.push(Insertion::around(error, " [(", "),HIT][0]")),
            Ending::Tested(test) => {
                insertions.extend([Insertion::of(Probe::IfTrue, test), Insertion::of(Probe::IfFalse, test)]);
            }
            Ending::Loop { body } => {
                insertions.extend(Spot::Bare(body).probe());
                insertions.push(after);
            }
        }
        insertions
    }
}

/// The slots of one statement and of its parts.
#[derive(Default)]
struct Slots {
    completed: Vec<usize>,
    crashed: Vec<usize>,
}

/// Makes the insertions for the sites of these two probes. `map` is the code that gives the map of hits.
pub(super) fn insertions(module: &Module, sites: &[(usize, &Site)], map: &str) -> Vec<Filled> {
    let mut statements: BTreeMap<Span, (Watch, Slots)> = BTreeMap::new();
    for &(slot, site) in
        sites.iter().filter(|(_, site)| matches!(site.probe, Probe::Completed | Probe::Crashed))
    {
        if let Some(&watch) = module.watches.get(&site.span) {
            let (_, slots) = statements.entry(watch.range).or_insert((watch, Slots::default()));
            if site.probe == Probe::Completed { &mut slots.completed } else { &mut slots.crashed }.push(slot);
        }
    }
    let regions: BTreeSet<Region> = statements.values().map(|(watch, _)| watch.region).collect();
    let mut all = Vec::from_iter(regions.into_iter().map(|region| around(region, &module.outline.file)));
    for (watch, Slots { completed, crashed }) in statements.into_values() {
        let marks: Vec<String> = completed.iter().map(|slot| format!("{map}[{slot}]=")).collect();
        let words = vec![
            ("HIT", format!("{}1", marks.concat())),
            ("BEGIN", format!("{CURRENT}={{completed:{completed:?},crashed:{crashed:?}}}")),
        ];
        all.extend(
            watch.insertions().into_iter().map(|insertion| Filled { insertion, words: words.clone() }),
        );
    }
    all
}

fn around(region: Region, path: &str) -> Filled {
    let settle = format!("({}.__verdiff_settle__||Boolean)", super::global(path));
    let annotation = if is_typescript(path) { ":any" } else { "" };
    let error = format!("{CURRENT}_error");
    let handle = format!(
        "catch({error}){{{settle}({CURRENT},{error});{CURRENT}=null;throw {error}}}finally{{{settle}({CURRENT})}}"
    );
    let words = vec![("DECLARE", format!("let {CURRENT}{annotation}")), ("HANDLE", handle)];
    Filled { insertion: region.insertion(), words }
}
