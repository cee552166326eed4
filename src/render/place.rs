//! Finds where a finding lies in the repository as the change leaves it, which is all that a forge can mark.

use crate::model::Side;
use crate::report::{Finding, Hunk, Report};

/// A line of a hunk, with the numbers that it has or would have on each side.
pub struct Row<'a> {
    pub sign: char,
    pub text: &'a str,
    pub old: u32,
    pub new: u32,
}

impl Row<'_> {
    pub fn line(&self, side: Side) -> Option<u32> {
        match side {
            Side::Base => (self.sign != '+').then_some(self.old),
            Side::Candidate => (self.sign != '-').then_some(self.new),
        }
    }
}

pub fn rows(hunk: &Hunk) -> impl Iterator<Item = Row<'_>> {
    hunk.lines.iter().scan((hunk.old.start, hunk.new.start), |(old, new), line| {
        let mut characters = line.chars();
        let row =
            Row { sign: characters.next().unwrap_or(' '), text: characters.as_str(), old: *old, new: *new };
        *old = old.saturating_add(u32::from(row.sign != '+'));
        *new = new.saturating_add(u32::from(row.sign != '-'));
        Some(row)
    })
}

/// A path of the project, from the top of its repository.
pub fn from_top(report: &Report, file: &str) -> String {
    match report.subject.folder.as_str() {
        "" => file.to_owned(),
        folder => format!("{folder}/{file}"),
    }
}

/// The finding's first and last line. What was removed is marked where it used to be.
pub fn lines(report: &Report, finding: &Finding) -> Option<(u32, u32)> {
    let first = finding.line?.max(1);
    if finding.side != Some(Side::Base) {
        return Some((first, finding.lines.iter().copied().fold(first, u32::max)));
    }
    let mut hunks = report.hunks.iter().filter(|hunk| Some(&hunk.file) == finding.file.as_ref());
    hunks.find_map(|hunk| {
        let row = rows(hunk).find(|row| row.line(Side::Base) == Some(first))?;
        let last = hunk.new.start.saturating_add(hunk.new.lines.checked_sub(1)?);
        let line = row.new.min(last).max(1);
        Some((line, line))
    })
}
