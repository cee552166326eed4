//! Writes a change as the git diff of exactly that change, which `git apply` accepts.

use bstr::ByteSlice;
use git2::{DiffOptions, ObjectType, Oid, Patch};

use super::diff::binary::write_literal;
use super::diff::quote::quote;
use crate::model::{Change, Mode, Version, paths};
use crate::support::error::Result;

/// `prefix` is the project's path from the top of its repository, where git's paths start.
pub fn git_diff(change: &Change, prefix: &str) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for file in &change.files {
        match (&file.old, &file.new) {
            // Git has no patch that turns a file into a link or a submodule: it deletes one and adds the other.
            (Some(old), Some(new))
                if old.mode != new.mode && !(old.mode.is_regular() && new.mode.is_regular()) =>
            {
                write_file(Some(old), None, prefix, &mut out)?;
                write_file(None, Some(new), prefix, &mut out)?;
            }
            (old, new) => write_file(old.as_ref(), new.as_ref(), prefix, &mut out)?,
        }
    }
    Ok(out)
}

fn write_file(old: Option<&Version>, new: Option<&Version>, prefix: &str, out: &mut Vec<u8>) -> Result<()> {
    let (Some(source), Some(target)) = (old.or(new), new.or(old)) else { return Ok(()) };
    let name =
        |side: &str, version: &Version| quote(&format!("{side}{}", paths::resolve(prefix, &version.path)));
    let (old_mode, new_mode) = (source.mode.git(), target.mode.git());
    let mut header = format!("diff --git {} {}\n", name("a/", source), name("b/", target));
    if old.is_none() {
        header += &format!("new file mode {new_mode:o}\n");
    } else if new.is_none() {
        header += &format!("deleted file mode {old_mode:o}\n");
    } else if old_mode != new_mode {
        header += &format!("old mode {old_mode:o}\nnew mode {new_mode:o}\n");
    }
    if source.path != target.path {
        header += &format!("rename from {}\nrename to {}\n", name("", source), name("", target));
    }
    let (old_id, new_id) = (id(old)?, id(new)?);
    if old_id != new_id {
        let keeps_mode = old.is_some() && new.is_some() && old_mode == new_mode;
        let mode = if keeps_mode { format!(" {old_mode:o}") } else { String::new() };
        header += &format!("index {old_id}..{new_id}{mode}\n");
    }
    out.extend(header.bytes());

    let (before, after) = (body(old), body(new));
    if before == after {
        return Ok(());
    }
    if before.contains(&0) || after.contains(&0) {
        out.extend(b"GIT binary patch\n");
        write_literal(&after, out);
        write_literal(&before, out);
        return Ok(());
    }
    for (mark, side, version) in [("---", "a/", old), ("+++", "b/", new)] {
        let name = version.map_or("/dev/null".to_owned(), |version| name(side, version));
        // The tab shows where a name with spaces ends.
        out.extend(format!("{mark} {name}{}\n", if name.contains(' ') { "\t" } else { "" }).bytes());
    }
    let mut options = DiffOptions::new();
    let text = Patch::from_buffers(&before, None, &after, None, Some(options.force_text(true)))?.to_buf()?;
    out.extend(text.lines_with_terminator().skip_while(|line| !line.starts_with(b"@@")).flatten());
    Ok(())
}

/// The whole id, since git applies no binary patch with less.
fn id(version: Option<&Version>) -> Result<String> {
    Ok(match version {
        None => "0".repeat(40),
        Some(version) if version.mode == Mode::Submodule => version.contents.to_str_lossy().into_owned(),
        Some(version) => Oid::hash_object(ObjectType::Blob, &version.contents)?.to_string(),
    })
}

/// The bytes that a diff shows for a version.
fn body(version: Option<&Version>) -> Vec<u8> {
    match version {
        None => Vec::new(),
        Some(version) if version.mode == Mode::Submodule => {
            [b"Subproject commit ", &*version.contents, b"\n"].concat()
        }
        Some(version) => version.contents.clone(),
    }
}
