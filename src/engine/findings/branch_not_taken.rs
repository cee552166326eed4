//! `branch-not-taken`: a changed condition went one way only, or a changed part of a statement never ran.
//! It is raised by an unmet [`Branch`].

use super::statements::Group;
use crate::model::Branch;
use crate::model::text::quote;

pub const EXAMPLE: &str = "A change adds free shipping when `total > 100`, and every test orders less. The \
    condition runs, but it is never true. Add a test with a total of 150.";

pub(super) fn message(branch: &Branch) -> String {
    match branch {
        Branch::Condition { code, value } => format!("{} was never {value}.", quote(code)),
        Branch::Part { what, code } => format!("The {what} {} never ran.", quote(code)),
    }
}

pub(super) fn hint(group: &Group, branch: &Branch) -> String {
    group.missing_test(Some(match branch {
        Branch::Condition { code, value } => format!("makes {} {value}", quote(code)),
        Branch::Part { code, .. } => format!("reaches {}", quote(code)),
    }))
}
