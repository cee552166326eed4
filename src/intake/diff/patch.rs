//! What a diff says about one file, whichever form said it.

use git2::{ObjectType, Oid};
use sha2::{Digest, Sha256};

use super::binary::Binary;
use crate::model::Mode;
use crate::support::error::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Edit,
    Create,
    Delete,
    Rename,
    Copy,
}

#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub action: Action,
    /// The names as written. At least one is present.
    pub old_name: Option<String>,
    pub new_name: Option<String>,
    /// The names are known to carry no `a/` or other prefix.
    pub bare_names: bool,
    pub old_mode: Option<Mode>,
    pub new_mode: Option<Mode>,
    pub ids: Option<Ids>,
    pub body: Body,
    /// Counts the commits and blocks before this patch. A copy reads its source as its step found it.
    pub step: usize,
}

impl Patch {
    /// The name for messages that come before the path is settled.
    pub fn label(&self) -> &str {
        let name = self.new_name.as_deref().or(self.old_name.as_deref()).unwrap_or("a file");
        name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name)
    }

    pub fn hunks(&self) -> &[Hunk] {
        match &self.body {
            Body::Hunks(hunks) => hunks,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Body {
    /// Only the name or the mode changes, or the file is empty.
    #[default]
    Unchanged,
    Hunks(Vec<Hunk>),
    Binary(Binary),
    /// The contents change and the diff does not say how, which is enough only for a deletion.
    Withheld,
}

/// The object ids of git's `index` line, perhaps abbreviated.
///
/// People edit diffs and git filters files, so a mismatch alone proves nothing. A match settles doubts.
#[derive(Clone, Debug)]
pub struct Ids {
    pub old: String,
    pub new: String,
}

/// Whether `id` is git's id for `contents`, in a repository of either hash. Zeros stand for no file.
pub fn is_id_of(id: &str, contents: &[u8]) -> bool {
    if id.bytes().all(|digit| digit == b'0') {
        return contents.is_empty();
    }
    let sha256 = || Sha256::new().chain_update(format!("blob {}\0", contents.len())).chain_update(contents);
    Oid::hash_object(ObjectType::Blob, contents).is_ok_and(|sha1| sha1.to_string().starts_with(id))
        || hex::encode(sha256().finalize()).starts_with(id)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Context,
    Removed,
    Added,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub kind: Kind,
    /// With its line ending, unless the diff marks that it has none.
    pub text: Vec<u8>,
}

/// The numbers of an `@@` line.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub old_start: usize,
    pub old_count: usize,
    pub new_start: usize,
    pub new_count: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Hunk {
    /// Its place among its file's hunks, from 1.
    pub number: usize,
    /// The line of the diff on which it starts.
    pub row: usize,
    pub span: Option<Span>,
    /// Lines of the file that come before a hunk without numbers, outermost first: `@@ class Cart`.
    pub anchors: Vec<Vec<u8>>,
    pub lines: Vec<Line>,
    /// It is marked `*** End of File`.
    pub ends_file: bool,
    /// Nothing follows it, not even a closing fence, so it is where a cut would fall.
    pub ends_input: bool,
    /// Its last line is the input's and has no newline, so the cut could fall inside that line.
    pub ends_mid_line: bool,
}

impl Hunk {
    pub fn old_lines(&self) -> impl Iterator<Item = &[u8]> {
        self.lines.iter().filter(|line| line.kind != Kind::Added).map(|line| &*line.text)
    }

    pub fn new_lines(&self) -> impl Iterator<Item = &[u8]> {
        self.lines.iter().filter(|line| line.kind != Kind::Removed).map(|line| &*line.text)
    }

    pub fn leading_context(&self) -> usize {
        self.lines.iter().take_while(|line| line.kind == Kind::Context).count()
    }

    pub fn trailing_context(&self) -> usize {
        self.lines.iter().rev().take_while(|line| line.kind == Kind::Context).count()
    }

    pub fn is_miscounted(&self) -> bool {
        let counts = (self.old_lines().count(), self.new_lines().count());
        self.span.is_some_and(|span| (span.old_count, span.new_count) != counts)
    }

    /// How many more old and new lines the header promises than the hunk has.
    pub fn shortfall(&self) -> (usize, usize) {
        self.span.map_or((0, 0), |span| {
            let (old, new) = (self.old_lines().count(), self.new_lines().count());
            (span.old_count.saturating_sub(old), span.new_count.saturating_sub(new))
        })
    }

    pub fn error(&self, path: &str, problem: &str) -> Error {
        Error::new(format!("{path}: hunk {} (line {} of the diff) {problem}", self.number, self.row))
    }
}

pub fn cut_off(error: Error) -> Error {
    error.cure("copy or save the whole diff again")
}
