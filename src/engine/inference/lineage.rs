//! Which test of the candidate did each test of the base become, through renames and moves?

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::model::text::similarity;
use crate::model::{Analysis, Rows, Side, TestBody, TestKey, paths, short_name};

/// A test under another name is the same test if this much of its body is.
const RENAMED: f64 = 0.75;
/// Under the same name in another file or group, this much is enough.
const MOVED: f64 = 0.5;

pub struct Lineage<'a> {
    analysis: &'a Analysis,
    /// By their side and short name.
    bodies: HashMap<(Side, &'a str), Vec<&'a TestBody>>,
    /// This and `predecessors` hold only the tests whose key changed.
    successors: BTreeMap<TestKey, TestKey>,
    predecessors: BTreeMap<TestKey, TestKey>,
}

impl<'a> Lineage<'a> {
    pub fn new(analysis: &'a Analysis, base: &Rows, candidate: &Rows) -> Self {
        let mut bodies: HashMap<_, Vec<_>> = HashMap::new();
        for body in &analysis.bodies {
            bodies.entry((body.side, short_name(&body.name))).or_default().push(body);
        }
        let mut lineage =
            Self { analysis, bodies, successors: BTreeMap::new(), predecessors: BTreeMap::new() };
        let changed: BTreeSet<&str> = analysis.files.iter().flat_map(|file| file.paths()).collect();
        let mut arrived: BTreeSet<&TestKey> =
            candidate.keys().filter(|key| !base.contains_key(key)).collect();
        let mut scored = Vec::new();
        for old in base.keys().filter(|key| !candidate.contains_key(key)) {
            let in_place = old.moved_to(analysis.renamed(&old.file));
            if arrived.remove(&in_place) {
                lineage.link(old, &in_place);
            } else if changed.contains(old.file.as_str()) || lineage.body(Side::Base, old).is_some() {
                scored
                    .extend(arrived.iter().filter_map(|new| Some((lineage.likeness(old, new)?, old, *new))));
            }
        }
        scored.sort_by(|(first, ..), (second, ..)| second.total_cmp(first));
        for (_, old, new) in scored {
            if !lineage.successors.contains_key(old) && arrived.remove(new) {
                lineage.link(old, new);
            }
        }
        lineage
    }

    fn link(&mut self, old: &TestKey, new: &TestKey) {
        self.successors.insert(old.clone(), new.clone());
        self.predecessors.insert(new.clone(), old.clone());
    }

    /// A score that is higher for a better match. `None` if they are not the same test.
    fn likeness(&self, old: &TestKey, new: &TestKey) -> Option<f64> {
        let has_same_name = old.short_name() == new.short_name();
        let name_bonus = f64::from(has_same_name);
        match (self.body(Side::Base, old), self.body(Side::Candidate, new)) {
            (Some(before), Some(after)) => {
                let score = similarity(&before.words, &after.words);
                // A placeholder has nothing to lose, so a test of its name in its file fills it in.
                let is_filled_in = has_same_name && old.file == new.file && before.assertions.is_empty();
                let is_identical = before.hash == after.hash;
                let is_alike = score >= if has_same_name { MOVED } else { RENAMED };
                let is_same =
                    is_identical || is_alike || is_filled_in || keeps_every_assertion(before, after);
                is_same.then_some(score + f64::from(is_identical) + name_bonus)
            }
            // Inherited, generated and derived tests have no function here to compare.
            (None, None) => {
                let stays_in_source =
                    !paths::looks_like_test(&old.file) && self.analysis.renamed(&old.file) == new.file;
                (has_same_name || stays_in_source).then_some(name_bonus)
            }
            _ => None,
        }
    }

    /// The function that a test runs, if it is in a file that was analysed. It may be inherited.
    /// Of two with one name, the later stands.
    pub fn body(&self, side: Side, key: &TestKey) -> Option<&'a TestBody> {
        let namesakes = self.bodies.get(&(side, key.short_name()?))?;
        let in_file = || namesakes.iter().filter(|body| body.file == key.file);
        in_file().rfind(|body| Some(&body.name) == key.name.as_ref()).or(in_file().next()).copied()
    }

    /// The name that a test of the base has on the candidate.
    pub fn after(&self, old: &TestKey) -> TestKey {
        self.successors.get(old).unwrap_or(old).clone()
    }

    /// The name that a test of the candidate had on the base.
    pub fn before(&self, new: &TestKey) -> TestKey {
        if new.is_whole_file() {
            let file = self.analysis.files.iter().find(|file| file.on(Side::Candidate) == Some(&new.file));
            return new.moved_to(file.and_then(|file| file.on(Side::Base)).unwrap_or(&new.file));
        }
        self.predecessors.get(new).unwrap_or(new).clone()
    }

    /// What the id of a finding about a test is made from: its name, and both versions of its code.
    pub fn subject(&self, old: &TestKey) -> String {
        let after = self.body(Side::Candidate, &self.after(old)).map(|body| body.hash);
        if let Some(before) = self.body(Side::Base, old).filter(|body| Some(body.hash) != after) {
            return format!("{old} {} {after:?}", before.hash);
        }
        // What changed is elsewhere: in a fixture, a file of expected values, or the source.
        let files = &self.analysis.files;
        let digests = match files.iter().find(|file| file.on(Side::Base) == Some(&old.file)) {
            Some(own) => own.digest.clone(),
            None => files.iter().map(|file| file.digest.as_str()).collect(),
        };
        format!("{old} {digests}")
    }
}

fn keeps_every_assertion(before: &TestBody, after: &TestBody) -> bool {
    let mut checks = before.assertions.iter().filter(|assertion| assertion.can_fail()).peekable();
    checks.peek().is_some() && checks.all(|check| after.assertions.iter().any(|kept| kept.hash == check.hash))
}
