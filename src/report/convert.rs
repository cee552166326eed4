//! Converts between the program's types, which may change, and the stored format's, which may not.

use serde::de::DeserializeOwned;

use super::{
    Code, ExcusedBy, Finding, Interpreter, Isolation, Level, Needs, Purpose, Scope, Side, TestScope, Verdict,
};
use crate::engine::{policy, rules};
use crate::exec::sandbox;
use crate::model::{self, RunKind};
use crate::support::error::{Error, Result};

impl From<model::Code> for Code {
    fn from(code: model::Code) -> Self {
        Self(code.to_string())
    }
}

impl TryFrom<&Code> for model::Code {
    type Error = Error;

    fn try_from(Code(name): &Code) -> Result<Self> {
        by_name("finding code", name)
    }
}

impl From<model::Level> for Level {
    fn from(level: model::Level) -> Self {
        Self(level.to_string())
    }
}

impl TryFrom<&Level> for model::Level {
    type Error = Error;

    fn try_from(Level(name): &Level) -> Result<Self> {
        by_name("level", name)
    }
}

fn by_name<T: DeserializeOwned>(noun: &str, name: &str) -> Result<T> {
    serde_json::from_value(name.into())
        .map_err(|_| Error::new(format!("this verdiff has no {noun} `{name}`")))
}

impl From<model::Verdict> for Verdict {
    fn from(verdict: model::Verdict) -> Self {
        match verdict {
            model::Verdict::Safe => Self::Safe,
            model::Verdict::Unproven => Self::Unproven,
            model::Verdict::Unsafe => Self::Unsafe,
        }
    }
}

impl From<Verdict> for model::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Safe => Self::Safe,
            Verdict::Unproven => Self::Unproven,
            Verdict::Unsafe => Self::Unsafe,
        }
    }
}

impl From<model::Needs> for Needs {
    fn from(needs: model::Needs) -> Self {
        match needs {
            model::Needs::Rerun => Self::Rerun,
            model::Needs::Code => Self::Code,
            model::Needs::Review => Self::Review,
        }
    }
}

impl From<Needs> for model::Needs {
    fn from(needs: Needs) -> Self {
        match needs {
            Needs::Rerun => Self::Rerun,
            Needs::Code => Self::Code,
            Needs::Review => Self::Review,
        }
    }
}

impl From<model::Side> for Side {
    fn from(side: model::Side) -> Self {
        match side {
            model::Side::Base => Self::Base,
            model::Side::Candidate => Self::Candidate,
        }
    }
}

impl From<Side> for model::Side {
    fn from(side: Side) -> Self {
        match side {
            Side::Base => Self::Base,
            Side::Candidate => Self::Candidate,
        }
    }
}

impl From<sandbox::Isolation> for Isolation {
    fn from(isolation: sandbox::Isolation) -> Self {
        match isolation {
            sandbox::Isolation::Bubblewrap => Self::Bubblewrap,
            sandbox::Isolation::Copy => Self::Copy,
        }
    }
}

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
            RunKind::Revert => Self::Revert,
            RunKind::ProbeTrial => Self::ProbeTrial,
            RunKind::Check => Self::Check,
            RunKind::Compare => Self::Compare,
            RunKind::SpotCheck => Self::SpotCheck,
            RunKind::Survey => Self::Survey,
            RunKind::Repeat => Self::Repeat,
            RunKind::BaseRepeat => Self::BaseRepeat,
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
            policy::ExcusedBy::Approval => Self::Approval,
        }
    }
}

impl From<model::Finding> for Finding {
    fn from(finding: model::Finding) -> Self {
        let model::Finding {
            id,
            code,
            effect,
            needs,
            was,
            file,
            side,
            lines,
            tests,
            message,
            hint,
            detail,
            is_minor: _,
        } = finding;
        Self {
            id,
            code: code.into(),
            effect: effect.into(),
            needs: needs.map(Into::into),
            was: was.map(Into::into),
            file,
            line: lines.first().copied(),
            side: (side == model::Side::Base).then_some(Side::Base),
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

impl TryFrom<Finding> for model::Finding {
    type Error = Error;

    fn try_from(finding: Finding) -> Result<Self> {
        let Finding { id, code, effect, needs, was, file, side, lines, tests, message, hint, detail, .. } =
            finding;
        let code = (&code).try_into()?;
        Ok(Self {
            is_minor: false,
            id,
            code,
            effect: effect.into(),
            // A report of the first rules does not say, and each of its codes has one need.
            needs: needs.map(Into::into).or(rules::current().rule(code).needs),
            was: was.as_ref().map(TryInto::try_into).transpose()?,
            file,
            side: side.unwrap_or(Side::Candidate).into(),
            lines,
            tests,
            message,
            hint,
            detail,
        })
    }
}
