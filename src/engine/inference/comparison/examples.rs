//! Picks the call that shows a difference best, and runs its test before a finding offers that.

use std::collections::BTreeSet;

use super::answers::Difference;
use super::{Known, answers_to, steady_outcome};
use crate::engine::Case;
use crate::engine::inference::{mutants, proofs};
use crate::model::{Example, Request, Rival, Run, Selection, Statement, TestKey};

/// How many of a mutant's witnesses have their calls compared.
const MOST_WITNESSES: usize = 20;

pub struct Telling<'a> {
    pub difference: Difference<'a>,
    /// A test that was seen to pass with the change, and to fail on the other version.
    pub example: Option<&'a Example>,
}

/// The runs that would try its test are added to `wanted`.
pub fn smallest<'a>(
    case: &Case<'a>,
    rival: &Rival,
    differences: Vec<Difference<'a>>,
    wanted: &mut Vec<Request>,
) -> Option<Telling<'a>> {
    let difference = differences.into_iter().min_by_key(|&Difference { old, new, is_far, .. }| {
        let can_be_asserted = new.example.is_some() && new.example != old.example;
        (!can_be_asserted, old.shown == new.shown, is_far, new.call.len(), &new.call)
    })?;
    let example =
        difference.new.example.as_ref().filter(|&example| Some(example) != difference.old.example.as_ref());
    let example = example.filter(|example| {
        tells_them_apart(case, rival, example).unwrap_or_else(|requests| {
            wanted.extend(requests);
            false
        })
    });
    Some(Telling { difference, example })
}

fn tells_them_apart(case: &Case, rival: &Rival, example: &Example) -> Known<bool> {
    let runs =
        [&Rival::New, rival].map(|rival| Request::Example { rival: rival.clone(), example: example.clone() });
    let [new, old] = answers_to(case, runs)?;
    let key = TestKey::named(&example.file, &example.name);
    Ok(new.passes().any(|test| test.key == key)
        && !new.has_a_failure()
        && old.failures().any(|test| test.key == key))
}

/// An input that tells a mutant from the code. The runs that it still takes are added to `wanted`.
pub fn against_a_mutant<'a>(
    case: &Case<'a>,
    candidate: &Run,
    (number, statement): (usize, &Statement),
    wanted: &mut Vec<Request>,
) -> Option<Telling<'a>> {
    statement.function.as_ref()?;
    let quickest = mutants::timed(proofs::witnesses(statement, candidate));
    let keys = BTreeSet::from_iter(proofs::witnesses(statement, candidate).into_iter().map(|test| &test.key));
    let selection: Selection = if keys.len() > MOST_WITNESSES {
        quickest.iter().take(MOST_WITNESSES).map(|witness| &witness.test).collect()
    } else {
        keys.into_iter().collect()
    };
    let rival = Rival::Mutant(number);
    // The test that is run on both versions shows that the difference repeats. Without one, repeats must.
    let can_be_asserted = |difference: &Difference| {
        difference.new.example.is_some() && difference.new.example != difference.old.example
    };
    let needs_repeats =
        |differences: &[Difference]| !differences.is_empty() && !differences.iter().any(can_be_asserted);
    match steady_outcome(case, &rival, &selection, |_| true, |outcome| needs_repeats(&outcome.differences)) {
        Ok(outcome) => {
            let rests_on_its_test = outcome.differences.iter().any(can_be_asserted);
            smallest(case, &rival, outcome.differences, wanted)
                .filter(|telling| telling.example.is_some() || !rests_on_its_test)
        }
        Err(requests) => {
            wanted.extend(requests);
            None
        }
    }
}
