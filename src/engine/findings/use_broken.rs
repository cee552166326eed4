//! `use-broken`: the change leaves a use that cannot work, and no passing test completed it.
//! It is raised by an unmet obligation about a [`BrokenUse`].

use super::statements::Group;
use crate::model::text::{quote, some_quoted};
use crate::model::{BrokenUse, UseFault};

pub const EXAMPLE: &str = "A change renames the method `_sum` to `_subtotal`. `average`, which no test calls, \
    still calls `self._sum()`. Update that call, and add a test that calls `average`.";

pub(super) fn message(broken: &BrokenUse) -> String {
    let name = quote(&broken.name);
    match &broken.fault {
        UseFault::Undefined => format!("{name} is not defined where it is used."),
        UseFault::MissingMember => {
            format!("{name} is taken from an object or module that does not define it.")
        }
        UseFault::LostMember { class } => {
            format!("{} no longer has {name}, and code still reads a member of that name.", quote(class))
        }
        UseFault::MissingModule => {
            format!("{name} is still imported, and the change takes that module away.")
        }
        UseFault::Unsupplied => format!("{name} is imported, and no file or installed package provides it."),
        UseFault::MissingArgument => format!("A call of {name} leaves out an argument that it needs."),
        UseFault::SurplusArgument => format!("A call of {name} passes an argument that it does not take."),
        UseFault::NotCallable => format!("{name} is called, and is not a function."),
        UseFault::NotCalled => format!("{name} is now a method, and is still read as a value."),
        UseFault::NotAwaited => format!("{name} is asynchronous, and a call of it is not awaited."),
        UseFault::NotAwaitable => format!("A call of {name} is awaited, and its result cannot be."),
        UseFault::ReadOnly => format!("{name} is assigned to, and is read-only."),
        UseFault::Abstract { methods } => {
            format!("{name} can have no instances: it does not define the abstract {}.", some_quoted(methods))
        }
        UseFault::HalfLoaded { module, first } => format!(
            "An import cycle breaks a program that imports {first} first: {name} is taken from {module} while \
             that is half loaded."
        ),
    }
}

pub(super) fn summary(group: &Group, broken: &BrokenUse) -> String {
    match broken.fault {
        UseFault::Abstract { .. } | UseFault::HalfLoaded { .. } => message(broken),
        _ if group.is_single() => format!("{} No passing test completed this use.", message(broken)),
        _ => format!("{} No passing test completed the {} with this use.", message(broken), group.count()),
    }
}

pub(super) fn hint(group: &Group, broken: &BrokenUse) -> String {
    let name = quote(&broken.name);
    let cure = match &broken.fault {
        UseFault::HalfLoaded { .. } => {
            return format!(
                "Break the cycle: move {name} to a module of its own, or import it in the function that uses it."
            );
        }
        UseFault::Abstract { methods } => return format!("Define {} in {name}.", some_quoted(methods)),
        UseFault::Undefined => format!("Update the use, or define or import {name}."),
        UseFault::MissingMember | UseFault::LostMember { .. } | UseFault::MissingModule => {
            format!("Update the use, or keep {name}.")
        }
        UseFault::Unsupplied => format!("Update the import, or provide {name}."),
        UseFault::MissingArgument | UseFault::SurplusArgument => {
            format!("Make the call fit the parameters of {name}.")
        }
        UseFault::NotCallable => format!("Use {name} without calling it."),
        UseFault::NotCalled => format!("Call {name}."),
        UseFault::NotAwaited => "Await the call.".to_owned(),
        UseFault::NotAwaitable => "Do not await the call.".to_owned(),
        UseFault::ReadOnly => format!("Drop the assignment, or let {name} be assigned to."),
    };
    format!(
        "{cure} A line that you edit needs a test, and so does one that works as it is. {}",
        group.missing_test(None)
    )
}
