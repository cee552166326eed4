//! Lays the calls of two versions side by side, and finds those that they answer differently.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Answer, Call, Ending, Leaves, Run, TestKey};

/// A runtime gives this for a part that it cannot look at without running code.
const UNSEEN: &str = "<not read>";
/// Stands among the paths for how a call ended.
const ENDING: &str = "";

/// The labels under which the test's own input is tried among the nearby ones: twice, with a closer look.
const OWN_INPUT: [&str; 2] = ["", "again"];
const OF_TWO_ARGUMENTS: &str = "both ";

/// One version's run, with its repeat once that is made.
#[derive(Clone, Copy)]
pub struct Recording<'a> {
    pub first: &'a Run,
    pub repeat: Option<&'a Run>,
}

/// A test, one of its rows, and a function that it called.
type Caller<'a> = (&'a str, &'a str, Option<&'a str>, usize);

/// One call, as two versions answered it.
#[derive(Clone)]
pub struct Difference<'a> {
    /// The candidate's own call, from which a nearby one may be derived.
    pub call: &'a Call,
    /// It differs from the test's own call in more than one argument.
    pub is_far: bool,
    pub old: &'a Answer,
    pub new: &'a Answer,
    /// The parts that differ, or only [`ENDING`].
    pub paths: Vec<&'a str>,
}

impl Difference<'_> {
    pub fn is_in_the_ending(&self) -> bool {
        self.paths == [ENDING]
    }

    pub fn entered(&self) -> BTreeSet<usize> {
        &self.old.entered | &self.new.entered
    }

    /// Whether a third version differs from the new one on this call just as the old one does.
    pub fn is_repeated_by(&self, other: &Difference) -> bool {
        let is_alike =
            |path: &&str| other.paths.contains(path) && part(self.old, path) == part(other.old, path);
        std::ptr::eq(self.new, other.new) && self.paths.iter().any(is_alike)
    }
}

pub fn part<'a>(answer: &'a Answer, path: &str) -> Option<&'a str> {
    answer.changes.get(path).or(answer.values.get(path)).map(String::as_str)
}

/// Why a call was not compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    OtherInput,
    OtherFooting,
    Rejected,
    TooSlow,
    HasEffects,
    Unrecorded,
}

#[derive(Clone, Default)]
pub struct Tally {
    pub own: usize,
    pub nearby: usize,
    /// Of those, the calls in which some part differs from run to run, and so was left out.
    pub unsteady: usize,
    pub gaps: BTreeMap<Gap, usize>,
    /// The changed functions that ran in a call that was compared.
    pub reached: BTreeSet<usize>,
    /// The watched functions after which private state differed, and nothing else.
    pub private: BTreeSet<usize>,
}

/// A call, with the same call in the repeat.
#[derive(Clone, Copy)]
struct Seen<'a> {
    call: &'a Call,
    again: Option<&'a Call>,
}

fn by_caller(run: &Run) -> BTreeMap<Caller<'_>, Vec<&Call>> {
    let mut calls: BTreeMap<Caller, Vec<&Call>> = BTreeMap::new();
    for call in &run.calls {
        calls.entry((&call.file, &call.test, call.row.as_deref(), call.function)).or_default().push(call);
    }
    calls
}

impl<'a> Recording<'a> {
    fn seen(self) -> BTreeMap<Caller<'a>, Vec<Seen<'a>>> {
        let repeats = self.repeat.map(by_caller).unwrap_or_default();
        let with_repeats = |(caller, calls): (Caller<'a>, Vec<&'a Call>)| {
            let again = |place: usize, call| {
                if self.repeat.is_some() { repeats.get(&caller)?.get(place).copied() } else { Some(call) }
            };
            (
                caller,
                calls
                    .into_iter()
                    .enumerate()
                    .map(|(place, call)| Seen { call, again: again(place, call) })
                    .collect(),
            )
        };
        by_caller(self.first).into_iter().map(with_repeats).collect()
    }
}

/// The paths at which two sets of leaves differ. With `both`, only those that each has count.
fn differing<'a>(one: &'a Leaves, other: &'a Leaves, both: bool) -> impl Iterator<Item = &'a str> {
    let paths = one.keys().chain(other.keys().filter(|path| !one.contains_key(*path)));
    let differs = move |path: &&String| match (one.get(*path), other.get(*path)) {
        (Some(one), Some(other)) => one != other && one != UNSEEN && other != UNSEEN,
        _ => !both,
    };
    paths.filter(differs).map(String::as_str)
}

fn differing_parts<'a>(one: &'a Answer, other: &'a Answer) -> Vec<&'a str> {
    if (one.ending == Ending::Returned) != (other.ending == Ending::Returned) {
        return vec![ENDING];
    }
    // A part that one version changes may be one that the other makes, or does not let a runtime read.
    let is_accounted_for = |path: &&str| {
        let parts = [part(one, path), part(other, path)];
        parts[0] == parts[1] || parts.contains(&Some(UNSEEN))
    };
    let changes = differing(&one.changes, &other.changes, false).filter(|path| !is_accounted_for(path));
    differing(&one.values, &other.values, true).chain(changes).collect()
}

/// Whether the path is an object's description of itself, and only one version has some member of it, at any depth.
fn describes_other_members(path: &str, versions: [(&Call, &Answer); 2]) -> bool {
    let Some((object, _)) = path.strip_suffix("()").and_then(|call| call.rsplit_once('.')) else {
        return false;
    };
    let is_a_member = |part: &&String| part.strip_prefix(object).is_some_and(|rest| rest.starts_with('.'));
    let [old, new] = versions.map(|(call, answer)| {
        BTreeSet::from_iter(call.input.keys().chain(answer.values.keys()).filter(is_a_member))
    });
    old != new
}

/// The parts of each function's input and answers that some repeat showed to change by themselves.
#[derive(Default)]
struct Unsteady<'a> {
    inputs: BTreeSet<(usize, &'a str)>,
    answers: BTreeSet<(usize, &'a str)>,
    /// The parts that depend on the calls before, of which the two versions may have had different nearby ones.
    carried_over: BTreeSet<(usize, &'a str)>,
}

impl<'a> Unsteady<'a> {
    fn learn(&mut self, Seen { call, again }: Seen<'a>) {
        let of_function = |path| (call.function, path);
        if let [Some(once), Some(twice)] = OWN_INPUT.map(|label| call.nearby.get(label)) {
            self.carried_over.extend(differing_parts(once, twice).into_iter().map(of_function));
        }
        let Some(again) = again else { return };
        self.inputs.extend(differing(&call.input, &again.input, false).map(of_function));
        let nearby =
            call.nearby.iter().filter_map(|(label, answer)| Some((answer, again.nearby.get(label)?)));
        for (one, other) in nearby.chain([(&call.answer, &again.answer)]) {
            if gap(one).is_none() && gap(other).is_none() {
                self.answers.extend(differing_parts(one, other).into_iter().map(of_function));
            }
        }
    }

    fn have_one_input(&self, one: &Call, other: &Call) -> bool {
        differing(&one.input, &other.input, true).all(|path| self.inputs.contains(&(one.function, path)))
    }
}

fn gap(answer: &Answer) -> Option<Gap> {
    match answer.ending {
        Ending::TooSlow => Some(Gap::TooSlow),
        Ending::HasEffects => Some(Gap::HasEffects),
        _ => None,
    }
}

#[derive(Default)]
pub struct Outcome<'a> {
    pub differences: Vec<Difference<'a>>,
    pub tally: Tally,
}

/// Compares the calls of the tests that `counts`.
pub fn compare<'a>(old: Recording<'a>, new: Recording<'a>, counts: impl Fn(&TestKey) -> bool) -> Outcome<'a> {
    let (mut old, new) = (old.seen(), new.seen());
    let mut unsteady = Unsteady::default();
    old.values().chain(new.values()).flatten().for_each(|&seen| unsteady.learn(seen));
    let mut outcome = Outcome::default();
    for (caller, calls) in new.iter().filter(|((file, test, ..), _)| counts(&TestKey::named(file, test))) {
        let mut unmatched = old.remove(caller).unwrap_or_default();
        for &new in calls {
            if new.call.unrecorded > 0 && !new.call.answer.entered.is_empty() {
                *outcome.tally.gaps.entry(Gap::Unrecorded).or_default() += new.call.unrecorded;
            }
            match unmatched.iter().position(|old| unsteady.have_one_input(old.call, new.call)) {
                Some(place) => outcome.take_call(unmatched.remove(place), new, &unsteady),
                None => outcome.miss(Gap::OtherInput),
            }
        }
    }
    outcome
}

impl<'a> Outcome<'a> {
    fn miss(&mut self, gap: Gap) {
        *self.tally.gaps.entry(gap).or_default() += 1;
    }

    fn take_call(&mut self, old: Seen<'a>, new: Seen<'a>, unsteady: &Unsteady) {
        let labels =
            new.call.nearby.keys().filter(|label| *label != OWN_INPUT[1]).map(|label| Some(label.as_str()));
        for label in [None].into_iter().chain(labels) {
            let answer_of = |call: &'a Call| label.map_or(Some(&call.answer), |label| call.nearby.get(label));
            let (Some(before), Some(after)) = (answer_of(old.call), answer_of(new.call)) else { continue };
            let is_ill_typed = label.is_some() && before.ending == Ending::Rejected;
            if let Some(gap) = gap(before).or(gap(after)).or(is_ill_typed.then_some(Gap::Rejected)) {
                self.miss(gap);
                continue;
            }
            if before.footing != after.footing {
                self.miss(Gap::OtherFooting);
                continue;
            }
            // Which error an input that no test gave happens to cause is no promise to anyone.
            let endings = [before.ending, after.ending];
            let both_fail = !endings.contains(&Ending::Returned);
            let by_accident = both_fail && before.ending != Ending::Raised;
            let mut paths =
                if label.is_some() && by_accident { Vec::new() } else { differing_parts(before, after) };
            paths.retain(|path| !describes_other_members(path, [(old.call, before), (new.call, after)]));
            let is_repeated =
                |seen: Seen<'a>| seen.again.and_then(answer_of).is_some_and(|again| gap(again).is_none());
            let all = paths.len();
            paths.retain(|path| {
                let part = (new.call.function, *path);
                let is_unsteady = unsteady.answers.contains(&part)
                    || label.is_some() && unsteady.carried_over.contains(&part);
                is_repeated(old) && is_repeated(new) && !is_unsteady
            });

            let tally = &mut self.tally;
            match label {
                None => tally.own += 1,
                Some("") => {}
                Some(_) => tally.nearby += 1,
            }
            tally.unsteady += usize::from(paths.len() < all && label != Some(""));
            tally.reached.extend(before.entered.iter().chain(&after.entered));
            if !paths.is_empty() {
                let is_far = label.is_some_and(|label| label.starts_with(OF_TWO_ARGUMENTS));
                self.differences.push(Difference { call: new.call, is_far, old: before, new: after, paths });
            } else if all == 0
                && before.private != after.private
                && label.is_none()
                && !after.entered.is_empty()
            {
                tally.private.insert(new.call.function);
            }
        }
    }
}
