//! `check-failed`: a command of `--check` passes without the change and fails with it.

use super::shared::output_tail;
use crate::engine::Case;
use crate::engine::inference::checks::{self, Outcome};
use crate::model::text::quote;
use crate::model::{Code, Finding};

pub const EXAMPLE: &str = "A change makes the field `price` optional. The runner strips types, so every test \
    passes, but the type checker in --check sees that `subtotal` adds a price that may be missing. Handle that case.";

/// A check that gave no clear answer is `evidence-incomplete`.
pub fn check(case: &Case) -> Vec<Finding> {
    case.analysis.checks.iter().filter_map(|command| about(case, command)).collect()
}

fn about(case: &Case, command: &str) -> Option<Finding> {
    let finding = |code, predicate: &str| {
        let digests = case.analysis.files.iter().map(|file| file.digest.clone());
        let message = format!("The check {} {predicate}.", quote(command));
        case.finding(code, [command.to_owned()], message).also_about(digests)
    };
    let incomplete = |predicate, hint: &str| finding(Code::EvidenceIncomplete, predicate).with_hint(hint);
    let (finding, run) = match checks::outcome(case, command) {
        Outcome::Passes => return None,
        Outcome::Awaits(_) => return Some(finding(Code::EvidenceIncomplete, "was not run to a result")),
        Outcome::Broken(run) => {
            (finding(Code::CheckFailed, "passes without the change and fails with it"), run)
        }
        Outcome::FailsOnBothSides(run) => (
            incomplete(
                "fails with and without the change",
                "Make it pass on the base, or take it out of `check`.",
            ),
            run,
        ),
        Outcome::Unsteady(run) => {
            (incomplete("failed with the change, and then passed", "Make it give one result each time."), run)
        }
        Outcome::LacksPackages(run) => (
            incomplete(
                "fails with the change, and ran without packages that the change asks for",
                "Install what the change asks for, or give --install.",
            ),
            run,
        ),
        Outcome::Unfinished(run) => {
            (incomplete("did not run to its end", "Mend what its output names, or raise --timeout."), run)
        }
    };
    Some(finding.with_detail(&output_tail(run)))
}
