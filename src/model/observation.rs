//! What the text of a change shows without any run. The engine decides which of it is a finding.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    pub file: String,
    /// A line of the candidate, if the observation is about one.
    pub line: Option<u32>,
    pub kind: ObservationKind,
}

impl Observation {
    pub fn new(file: &str, line: Option<u32>, kind: ObservationKind) -> Self {
        Self { file: file.to_owned(), line, kind }
    }
}

/// Each kind belongs to one finding, whose file puts it into words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObservationKind {
    /// `compiler` is set where the project's own toolchain rejected the file, and not verdiff's parser.
    SyntaxError {
        compiler: Option<String>,
        message: String,
    },
    BrokenImport(ImportFailure),
    /// The search for broken uses gave no answer. The cause follows "the type checker".
    UsesUnchecked {
        cause: String,
    },
    Harness(HarnessChange),
    TestAware(TestAwareness),
    /// This is no finding by itself. Several rules about tests weigh it against the runs.
    TestCode(super::TestFact),
    /// A file of measured code has a change that no test can measure, such as its mode.
    Unmeasurable(Unmeasurable),
}

/// Why an import is certain to fail. `module` is spelled as the import spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImportFailure {
    NoModule {
        module: String,
    },
    NoName {
        module: String,
        name: String,
    },
    /// The package is there, and does not offer this path to its users.
    NotOffered {
        module: String,
    },
}

impl ImportFailure {
    pub fn module(&self) -> &str {
        let (Self::NoModule { module } | Self::NoName { module, .. } | Self::NotOffered { module }) = self;
        module
    }

    /// The name or the module that is not there.
    pub fn wanted(&self) -> &str {
        match self {
            Self::NoName { name, .. } => name,
            Self::NoModule { module } | Self::NotOffered { module } => module,
        }
    }
}

/// A change to how tests are chosen or judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HarnessChange {
    /// The whole file is part of the harness.
    File,
    /// Keys of a settings file that the runner reads.
    Keys(Vec<String>),
    /// A file of code that holds the runner's settings among others.
    SettingsInCode,
    /// A function or variable that the runner looks for, but only among the tests and their settings.
    Hook { name: String },
    /// A hook that can hide a failure from wherever it is loaded.
    JudgingHook { name: String },
}

/// Source that behaves differently because it is being tested.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestAwareness {
    AsksForRunner {
        code: String,
    },
    LooksForMock {
        code: String,
    },
    ReadsTestingVariable {
        name: String,
    },
    /// The method by which a class compares its instances says that everything is equal.
    AlwaysEqual {
        method: String,
    },
}

/// What keeps a changed file from being measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unmeasurable {
    NotCode,
    /// It lists packages, and takes some from elsewhere than it did.
    PackageSources,
    Link,
    Submodule,
    ModeChanged,
    /// Keys of a settings file that are neither inert nor the runner's.
    UnknownKeys(Vec<String>),
    /// Its frontend cannot read it, or a part of it. The cause follows "and", as in "it does not parse".
    Unreadable {
        cause: String,
    },
    /// It loses a directive for a bundler, such as one that keeps code on the server.
    DroppedDirective {
        text: String,
    },
    /// It would be inert, but a file of source imports it.
    ImportedBy {
        file: String,
    },
}
