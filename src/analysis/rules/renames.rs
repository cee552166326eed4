//! A renamed module must load under its new name.

use super::ChangedCode;
use crate::analysis::compare::{self, Compared};
use crate::analysis::outline::Outline;
use crate::model::{Analysis, Criterion, Execution, Obligation, ObligationKind, Site, Status};

pub trait Facts {
    /// Whether a compiler erases the candidate's whole file, so that it is never loaded under any name.
    fn is_erased(&self) -> bool {
        false
    }
}

pub fn require_load(file: &ChangedCode, analysis: &mut Analysis) {
    let Compared { base, candidate, .. } = file.compared();
    if base.file == candidate.file || file.facts.is_erased() {
        return;
    }
    let kind = ObligationKind::Execution(Execution::RenamedModule { path: file.path().to_owned() });
    let obligation = Obligation::new(kind, Criterion::Ran(Site::load(file.path())));
    let mut statement = compare::statement(candidate, Outline::ROOT, Status::Changed, vec![obligation]);
    statement.span.line = 1;
    statement.span.end_line = 1;
    analysis.statements.push(statement);
    analysis.reach.sites.extend(base.statement_sites());
}
