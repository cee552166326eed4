//! `branch-not-taken`: a changed condition went one way only, or a changed part of a statement never ran.
//! It is raised by an unmet [`Branch`].

use super::statements::Group;
use crate::model::text::{quote, some_quoted};
use crate::model::{Branch, Way};

pub const EXAMPLE: &str = "A change adds free shipping when `total > 100`, and every test orders less. The \
    condition runs, but it is never true. Add a test with a total of 150.";

pub(super) fn message(branch: &Branch) -> String {
    match branch {
        Branch::Condition { code, value } => format!("{} was never {value}.", quote(code)),
        Branch::Part { what, code } => format!("The {what} {} never ran.", quote(code)),
        Branch::Operand { code, way } => {
            format!(
                "The added operand {} never decided the result: it was never {}.",
                quote(code),
                state(*way)
            )
        }
        Branch::NewError { code, known } => {
            format!("{} caught nothing that {} did not catch before.", quote(code), some_quoted(known))
        }
        Branch::Targets { code } => {
            format!("The targets of {} changed, and the loop never went round.", quote(code))
        }
    }
}

pub(super) fn hint(group: &Group, branch: &Branch) -> String {
    group.missing_test(Some(match branch {
        Branch::Condition { code, value } => format!("makes {} {value}", quote(code)),
        Branch::Part { code, .. } => format!("reaches {}", quote(code)),
        Branch::Operand { code, way } => deed(code, *way),
        Branch::NewError { code, .. } => format!("has {} catch an error that it did not before", quote(code)),
        Branch::Targets { .. } => "gives the loop an item".to_owned(),
    }))
}

/// How an expression is when it goes this way, as a word that follows "was".
pub(super) fn state(way: Way) -> &'static str {
    match way {
        Way::True => "true",
        Way::False => "false",
        Way::Present => "present",
        Way::Missing => "missing",
        Way::Reached => "reached",
    }
}

/// What a test must do for an expression to go this way.
pub(super) fn deed(code: &str, way: Way) -> String {
    match way {
        Way::True | Way::False => format!("reaches {} when it is {}", quote(code), state(way)),
        Way::Present => format!("gives {} a value", quote(code)),
        Way::Missing => format!("leaves {} without a value", quote(code)),
        Way::Reached => format!("reaches {}", quote(code)),
    }
}
