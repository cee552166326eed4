//! Makes a file's new contents from its hunks, allowing for line endings and refusing hunks that were cut.

use bstr::ByteSlice;

use super::patch::{Hunk, Ids, Kind, cut_off, is_id_of};
use super::place::{self, Placed, already_applied};
use super::repair::{Repair, Repairs};
use crate::support::error::Result;

pub fn apply(
    path: &str,
    old: &[u8],
    hunks: &[Hunk],
    ids: Option<&Ids>,
    repairs: &mut Repairs,
) -> Result<Vec<u8>> {
    let is_stated_source = ids.is_some_and(|ids| is_id_of(&ids.old, old));
    if !is_stated_source && ids.is_some_and(|ids| is_id_of(&ids.new, old)) {
        return Err(already_applied(hunks[0].error(path, "is already applied")));
    }
    let edit = Edit { path, old, is_stated_source, result_id: ids.map(|ids| &*ids.new) };
    let Some(converted) = with_endings_of(old, hunks) else { return edit.apply(hunks, repairs) };
    // Hunks that only add lines fit with either ending, and the id can show that the other one was meant.
    if let Ok(new) = edit.apply(hunks, &mut Repairs::default())
        && edit.is_stated_result(&new)
    {
        return edit.apply(hunks, repairs);
    }
    repairs.add_in(Repair::FileLineEnds, path);
    edit.apply(&converted, repairs)
}

/// The hunks with the file's line endings, if the file has one kind throughout and they have the other.
fn with_endings_of(file: &[u8], hunks: &[Hunk]) -> Option<Vec<Hunk>> {
    let old_lines = || hunks.iter().flat_map(Hunk::old_lines);
    let (from, to): (&[u8], &[u8]) = match (ending(file.lines_with_terminator())?, ending(old_lines())) {
        (in_file, Some(in_hunks)) if in_hunks != in_file => (in_hunks, in_file),
        (b"\r\n", None) if !old_lines().any(|line| line.ends_with(b"\n")) => {
            (ending(hunks.iter().flat_map(Hunk::new_lines)).filter(|in_hunks| *in_hunks == b"\n")?, b"\r\n")
        }
        _ => return None,
    };
    let mut hunks = hunks.to_vec();
    for line in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
        if ending([&*line.text].into_iter()) == Some(from) {
            line.text.splice(line.text.len() - from.len().., to.iter().copied());
        }
    }
    Some(hunks)
}

/// The one ending that all whole lines have.
fn ending<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Option<&'static [u8]> {
    let mut is_crlf = lines.filter(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n"));
    let first = is_crlf.next()?;
    is_crlf.all(|other| other == first).then_some(if first { b"\r\n" } else { b"\n" })
}

struct Edit<'a> {
    path: &'a str,
    old: &'a [u8],
    /// The `index` line shows that the diff was made from these very contents.
    is_stated_source: bool,
    /// The id that the `index` line gives for the file after the edit.
    result_id: Option<&'a str>,
}

impl Edit<'_> {
    fn apply(&self, hunks: &[Hunk], repairs: &mut Repairs) -> Result<Vec<u8>> {
        let mut lines = Vec::from_iter(self.old.lines_with_terminator());
        // Writers forget `\ No newline at end of file`, so lend the file a newline and take it back after.
        let is_marked = hunks.iter().flat_map(|hunk| &hunk.lines).any(|line| !line.text.ends_with(b"\n"));
        let newline = ending(lines.iter().copied()).unwrap_or(b"\n");
        let lent =
            lines.pop_if(|last| !is_marked && !last.ends_with(b"\n")).map(|last| [last, newline].concat());
        lines.extend(lent.as_deref());

        let placed = place::all(self.path, &lines, hunks, self.is_stated_source, repairs)?;
        let mut new = self.splice(&lines, &placed)?;
        if lent.is_some() && new.ends_with(newline) {
            new.truncate(new.len() - newline.len());
            if placed.last().is_some_and(|last| last.end == lines.len()) {
                repairs.add_in(Repair::FileFinalNewline, self.path);
            }
        }

        let miscounted = hunks.iter().filter(|hunk| hunk.is_miscounted()).count();
        let in_doubt = Vec::from_iter(
            placed.iter().filter(|placed| placed.hunk.shortfall() != (0, 0) || placed.hunk.ends_mid_line),
        );
        if !in_doubt.is_empty() && !self.is_stated_result(&new) {
            let is_cut = |placed: &&&Placed| self.is_cut(placed, &lines[placed.end..], miscounted);
            if let Some(cut) = in_doubt.iter().find(is_cut) {
                return Err(cut_off(cut.hunk.error(self.path, "is cut off")));
            }
        }
        if miscounted > 0 {
            repairs.add_in(Repair::Counts, self.path);
        }
        Ok(new)
    }

    fn is_stated_result(&self, new: &[u8]) -> bool {
        self.result_id.is_some_and(|id| is_id_of(id, new))
    }

    /// Tells a hunk that lost its end from one that was only miscounted. `after` is the rest of the file.
    fn is_cut(&self, placed: &Placed, after: &[&[u8]], miscounted_hunks: usize) -> bool {
        let hunk = placed.hunk;
        let (old, new) = hunk.shortfall();
        // The source's id is right and the result's is wrong, so git wrote this diff and part of it is lost.
        // That does not follow for a new file, for which coding models make up ids.
        if self.is_stated_source && !self.old.is_empty() && hunk.ends_input {
            return (old, new) != (0, 0) || hunk.lines.last().is_some_and(|line| line.kind == Kind::Added);
        }
        let lost_blank_context =
            old == new && after.iter().take(old).all(|line| line.trim_ascii().is_empty());
        if lost_blank_context && after.len() >= old {
            return false;
        }
        let lost_replacement = new > old && hunk.lines.last().is_some_and(|line| line.kind == Kind::Removed);
        let counts_are_wrong = miscounted_hunks > 1 || old > after.len();
        let trailing = hunk.trailing_context();
        let looks_whole = trailing > 0 && trailing >= hunk.leading_context().min(3);
        lost_replacement || hunk.ends_input && !counts_are_wrong && !looks_whole
    }

    fn splice(&self, lines: &[&[u8]], placed: &[Placed]) -> Result<Vec<u8>> {
        let mut new = Vec::with_capacity(self.old.len());
        let mut done = 0;
        for (index, Placed { hunk, start, end }) in placed.iter().enumerate() {
            // Neighbours may share context, so only the lines from the first change to the last are replaced.
            let (leading, trailing) = (hunk.leading_context(), hunk.trailing_context());
            if leading == hunk.lines.len() {
                continue;
            }
            if start + leading < done {
                return Err(hunk.error(self.path, "overlaps another hunk"));
            }
            let middle = hunk.new_lines().skip(leading).take(hunk.new_lines().count() - leading - trailing);
            let kept = &lines[done..start + leading];
            done = end - trailing;
            let is_followed = done < lines.len() && index + 1 == placed.len();
            for line in kept.iter().copied().chain(middle).chain(is_followed.then_some(&b""[..])) {
                if new.last().is_some_and(|end| *end != b'\n') {
                    return Err(hunk.error(self.path, "puts lines after one that has no newline"));
                }
                new.extend(line);
            }
        }
        new.extend(lines[done..].iter().copied().flatten());
        Ok(new)
    }
}
