//! Plays patches on the tree in order: adding, deleting, moving and editing files.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::names::Target;
use super::patch::{Action, Body, Hunk, Patch, is_id_of};
use super::place::{already_applied, stale};
use super::repair::Repairs;
use super::tree::{File, Tree, through_link};
use super::{LFS_POINTER_START, edit};
use crate::model::{FileChange, Mode};
use crate::support::error::{Error, Result};

pub fn all(targets: &[Target], project: &Path, repairs: &mut Repairs) -> Result<Vec<FileChange>> {
    let mut tree = Tree::new(project);
    for targets in targets.chunk_by(|ours, theirs| ours.patch.step == theirs.patch.step) {
        let sources = |action| {
            targets.iter().filter(move |target| target.patch.action == action).map(|target| &*target.source)
        };
        let mut step = Step {
            originals: sources(Action::Copy)
                .map(|path| Ok((path, tree.get(path)?)))
                .collect::<Result<_>>()?,
            leaving: sources(Action::Rename).collect(),
            displaced: HashMap::new(),
            tree: &mut tree,
            repairs,
        };
        targets.iter().try_for_each(|target| step.apply(target))?;
    }
    tree.changes()
}

/// One commit's patches. Git sorts them by path, yet means their copies and renames to happen at once.
struct Step<'a, 'p> {
    tree: &'a mut Tree<'p>,
    repairs: &'a mut Repairs,
    /// The sources of copies, as they were before the step.
    originals: HashMap<&'a str, Option<File>>,
    /// The sources of the renames still to come.
    leaving: HashSet<&'a str>,
    /// The sources of renames still to come, whose path another file has already taken.
    displaced: HashMap<&'a str, File>,
}

impl<'a> Step<'a, '_> {
    fn apply(&mut self, target: &'a Target) -> Result<()> {
        let Target { path, patch, .. } = target;
        let old = self.take_source(target)?;
        let old_contents = old.as_ref().map_or(&[][..], |file| &file.contents);
        let is_submodule =
            [patch.new_mode, old.as_ref().map(|file| file.mode)].contains(&Some(Mode::Submodule));
        let contents = if is_submodule {
            submodule(target, old_contents)?
        } else {
            contents(target, old_contents, self.repairs)?
        };
        if patch.action == Action::Delete {
            if !contents.is_empty() {
                return Err(stale(Error::new(format!("{path} has lines that its deletion does not show"))));
            }
            return self.tree.set(path, None);
        }

        let is_new_path = old.is_none() || target.source != *path;
        if is_new_path && let Some(existing) = self.tree.get(path)? {
            if self.leaving.contains(&**path) && !self.displaced.contains_key(&**path) {
                self.displaced.insert(path, existing);
            } else if *existing.contents == contents {
                return Err(already_applied(Error::new(format!(
                    "{path} is already there: the diff is already applied"
                ))));
            } else {
                return Err(stale(Error::new(format!("{path} already exists, but the diff adds it"))));
            }
        }
        let mode = patch.new_mode.or(old.as_ref().map(|file| file.mode)).unwrap_or(Mode::File);
        if mode == Mode::Link && (contents.is_empty() || contents.contains(&0)) {
            return Err(Error::new(format!("{path} is a link without a valid target")));
        }
        let origin = if patch.action == Action::Copy { None } else { old.and_then(|file| file.origin) };
        self.tree.set(path, Some(File { mode, contents: Rc::new(contents), origin }))
    }

    /// The file that a patch starts from, or none for a new file. A rename leaves its place empty.
    fn take_source(&mut self, target: &'a Target) -> Result<Option<File>> {
        let Target { source, path, patch } = target;
        if let Some(commit) = pointer(patch.hunks().iter().flat_map(|hunk| hunk.old_lines())) {
            self.tree.assume_submodule(source, commit)?;
        }
        let file = match patch.action {
            Action::Create => return Ok(None),
            Action::Edit | Action::Delete => self.tree.get(source)?,
            Action::Copy => self.originals[&**source].clone().or(self.tree.get(source)?),
            Action::Rename => {
                self.leaving.remove(&**source);
                match self.displaced.remove(&**source) {
                    Some(file) => Some(file),
                    None => {
                        let file = self.tree.get(source)?;
                        self.tree.set(source, None)?;
                        file
                    }
                }
            }
        };
        let Some(file) = file else {
            self.tree.check_no_link(source)?;
            if self.tree.is_folder(source) {
                return Err(Error::new(format!("{source} is a folder, not a file")));
            }
            return match patch.action {
                Action::Edit if fills_empty_file(patch) => Ok(None),
                Action::Delete => Err(already_applied(Error::new(format!("{source} is already deleted")))),
                Action::Rename if self.tree.get(path)?.is_some() => {
                    Err(already_applied(Error::new(format!("{source} is already renamed to {path}"))))
                }
                _ => Err(stale(Error::new(format!("{source} is not in the project")))),
            };
        };
        let is_edited = matches!(patch.body, Body::Hunks(_) | Body::Binary(_));
        match (file.mode, patch.old_mode) {
            (Mode::Link, None | Some(Mode::File | Mode::Executable)) if is_edited => {
                Err(through_link(path, source))
            }
            // The executable bit may differ: many checkouts do not keep it.
            (found, Some(said)) if found != said && !(found.is_regular() && said.is_regular()) => Err(stale(
                Error::new(format!("{source} has the mode {:o}, not {:o}", found.git(), said.git())),
            )),
            _ => Ok(Some(file)),
        }
    }
}

/// `@@ -0,0` under two ordinary names is how some tools add a file.
fn fills_empty_file(patch: &Patch) -> bool {
    matches!(patch.hunks(), [only] if only.span.is_some_and(|span| span.old_start == 0) && only.old_lines().count() == 0)
}

fn contents(Target { path, patch, .. }: &Target, old: &[u8], repairs: &mut Repairs) -> Result<Vec<u8>> {
    let ids = if patch.action == Action::Create { None } else { patch.ids.as_ref() };
    let check_base = || match ids {
        Some(ids) if is_id_of(&ids.old, old) => Ok(()),
        Some(ids) if is_id_of(&ids.new, old) => {
            Err(already_applied(Error::new(format!("{path}: the diff is already applied"))))
        }
        Some(_) => Err(stale(Error::new(format!("{path} is not the file that the diff was made from")))),
        None => Ok(()),
    };
    match &patch.body {
        Body::Unchanged => Ok(old.to_vec()),
        Body::Hunks(hunks) if edits_pointer(&hunks[0]) && !old.starts_with(LFS_POINTER_START.as_bytes()) => {
            Err(Error::new(format!("{path} is stored with Git LFS, and the diff holds only its pointer"))
                .cure("check the change out, and judge it with --base"))
        }
        Body::Hunks(hunks) => edit::apply(path, old, hunks, patch.ids.as_ref(), repairs),
        // These two bodies have no context lines, so only the ids can show that the file is the right one.
        Body::Binary(binary) => check_base().and_then(|()| binary.apply(old, path)),
        Body::Withheld if patch.action == Action::Delete => check_base().map(|()| Vec::new()),
        Body::Withheld => {
            Err(Error::new(format!("{path} is binary, and the diff does not hold its contents"))
                .cure("write the diff with `git diff --binary`"))
        }
    }
}

fn edits_pointer(hunk: &Hunk) -> bool {
    hunk.span.is_some_and(|span| span.old_start == 1)
        && hunk.old_lines().next() == Some(LFS_POINTER_START.as_bytes())
}

/// The commit in one side of a submodule's hunk.
fn pointer<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> Option<&'a [u8]> {
    let commit = lines.next()?.strip_prefix(b"Subproject commit ")?.trim_ascii_end();
    let commit = commit.strip_suffix(b"-dirty").unwrap_or(commit);
    let is_id = matches!(commit.len(), 40 | 64) && commit.iter().all(u8::is_ascii_hexdigit);
    (is_id && lines.next().is_none()).then_some(commit)
}

fn submodule(Target { path, patch, .. }: &Target, old: &[u8]) -> Result<Vec<u8>> {
    let before = pointer(patch.hunks().iter().flat_map(|hunk| hunk.old_lines())).unwrap_or(b"");
    if before != old {
        return Err(stale(Error::new(format!("{path} is not at the commit that the diff starts from"))));
    }
    match pointer(patch.hunks().iter().flat_map(|hunk| hunk.new_lines())) {
        Some(commit) => Ok(commit.to_vec()),
        None if patch.action == Action::Delete => Ok(Vec::new()),
        None => Err(Error::new(format!("{path} is a submodule, and the diff gives no commit for it"))),
    }
}
