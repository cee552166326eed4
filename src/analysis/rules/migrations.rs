//! A step of a migration is proven only by a test that fails without it.
//!
//! The tests' database is migrated before any test runs, and is empty then. So a step that would wipe a table
//! in production runs in the suite just as well as a harmless one.

use super::ChangedCode;
use crate::analysis::compare::Draft;
use crate::model::{Criterion, Declaration, Obligation, ObligationKind, Removal, Side};

/// What a statement is to the migration that holds it.
pub enum MigrationPart {
    /// It changes the database on the way forward.
    Step,
    /// An id, a dependency, an import, the way back, or a list with no step.
    Bookkeeping,
}

pub trait Facts {
    fn migration_part(&self, _side: Side, _node: usize) -> Option<MigrationPart> {
        None
    }
}

pub fn require_steps_to_matter(file: &ChangedCode, draft: &mut Draft) {
    let Some((side, node)) = draft.difference.map(|difference| difference.node()) else { return };
    let code = file.compared().on(side).nodes[node].text.clone();
    let obligations = &mut draft.statement.obligations;
    let kind = match (file.facts.migration_part(side, node), side) {
        (None, _) => return,
        (Some(MigrationPart::Bookkeeping), _) => {
            return obligations.retain(|obligation| matches!(obligation.kind, ObligationKind::Use(_)));
        }
        (Some(MigrationPart::Step), Side::Base) => ObligationKind::Removal(Removal::MigrationStep { code }),
        (Some(MigrationPart::Step), Side::Candidate) => {
            ObligationKind::Declaration(Declaration::MigrationStep { code })
        }
    };
    // A test that fails without the step has run it too.
    obligations
        .retain(|obligation| matches!(obligation.kind, ObligationKind::Use(_) | ObligationKind::Branch(_)));
    obligations.push(Obligation::new(kind, Criterion::IMPOSSIBLE));
}
