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

impl Span {
    pub fn contains(self, inner: Self) -> bool {
        (self.line, self.column) <= (inner.line, inner.column)
            && (inner.end_line, inner.end_column) <= (self.end_line, self.end_column)
    }
}

/// A way that an expression can go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    True,
    False,
    /// It has a value.
    Present,
    Missing,
    /// It is evaluated at all.
    Reached,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    /// An operand whose value may be used had one that counts as true.
    Truthy,
    /// An operand whose value may be used had one that counts as false.
    Falsy,
    /// The last operand of an `or` gave anything but the plain value false.
    NotFalse,
    /// The last operand of an `and` gave anything but the plain value true.
    NotTrue,
    /// An expression had a value.
    Present,
    /// An expression had no value.
    Missing,
    /// A handler caught an error that is of none of these classes, or it covers no more than they do.
    CaughtNew {
        known: Vec<String>,
    },
    /// The statement around the site did its work, or raised an error that is ordinary or expected.
    Completed,
    /// The statement around the site may have raised an error that shows a fault in the code, such as an
    /// undefined name. That counts against a test only if it did not also hit `Completed`.
    Crashed,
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

    /// The site of another probe at the same place.
    pub fn with(&self, probe: Probe) -> Self {
        Self { file: self.file.clone(), span: self.span, probe }
    }

    /// Whether the probe is hit before its code runs, and so also if that code then crashes.
    pub fn precedes_its_code(&self) -> bool {
        matches!(self.probe, Probe::Statement | Probe::Part)
    }
}
