//! `not-executed`: no passing test executed a changed statement. It is raised by an unmet [`Execution`].

use super::statements::Group;
use crate::model::Execution;
use crate::model::text::quote;

pub const EXAMPLE: &str = "A change edits the line of `shipping` that rejects a negative weight, and every test \
    passes a positive one. Add a test that calls `shipping(-1)` and expects the error.";

pub(super) fn message(execution: &Execution) -> String {
    match execution {
        Execution::InFunction { code } => format!("No passing test executed {}.", quote(code)),
        Execution::AtLoad { code } => format!("{} did not run in the suite.", quote(code)),
        Execution::Rendered { code } => format!("No passing test rendered {}.", quote(code)),
        Execution::Touched { code } => format!("No passing test executes {}.", quote(code)),
        Execution::RenamedModule { path } => {
            format!("The module is renamed, and the suite never loaded it as {path}.")
        }
    }
}

pub(super) fn summary(group: &Group) -> String {
    if group.only_crashed() {
        return format!("No passing test completed {}.", group.code_or_count());
    }
    group.noting_what_ran(match group.unloaded_file() {
        Some(file) if group.is_template => format!("No test renders {file}."),
        Some(file) => format!("No test loads {file}, where the change touches {}.", group.count()),
        None if group.is_single() => group.own_message(),
        None if group.is_template => {
            format!("No passing test rendered {} that the change touches.", group.count())
        }
        None => {
            format!("No passing test executed {} {} that the change touches.", group.count(), group.place())
        }
    })
}

pub(super) fn hint(group: &Group, execution: &Execution) -> String {
    let is_renamed = matches!(execution, Execution::RenamedModule { .. });
    group.missing_test(is_renamed.then(|| "imports it".to_owned()))
}
