//! What needs proof, and what analysis found without running anything. No type here knows a language.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::change::Side;
use crate::rules::Code;

/// Lines count from 1; columns are byte offsets into the line as UTF-8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Probe {
    /// The file began to run.
    Load,
    Statement,
    /// An expression that can be skipped was evaluated.
    Part,
    IfTrue,
    IfFalse,
    /// A `case` was tried and not taken.
    CaseMissed,
}

/// A place where a probe can stand.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    pub file: Arc<str>,
    pub span: Span,
    pub probe: Probe,
}

impl Site {
    pub fn load(file: &str) -> Self {
        Self { file: file.into(), span: Span::default(), probe: Probe::Load }
    }
}

/// The evidence that would meet an obligation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Need {
    /// A passing test executed the site.
    Witnessed(Site),
    /// The site ran, in a test or not, in a run with a passing test.
    Ran(Site),
    /// With no alternatives, nothing meets it.
    Any(Vec<Need>),
}

impl Need {
    pub const IMPOSSIBLE: Self = Self::Any(Vec::new());

    pub fn sites(&self) -> Vec<&Site> {
        match self {
            Self::Witnessed(site) | Self::Ran(site) => vec![site],
            Self::Any(needs) => needs.iter().flat_map(Self::sites).collect(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Obligation {
    /// The finding, if the need is not met.
    pub code: Code,
    pub need: Need,
    /// The obligation holds only if the base meets this.
    pub given: Option<Need>,
    pub message: String,
    /// What a test would have to do, to follow "a test that".
    pub wanted: Option<String>,
}

impl Obligation {
    pub fn new(code: Code, need: Need, message: impl Into<String>) -> Self {
        Self { code, need, given: None, message: message.into(), wanted: None }
    }

    pub fn wanting(self, wanted: impl Into<String>) -> Self {
        Self { wanted: Some(wanted.into()), ..self }
    }
}

/// The function that a statement is in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub entry: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    /// New, moved or edited. The statement is the candidate's.
    Changed,
    /// The statement is the base's.
    Removed,
    /// Left alone, but the change may bear on it. The statement is the candidate's.
    Kept,
}

/// A statement with obligations. The first that is unmet is the cause, unless it is about a branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub fate: Fate,
    pub file: String,
    /// Of the statement, or of its header if it has a body.
    pub span: Span,
    /// Changes when the code does, and not when the layout does.
    pub digest: String,
    pub function: Option<Function>,
    /// What must hold for control to get here, such as "`weight < 0` is true".
    pub guard: Option<String>,
    pub obligations: Vec<Obligation>,
    pub mutants: Vec<Mutant>,
    /// The base's statement that a changed one replaces, or is put next to.
    #[serde(skip)]
    pub before: Option<Box<Statement>>,
}

impl Statement {
    pub fn side(&self) -> Side {
        if self.fate == Fate::Removed { Side::Base } else { Side::Candidate }
    }
}

/// A changed statement, made wrong in one place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutant {
    pub file: String,
    pub span: Span,
    pub original: String,
    pub replacement: String,
    pub is_statement: bool,
    /// It must be switched on before its file loads.
    pub at_load: bool,
    /// It alters the value of `original` as the code runs. It is tried only if no other mutant shows anything.
    pub is_last_resort: bool,
}

impl Mutant {
    pub fn last_resort(self) -> Self {
        Self { replacement: format!("altered({})", self.original), is_last_resort: true, ..self }
    }
}

/// Something that analysis alone shows to be a finding, given what kind of file it is in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub code: Code,
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
    pub only_in: Option<Role>,
}

impl Fault {
    pub fn new(code: Code, file: &str, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { code, file: file.to_owned(), line, message: message.into(), only_in: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Source,
    Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    Measured,
    /// Unless the code under test loads or opens it.
    Inert,
    /// A settings file whose changed keys are all accounted for.
    Settings,
    /// With what keeps it from being measured.
    Unmeasured(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangedFile {
    pub old: Option<String>,
    pub new: Option<String>,
    pub kind: FileKind,
    /// Of both versions' contents.
    pub digest: String,
    /// It configures the runner, and yields no test of its own.
    pub is_harness: bool,
    /// It is test support by the runner's own convention, as a `conftest.py` is.
    pub supports_tests: bool,
    /// The candidate's text with the base's doctests, if those differ.
    #[serde(skip)]
    pub with_old_doctests: Option<Vec<u8>>,
}

impl ChangedFile {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.old.iter().chain(&self.new).map(String::as_str)
    }

    pub fn path(&self) -> &str {
        self.paths().last().expect("a changed file exists on one side")
    }
}

/// How much an assertion pins down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    /// It cannot fail.
    Void,
    /// Truth, or any exception.
    Weak,
    /// A bound, a type, a member, an approximation.
    Partial,
    Exact,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assertion {
    pub site: Site,
    pub hash: u64,
    pub text: String,
    pub strength: Strength,
    /// The error that it tolerates, if it states one.
    pub slack: Option<f64>,
}

/// A function that may be a test or a test's helper.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestBody {
    pub side: Side,
    pub file: String,
    /// Qualified as in [`crate::evidence::TestKey`].
    pub name: String,
    pub line: u32,
    /// Of everything but the name.
    pub hash: u64,
    /// Sorted.
    pub words: Vec<u64>,
    pub text: String,
    pub assertions: Vec<Assertion>,
}

/// The base's code through which a test could notice the change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reach {
    pub sites: BTreeSet<Site>,
    /// Files that read the change as they load: all of their tests are reached.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    pub files: Vec<ChangedFile>,
    pub statements: Vec<Statement>,
    pub faults: Vec<Fault>,
    pub bodies: Vec<TestBody>,
    pub reach: Reach,
    /// The languages of the changed code. Their suites must run.
    pub languages: BTreeSet<String>,
    /// Every file of code in the project, on either side.
    pub code_files: BTreeSet<String>,
    /// For each changed file of code, the files that import it.
    pub importers: BTreeMap<String, BTreeSet<String>>,
    /// Whole files' worth of the base's statements, so that one base run serves many changes.
    #[serde(skip)]
    pub base_probes: BTreeSet<Site>,
    /// The base gets those probes and no more, so that its map does not depend on the change.
    #[serde(skip)]
    pub maps_the_base: bool,
}

impl Analysis {
    pub fn probes(&self, side: Side) -> BTreeSet<Site> {
        let mut sites = if side == Side::Base { self.base_probes.clone() } else { BTreeSet::new() };
        if side == Side::Base && self.maps_the_base {
            return sites;
        }
        for statement in &self.statements {
            for obligation in &statement.obligations {
                let own = (statement.side() == side).then_some(&obligation.need);
                let given = obligation.given.as_ref().filter(|_| side == Side::Base);
                sites.extend(own.into_iter().chain(given).flat_map(Need::sites).cloned());
            }
            if statement.side() == side {
                sites.extend(statement.function.iter().map(|function| function.entry.clone()));
            }
        }
        let bodies = self.bodies.iter().filter(|body| body.side == side);
        sites.extend(bodies.flat_map(|body| &body.assertions).map(|assertion| assertion.site.clone()));
        let paths = self.files.iter().flat_map(|file| if side == Side::Base { &file.old } else { &file.new });
        sites.extend(paths.filter(|path| self.code_files.contains(*path)).map(|path| Site::load(path)));
        sites
    }

    /// Each mutant's place in this list is its number.
    pub fn mutants(&self) -> impl Iterator<Item = (&Statement, &Mutant)> {
        self.statements.iter().flat_map(|statement| statement.mutants.iter().map(move |it| (statement, it)))
    }

    pub fn fails_a_gate(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.code, Code::SyntaxError | Code::ImportBroken))
    }

    /// The name that a file of the base has on the candidate.
    pub fn renamed<'a>(&'a self, old: &'a str) -> &'a str {
        let file = self.files.iter().find(|file| file.old.as_deref() == Some(old));
        file.and_then(|file| file.new.as_deref()).unwrap_or(old)
    }
}
