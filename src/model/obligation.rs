//! What each statement of a change must prove, and the evidence that would prove it.

use serde::{Deserialize, Serialize};

use super::{BrokenUse, Code, Mutant, Piece, Role, Side, Site, Span, Way};

/// The evidence that meets an obligation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Criterion {
    /// A passing test executed the site.
    Witnessed(Site),
    /// The site ran, in a test or not, in a run with a passing test.
    Ran(Site),
    /// One of these is met. If there are none, nothing meets it.
    Any(Vec<Criterion>),
    /// One passing test executed a site of each list.
    InOneTest(Vec<Site>, Vec<Site>),
    /// This is not met. It serves only to say when an obligation holds.
    Not(Box<Criterion>),
}

impl Criterion {
    pub const IMPOSSIBLE: Self = Self::Any(Vec::new());

    /// The sites at which it takes a test's execution.
    pub fn witnessed_sites(&self) -> Vec<&Site> {
        match self {
            Self::Witnessed(site) => vec![site],
            Self::Ran(_) => Vec::new(),
            Self::Any(criteria) => criteria.iter().flat_map(Self::witnessed_sites).collect(),
            Self::InOneTest(..) | Self::Not(_) => self.sites(),
        }
    }

    pub fn sites(&self) -> Vec<&Site> {
        match self {
            Self::Witnessed(site) | Self::Ran(site) => vec![site],
            Self::Any(criteria) => criteria.iter().flat_map(Self::sites).collect(),
            Self::InOneTest(first, second) => first.iter().chain(second).collect(),
            Self::Not(criterion) => criterion.sites(),
        }
    }
}

/// One thing that the tests must show of a statement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obligation {
    pub kind: ObligationKind,
    pub met_by: Criterion,
    /// If this is set, the obligation holds only where the base's run meets it.
    pub given: Option<Criterion>,
}

impl Obligation {
    pub fn is_about_a_migration_step(&self) -> bool {
        matches!(
            self.kind,
            ObligationKind::Declaration(Declaration::MigrationStep { .. })
                | ObligationKind::Removal(Removal::MigrationStep { .. })
        )
    }

    pub fn new(kind: ObligationKind, met_by: Criterion) -> Self {
        Self { kind, met_by, given: None }
    }

    /// The finding that is raised if the obligation is not met.
    pub fn code(&self) -> Code {
        match self.kind {
            ObligationKind::Use(_) => Code::UseBroken,
            ObligationKind::Execution(_) => Code::NotExecuted,
            ObligationKind::Branch(_) => Code::BranchNotTaken,
            ObligationKind::Declaration(_) => Code::ImportTimeOnly,
            ObligationKind::Removal(_) => Code::RemovedUnwitnessed,
            ObligationKind::StillRuns { .. } => Code::WitnessDrift,
        }
    }
}

/// What an obligation is about. Each kind belongs to one finding, whose file puts it into words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ObligationKind {
    /// A use that a checker holds to be broken must be seen to work.
    Use(BrokenUse),
    Execution(Execution),
    Branch(Branch),
    Declaration(Declaration),
    Removal(Removal),
    /// A statement that the change left alone must go on running.
    StillRuns {
        code: String,
    },
}

/// Code that must run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Execution {
    /// A changed statement in a function.
    InFunction { code: String },
    /// A changed statement that runs as its file loads.
    AtLoad { code: String },
    /// A statement of the base that a change which is not yet made will touch.
    Touched { code: String },
    /// A changed tag or line of a template.
    Rendered { code: String },
    /// A module must load under its new name.
    RenamedModule { path: String },
}

/// A way through a statement that executing the statement does not prove.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Branch {
    /// The condition must come out as `value`.
    Condition { code: String, value: bool },
    /// A part that can be skipped must run. `what` names its kind, such as "`or` operand".
    Part { what: String, code: String },
    /// An operand that was added must decide, by going this way.
    Operand { code: String, way: Way },
    /// A handler must catch an error of none of the classes that it caught before.
    NewError { code: String, known: Vec<String> },
    /// A loop whose targets changed must go round.
    Targets { code: String },
}

/// Something that loading creates, and that only a use proves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Declaration {
    /// A function whose signature or decorators changed.
    Signature {
        function: String,
    },
    Value {
        names: Vec<String>,
    },
    Class {
        name: String,
    },
    /// An import that gives a name of the base another meaning.
    RedirectedImport {
        name: String,
    },
    /// A module lists names as its exports, and does not define them.
    UndefinedExports {
        names: Vec<String>,
    },
    /// An entry of a table, or a member of a class or a module, that code may read in ways which no probe shows.
    Member {
        names: Vec<String>,
    },
    /// The default of a parameter or a field. `replaces` is where the base has its own.
    Default {
        name: String,
        owner: String,
        value: Span,
        replaces: Option<Span>,
    },
    /// The order of the fields of a class that is built by position.
    FieldOrder {
        class: String,
    },
    /// A table that has lost an entry.
    DroppedEntry {
        name: String,
    },
    /// A step of a database migration. Applying it shows nothing, so a test must fail without it.
    MigrationStep {
        code: String,
    },
    /// A statement that acts on something else as its file loads.
    Effect {
        code: String,
    },
}

impl Declaration {
    /// Whether it is enough that a test fails with the value spoiled, though the base's value would do.
    pub fn needs_only_a_read(&self) -> bool {
        matches!(
            self,
            Self::Member { .. } | Self::Default { .. } | Self::DroppedEntry { .. } | Self::Effect { .. }
        )
    }
}

/// Something of the base that the change takes away.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Removal {
    Statement {
        code: String,
    },
    /// A check inside a statement must have made a difference, by going this way. `what` names its kind.
    Part {
        what: String,
        code: String,
        way: Way,
    },
    /// A field, a constant or an entry that a class or a table no longer has.
    Member {
        name: String,
    },
    /// A step of a migration. Some databases have had it, and new ones will not.
    MigrationStep {
        code: String,
    },
    /// Exports whose users may be outside the project.
    Exports {
        names: Vec<String>,
    },
}

/// The function that a statement is in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub entry: Site,
}

impl Function {
    /// Whether it is a component, which has a tag for its name, and not a function inside one.
    pub fn is_component(&self) -> bool {
        self.name.starts_with('<') && self.name.ends_with('>')
    }
}

/// How a test gets to a statement.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WayIn {
    /// The function that a test can call: the outermost one around the statement, or one that calls that.
    pub caller: Option<String>,
    /// All that must hold between the start of the outermost function and the statement, in order.
    pub conditions: Vec<String>,
}

/// A question about the system or the interpreter, whose answer decides whether some code runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlatformGuard {
    pub code: String,
    /// The answer that the code needs.
    pub needs: bool,
    /// This is hit when the answer is that one.
    pub open: Site,
    /// This is hit when it is the other.
    pub shut: Site,
    /// It is part of the statement itself, and so decides only some of that statement's branches.
    pub is_inside: bool,
}

/// What the change did to a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// It is new, moved or edited. The statement is the candidate's.
    Changed,
    /// It has no successor. The statement is the base's.
    Removed,
    /// It was left alone, but the change may bear on it. The statement is the candidate's.
    Kept,
}

/// A statement with its obligations. The first one that is unmet decides which finding it gets.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub status: Status,
    pub file: String,
    /// The whole statement, or only its header if it has a body.
    pub span: Span,
    /// `Test` if the statement stands in the definition of a test. A file may hold both roles.
    pub role: Role,
    /// Changes when the code does, and not when the layout does.
    pub digest: String,
    pub function: Option<Function>,
    /// What must hold for control to get here, such as "`weight < 0` is true".
    pub guard: Option<String>,
    /// This is empty for a statement that the change left alone.
    #[serde(default)]
    pub way_in: WayIn,
    /// Its guard or its own condition asks about the platform or the interpreter's version.
    pub depends_on_platform: bool,
    /// The questions about the platform that stand between a test and a changed statement, outermost first.
    pub platform_guards: Vec<PlatformGuard>,
    pub obligations: Vec<Obligation>,
    pub mutants: Vec<Mutant>,
    /// How to take it back, should no probe prove it. It is proven only if all of these are.
    pub pieces: Vec<Piece>,
    /// Where the base has the statement that this one was edited from.
    #[serde(skip)]
    pub replaces: Option<Span>,
    /// The base's statement that a changed one replaces, or is put next to.
    #[serde(skip)]
    pub before: Option<Box<Statement>>,
}

impl Statement {
    /// The side whose text holds the statement.
    pub fn side(&self) -> Side {
        if self.status == Status::Removed { Side::Base } else { Side::Candidate }
    }
}
