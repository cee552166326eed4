//! Between the engine's types, which may change, and the stored format's, which may not.

use super::{ExcusedBy, Finding, Interpreter, Purpose, Scope, TestScope};
use crate::engine::policy;
use crate::model::{self, RunKind, Side};

impl From<RunKind> for Purpose {
    fn from(kind: RunKind) -> Self {
        match kind {
            RunKind::FirstLook => Self::FirstLook,
            RunKind::Candidate => Self::Candidate,
            RunKind::Base => Self::Base,
            RunKind::Inventory => Self::Inventory,
            RunKind::BaseInventory => Self::BaseInventory,
            RunKind::Retry => Self::Retry,
            RunKind::Recheck => Self::Recheck,
            RunKind::FullRetry => Self::FullRetry,
            RunKind::Cross => Self::Cross,
            RunKind::Reverse => Self::Reverse,
            RunKind::Mutants => Self::Mutants,
        }
    }
}

impl From<model::Interpreter> for Interpreter {
    fn from(model::Interpreter { language, version, path }: model::Interpreter) -> Self {
        Self { name: language, version, path }
    }
}

impl From<model::TestScope> for TestScope {
    fn from(model::TestScope { scope, signals, run, found, left_out, missed }: model::TestScope) -> Self {
        let scope = match scope {
            model::Scope::Full => Scope::Full,
            model::Scope::Narrowed => Scope::Narrowed,
            model::Scope::Unknown => Scope::Unknown,
        };
        Self { scope, signals, run, found, left_out, missed }
    }
}

impl From<policy::ExcusedBy> for ExcusedBy {
    fn from(by: policy::ExcusedBy) -> Self {
        match by {
            policy::ExcusedBy::Allow => Self::Allow,
            policy::ExcusedBy::MinProven => Self::MinProven,
            policy::ExcusedBy::Waiver => Self::Waiver,
        }
    }
}

impl From<model::Finding> for Finding {
    fn from(finding: model::Finding) -> Self {
        let model::Finding { id, code, effect, file, side, lines, tests, message, hint, detail } = finding;
        Self {
            id,
            code,
            effect,
            file,
            line: lines.first().copied(),
            side: (side == Side::Base).then_some(side),
            lines,
            test: tests.first().cloned(),
            tests,
            message,
            hint,
            detail,
            excerpt: Vec::new(),
        }
    }
}

impl From<Finding> for model::Finding {
    fn from(finding: Finding) -> Self {
        let Finding { id, code, effect, file, side, lines, tests, message, hint, detail, .. } = finding;
        Self {
            id,
            code,
            effect,
            file,
            side: side.unwrap_or(Side::Candidate),
            lines,
            tests,
            message,
            hint,
            detail,
        }
    }
}
