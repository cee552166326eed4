//! `witness-drift`: a statement that the change left alone ran on the base, and no longer runs.
//! It is raised by an unmet [`crate::model::ObligationKind::StillRuns`].

use super::statements::Group;
use crate::engine::Case;
use crate::model::text::quote;
use crate::model::{Code, Finding};

pub const EXAMPLE: &str = "A change adds an early return to `checkout`. The tests still pass, but the lines below \
    it, which send the receipt, no longer run in any of them. If they are dead now, remove them. Otherwise add a \
    test that reaches them.";

/// Whether code fell silent only because tests did, which other findings report.
pub(super) fn is_explained(case: &Case, others: &[Finding]) -> bool {
    let loses_tests =
        |finding: &Finding| matches!(finding.code, Code::TestRemoved | Code::TestDisabled | Code::TestFlaky);
    case.options.affected || others.iter().any(loses_tests)
}

pub(super) fn message(code: &str) -> String {
    format!("{} ran before the change and no longer runs.", quote(code))
}

pub(super) fn summary(group: &Group) -> String {
    if group.is_single() {
        group.own_message()
    } else {
        format!("{} {} ran before the change and no longer run.", group.count(), group.place())
    }
}
