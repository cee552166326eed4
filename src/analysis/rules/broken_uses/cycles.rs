//! Finds import cycles that fail in a fresh process, by playing through what each module does as it loads.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::{Certainty, Misuse};
use crate::model::{BrokenUse, Change, Side, Span, UseFault};

/// One thing that a module is sure to do as it loads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// It loads a file of the project, unless that has begun to load already.
    Load { file: String },
    /// It needs the value that a name has in another file.
    Take { file: String, name: String, span: Span },
    /// It gives one of its own names a value.
    Define { name: String },
}

/// What a frontend knows of how modules load.
pub trait Loading {
    /// A file's steps, in order. A file that is missing or does not parse has none.
    fn steps(&self, side: Side, file: &str) -> Vec<Step>;

    /// The files that load when a fresh process imports this one: those that the language loads first, then it.
    fn way_in(&self, _side: Side, file: &str) -> Vec<String> {
        vec![file.to_owned()]
    }
}

/// The uses that fail for some module that is imported first, where importing it first worked on the base.
pub fn misuses(change: &Change, loading: &dyn Loading) -> Vec<Misuse> {
    let mut base = Modules::new(Side::Base, loading);
    let mut candidate = Modules::new(Side::Candidate, loading);
    let mut firsts = BTreeSet::new();
    for file in &change.files {
        let Some(version) = file.on(Side::Candidate) else { continue };
        let before = file.on(Side::Base).map(|version| base.steps(&version.path));
        if may_load_differently(before.as_deref(), &candidate.steps(&version.path)) {
            firsts.extend(candidate.cycle_through(&version.path));
        }
    }
    let mut found: Vec<Misuse> = Vec::new();
    for first in &firsts {
        let Some(misuse) = candidate.import(first) else { continue };
        let is_known = found.iter().any(|known| known.file == misuse.file && known.span == misuse.span);
        let change = change.files.iter().find(|file| file.path() == first);
        let first_on_base =
            change.and_then(|file| file.on(Side::Base)).map_or(first, |version| &version.path);
        if !is_known && base.import(first_on_base).is_none() {
            found.push(misuse);
        }
    }
    found
}

/// Only what a module does up to its last use of another module can matter to a cycle.
fn may_load_differently(before: Option<&[Step]>, after: &[Step]) -> bool {
    fn opening(steps: &[Step]) -> Vec<(Option<&str>, Option<&str>)> {
        let last = steps.iter().rposition(|step| !matches!(step, Step::Define { .. }));
        let steps = steps.iter().take(last.map_or(0, |last| last + 1));
        steps
            .map(|step| match step {
                Step::Load { file } => (Some(file.as_str()), None),
                Step::Take { file, name, .. } => (Some(file.as_str()), Some(name.as_str())),
                Step::Define { name } => (None, Some(name.as_str())),
            })
            .collect()
    }
    let after = opening(after);
    !after.is_empty() && before.is_none_or(|before| opening(before) != after)
}

/// One side's modules, each read once.
struct Modules<'a> {
    side: Side,
    loading: &'a dyn Loading,
    read: HashMap<String, Rc<[Step]>>,
}

/// For each module that has begun to load, the names that it is yet to define.
type Pending = HashMap<String, BTreeSet<String>>;

impl<'a> Modules<'a> {
    fn new(side: Side, loading: &'a dyn Loading) -> Self {
        Self { side, loading, read: HashMap::new() }
    }

    fn steps(&mut self, file: &str) -> Rc<[Step]> {
        let steps = self.read.entry(file.to_owned());
        steps.or_insert_with(|| self.loading.steps(self.side, file).into()).clone()
    }

    /// The files that a file loads and that load it, at any remove.
    fn cycle_through(&mut self, file: &str) -> BTreeSet<String> {
        let mut importers: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![file.to_owned()];
        while let Some(importer) = waiting.pop() {
            if !seen.insert(importer.clone()) {
                continue;
            }
            for step in self.steps(&importer).iter() {
                if let Step::Load { file: loaded } = step {
                    importers.entry(loaded.clone()).or_default().push(importer.clone());
                    waiting.push(loaded.clone());
                }
            }
        }
        let mut cycle = BTreeSet::new();
        let mut waiting = Vec::from_iter(importers.remove(file).into_iter().flatten());
        while let Some(member) = waiting.pop() {
            waiting.extend(importers.remove(&member).into_iter().flatten());
            cycle.insert(member);
        }
        cycle
    }

    /// The use that fails when a fresh process imports `first`, if one does.
    fn import(&mut self, first: &str) -> Option<Misuse> {
        let mut pending = Pending::new();
        self.loading.way_in(self.side, first).iter().find_map(|file| self.load(file, first, &mut pending))
    }

    fn load(&mut self, module: &str, first: &str, pending: &mut Pending) -> Option<Misuse> {
        if pending.contains_key(module) {
            return None;
        }
        let steps = self.steps(module);
        let defined = steps.iter().filter_map(|step| match step {
            Step::Define { name } => Some(name.clone()),
            _ => None,
        });
        pending.insert(module.to_owned(), defined.collect());
        steps.iter().find_map(|step| match step {
            Step::Load { file } => self.load(file, first, pending),
            Step::Define { name } => {
                pending.get_mut(module)?.remove(name);
                None
            }
            Step::Take { file, name, span } => pending.get(file)?.contains(name).then(|| {
                let fault = UseFault::HalfLoaded { module: file.clone(), first: first.to_owned() };
                let broken = BrokenUse { name: name.clone(), fault };
                Misuse { file: module.to_owned(), span: *span, broken, certainty: Certainty::Certain }
            }),
        })
    }
}
