//! Finds the one place in a file where each hunk belongs. Every line must match; there is no fuzz.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;

use super::patch::Hunk;
use super::repair::{Repair, Repairs};
use super::text::excerpt;
use crate::support::error::{Error, Result};

/// The lines that may be compared for each line of a file and its hunks. Only a file that is nearly all
/// repetition needs more, and there the search would take quadratic time.
const EFFORT_PER_LINE: usize = 200;

/// A hunk, and the lines of the old file that it covers.
pub struct Placed<'a> {
    pub hunk: &'a Hunk,
    pub start: usize,
    pub end: usize,
}

pub fn stale(error: Error) -> Error {
    error.cure("the diff is stale: make it again from the project as it is now")
}

pub fn already_applied(error: Error) -> Error {
    error.cure("leave out --diff to judge the working tree, or check that the diff is not reversed")
}

/// Places the hunks and sorts them by place. `is_stated_source` says that the diff's `index` line names these
/// very contents, in which case the hunks cannot be applied already.
pub fn all<'a>(
    path: &str,
    lines: &[&[u8]],
    hunks: &'a [Hunk],
    is_stated_source: bool,
    repairs: &mut Repairs,
) -> Result<Vec<Placed<'a>>> {
    let size = lines.len() + hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>();
    let file =
        File { path, lines, index: OnceCell::new(), effort: Cell::new(EFFORT_PER_LINE * (size + 1000)) };
    let mut placed: Vec<Placed> = Vec::new();
    let (mut drift, mut any_moved) = (0, false);
    for hunk in hunks {
        let old = Vec::from_iter(hunk.old_lines());
        let start = file.place(hunk, &old, drift, placed.last().map_or(0, |previous| previous.start + 1))?;
        if !is_stated_source && file.shows_applied(hunk, start, old.len()) {
            return Err(already_applied(hunk.error(path, "is already applied")));
        }
        if let Some(stated) = stated_start(hunk, &old) {
            drift = start as isize - stated as isize;
            any_moved |= drift != 0;
        } else if !lines.is_empty() {
            repairs.add_in(Repair::Unnumbered, path);
        }
        placed.push(Placed { hunk, start, end: start + old.len() });
    }
    if any_moved {
        if let Some(without_context) =
            placed.iter().find(|placed| placed.start == placed.end && !lines.is_empty())
        {
            return Err(ambiguous(
                without_context.hunk,
                path,
                "it has no context, and the line numbers are wrong",
            ));
        }
        repairs.add_in(Repair::Offsets, path);
    }
    placed.sort_by_key(|placed| placed.start + placed.hunk.leading_context());
    Ok(placed)
}

/// Where the header puts a hunk, from 0. An empty range is numbered by the line before it.
fn stated_start(hunk: &Hunk, old: &[&[u8]]) -> Option<usize> {
    hunk.span.map(|span| span.old_start.saturating_sub(usize::from(!old.is_empty())))
}

fn ambiguous(hunk: &Hunk, path: &str, why: &str) -> Error {
    hunk.error(path, &format!("is ambiguous: {why}"))
        .cure("give the hunk more context, or its right line numbers")
}

struct File<'a> {
    path: &'a str,
    lines: &'a [&'a [u8]],
    /// Where each line occurs. A diff with right numbers never needs it.
    index: OnceCell<HashMap<&'a [u8], Vec<usize>>>,
    effort: Cell<usize>,
}

impl File<'_> {
    /// `drift` is how far the previous hunk was from its numbers, and `earliest` is just past its start.
    fn place(&self, hunk: &Hunk, old: &[&[u8]], drift: isize, earliest: usize) -> Result<usize> {
        let stated = stated_start(hunk, old);
        if old.is_empty() {
            return match stated {
                _ if self.lines.is_empty() || hunk.ends_file => Ok(self.lines.len()),
                Some(start) if start <= self.lines.len() => Ok(start),
                Some(_) => {
                    Err(stale(hunk.error(self.path, "does not fit: it starts past the end of the file")))
                }
                None => Err(ambiguous(hunk, self.path, "it has neither context nor line numbers")),
            };
        }
        let named = match stated {
            _ if hunk.ends_file => [self.lines.len().checked_sub(old.len()), None],
            Some(start) => [Some(start), start.checked_add_signed(drift)],
            None => [None, None],
        };
        let mut fits = Vec::from_iter(named.into_iter().flatten().filter(|&start| self.fits(old, start)));
        fits.dedup();
        if fits.is_empty() && !hunk.ends_file {
            fits = self.search(hunk, old)?;
            if fits.len() > 1 && stated.is_none() {
                // Hunks come in the file's order, which is all that a header without numbers says.
                let later = fits.partition_point(|&start| start < earliest);
                fits.drain(..if later < fits.len() { later } else { 0 });
            }
            if fits.len() > 1 && !hunk.anchors.is_empty() {
                fits = self.anchored(hunk, fits)?;
            }
        }
        match fits[..] {
            [start] => Ok(start),
            [] => Err(self.misfit(hunk, old)?),
            [first, second, ..] => Err(ambiguous(
                hunk,
                self.path,
                &format!("it fits at line {} and at line {}", first + 1, second + 1),
            )),
        }
    }

    fn matching(&self, wanted: &[&[u8]], start: usize) -> usize {
        self.lines.iter().skip(start).zip(wanted).take_while(|(found, wanted)| found == wanted).count()
    }

    fn fits(&self, wanted: &[&[u8]], start: usize) -> bool {
        self.matching(wanted, start) == wanted.len()
    }

    fn occurrences(&self, line: &[u8]) -> &[usize] {
        let index = self.index.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for (at, line) in self.lines.iter().enumerate() {
                index.entry(*line).or_default().push(at);
            }
            index
        });
        index.get(line).map_or(&[], Vec::as_slice)
    }

    fn spend(&self, hunk: &Hunk, effort: usize) -> Result<()> {
        let left = self.effort.get().checked_sub(effort);
        self.effort
            .set(left.ok_or_else(|| ambiguous(hunk, self.path, "the search for it is over the limit"))?);
        Ok(())
    }

    /// Every place where the lines occur, found from the rarest of them.
    fn search(&self, hunk: &Hunk, wanted: &[&[u8]]) -> Result<Vec<usize>> {
        let rarest =
            wanted.iter().map(|line| self.occurrences(line)).enumerate().min_by_key(|(_, at)| at.len());
        let Some((offset, occurrences)) = rarest else { return Ok(Vec::new()) };
        let mut fits = Vec::new();
        for start in occurrences.iter().filter_map(|at| at.checked_sub(offset)) {
            let matching = self.matching(wanted, start);
            self.spend(hunk, matching + 1)?;
            fits.extend((matching == wanted.len()).then_some(start));
        }
        Ok(fits)
    }

    /// Keeps the first fit after each place where the hunk's anchors occur.
    fn anchored(&self, hunk: &Hunk, fits: Vec<usize>) -> Result<Vec<usize>> {
        let first_from = |places: &[usize], from: &BTreeSet<usize>| -> BTreeSet<usize> {
            from.iter()
                .filter_map(|from| places.get(places.partition_point(|at| at < from)))
                .copied()
                .collect()
        };
        let mut reached = None;
        for anchor in &hunk.anchors {
            self.spend(hunk, self.lines.len() / 16)?;
            let is_anchor = |at: &usize| self.lines[*at].trim_ascii_start().starts_with_str(anchor);
            let places = Vec::from_iter((0..self.lines.len()).filter(is_anchor));
            reached = Some(match &reached {
                Some(outer) => first_from(&places, outer),
                None => BTreeSet::from_iter(places),
            });
        }
        let chosen = reached.map(|reached| first_from(&fits, &reached)).filter(|chosen| !chosen.is_empty());
        Ok(chosen.map_or(fits, Vec::from_iter))
    }

    /// A hunk with no context on one side still fits after it is applied, so look for its result there.
    fn shows_applied(&self, hunk: &Hunk, start: usize, old_count: usize) -> bool {
        let new = Vec::from_iter(hunk.new_lines());
        let Some(growth) = new.len().checked_sub(old_count).filter(|&growth| growth > 0) else {
            return false;
        };
        if old_count == 0 {
            return hunk.span.is_some_and(|span| self.fits(&new, span.new_start.saturating_sub(1)));
        }
        hunk.trailing_context() == 0 && self.fits(&new, start)
            || hunk.leading_context() == 0 && start >= growth && self.fits(&new, start - growth)
    }

    /// Says why a hunk fits nowhere.
    fn misfit(&self, hunk: &Hunk, old: &[&[u8]]) -> Result<Error> {
        if !self.search(hunk, &Vec::from_iter(hunk.new_lines()))?.is_empty() {
            return Ok(already_applied(hunk.error(self.path, "is already applied")));
        }
        let starts = self.occurrences(old[0]).iter().copied().take(1000).chain(stated_start(hunk, old));
        let closest =
            starts.map(|start| (self.matching(old, start), start)).max_by_key(|(matching, _)| *matching);
        let why = match closest {
            Some((matching, _)) if matching == old.len() => "its lines do not end the file".to_owned(),
            Some((matching, start)) => {
                let (wanted, number) = (excerpt(old[matching]), start + matching + 1);
                match self.lines.get(start + matching).map(|line| excerpt(line)) {
                    Some(found) if found == wanted => format!("line {number} of the file ends differently"),
                    Some(found) => format!("it expects {wanted} where line {number} of the file is {found}"),
                    None => format!("it expects {wanted} past the end of the file"),
                }
            }
            None => format!("the file has no line {}", excerpt(old[0])),
        };
        Ok(stale(hunk.error(self.path, &format!("does not fit: {why}"))))
    }
}
