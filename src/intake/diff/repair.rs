//! Records what had to be mended to read a diff, so that the user is told.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repair {
    Encoding,
    Colour,
    DiffLineEnds,
    DiffFinalNewline,
    Markdown,
    Envelope,
    BlankContext,
    Counts,
    Offsets,
    Unnumbered,
    FileLineEnds,
    FileFinalNewline,
}

impl Repair {
    fn describe(self) -> &'static str {
        match self {
            Self::Encoding => "decoded the diff by its byte-order mark",
            Self::Colour => "removed colour codes",
            Self::DiffLineEnds => "turned the diff's own line endings into LF",
            Self::DiffFinalNewline => "added the diff's missing final newline",
            Self::Markdown => "took the diff out of a fenced, indented or quoted block",
            Self::Envelope => "read a `*** Begin Patch` block as a diff",
            Self::BlankContext => "read empty lines as blank context",
            Self::Counts => "recounted hunks whose headers had wrong counts",
            Self::Offsets => "moved hunks whose line numbers were wrong to where their lines are",
            Self::Unnumbered => "placed hunks that had no line numbers by their lines",
            Self::FileLineEnds => "gave the diff's lines the file's line endings",
            Self::FileFinalNewline => "kept the lack of a final newline, which the diff did not mark",
        }
    }
}

/// Each kind of repair made, with the files that needed it.
#[derive(Debug, Default)]
pub struct Repairs(BTreeMap<Repair, BTreeSet<String>>);

impl Repairs {
    pub fn add(&mut self, repair: Repair) {
        self.0.entry(repair).or_default();
    }

    pub fn add_in(&mut self, repair: Repair, path: &str) {
        self.0.entry(repair).or_default().insert(path.to_owned());
    }

    pub fn sentences(&self) -> Vec<String> {
        const NAMED: usize = 5;
        let sentence = |(repair, paths): (&Repair, &BTreeSet<String>)| {
            let named = Vec::from_iter(paths.iter().take(NAMED).map(String::as_str)).join(", ");
            let place = match paths.len() {
                0 => String::new(),
                1..=NAMED => format!(", in {named}"),
                all => format!(", in {named} and {} more", all - NAMED),
            };
            format!("Repaired: {}{place}.", repair.describe())
        };
        let mut sentences: Vec<String> = self.0.iter().map(sentence).collect();
        if let Some(last) = sentences.last_mut() {
            last.push_str(" To see exactly what was judged, add --emit-diff FILE.");
        }
        sentences
    }
}
