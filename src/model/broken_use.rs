//! A use of a name that cannot work, going by the text of the project.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrokenUse {
    /// The variable, member, function, class or module that is used.
    pub name: String,
    pub fault: UseFault,
}

/// Why a use cannot work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UseFault {
    /// No variable of that name has a value where it is read.
    Undefined,
    /// The object or module that it is taken from has no member of that name.
    MissingMember,
    /// The change took the member out of `class`. The object's type is not known, but looks like that class.
    LostMember {
        class: String,
    },
    /// The change took away the module that is imported.
    MissingModule,
    /// It is imported, no file or package provides it, and the project may supply it as it runs.
    Unsupplied,
    /// The call leaves out an argument that the function needs.
    MissingArgument,
    /// The call passes an argument that the function has no parameter for.
    SurplusArgument,
    NotCallable,
    /// It is a method, and is read as if it were a plain value.
    NotCalled,
    /// The function is asynchronous, and the call does not wait for it.
    NotAwaited,
    /// The call waits for a function that is not asynchronous.
    NotAwaitable,
    /// It is assigned to, and is a constant or a member that cannot be set.
    ReadOnly,
    /// The class inherits these abstract methods and does not define them, so it can have no instances.
    Abstract {
        methods: Vec<String>,
    },
    /// In a process that begins by importing `first`, the name is taken from `module` before that defines it.
    HalfLoaded {
        module: String,
        first: String,
    },
}
