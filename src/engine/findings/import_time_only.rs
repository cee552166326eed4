//! `import-time-only`: a changed declaration was loaded and never used. It is raised by an unmet [`Declaration`].

use super::statements::Group;
use crate::model::Declaration;
use crate::model::text::{quote, some_quoted};

pub const EXAMPLE: &str = "A change sets `RETRY_LIMIT` to 0. The line runs whenever its file is imported, but no \
    test gets to the code that reads the limit. Add a test that does.";

pub(super) fn message(declaration: &Declaration) -> String {
    let unused = |what: String| format!("{what} was loaded, but no passing test used it.");
    match declaration {
        Declaration::Signature { function } if function.is_empty() => {
            "The callback on this line has other parameters or another place, and no passing test called it."
                .to_owned()
        }
        Declaration::Signature { function } => {
            format!(
                "The signature or a decorator of {} changed, and no passing test called it.",
                quote(function)
            )
        }
        Declaration::Value { names } => unused(format!("The new value of {}", some_quoted(names))),
        Declaration::Member { names } => {
            format!("No passing test was seen to read the new value of {}.", some_quoted(names))
        }
        Declaration::Default { name, owner, .. } => {
            format!(
                "The new default of {} in {} was not seen to apply in a passing test.",
                quote(name),
                quote(owner)
            )
        }
        Declaration::FieldOrder { class } => {
            format!(
                "The fields of {} changed places, and no passing test was seen to make one.",
                quote(class)
            )
        }
        Declaration::DroppedEntry { name } => {
            format!("{} is dropped, and no passing test was seen to read it before.", quote(name))
        }
        Declaration::MigrationStep { .. } => {
            "Applying a migration to the tests' database does not prove its steps.".to_owned()
        }
        Declaration::Effect { code } => {
            format!("{} ran as its file loaded, but no passing test was seen to depend on it.", quote(code))
        }
        Declaration::Class { name } => unused(quote(name)),
        Declaration::RedirectedImport { name } => unused(format!("The redirected import of {}", quote(name))),
        Declaration::UndefinedExports { names } => {
            format!(
                "The module's list of exports has {}, which the module does not define.",
                some_quoted(names)
            )
        }
    }
}

pub(super) fn hint(group: &Group, declaration: &Declaration) -> String {
    group.missing_test(Some(match declaration {
        Declaration::Signature { function } if function.is_empty() => "runs that callback".to_owned(),
        Declaration::Signature { function } => format!("calls {}", quote(function)),
        Declaration::Value { names } | Declaration::Member { names } => {
            format!("reads {}", some_quoted(names))
        }
        Declaration::Default { name, owner, .. } => format!("calls {} without {}", quote(owner), quote(name)),
        Declaration::DroppedEntry { name } => format!("fails if {} is put back", quote(name)),
        Declaration::MigrationStep { .. } => {
            return "Add a test that fails without each step: one that uses what the step changes, or that migrates some \
                    rows. For steps that mirror the models, a test that compares the two is enough."
                .to_owned();
        }
        Declaration::Effect { code } => format!("fails without {}", quote(code)),
        Declaration::Class { name } | Declaration::FieldOrder { class: name } => {
            format!("makes an instance of {}", quote(name))
        }
        Declaration::RedirectedImport { name } => format!("uses {}", quote(name)),
        Declaration::UndefinedExports { .. } => return "Correct the name, or define it.".to_owned(),
    }))
}
