//! `removed-unwitnessed`: the change takes away code that no passing test executed, or withdraws an export.
//! It is raised by an unmet [`Removal`].

use super::branch_not_taken::{deed, state};
use super::statements::Group;
use crate::model::Removal;
use crate::model::text::{quote, some_quoted};

pub const EXAMPLE: &str = "A change deletes the check that rejects a negative weight. No test ever reached that \
    check, so none can say whether it mattered. If it is dead code, have a reviewer confirm that and waive the \
    finding.";

pub(super) fn message(removal: &Removal) -> String {
    match removal {
        Removal::Statement { code } => {
            format!("{} is removed, and no passing test executed it before.", quote(code))
        }
        Removal::Part { what, code, way } => {
            format!(
                "The {what} {} is dropped, and it was never {} in a passing test.",
                quote(code),
                state(*way)
            )
        }
        Removal::Member { name } => {
            format!("{} is removed, and no passing test was seen to read it before.", quote(name))
        }
        Removal::MigrationStep { .. } => {
            "A migration loses steps, and no test shows what databases that never had them will lack."
                .to_owned()
        }
        Removal::Exports { names } => {
            format!("The export of {} is withdrawn; its users are outside the suite.", some_quoted(names))
        }
    }
}

pub(super) fn summary(group: &Group) -> String {
    let count = group.count();
    group.noting_what_ran(match group.unloaded_file() {
        Some(file) => format!("The change removes {count} from {file}, which no test loaded."),
        None if group.is_single() || group.is_of_steps() => group.own_message(),
        None => format!("The change removes {count} {} that no passing test executed before.", group.place()),
    })
}

pub(super) fn hint(group: &Group, removal: &Removal) -> String {
    match removal {
        Removal::Member { name } => {
            group.missing_test(Some(format!("reads {}", quote(name))))
                + " If nothing needs it, have the removal reviewed and waive it with --waive."
        }
        Removal::MigrationStep { .. } => {
            "Keep the migration as it is and add another, or have the change reviewed.".to_owned()
        }
        Removal::Exports { .. } => {
            "Keep the export, or have its withdrawal reviewed and waive it with --waive.".to_owned()
        }
        Removal::Part { code, way, .. } => {
            group.missing_test(Some(deed(code, *way)))
                + " If that cannot happen, have the removal reviewed and waive it with --waive."
        }
        Removal::Statement { .. } if group.statement().depends_on_platform => group.missing_test(None),
        Removal::Statement { .. } => {
            group.missing_test(None)
                + " If it is dead code, have the removal reviewed and waive it with --waive."
        }
    }
}
