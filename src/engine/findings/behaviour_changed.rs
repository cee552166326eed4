//! `behaviour-changed`: old and new code answer one call differently, and no test notices.

use crate::engine::Case;
use crate::engine::inference::comparison::answers::{self, Difference, Gap};
use crate::engine::inference::comparison::examples::Telling;
use crate::engine::inference::comparison::{Comparison, statements_of};
use crate::engine::inference::mutants;
use crate::engine::inference::proofs::Proof;
use crate::model::text::{count, in_backticks, quote, some_of, with_commas};
use crate::model::{Answer, Code, Ending, Finding, FunctionChange, Level, MutantOutcome, Needs, Run};

pub const EXAMPLE: &str = "A change turns `days > 30` into `days > 31`. The tests try 5 days and 60 days, and pass. \
    verdiff also tries the constants of both versions, and reports that `refund(paid=100, days=31)` gave `0` and now \
    gives `100`. If that is meant, paste the test that it offers. If not, mend the change.";

/// Also marks the proofs of the statements that get a finding.
pub fn check(case: &Case, candidate: &Run, comparison: &Comparison, proofs: &mut [Proof]) -> Vec<Finding> {
    let change_of = |function: usize| case.analysis.watched[function].change.as_ref();
    let mut findings = Vec::new();
    for (&function, telling) in &comparison.unnoticed {
        let Some(change) = change_of(function) else { continue };
        let message =
            format!("{}, and no test notices.", sentence(&telling.difference, ["gave", "now gives"]));
        let finding = case.finding(
            Code::BehaviourChanged,
            [change.entry.file.to_string(), change.digest.clone()],
            message,
        );
        let finding = finding.at(&change.entry.file, change.lines.iter().copied());
        findings.push(match telling.example {
            Some(example) => finding
                .with_hint(format!("If that is not meant, mend the change. If it is, add this test to {}. It passes with the change and fails without it.", example.file))
                .with_detail(&example.text),
            None => {
                let call = telling.difference.call;
                let hint = format!("{} The nearest test to extend is {}::{}.", finding.hint, call.file, call.test);
                finding.with_hint(hint)
            }
        });
        for proof in proofs.iter_mut() {
            proof.differs |=
                statements_of(case, change).any(|statement| std::ptr::eq(statement, proof.statement));
        }
    }
    let uncompared =
        comparison.uncompared.iter().filter_map(|&function| Some((function, change_of(function)?)));
    for (function, change) in uncompared.filter(|(_, change)| lacks_other_proof(case, candidate, change)) {
        let name = quote(&case.analysis.watched[function].names.candidate);
        let message = format!(
            "No call of {name} could be compared with the old code, and the tests did not kill all of its mutants."
        );
        let finding = case.finding(
            Code::EvidenceIncomplete,
            [change.entry.file.to_string(), change.digest.clone()],
            message,
        );
        let hint = "Add a test whose assertions fail when the changed lines are wrong or, in a language that is compared, one that \
                    calls it with plain values.";
        findings.push(
            finding.at(&change.entry.file, change.lines.iter().copied()).needing(Needs::Code).with_hint(hint),
        );
    }
    if comparison.is_out_of_budget {
        let whole_change = case.analysis.files.iter().map(|file| file.digest.clone());
        let finding = case.finding(
            Code::EvidenceIncomplete,
            whole_change,
            "The time for comparing old code with new ran out.",
        );
        findings.retain(|finding| finding.code == Code::BehaviourChanged);
        findings.push(finding.with_hint("Raise --compare-budget."));
    }
    findings
}

/// A statement that is unproven anyway has its own finding.
fn lacks_other_proof(case: &Case, candidate: &Run, change: &FunctionChange) -> bool {
    let statements = Vec::from_iter(statements_of(case, change));
    let mut obligations = statements.iter().flat_map(|statement| &statement.obligations);
    let own = mutants::due(case)
        .into_iter()
        .filter(|due| statements.iter().any(|own| std::ptr::eq(*own, due.statement)));
    let outcomes = Vec::from_iter(own.map(|due| due.outcome));
    let are_killed = outcomes.contains(&MutantOutcome::Killed)
        && outcomes.iter().all(|outcome| *outcome >= MutantOutcome::Crashed);
    let has_a_survivor = case.options.level >= Level::Asserted && outcomes.contains(&MutantOutcome::Survived);
    obligations.all(|obligation| candidate.meets(&obligation.met_by)) && !are_killed && !has_a_survivor
}

/// Such as "`fee(3)` gave `1` and now gives `2`". `verbs` are the old version's and the new one's, for a result.
pub fn sentence(difference: &Difference, verbs: [&str; 2]) -> String {
    let Difference { old, new, paths, .. } = difference;
    let call = in_backticks(&new.call);
    let deed = |answer: &Answer, verb: &str| {
        let raising = verb.replace("gave", "raised").replace("give", "raise");
        format!(
            "{} {}",
            if answer.ending == Ending::Returned { verb } else { &raising },
            in_backticks(&answer.shown)
        )
    };
    let is_about_the_result =
        |path: &&str| ["result", "error", "list(", "len("].iter().any(|start| path.starts_with(start));
    if difference.is_in_the_ending() || old.shown != new.shown && paths.iter().any(is_about_the_result) {
        return format!("{call} {} and {}", deed(old, verbs[0]), deed(new, verbs[1]));
    }
    let path = paths.iter().min_by_key(|path| path.len()).copied().unwrap_or_default();
    let [before, after] =
        [old, new].map(|answer| answers::part(answer, path).map_or("unchanged".to_owned(), in_backticks));
    // A path that is no code describes itself, as "the output" does.
    let part = if path.starts_with("the ") { path.to_owned() } else { in_backticks(path) };
    let [was, is] = verbs.map(|verb| verb.replace("gave", "left").replace("give", "leave"));
    let as_what = |value: String| if value == "unchanged" { value } else { format!("as {value}") };
    format!("{call} {was} {part} {} and {is} it {}", as_what(before), as_what(after))
}

/// What a finding about a mutant adds, once an input is known that tells it from the code.
pub fn about_a_mutant(telling: &Telling) -> String {
    format!("With the mutant, {}.", sentence(&telling.difference, ["gives", "without it gives"]))
}

/// What was compared, as the end of the sentence that says SAFE. `None` if nothing was.
pub fn summary(comparison: &Comparison) -> Option<String> {
    let tally = comparison.tally.as_ref().filter(|tally| tally.own > 0)?;
    let calls = format!(
        "{} from the tests and {} nearby",
        count(tally.own, "call").replacen(&tally.own.to_string(), &with_commas(tally.own), 1),
        with_commas(tally.nearby)
    );
    Some(match comparison.asserted.len() {
        0 if comparison.unnoticed.is_empty() => format!("Old and new code gave the same result on {calls}."),
        _ if comparison.unnoticed.is_empty() => format!(
            "Old and new code were compared on {calls}, and a test notices each piece that made a difference."
        ),
        _ => format!("Old and new code were compared on {calls}."),
    })
}

/// What was not compared, and why.
pub fn notes(case: &Case, comparison: &Comparison) -> Vec<String> {
    let mut notes = Vec::new();
    let name = |function: &usize| quote(&case.analysis.watched[*function].names.candidate);
    if let Some(tally) = &comparison.tally {
        let reason = |(gap, number): (&Gap, &usize)| {
            let why = match gap {
                Gap::OtherInput => "that the old code did not get with the same input",
                Gap::OtherFooting => {
                    "that the versions did not make on one footing, as when they draw random numbers in different ways"
                }
                Gap::Rejected => "with an input that the old code rejects",
                Gap::Unrecorded => "beyond the number that is recorded of one function in one test",
                Gap::TooSlow => "that took too long",
                Gap::HasEffects => "that would have written a file, started a program or made a connection",
            };
            format!("{} {why}", count(*number, "call"))
        };
        if !tally.gaps.is_empty() {
            notes
                .push(format!("Not compared: {}.", Vec::from_iter(tally.gaps.iter().map(reason)).join("; ")));
        }
        if tally.unsteady > 0 {
            notes.push(format!(
                "In {}, what differs from run to run was left out of the comparison.",
                count(tally.unsteady, "call")
            ));
        }
        if !tally.private.is_empty() && comparison.unnoticed.is_empty() {
            notes.push(format!(
                "Private state differed from the old code's after {}. No caller was seen to get at it.",
                some_of(tally.private.iter().map(name))
            ));
        }
    }
    if comparison.kept_to_the_tests {
        notes.push("No nearby input was tried. That needs bubblewrap, with no network, port, socket or writable path opened.".to_owned());
    }
    notes
}
