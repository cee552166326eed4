//! A step of a migration is proven only by a test that fails without it.
//!
//! The tests' database is migrated before any test runs, and is empty then. So a step that would wipe a table
//! in production runs in the suite just as well as a harmless one.

use super::ChangedCode;
use crate::analysis::compare::Draft;
use crate::model::{Criterion, Declaration, Obligation, ObligationKind, Side};

/// What a statement is to the migration that holds it.
pub enum MigrationPart {
    /// It changes the database on the way forward.
    Step,
    /// An id, a dependency, the way back, or a step that changes no database.
    Bookkeeping,
}

pub trait Facts {
    fn migration_part(&self, _side: Side, _node: usize) -> Option<MigrationPart> {
        None
    }
}

pub fn require_steps_to_matter(file: &ChangedCode, draft: &mut Draft) {
    let Some((side, node)) = draft.difference.map(|difference| difference.node()) else { return };
    let obligations = &mut draft.statement.obligations;
    match file.facts.migration_part(side, node) {
        Some(MigrationPart::Bookkeeping) => obligations.clear(),
        Some(MigrationPart::Step) if side == Side::Candidate => {
            obligations.retain(|obligation| !matches!(obligation.kind, ObligationKind::Declaration(_)));
            let step =
                Declaration::MigrationStep { code: file.compared().candidate.nodes[node].text.clone() };
            obligations.push(Obligation::new(ObligationKind::Declaration(step), Criterion::IMPOSSIBLE));
        }
        Some(MigrationPart::Step) | None => {}
    }
}
