//! What the findings about pieces that reverting did not prove have in common.

use std::collections::BTreeMap;

use crate::engine::Case;
use crate::engine::inference::reverts::{Outcome, PieceProof};
use crate::model::text::some_of;
use crate::model::{Code, Finding};

/// One sentence for each reason that pieces are unproven.
pub fn sentences<'a>(proofs: impl IntoIterator<Item = &'a PieceProof<'a>>) -> String {
    let mut names: BTreeMap<&Outcome, Vec<&str>> = BTreeMap::new();
    for proof in proofs {
        names.entry(&proof.outcome).or_default().push(&proof.piece.name);
    }
    let sentences = names.into_iter().rev().filter_map(|(outcome, names)| sentence(outcome, &names));
    sentences.collect::<Vec<_>>().join(" ")
}

fn sentence(outcome: &Outcome, names: &[&str]) -> Option<String> {
    let pieces =
        if let [only] = names { (*only).to_owned() } else { format!("any one of {}", some_of(names)) };
    Some(match outcome {
        Outcome::Noticed(_) => return None,
        Outcome::Unnoticed => format!("The tests still pass with {pieces} reverted."),
        Outcome::OnlyBreaks => {
            format!("Taking back {pieces} alone breaks parsing, building or loading, which proves nothing.")
        }
        Outcome::Unsteady => format!(
            "A test failed with {pieces} reverted, but run by itself it passed, or failed without the revert too."
        ),
        Outcome::OutOfBudget | Outcome::Untried | Outcome::Unread => {
            format!("Reverting was not tried to the end for {}.", some_of(names))
        }
    })
}

/// The finding that stands beside `unproven` if the time for reverts ran out over one of its pieces.
pub fn out_of_budget<'a>(
    case: &Case,
    unproven: &Finding,
    proofs: impl IntoIterator<Item = &'a PieceProof<'a>>,
) -> Option<Finding> {
    let late = proofs.into_iter().find(|proof| proof.outcome == Outcome::OutOfBudget)?;
    let message = format!("The time for reverts ran out at {}.", late.piece.name);
    let finding = case.finding(Code::EvidenceIncomplete, [], message).with_hint("Raise --revert-budget.");
    let place = Finding { file: unproven.file.clone(), lines: unproven.lines.clone(), ..finding };
    Some(Finding { id: unproven.id_of_its_gap(), side: unproven.side, ..place })
}
