//! `command-failed`: the command exited with an error that no failing test explains.

use super::shared::output_tail;
use crate::engine::{Case, Runs};
use crate::model::{Code, Exit, Finding, Needs, Phase};

pub const EXAMPLE: &str = "The test command is `make check`, which runs a linter after the tests. Every test \
    passes, and the linter fails. Mend what it names, or give a --test-cmd that only runs the tests.";

pub fn check(case: &Case, runs: Runs) -> Option<Finding> {
    let candidate = runs.candidate;
    let Exit::Failure(code) = candidate.exit else { return None };
    // A runner that passed no test has a finding of its own.
    let is_explained =
        candidate.has_a_failure() || (!candidate.has_a_pass() && !candidate.runners.is_empty());
    if is_explained {
        return None;
    }
    let message = match candidate.ended_in {
        Phase::Services => format!("A service failed to start, with code {code}, so no test ran."),
        Phase::Build => format!("The set-up command failed with code {code}, so no test ran."),
        Phase::Test if runs.base.exit == candidate.exit => {
            format!(
                "The command exited with code {code} though no test failed, as it does without the change."
            )
        }
        Phase::Test => format!("The command exited with code {code} though no test failed."),
    };
    let finding =
        case.finding(Code::CommandFailed, [code.to_string()], message).with_detail(&output_tail(candidate));
    let is_new = runs.base.exit == Exit::Success && candidate.ended_in != Phase::Services;
    Some(if is_new { finding.needing(Needs::Code) } else { finding })
}
