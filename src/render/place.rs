//! Finds where a finding lies in the repository as the change leaves it, which is all that a forge can mark.

use std::collections::HashMap;

use crate::model::paths;
use crate::report::{Finding, Hunk, Report, Side};

/// A line of a hunk, with the numbers that it has or would have on each side.
pub struct Row<'a> {
    pub sign: char,
    pub text: &'a str,
    base: u32,
    candidate: u32,
}

impl Row<'_> {
    /// The row's number on a side that has it.
    pub fn line(&self, side: Side) -> Option<u32> {
        match side {
            Side::Base => (self.sign != '+').then_some(self.base),
            Side::Candidate => (self.sign != '-').then_some(self.candidate),
        }
    }
}

pub fn rows(hunk: &Hunk) -> impl Iterator<Item = Row<'_>> {
    hunk.lines.iter().scan((hunk.old.start, hunk.new.start), |(base, candidate), line| {
        let mut characters = line.chars();
        let sign = characters.next().unwrap_or(' ');
        let row = Row { sign, text: characters.as_str(), base: *base, candidate: *candidate };
        *base = base.saturating_add(u32::from(sign != '+'));
        *candidate = candidate.saturating_add(u32::from(sign != '-'));
        Some(row)
    })
}

/// The places of one report's findings.
pub struct Places<'a> {
    /// The project's folder within the repository.
    folder: &'a str,
    /// For each file and line of the base that a hunk shows, the candidate's line that is in its place.
    successors: HashMap<(&'a str, u32), u32>,
}

impl<'a> Places<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut successors = HashMap::new();
        for hunk in report.hunks.iter().filter(|hunk| hunk.new.lines > 0) {
            let last = hunk.new.start.saturating_add(hunk.new.lines - 1);
            for row in rows(hunk) {
                if let Some(line) = row.line(Side::Base) {
                    successors.insert((hunk.file.as_str(), line), row.candidate.min(last).max(1));
                }
            }
        }
        Self { folder: &report.subject.folder, successors }
    }

    /// A file's path from the top of the repository.
    pub fn path(&self, file: &str) -> String {
        paths::resolve(self.folder, file)
    }

    /// The finding's first and last line. What was removed is marked where it used to be.
    pub fn lines(&self, finding: &Finding) -> Option<(u32, u32)> {
        let first = finding.line?.max(1);
        if finding.side != Some(Side::Base) {
            return Some((first, finding.lines.iter().copied().fold(first, u32::max)));
        }
        let line = *self.successors.get(&(finding.file.as_deref()?, first))?;
        Some((line, line))
    }
}
