//! Follows each test of the base to the candidate, through renames and moves.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::change::Side;
use crate::evidence::{Outcome, Rows, Run, TestKey};
use crate::obligation::{Analysis, Strength, TestBody};
use crate::text::similarity;

/// A test under another name is the same test if this much of its body is.
const RENAMED: f64 = 0.75;
/// Under the same name in another file or class, this much is enough.
const MOVED: f64 = 0.5;

pub struct Lineage<'a> {
    analysis: &'a Analysis,
    bodies: HashMap<(Side, &'a str), Vec<&'a TestBody>>,
    /// Only for tests whose key changed.
    successors: BTreeMap<TestKey, TestKey>,
    predecessors: BTreeMap<TestKey, TestKey>,
}

pub fn last_part(name: &str) -> &str {
    name.rsplit(['.', '>']).next().unwrap_or(name).trim()
}

impl<'a> Lineage<'a> {
    pub fn new(analysis: &'a Analysis, base: &Rows, candidate: &Rows) -> Self {
        let mut bodies: HashMap<_, Vec<_>> = HashMap::new();
        for body in &analysis.bodies {
            bodies.entry((body.side, last_part(&body.name))).or_default().push(body);
        }
        let mut lineage =
            Self { analysis, bodies, successors: BTreeMap::new(), predecessors: BTreeMap::new() };
        let changed: BTreeSet<&str> = analysis.files.iter().flat_map(|file| file.paths()).collect();
        let gone: Vec<&TestKey> = base.keys().filter(|key| !candidate.contains_key(key)).collect();
        let mut arrived: BTreeSet<&TestKey> =
            candidate.keys().filter(|key| !base.contains_key(key)).collect();
        let mut scored = Vec::new();
        for old in gone {
            let in_place = TestKey { file: analysis.renamed(&old.file).to_owned(), name: old.name.clone() };
            if arrived.remove(&in_place) {
                lineage.link(old, &in_place);
            } else if changed.contains(old.file.as_str()) || lineage.body(Side::Base, old).is_some() {
                scored
                    .extend(arrived.iter().filter_map(|new| Some((lineage.likeness(old, new)?, old, *new))));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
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

    /// `None` if they are not the same test.
    fn likeness(&self, old: &TestKey, new: &TestKey) -> Option<f64> {
        let has_same_name = last_part(&old.name) == last_part(&new.name);
        let Some((before, after)) = self.body(Side::Base, old).zip(self.body(Side::Candidate, new)) else {
            // Inherited and generated tests, and doctests, have no function here to compare.
            let is_bodiless =
                self.body(Side::Base, old).is_none() && self.body(Side::Candidate, new).is_none();
            let is_doctest_of_source =
                !crate::paths::looks_like_test(&old.file) && self.analysis.renamed(&old.file) == new.file;
            return (is_bodiless && (has_same_name || is_doctest_of_source))
                .then_some(f64::from(has_same_name));
        };
        let mut checks = before.assertions.iter().filter(|it| it.strength > Strength::Void).peekable();
        let keeps_all = checks.peek().is_some()
            && checks.all(|it| after.assertions.iter().any(|new| new.hash == it.hash));
        let score = similarity(&before.words, &after.words);
        // A placeholder has nothing to lose, so a test of its name in its file fills it in.
        let is_filled_in = has_same_name && old.file == new.file && before.assertions.is_empty();
        let is_same = before.hash == after.hash
            || keeps_all
            || is_filled_in
            || score >= if has_same_name { MOVED } else { RENAMED };
        is_same.then_some(score + f64::from(before.hash == after.hash) + f64::from(has_same_name))
    }

    /// The function that a test runs, if it is in a file that was analysed. It may be inherited.
    /// Of two with one name, the later stands.
    pub fn body(&self, side: Side, key: &TestKey) -> Option<&'a TestBody> {
        let named = self.bodies.get(&(side, last_part(&key.name)))?;
        let in_file = || named.iter().filter(|body| body.file == key.file);
        in_file().rfind(|body| body.name == key.name).or(in_file().next()).copied()
    }

    pub fn after(&self, old: &TestKey) -> TestKey {
        self.successors.get(old).unwrap_or(old).clone()
    }

    pub fn before(&self, new: &TestKey) -> TestKey {
        let renamed = self
            .analysis
            .files
            .iter()
            .find(|file| new.name.is_empty() && file.new.as_ref() == Some(&new.file));
        match renamed.and_then(|file| file.old.clone()) {
            Some(file) => TestKey { file, name: String::new() },
            None => self.predecessors.get(new).unwrap_or(new).clone(),
        }
    }

    /// What a finding about a test is about: it, and both versions of its code.
    pub fn subject(&self, old: &TestKey) -> String {
        let bodies = [self.body(Side::Base, old), self.body(Side::Candidate, &self.after(old))];
        let file = self.analysis.files.iter().find(|file| file.old.as_ref() == Some(&old.file));
        match bodies {
            [Some(before), after] if after.is_none_or(|it| it.hash != before.hash) => {
                format!("{old} {} {:?}", before.hash, after.map(|it| it.hash))
            }
            // What changed is elsewhere: a fixture, a golden file, the source.
            _ => format!(
                "{old} {}",
                file.map_or_else(
                    || self.analysis.files.iter().map(|it| &*it.digest).collect(),
                    |it| it.digest.clone()
                )
            ),
        }
    }
}

/// The passing tests that the change adds or edits.
pub fn new_or_changed<'a>(analysis: &Analysis, base: &Run, candidate: &'a Run) -> BTreeSet<&'a TestKey> {
    let (old_rows, new_rows) = (base.rows(), candidate.rows());
    let lineage = Lineage::new(analysis, &old_rows, &new_rows);
    let is_fresh = |key: &&TestKey| {
        let old = lineage.before(key);
        let hash = |side, key| lineage.body(side, key).map(|body| body.hash);
        old_rows.get(&old) < new_rows.get(key) || hash(Side::Base, &old) != hash(Side::Candidate, key)
    };
    let passing = candidate.tests.iter().filter(|test| test.outcome == Outcome::Passed && !test.is_doctest);
    passing.map(|test| &test.key).collect::<BTreeSet<_>>().into_iter().filter(is_fresh).collect()
}
