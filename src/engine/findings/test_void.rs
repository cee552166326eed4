//! `test-void`: an added test never counts, or is a statement's only witness and does not look at the result.

use std::collections::{BTreeMap, BTreeSet};

use super::shared::first_of;
use crate::engine::Case;
use crate::engine::inference::proofs::Proof;
use crate::engine::inference::scope;
use crate::engine::inference::suites::Suites;
use crate::model::text::quote;
use crate::model::{
    Assertion, Blindness, Code, Finding, Outcome, Role, Side, Status, Switch, Test, TestBody, TestKey,
    WrittenTest, paths, short_name,
};

pub const EXAMPLE: &str = "A change claims to fix `refund`, and adds a test of the fix that is marked as expected \
    to fail. The suite is green, and the fix does not work. Take the mark off, and mend the code until the test \
    passes.";

/// Why a test never counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Idleness {
    Shadowed,
    NotCollected,
    Skipped,
    ExpectedToFail,
    /// The test was there before, and the change gives it a parameter row that never counts.
    RowSwitchedOff,
}

/// A test of the candidate, with what its text says.
#[derive(Clone, Copy)]
struct Written<'a> {
    body: &'a TestBody,
    facts: &'a WrittenTest,
}

/// The tests that the change writes, beside what the runs made of them.
struct Added<'a> {
    case: &'a Case<'a>,
    suites: &'a Suites<'a>,
    written: Vec<Written<'a>>,
}

pub fn check(case: &Case, suites: &Suites, proofs: &[Proof]) -> Vec<Finding> {
    let old_hashes: BTreeSet<u64> = case.analysis.bodies_on(Side::Base).map(|body| body.hash).collect();
    let written = case.roles.test_code.written.iter().filter_map(|&facts| {
        let mut bodies = case.analysis.bodies_on(Side::Candidate);
        let body = bodies.find(|body| body.line == facts.line && body.key() == facts.key)?;
        (!old_hashes.contains(&body.hash)).then_some(Written { body, facts })
    });
    let added = Added { case, suites, written: written.collect() };
    [added.idle_tests(), added.blind_witnesses(proofs)].concat()
}

impl<'a> Added<'a> {
    fn is_new(&self, key: &TestKey) -> bool {
        let before = self.suites.lineage.before(key);
        let was_written = self.case.analysis.bodies_on(Side::Base).any(|body| {
            body.name == key.name.as_deref().unwrap_or(&body.name)
                && self.case.analysis.renamed(&body.file) == key.file
        });
        !was_written && !self.suites.tests.base.contains_key(&before)
    }

    fn idle_tests(&self) -> Vec<Finding> {
        let mut groups: BTreeMap<(&str, Idleness), Vec<&TestBody>> = BTreeMap::new();
        for &test in &self.written {
            if let Some(idleness) = self.idleness(test) {
                groups.entry((&test.body.file, idleness)).or_default().push(test.body);
            }
        }
        let finding = |((_, idleness), bodies): ((&str, Idleness), Vec<&TestBody>)| {
            let (predicate, hint) = wording(idleness);
            self.finding(&bodies, predicate).with_hint(hint)
        };
        groups.into_iter().map(finding).collect()
    }

    fn idleness(&self, test: Written) -> Option<Idleness> {
        let (key, results) = (&test.facts.key, &self.suites.results);
        let rows = results.candidate.rows(key);
        if test.facts.switch != Switch::Conditional && self.is_shadowed(test) {
            return Some(Idleness::Shadowed);
        }
        let is_off = test.facts.switch == Switch::Off;
        if !self.is_new(key) {
            let before = self.suites.lineage.before(key);
            let gains_a_row = results.candidate.disabled_rows(key) > results.base.disabled_rows(&before)
                && results.base.has(&before)
                && !self.suites.losses.contains_key(&before);
            return (is_off && gains_a_row).then_some(Idleness::RowSwitchedOff);
        }
        let disabled = rows.iter().find(|row| row.outcome.is_disabled());
        match disabled {
            Some(_) if !is_off => None,
            Some(_) if results.candidate.disabled_rows(key) < rows.len() => Some(Idleness::RowSwitchedOff),
            Some(row) if row.outcome == Outcome::Skipped => Some(Idleness::Skipped),
            Some(_) => Some(Idleness::ExpectedToFail),
            None if !rows.is_empty() || !self.never_asserted(test.body) => None,
            None if is_off && self.case.roles.yields_tests(&key.file) => Some(Idleness::Skipped),
            None => (test.facts.switch == Switch::On && self.is_uncollected(key))
                .then_some(Idleness::NotCollected),
        }
    }

    /// Whether the test has assertions, and none of them ran.
    fn never_asserted(&self, body: &TestBody) -> bool {
        let has_run = |assertion: &Assertion| self.suites.runs.candidate.ran(&assertion.site);
        body.assertions.iter().any(Assertion::can_fail) && !body.assertions.iter().any(has_run)
    }

    fn is_shadowed(&self, test: Written) -> bool {
        let key = &test.facts.key;
        let namesakes = |side| self.case.analysis.bodies_on(side).filter(|body| body.key() == *key);
        // Some runners run every test of one name, and then each has a result.
        let rows = self.suites.results.candidate.rows(key);
        namesakes(Side::Candidate).count() > namesakes(Side::Base).count()
            && namesakes(Side::Candidate).any(|namesake| namesake.line > test.body.line)
            && !rows.is_empty()
            && rows.iter().all(|row| row.has_passed())
            && self.never_asserted(test.body)
    }

    fn is_uncollected(&self, key: &TestKey) -> bool {
        let (case, suites) = (self.case, self.suites);
        let is_written = |key: &TestKey| case.roles.test_code.written.iter().any(|test| test.key == *key);
        let is_listed = suites.tests.candidate.keys().any(|listed| {
            let may_inherit_it = listed.file == key.file || !case.roles.yields_tests(&key.file);
            listed == key
                || (may_inherit_it && listed.short_name() == key.short_name() && !is_written(listed))
        });
        // A result under a name that the text does not spell out, such as the file's own, may be this test's.
        let mut results = suites.runs.candidate.tests.iter().filter(|test| test.key.file == key.file);
        let may_have_a_result = results.any(|test| !test.has_passed() && !is_written(&test.key));
        let may_be_left_out = self.left_out(Side::Candidate) > self.left_out(Side::Base);
        !is_listed
            && !may_have_a_result
            && !may_be_left_out
            && !case.options.affected
            && suites.results.candidate.load_failure(key).is_none()
            && (case.roles.yields_tests(&key.file) || self.is_new_beside_tests(&key.file))
    }

    /// How many tests the project's committed settings keep out of a side's suite.
    fn left_out(&self, side: Side) -> Option<usize> {
        let runs = [self.suites.runs[side]].into_iter().chain(scope::inventory(self.case, side));
        runs.flat_map(|run| &run.listings).map(|listing| listing.left_out).filter(|&count| count > 0).max()
    }

    /// A file elsewhere, or one that was not collected before either, is outside the suite on purpose.
    fn is_new_beside_tests(&self, path: &str) -> bool {
        let is_new = self.case.analysis.changed_file(path).is_some_and(|file| file.old.is_none());
        let mut listed = self.suites.tests.candidate.keys();
        is_new
            && self.case.roles.of(path) == Role::Test
            && listed.any(|key| paths::parent(&key.file) == paths::parent(path))
    }

    /// One finding for each set of blind tests that are all the witnesses of a statement.
    fn blind_witnesses(&self, proofs: &[Proof]) -> Vec<Finding> {
        let blind: BTreeMap<&TestKey, Written> = (self.written.iter())
            .filter(|test| self.is_blind(test.facts) && self.is_new(&test.facts.key))
            .map(|&test| (&test.facts.key, test))
            .collect();
        let mut groups: BTreeMap<BTreeSet<&TestKey>, &Proof> = BTreeMap::new();
        for proof in proofs.iter().filter(|proof| self.has_a_result_to_check(proof)) {
            let blind_key = |test: &&Test| blind.get_key_value(&test.key).map(|(key, _)| *key);
            let witnesses: Option<BTreeSet<&TestKey>> = proof.witnesses.iter().map(blind_key).collect();
            if let Some(witnesses) = witnesses.filter(|witnesses| !witnesses.is_empty()) {
                groups.entry(witnesses).or_insert(proof);
            }
        }
        // Mending one of the tests of a smaller set cures the sets that hold it too.
        let is_least =
            |keys: &BTreeSet<&TestKey>| groups.keys().all(|other| other == keys || !other.is_subset(keys));
        let finding = |(keys, proof): (&BTreeSet<&TestKey>, &&Proof)| {
            self.blind_finding(&Vec::from_iter(keys.iter().map(|key| blind[key])), proof)
        };
        groups.iter().filter(|(keys, _)| is_least(keys)).map(finding).collect()
    }

    /// A call of anything but the changed source may be that of a helper which asserts.
    fn is_blind(&self, test: &WrittenTest) -> bool {
        let returning = || self.case.roles.test_code.returning.values().copied().flatten();
        let is_source = |callee: &String| returning().any(|function| short_name(function) == callee);
        test.blindness.is_some() && test.callees.iter().all(is_source)
    }

    /// Whether a changed statement passes for proven, in a function that returns a value.
    fn has_a_result_to_check(&self, proof: &Proof) -> bool {
        let statement = proof.statement;
        let returning = self.case.roles.test_code.returning.get(statement.file.as_str());
        let returns = statement
            .function
            .as_ref()
            .zip(returning)
            .is_some_and(|(function, names)| names.contains(&function.name));
        returns && statement.status == Status::Changed && proof.codes().is_empty()
    }

    fn blind_finding(&self, tests: &[Written], proof: &Proof) -> Finding {
        let statement = proof.statement;
        let predicate = match tests[0].facts.blindness {
            Some(Blindness::ComparesWithItself) => "only compares a result with itself",
            Some(Blindness::IgnoresResult) | None => "has no assertion on a result that can fail",
        };
        let bodies = Vec::from_iter(tests.iter().map(|test| test.body));
        let mut finding = self.finding(&bodies, predicate).also_about([statement.digest.clone()]);
        finding.message +=
            &format!(" No other passing test executes {}:{}.", statement.file, statement.span.line);
        let function =
            statement.function.as_ref().map_or("the code".to_owned(), |function| quote(&function.name));
        finding
            .with_hint(format!("Assert what {function} returns, against a value that the test spells out."))
    }

    fn finding(&self, bodies: &[&TestBody], predicate: &str) -> Finding {
        let first = bodies[0];
        let message = format!("{} {predicate}.", first_of(&first.key().to_string(), bodies.len()));
        let subject = bodies.iter().map(|body| format!("{} {}", body.key(), body.hash));
        let in_first_file = bodies.iter().filter(|body| body.file == first.file);
        self.case
            .finding(Code::TestVoid, subject, message)
            .at(&first.file, in_first_file.map(|body| body.line))
            .with_tests(bodies.iter().map(|body| body.key().to_string()))
    }
}

/// What is said of the test, and the hint.
fn wording(idleness: Idleness) -> (&'static str, &'static str) {
    match idleness {
        Idleness::Shadowed => (
            "never runs, because a later test in its file has the same name",
            "Give each test a name of its own.",
        ),
        Idleness::NotCollected => (
            "is added, but the runner does not collect it",
            "Name the test, its group and its file as the runner expects, and give no two groups one name.",
        ),
        Idleness::Skipped => (
            "is added, but always skipped",
            "Let the test run, or skip it only on a real condition, or leave it out.",
        ),
        Idleness::ExpectedToFail => (
            "is added, but marked as expected to fail",
            "Take the mark off and mend the code until the test passes, or leave the test out.",
        ),
        Idleness::RowSwitchedOff => (
            "has a new parameter row that is always skipped or expected to fail",
            "Take the mark off and mend the code until the row passes, or leave the row out.",
        ),
    }
}
