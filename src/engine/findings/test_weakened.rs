//! `test-weakened`: a test has fewer assertions, a looser one, or one that no longer executes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::iter::repeat_n;
use std::ptr;

use crate::engine::Case;
use crate::engine::inference::suites::Suites;
use crate::model::text::quote;
use crate::model::{Assertion, BodyKind, Code, Finding, PerSide, Role, Side, TestBody, TestKey, short_name};

pub const EXAMPLE: &str = "A test asserted that `refund(10)` is 8, and now asserts only that it is above 0. It \
    would miss a wrong fee. Restore the exact value.";

/// The functions among the changed tests, on both sides.
struct Comparison<'a> {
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
}

/// One way in which a test asserts less, at a line of the candidate.
struct Complaint {
    line: u32,
    text: String,
}

pub fn check(case: &Case, suites: &Suites) -> Vec<Finding> {
    let comparison = Comparison::new(case, suites);
    let watched = comparison.pairs.iter().filter(|pair| comparison.belongs_to_tests(pair.base));
    let mut findings: Vec<Finding> = watched.filter_map(|pair| comparison.weakened(*pair)).collect();
    findings.extend(comparison.bodies.base.values().filter_map(|old| comparison.lost_fixture(old)));
    findings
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
    new.strength >= old.strength && new.slack.zip(old.slack).is_none_or(|(new, old)| new <= old)
}

fn calls(code: &str, function: &TestBody) -> bool {
    code.contains(&format!("{}(", short_name(&function.name)))
}

impl<'a> Comparison<'a> {
    fn new(case: &'a Case<'a>, suites: &'a Suites<'a>) -> Self {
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
        Self { case, suites, bodies, pairs, arrivals, new_helpers }
    }

    fn belongs_to_tests(&self, old: &TestBody) -> bool {
        let has_examples_that_run =
            || self.suites.runs.base.tests.iter().any(|test| test.key.file == old.file);
        self.suites.tests.base.contains_key(&old.key())
            || self.case.roles.of(&old.file) == Role::Test
            || (old.kind == BodyKind::Examples && has_examples_that_run())
    }

    fn executes(&self, new: &Assertion) -> bool {
        self.suites.runs.candidate.is_witnessed(&new.site)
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
        had_its_chance && self.suites.runs.base.is_witnessed(&old.site)
    }

    fn weakened(&self, pair: PerSide<&'a TestBody>) -> Option<Finding> {
        let mut complaints = self.lost_assertions(pair).into_iter().chain(self.bypassed_assertions(pair));
        let first = complaints.next()?;
        let rest: Vec<String> = complaints.map(|complaint| complaint.text).collect();
        let PerSide { base, candidate } = pair;
        let subject = format!("{} {} {}", base.key(), base.hash, candidate.hash);
        let message = format!("{} asserts less: {}.", candidate.key(), first.text);
        let finding =
            self.case.finding(Code::TestWeakened, [subject], message).at(&candidate.file, [first.line]);
        Some(finding.with_tests([candidate.key().to_string()]).with_detail(&rest.join("\n")))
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
                Some(new) => Complaint { line: new.site.span.line, text: shortfall(new, old) },
                None => {
                    Complaint { line: pair.candidate.line, text: format!("{} is gone", quote(&old.text)) }
                }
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
        let complaint = |old: &Assertion| {
            let mut twins = pair.candidate.assertions.iter().filter(|new| new.hash == old.hash).peekable();
            let line = twins.peek()?.site.span.line;
            let text = format!("{} no longer executes", quote(&old.text));
            twins.all(|twin| !self.executes(twin)).then_some(Complaint { line, text })
        };
        let executed = pair.base.assertions.iter().filter(|old| old.can_fail() && self.executed(old, pair));
        executed.filter_map(complaint).collect()
    }

    /// Nothing calls a fixture by name, so no test shows the loss of one that asserted.
    fn lost_fixture(&self, old: &TestBody) -> Option<Finding> {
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
        let message = format!("{key} is gone, and with it {}.", quote(&lost.text));
        let finding = self.case.finding(Code::TestWeakened, [format!("{key} {}", old.hash)], message);
        Some(finding.at(&old.file, [lost.site.span.line]).on_side(Side::Base).with_tests([key.to_string()]))
    }
}

/// Why the new assertion does not stand for the old one.
fn shortfall(new: &Assertion, old: &Assertion) -> String {
    if !new.can_fail() {
        format!("{} can no longer fail", quote(&new.text))
    } else if is_as_strict(new, old) {
        format!("{} never executes", quote(&new.text))
    } else {
        format!("{} is looser than {}", quote(&new.text), quote(&old.text))
    }
}
