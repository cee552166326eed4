//! Places in source code, and the probes that can stand at them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
