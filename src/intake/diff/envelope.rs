//! Reads the `*** Begin Patch` form, which coding models write.

use bstr::ByteSlice;

use super::hunk;
use super::patch::{Action, Body, Hunk, Kind, Patch, cut_off};
use super::repair::{Repair, Repairs};
use super::text::{Row, excerpt, text_at};
use crate::support::error::{Error, Result};

pub fn starts_envelope(text: &[u8]) -> bool {
    text.trim_ascii_end() == b"*** Begin Patch"
}

/// Reads from `*** Begin Patch` to `*** End Patch`. There is no prose between them, so every line counts.
pub fn parse(rows: &mut &[Row], repairs: &mut Repairs) -> Result<Vec<Patch>> {
    repairs.add(Repair::Envelope);
    let mut patches: Vec<Patch> = Vec::new();
    *rows = &rows[1..];
    while let Some(row) = rows.split_off_first() {
        let text = row.text.trim_ascii_end();
        if text == b"*** End Patch" {
            return Ok(patches);
        }
        let (action, name) = if let Some(name) = named(text, "*** Update File:")? {
            (Action::Edit, name)
        } else if let Some(name) = named(text, "*** Add File:")? {
            (Action::Create, name)
        } else if let Some(name) = named(text, "*** Delete File:")? {
            (Action::Delete, name)
        } else if text.is_empty() {
            continue;
        } else {
            let file = patches.last().map_or(String::new(), |patch| format!("{}: ", patch.label()));
            let line = format!("line {} of the diff", row.number);
            return Err(Error::new(format!("{file}{line} is not part of a patch: {}", excerpt(text))));
        };
        patches.push(file(action, name, rows, repairs)?);
    }
    let file = patches.last().map_or(String::new(), |patch| format!("{}: ", patch.label()));
    Err(cut_off(Error::new(format!("{file}the diff is cut off before `*** End Patch`"))))
}

fn named(text: &[u8], keyword: &str) -> Result<Option<String>> {
    let Some(name) = text.strip_prefix(keyword.as_bytes()) else { return Ok(None) };
    let name = name.trim_ascii().to_str();
    Ok(Some(name.map_err(|_| Error::new(format!("the name in {} is not UTF-8", excerpt(text))))?.to_owned()))
}

fn file(action: Action, name: String, rows: &mut &[Row], repairs: &mut Repairs) -> Result<Patch> {
    let mut patch = Patch {
        action,
        old_name: Some(name.clone()),
        new_name: Some(name),
        bare_names: true,
        ..Patch::default()
    };
    if action == Action::Edit
        && let Some(target) = named(text_at(rows, 0), "*** Move to:")?
    {
        patch.action = Action::Rename;
        patch.new_name = Some(target);
        *rows = &rows[1..];
    }
    let mut hunks = hunks(rows, repairs);
    if action == Action::Create {
        // A new file has no context, so an empty line can only be one of its own.
        for line in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines).filter(|line| line.text == b"\n") {
            line.kind = Kind::Added;
        }
    }
    if let Some(hunk) = hunks.iter().find(|hunk| hunk.lines.is_empty()) {
        return Err(cut_off(hunk.error(patch.label(), "is cut off: it has no lines")));
    }
    patch.body = match patch.action {
        _ if !hunks.is_empty() => Body::Hunks(hunks),
        Action::Delete => Body::Withheld,
        Action::Edit => return Err(Error::new(format!("{}: the update is empty", patch.label()))),
        _ => Body::Unchanged,
    };
    Ok(patch)
}

fn hunks(rows: &mut &[Row], repairs: &mut Repairs) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    while let Some(first) = rows.first() {
        let mut hunk = Hunk { number: hunks.len() + 1, row: first.number, ..Hunk::default() };
        let headers = rows.iter().take_while(|row| row.text.starts_with(b"@@")).count();
        hunk.anchors = rows[..headers].iter().filter_map(|row| hunk::anchor(row.text)).collect();
        *rows = &rows[headers..];

        let run = rows.iter().take_while(|row| hunk::is_body(row.text)).count();
        let length = rows[..run].iter().rposition(|row| !row.text.is_empty()).map_or(0, |last| last + 1);
        hunk.ends_file = text_at(rows, run).trim_ascii_end() == b"*** End of File";
        hunk.lines = hunk::lines(&rows[..if hunk.ends_file { run } else { length }], repairs);
        *rows = &rows[run + usize::from(hunk.ends_file)..];
        if headers + length > 0 {
            hunks.push(hunk);
        } else if run == 0 {
            break;
        }
    }
    hunks
}
