//! Reads one file's part of a unified diff: git's headers, the `---` and `+++` lines, and the body.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::binary::Binary;
use super::hunk;
use super::patch::{Action, Body, Hunk, Ids, Kind, Patch, cut_off, is_id_of};
use super::quote::unquote;
use super::repair::Repairs;
use super::text::{Row, excerpt, pattern, text_at};
use crate::model::Mode;
use crate::support::error::{Error, Result};

/// The longest name that Linux takes. It also bounds the search for the space between two names.
const NAME_BYTES: usize = 4096;
/// How many spaces that search tries, since each costs a pass over the line.
const SPLITS: usize = 200;

static INDEX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^index ([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: ([0-7]{6}))?$"));
static SPACED_TIME: LazyLock<Regex> = LazyLock::new(|| pattern(r" +\d{4}-\d\d-\d\d \d\d:\d\d.*"));
static EPOCH: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s(1970-01-01|1969-12-31) |\t.* 19(69|70)$"));

pub fn starts_patch(rows: &[Row]) -> bool {
    text_at(rows, 0).starts_with(b"diff --git ") || hunk::has_names(rows)
}

/// Reads the patch that `rows` starts with.
pub fn parse(rows: &mut &[Row], repairs: &mut Repairs) -> Result<Patch> {
    let mut patch = Patch::default();
    let first = rows[0];
    let promises_edits = git_header(rows, &mut patch)?;

    let next = text_at(rows, 0);
    if hunk::has_names(rows) && !belongs_to_another_file(&patch, rows)? {
        let (old, new) = (&rows[0].text[4..], &rows[1].text[4..]);
        *rows = &rows[2..];
        take_names(&mut patch, old, new)?;
        patch.body = Body::Hunks(hunks(rows, patch.label(), repairs)?);
        take_absence(&mut patch, old, new);
    } else if next.starts_with(b"@@") {
        patch.body = Body::Hunks(hunks(rows, patch.label(), repairs)?);
    } else if next.trim_ascii_end() == b"GIT binary patch" {
        *rows = &rows[1..];
        patch.body = Body::Binary(Binary::parse(rows, patch.label())?);
    } else if next.starts_with(b"Binary files ") {
        *rows = &rows[1..];
        patch.body = Body::Withheld;
    } else if patch.action == Action::Delete {
        patch.body = Body::Withheld;
    } else if promises_edits
        || next.starts_with(b"--- ") && !hunk::has_names(rows)
        || !is_whole_without_body(&patch)
    {
        return Err(cut_off(Error::new(format!("{}: the diff is cut off after its header", patch.label()))));
    }

    let named = match patch.action {
        Action::Rename | Action::Copy => patch.old_name.is_some() && patch.new_name.is_some(),
        _ => patch.old_name.is_some() || patch.new_name.is_some(),
    };
    if !named {
        return Err(Error::new(format!(
            "line {} of the diff names no file: {}",
            first.number,
            excerpt(first.text)
        )));
    }
    Ok(patch)
}

/// Reads the `diff --git` line and those that follow it, if the patch has them. Returns whether they give a
/// similarity below 100%, which means that hunks must follow.
fn git_header(rows: &mut &[Row], patch: &mut Patch) -> Result<bool> {
    let Some(names) = text_at(rows, 0).strip_prefix(b"diff --git ") else { return Ok(false) };
    if let Some((old, new)) = split_names(names) {
        patch.old_name = Some(name(old)?);
        patch.new_name = Some(name(new)?);
    }
    *rows = &rows[1..];
    let mut promises_edits = false;
    while extended_header(text_at(rows, 0), patch)? {
        let similarity = rows[0].text.strip_prefix(b"similarity index ");
        promises_edits |= similarity.is_some_and(|share| !share.starts_with(b"100"));
        *rows = &rows[1..];
    }
    Ok(promises_edits)
}

/// Takes in one of the lines that git writes between `diff --git` and `---`, if this is one.
fn extended_header(text: &[u8], patch: &mut Patch) -> Result<bool> {
    let after = |keyword: &str| text.strip_prefix(keyword.as_bytes());
    if let Some(digits) = after("old mode ") {
        patch.old_mode = Some(mode(digits)?);
    } else if let Some(digits) = after("new mode ") {
        patch.new_mode = Some(mode(digits)?);
    } else if let Some(digits) = after("deleted file mode ") {
        patch.action = Action::Delete;
        patch.old_mode = Some(mode(digits)?);
    } else if let Some(digits) = after("new file mode ") {
        patch.action = Action::Create;
        patch.new_mode = Some(mode(digits)?);
    } else if let Some(source) = after("rename from ").or(after("copy from ")) {
        patch.action = if text.starts_with(b"copy") { Action::Copy } else { Action::Rename };
        patch.old_name = Some(name(source)?);
        patch.new_name = None;
        patch.bare_names = true;
    } else if let Some(target) = after("rename to ").or(after("copy to ")) {
        patch.new_name = Some(name(target)?);
    } else if let Some(found) = INDEX.captures(text.trim_ascii_end()) {
        patch.ids = Some(Ids { old: found[1].to_str_lossy().into(), new: found[2].to_str_lossy().into() });
        if let Some(digits) = found.get(3) {
            patch.old_mode = Some(mode(digits.as_bytes())?);
        }
    } else {
        // Coding models make up `index` lines that git would not write.
        return Ok(["index ", "similarity index ", "dissimilarity index "]
            .into_iter()
            .any(|keyword| after(keyword).is_some()));
    }
    Ok(true)
}

fn mode(digits: &[u8]) -> Result<Mode> {
    match u32::from_str_radix(&digits.trim_ascii().to_str_lossy(), 8) {
        Ok(mode @ (0o100_000..=0o100_777 | 0o120_000 | 0o160_000)) => Ok(Mode::from_git(mode)),
        _ => Err(Error::new(format!(
            "the diff gives a file the mode {}, which git does not have",
            excerpt(digits)
        ))),
    }
}

fn is_whole_without_body(patch: &Patch) -> bool {
    match (&patch.ids, patch.action) {
        (Some(ids), Action::Create) => is_id_of(&ids.new, b""),
        (Some(ids), _) if ids.old != ids.new => false,
        (_, action) => action != Action::Edit || patch.new_mode.is_some(),
    }
}

/// A rename or a change of mode has no body, so the `---` after it may start a plain diff of another file.
fn belongs_to_another_file(patch: &Patch, rows: &[Row]) -> Result<bool> {
    let (Some(ours), Some(theirs)) = (&patch.new_name, stamped_name(&rows[1].text[4..])?) else {
        return Ok(false);
    };
    Ok(is_whole_without_body(patch) && ours.rsplit('/').next() != theirs.rsplit('/').next())
}

/// Splits the names of a `diff --git` line. They may hold spaces, so the split is where they end most alike.
fn split_names(names: &[u8]) -> Option<(&[u8], &[u8])> {
    if names.len() > 2 * NAME_BYTES {
        return None;
    }
    if let Some((_, rest)) = unquote(names) {
        return Some((&names[..names.len() - rest.len()], rest.trim_ascii()));
    }
    let likeness = |&(old, new): &(&[u8], &[u8])| {
        old.iter().rev().zip(new.iter().rev()).take_while(|(ours, theirs)| ours == theirs).count()
    };
    // Spaces at the end may be an editor's or the name's own, so both readings compete.
    let splits = [names, names.trim_ascii_end()]
        .into_iter()
        .flat_map(|names| names.find_iter(" ").take(SPLITS).map(move |at| (&names[..at], &names[at + 1..])));
    splits.max_by_key(likeness)
}

fn name(written: &[u8]) -> Result<String> {
    let bytes = unquote(written).map_or_else(|| written.to_vec(), |(name, _)| name);
    if bytes.len() > NAME_BYTES {
        return Err(Error::new(format!(
            "the name {} is over the limit of {NAME_BYTES} bytes",
            excerpt(written)
        )));
    }
    String::from_utf8(bytes).map_err(|_| Error::new(format!("the name {} is not UTF-8", excerpt(written))))
}

/// The name on a `---` or `+++` line, which a time may follow. `/dev/null` is none.
fn stamped_name(written: &[u8]) -> Result<Option<String>> {
    let written = match written.split_once_str("\t") {
        Some((written, _)) => written,
        None => SPACED_TIME.find(written).map_or(written, |time| &written[..time.start()]).trim_ascii(),
    };
    Ok(Some(name(written)?).filter(|name| name != "/dev/null"))
}

fn take_names(patch: &mut Patch, old: &[u8], new: &[u8]) -> Result<()> {
    if patch.bare_names {
        return Ok(());
    }
    let (old, new) = (stamped_name(old)?, stamped_name(new)?);
    match (&old, &new) {
        (None, _) => patch.action = Action::Create,
        (_, None) => patch.action = Action::Delete,
        _ => {}
    }
    // The `diff --git` line gives two names even for an added or deleted file. They are kept where they
    // agree with these, since two names show what their prefixes are and one does not.
    let agrees = |ours: &Option<String>, theirs: &Option<String>| theirs.is_none() || ours == theirs;
    if !(agrees(&patch.old_name, &old) && agrees(&patch.new_name, &new)) {
        patch.old_name = old;
        patch.new_name = new;
    }
    Ok(())
}

/// `diff -N` marks a file that does not exist by dating it at the epoch.
fn take_absence(patch: &mut Patch, old: &[u8], new: &[u8]) {
    let only = |kind| patch.hunks().iter().flat_map(|hunk| &hunk.lines).all(|line| line.kind == kind);
    match (patch.action, EPOCH.is_match(old), EPOCH.is_match(new)) {
        (Action::Edit, true, false) if only(Kind::Added) => patch.action = Action::Create,
        (Action::Edit, false, true) if only(Kind::Removed) => patch.action = Action::Delete,
        _ => {}
    }
}

fn hunks(rows: &mut &[Row], path: &str, repairs: &mut Repairs) -> Result<Vec<Hunk>> {
    let mut hunks = Vec::new();
    loop {
        let gap = rows.iter().take_while(|row| matches!(row.text.trim_ascii(), b"" | b"...")).count();
        if text_at(rows, gap).starts_with(b"@@") {
            *rows = &rows[gap..];
        } else if !hunks.is_empty() {
            return Ok(hunks);
        } else if rows.is_empty() {
            return Err(cut_off(Error::new(format!("{path}: the diff is cut off after its header"))));
        }
        let hunk = hunk::parse(rows, hunks.len() + 1, repairs);
        if hunk.lines.iter().all(|line| line.kind == Kind::Context) {
            return Err(
                match rows.first().filter(|row| !row.text.is_empty() && !row.text.starts_with(b"@@")) {
                    Some(row) => unmarked(&hunk, path, row),
                    None => cut_off(hunk.error(path, "is cut off: it adds and removes nothing")),
                },
            );
        }
        hunks.push(hunk);
    }
}

/// The error for a hunk that a line without a mark has broken in two.
pub fn unmarked(hunk: &Hunk, path: &str, row: &Row) -> Error {
    hunk.error(path, &format!("is cut off by line {}: {}", row.number, excerpt(row.text)))
        .cure("start each line of a hunk with a space, `+` or `-`")
}
