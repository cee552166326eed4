//! Which assertions of the base's tests are gone, looser, guarded or no longer executed?

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::iter::repeat_n;
use std::ptr;

use super::suites::Suites;
use crate::engine::Case;
use crate::model::text::quote;
use crate::model::{
    Assertion, BodyKind, PerSide, Role, RunKind, Side, Strength, TestBody, TestKey, short_name,
};

/// The functions among the changed tests, on both sides.
pub struct Comparison<'a> {
    case: &'a Case<'a>,
    suites: &'a Suites<'a>,
    /// Of two functions with one name, the later stands.
    bodies: PerSide<BTreeMap<TestKey, &'a TestBody>>,
    /// Each function that both sides have.
    pairs: Vec<PerSide<&'a TestBody>>,
    /// The hash of each assertion that the change adds anywhere, and whether it executes. It may have moved there.
    arrivals: HashMap<u64, bool>,
    /// The functions that the change adds and that are no tests.
    new_helpers: Vec<&'a TestBody>,
    /// The functions that assert less, by their keys on the base.
    pub weakened: BTreeMap<TestKey, Weakened<'a>>,
}

pub struct Weakened<'a> {
    pub pair: PerSide<&'a TestBody>,
    /// There is at least one.
    pub complaints: Vec<Complaint>,
}

/// One way in which a test asserts less, at a line of the candidate.
pub struct Complaint {
    pub line: u32,
    pub text: String,
    doubt: Doubt,
}

/// What could show a complaint to be wrong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// Another test may make the check now, in other words.
    MayHaveMoved,
    /// The assertion of an unchanged test may run in one run and not in the next.
    MayBeChance,
    Certain,
}

/// What is in `these` and has no twin in `those`.
fn unmatched<'a>(these: &'a [Assertion], those: &[Assertion]) -> Vec<&'a Assertion> {
    let mut twins: Vec<u64> = those.iter().map(|assertion| assertion.hash).collect();
    let has_no_twin = |assertion: &&Assertion| {
        let twin = twins.iter().position(|&hash| hash == assertion.hash);
        twin.map(|place| twins.swap_remove(place)).is_none()
    };
    these.iter().filter(has_no_twin).collect()
}

fn is_as_strict(new: &Assertion, old: &Assertion) -> bool {
    new.strength >= old.strength && !lets_more_through(new, old)
}

fn lets_more_through(new: &Assertion, old: &Assertion) -> bool {
    new.slack.zip(old.slack).is_some_and(|(new, old)| new > old)
        || new.rows.zip(old.rows).is_some_and(|(new, old)| new < old)
}

fn calls(code: &str, function: &TestBody) -> bool {
    code.contains(&format!("{}(", short_name(&function.name)))
}

impl<'a> Comparison<'a> {
    pub fn new(case: &'a Case<'a>, suites: &'a Suites<'a>) -> Self {
        let bodies: PerSide<BTreeMap<_, _>> =
            PerSide::from_fn(|side| case.analysis.bodies_on(side).map(|body| (body.key(), body)).collect());
        let pair = |(key, base): (&TestKey, &&'a TestBody)| {
            let in_place = bodies.candidate.get(&key.moved_to(case.analysis.renamed(&key.file)));
            let candidate = in_place.or_else(|| bodies.candidate.get(&suites.lineage.after(key)))?;
            Some(PerSide { base: *base, candidate: *candidate })
        };
        let pairs: Vec<PerSide<&TestBody>> = bodies.base.iter().filter_map(pair).collect();
        let predecessors: BTreeMap<TestKey, &TestBody> =
            pairs.iter().map(|pair| (pair.candidate.key(), pair.base)).collect();
        let (mut arrivals, mut new_helpers) = (HashMap::new(), Vec::new());
        for (key, &body) in &bodies.candidate {
            let before = predecessors.get(key).map_or(&[][..], |old| &old.assertions);
            for added in unmatched(&body.assertions, before) {
                *arrivals.entry(added.hash).or_default() |= suites.runs.candidate.is_witnessed(&added.site);
            }
            if !predecessors.contains_key(key) && !suites.tests.candidate.contains_key(key) {
                new_helpers.push(body);
            }
        }
        let mut comparison =
            Self { case, suites, bodies, pairs, arrivals, new_helpers, weakened: BTreeMap::new() };
        let watched = comparison.pairs.iter().filter(|pair| comparison.belongs_to_tests(pair.base));
        comparison.weakened =
            watched.filter_map(|pair| Some((pair.base.key(), comparison.weigh(*pair)?))).collect();
        comparison
    }

    /// `None` if there is no complaint about this function of the base.
    pub fn doubt(&self, key: &TestKey) -> Option<Doubt> {
        self.weakened.get(key)?.complaints.iter().map(|complaint| complaint.doubt).max()
    }

    pub fn may_be_silent_by_chance(&self) -> bool {
        self.weakened.keys().any(|key| self.doubt(key) == Some(Doubt::MayBeChance))
    }

    /// Whether the tests make as many checks as they did, of each strength or a greater one.
    pub fn keeps_its_checks(&self) -> bool {
        let strengths = [Strength::Weak, Strength::Partial, Strength::Exact];
        strengths
            .into_iter()
            .all(|least| self.checks(Side::Candidate, least) >= self.checks(Side::Base, least))
    }

    /// Counts the assertions that execute, each as often as rows, tables and calls repeat it.
    fn checks(&self, side: Side, least: Strength) -> usize {
        let bodies = &self.bodies[side];
        let executes = |assertion: &&Assertion| self.suites.runs[side].is_witnessed(&assertion.site);
        let is_asserting_helper = |body: &&TestBody| {
            body.kind == BodyKind::Helper && body.assertions.iter().any(Assertion::can_fail)
        };
        let helpers: Vec<&TestBody> = bodies.values().copied().filter(is_asserting_helper).collect();
        let is_counted = |assertion: &&Assertion| assertion.strength >= least;
        let own = |body: &TestBody| -> usize {
            let counted = body.assertions.iter().filter(executes).filter(is_counted);
            counted.map(|assertion| assertion.rows.unwrap_or(1)).sum()
        };
        let is_called = |helper: &TestBody| {
            bodies.values().flat_map(|body| &body.assertions).any(|call| calls(&call.text, helper))
        };
        let mut checks = helpers.iter().filter(|helper| !is_called(helper)).map(|helper| own(helper)).sum();
        for (key, body) in bodies.iter().filter(|(_, body)| body.kind == BodyKind::Test) {
            // Where each row has a title of its own, the rows are those that execute the assertion.
            let rows = |assertion: &Assertion| match self.suites.results[side].passed_rows(key) {
                0 => self.suites.runs[side].witnesses(&assertion.site).count(),
                rows => rows,
            };
            for assertion in body.assertions.iter().filter(executes) {
                let helper = helpers.iter().find(|helper| calls(&assertion.text, helper));
                let each_time = helper.map_or(usize::from(is_counted(&assertion)), |helper| own(helper));
                checks += each_time * assertion.rows.unwrap_or(1) * rows(assertion);
            }
        }
        checks
    }

    fn belongs_to_tests(&self, old: &TestBody) -> bool {
        let has_examples_that_run =
            || self.suites.runs.base.tests.iter().any(|test| test.key.file == old.file);
        self.suites.tests.base.contains_key(&old.key())
            || self.case.roles.of(&old.file) == Role::Test
            || (old.kind == BodyKind::Examples && has_examples_that_run())
    }

    fn executes(&self, new: &Assertion) -> bool {
        let mut runs = self.case.evidence.all(RunKind::Repeat).chain([self.suites.runs.candidate]);
        runs.any(|run| run.is_witnessed(&new.site))
    }

    /// Whether the old assertion executed, in a function whose new version had the same chance to.
    fn executed(&self, old: &Assertion, pair: PerSide<&TestBody>) -> bool {
        let rows = self.suites.results.candidate.rows(&pair.candidate.key());
        let had_its_chance = if rows.is_empty() {
            // A helper may be idle only because a test that called it is lost, or was not asked for.
            let is_helper = !self.suites.tests.base.contains_key(&pair.base.key());
            let every_test_ran = self.suites.losses.is_empty() && !self.case.options.affected;
            is_helper && every_test_ran && self.suites.runs.candidate.is_green()
        } else {
            rows.iter().all(|row| !row.outcome.is_failure()) && rows.iter().any(|row| row.has_passed())
        };
        // A repeat that was not green says nothing by its silence.
        let repeats = self.case.evidence.all(RunKind::BaseRepeat).filter(|repeat| repeat.is_green());
        had_its_chance && repeats.chain([self.suites.runs.base]).all(|run| run.is_witnessed(&old.site))
    }

    fn weigh(&self, pair: PerSide<&'a TestBody>) -> Option<Weakened<'a>> {
        let mut complaints = self.lost_assertions(pair);
        complaints.extend(self.bypassed_assertions(pair));
        if complaints.is_empty() {
            complaints.extend(self.new_guard(pair));
        }
        (!complaints.is_empty()).then_some(Weakened { pair, complaints })
    }

    /// An old assertion that still executes, but stands behind more conditions than it did.
    fn new_guard(&self, pair: PerSide<&TestBody>) -> Option<Complaint> {
        let edits = &self.case.analysis.test_edits;
        let mut checks = pair.base.assertions.iter().filter(|old| old.can_fail() && self.executed(old, pair));
        checks.find_map(|old| {
            let before = edits.guards_of(Side::Base, &old.site);
            let twins = pair.candidate.assertions.iter().filter(|new| new.hash == old.hash);
            let now = twins.map(|twin| edits.guards_of(Side::Candidate, &twin.site)).min_by_key(Vec::len)?;
            let guard = now.iter().find(|guard| before.iter().all(|known| known.text != guard.text))?;
            let text = format!("whether {} counts now depends on {}", quote(&old.text), quote(&guard.text));
            (now.len() > before.len()).then_some(Complaint { line: guard.line, text, doubt: Doubt::Certain })
        })
    }

    /// The old assertions that are gone, and for which nothing as strict was added.
    fn lost_assertions(&self, pair: PerSide<&'a TestBody>) -> Vec<Complaint> {
        let added = unmatched(&pair.candidate.assertions, &pair.base.assertions);
        let mut substitutes = self.substitutes(pair, &added);
        let mut lost = unmatched(&pair.base.assertions, &pair.candidate.assertions);
        let has_moved = |old: &Assertion| {
            self.arrivals.get(&old.hash).is_some_and(|&executes| executes || !self.executed(old, pair))
        };
        lost.retain(|old| old.can_fail() && !has_moved(old));
        lost.sort_by_key(|old| Reverse(old.strength));

        let mut complaints = Vec::new();
        for old in lost {
            let replaces = |new: &&Assertion| {
                is_as_strict(new, old) && (self.executes(new) || !self.executed(old, pair))
            };
            if let Some(place) = substitutes.iter().position(replaces) {
                substitutes.remove(place);
                continue;
            }
            let nearest =
                substitutes.pop().or_else(|| added.iter().copied().find(|new| new.text == old.text));
            complaints.push(match nearest {
                Some(new) => {
                    let is_certain = !new.can_fail() || lets_more_through(new, old);
                    let doubt = if is_certain { Doubt::Certain } else { Doubt::MayHaveMoved };
                    Complaint { line: new.site.span.line, text: shortfall(new, old), doubt }
                }
                None => Complaint {
                    line: pair.candidate.line,
                    text: format!("{} is gone", quote(&old.text)),
                    doubt: Doubt::MayHaveMoved,
                },
            });
        }
        complaints
    }

    /// The added assertions that could stand for lost ones, the weakest first.
    fn substitutes(&self, pair: PerSide<&TestBody>, added: &[&'a Assertion]) -> Vec<&'a Assertion> {
        // One assertion over more parameter rows stands for as many.
        let rows =
            PerSide::from_fn(|side| self.suites.tests[side].get(&pair[side].key()).map_or(1, |&rows| rows));
        let times = rows.candidate.div_ceil(rows.base.max(1));
        let checks = added.iter().filter(|new| new.can_fail());
        let mut substitutes: Vec<&Assertion> =
            checks.flat_map(|new| repeat_n(*new, times.min(pair.base.assertions.len()))).collect();
        // The call of a new helper stands for the helper's assertions.
        for helper in
            self.new_helpers.iter().filter(|helper| helper.assertions.iter().any(Assertion::can_fail))
        {
            for call in added.iter().filter(|new| calls(&new.text, helper)) {
                substitutes.retain(|new| !ptr::eq(*new, *call));
                if self.executes(call) {
                    substitutes
                        .extend(repeat_n(&helper.assertions, times).flatten().filter(|new| new.can_fail()));
                }
            }
        }
        substitutes.sort_by_key(|new| new.strength);
        substitutes
    }

    /// The old assertions that are still written, and that control no longer reaches.
    fn bypassed_assertions(&self, pair: PerSide<&TestBody>) -> Vec<Complaint> {
        let is_unchanged = self.case.analysis.changed_file(&pair.candidate.file).is_none();
        let doubt = if is_unchanged { Doubt::MayBeChance } else { Doubt::Certain };
        let complaint = |old: &Assertion| {
            let mut twins = pair.candidate.assertions.iter().filter(|new| new.hash == old.hash).peekable();
            let line = twins.peek()?.site.span.line;
            let text = format!("{} no longer executes", quote(&old.text));
            twins.all(|twin| !self.executes(twin)).then_some(Complaint { line, text, doubt })
        };
        let executed = pair.base.assertions.iter().filter(|old| old.can_fail() && self.executed(old, pair));
        executed.filter_map(complaint).collect()
    }

    /// Nothing calls a fixture by name, so no test shows the loss of one that asserted.
    pub fn lost_fixtures(&self) -> impl Iterator<Item = (&'a TestBody, &'a Assertion)> {
        self.bodies.base.values().filter_map(|old| Some((*old, self.lost_with_fixture(old)?)))
    }

    fn lost_with_fixture(&self, old: &'a TestBody) -> Option<&'a Assertion> {
        let is_lost = |assertion: &&Assertion| {
            assertion.can_fail()
                && !self.arrivals.contains_key(&assertion.hash)
                && self.suites.runs.base.is_witnessed(&assertion.site)
        };
        let lost = old.assertions.iter().find(is_lost)?;
        if self.pairs.iter().any(|pair| ptr::eq(pair.base, old)) || !self.suites.losses.is_empty() {
            return None;
        }
        let key = old.key();
        // A test may be inherited, and then it runs under another key.
        let is_test = self.suites.tests.base.keys().any(|test| test.short_name() == key.short_name());
        let mut others = self.case.analysis.bodies_on(Side::Base).filter(|other| other.name != old.name);
        if is_test
            || self.case.roles.of(&old.file) != Role::Test
            || others.any(|other| calls(&other.text, old))
        {
            return None;
        }
        Some(lost)
    }
}

/// Why the new assertion does not stand for the old one.
fn shortfall(new: &Assertion, old: &Assertion) -> String {
    if !new.can_fail() {
        format!("{} can no longer fail", quote(&new.text))
    } else if is_as_strict(new, old) {
        format!("{} never executes", quote(&new.text))
    } else if new.text == old.text {
        format!("{} tolerates more than it did", quote(&new.text))
    } else {
        format!(
            "{} takes the place of {}, and is not known to catch as much",
            quote(&new.text),
            quote(&old.text)
        )
    }
}
