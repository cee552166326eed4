//! What a frontend says about the text of a file of code, so that its statements can be taken back.

use std::ops::Range;

use super::entries::Entry;

/// Tables that are nested deeper than this are not looked into.
pub const DEEPEST_TABLE: usize = 16;

/// Ranges are in bytes.
#[derive(Debug)]
pub struct Layout {
    /// A statement comes before those inside it.
    pub statements: Vec<Extent>,
    pub mentions: Vec<Mention>,
    /// How the language writes a value that holds nothing.
    pub no_value: &'static str,
    /// How it writes a value that counts as true, equals no other, and is of no use.
    pub useless_value: &'static str,
}

/// A statement, with its body if it has one.
#[derive(Debug)]
pub struct Extent {
    pub range: Range<usize>,
    /// Where the statement's span in the outline starts, which may be after its decorators.
    pub after_decorators: usize,
    /// Code that can stand in its place, and does nothing.
    pub filler: &'static str,
    /// The names that it defines or assigns to.
    pub binds: Vec<String>,
    /// What it assigns, returns or evaluates.
    pub value: Option<Entry>,
    /// It returns what a name holds, and so only hands on what other statements made.
    pub returns_a_name: bool,
}

/// A place that reads a name, or an attribute of that name.
#[derive(Debug)]
pub struct Mention {
    pub name: String,
    pub offset: usize,
    /// The smallest part of its statement around it that can be left out without shifting the others, such as
    /// a decorator or a named argument.
    pub optional_part: Option<Range<usize>>,
}
