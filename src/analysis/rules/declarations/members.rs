//! A default, an entry of a table and a member of a class are each judged alone, whether changed or dropped.
//!
//! Only a use that plainly concerns the member counts here. Where there is none, reverting decides.

use super::{Reader, any_read, watched_sites};
use crate::analysis::compare::{Draft, Edit};
use crate::analysis::rules::ChangedCode;
use crate::model::{Criterion, Declaration, Level, Obligation, ObligationKind, Removal};

/// Something that a statement declares, with the code that plainly uses it.
pub struct Member<T> {
    pub what: T,
    pub readers: Vec<Reader>,
    /// If this is given, the test that runs a reader must run one of these too.
    pub along_with: Option<Vec<Reader>>,
}

impl<T> Member<T> {
    pub fn new(what: T, readers: Vec<Reader>) -> Self {
        Self { what, readers, along_with: None }
    }

    fn criterion(&self, declared_in: &str) -> Criterion {
        match &self.along_with {
            Some(others) => Criterion::InOneTest(
                watched_sites(&self.readers, declared_in),
                watched_sites(others, declared_in),
            ),
            None => any_read(&self.readers, declared_in),
        }
    }
}

pub fn require_use(file: &ChangedCode, member: Member<Declaration>) -> Obligation {
    let criterion = member.criterion(file.path());
    Obligation::new(ObligationKind::Declaration(member.what), criterion)
}

/// An entry that a table lost must have been read on the base, or be missed by a test when it is put back.
pub fn require_lost_entries_read(file: &ChangedCode, edit: Edit, draft: &mut Draft) {
    for entry in edit.base.map_or(Vec::new(), |base| file.facts.lost_entries(base)) {
        let was_read = entry.criterion(&file.compared().base.file);
        draft.statement.obligations.push(Obligation {
            kind: ObligationKind::Declaration(Declaration::DroppedEntry { name: entry.what }),
            met_by: Criterion::IMPOSSIBLE,
            given: Some(Criterion::Not(Box::new(was_read))),
        });
    }
}

/// What a removed statement gave to a class or a table that remains must have been read on the base.
pub fn require_removed_member_read(file: &ChangedCode, base: usize, draft: &mut Draft) {
    if file.context.project.settings.level == Level::Statement {
        return;
    }
    if let Some(member) = file.facts.removed_member(base) {
        let criterion = member.criterion(&file.compared().base.file);
        let kind = ObligationKind::Removal(Removal::Member { name: member.what });
        draft.statement.obligations.push(Obligation::new(kind, criterion));
    }
}
