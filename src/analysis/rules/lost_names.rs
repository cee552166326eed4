//! When a file loses a name, each use of that name that is left must be shown to work.

use super::ChangedCode;
use crate::analysis::outline::executed;
use crate::model::{Execution, Obligation, ObligationKind, Role, Site, Span, Statement, Status};

/// A place on the candidate, in any file, that uses a name which the changed file may no longer have.
pub struct StaleUse {
    pub name: String,
    /// A hit here shows that the use ran.
    pub site: Site,
    /// What a finding points at.
    pub span: Span,
    pub in_function: bool,
}

pub trait Facts {
    fn stale_uses(&self) -> Vec<StaleUse>;
}

pub fn remaining_uses(file: &ChangedCode) -> Vec<Statement> {
    let statement = |stale: StaleUse| {
        let execution = Execution::UseOfLostName { name: stale.name.clone(), file: file.path().to_owned() };
        let met_by = executed(&stale.site, stale.in_function);
        Statement {
            status: Status::Kept,
            file: stale.site.file.to_string(),
            span: stale.span,
            // Even in a test, a use that never runs is left broken.
            role: Role::Source,
            digest: stale.name,
            function: None,
            guard: None,
            depends_on_platform: false,
            obligations: vec![Obligation::new(ObligationKind::Execution(execution), met_by)],
            mutants: Vec::new(),
            pieces: Vec::new(),
            replaces: None,
            before: None,
        }
    };
    file.facts.stale_uses().into_iter().map(statement).collect()
}
