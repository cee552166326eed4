//! Which steps of a new migration need no proof, because the framework says that they send no SQL?

use crate::model::{Piece, Run, Statement};

pub fn is_idle(run: &Run, statement: &Statement, piece: &Piece) -> bool {
    let mut idle = run.schemas.iter().filter_map(|schema| schema.idle_steps.get(&statement.file));
    piece.lines.as_ref().is_some_and(|lines| idle.any(|idle| idle.contains(lines.start())))
}

pub fn has_only_idle_steps(run: &Run, statement: &Statement) -> bool {
    !statement.pieces.is_empty() && statement.pieces.iter().all(|piece| is_idle(run, statement, piece))
}
