//! Settles which file of the project each patch means, and refuses the paths that no diff may touch.

use std::collections::BTreeSet;
use std::path::Path;

use super::patch::{Action, Body, Patch};
use crate::support::error::{Error, Result};

/// Git's default and mnemonic prefixes.
const PREFIXES: [&str; 6] = ["a/", "b/", "c/", "i/", "o/", "w/"];

/// A patch with its paths from the folder that it is applied in. They differ only for a rename or a copy.
#[derive(Debug)]
pub struct Target {
    pub source: String,
    pub path: String,
    pub patch: Patch,
}

/// Gives the patches of the project's files, and those of the repository's other files, by paths from its top.
pub fn resolve(patches: Vec<Patch>, project: &Path, prefix: &str) -> Result<(Vec<Target>, Vec<Target>)> {
    let places = Places { project, top: project.ancestors().nth(prefix.matches('/').count()), prefix };
    let style = Style::of(&patches);
    let mut targets = Vec::new();
    for mut patch in patches {
        let (source, path) = places.paths(&patch, &style)?;
        if source != path && patch.action == Action::Edit {
            patch.action = Action::Rename;
        }
        targets.push(Target { source, path, patch });
    }
    if !places.start_at_top(&targets) {
        return Ok((targets, Vec::new()));
    }

    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    for Target { source, path, patch } in targets {
        match (source.strip_prefix(prefix), path.strip_prefix(prefix)) {
            (Some(source), Some(path)) => {
                inside.push(Target { source: source.into(), path: path.into(), patch })
            }
            (None, Some(_)) => {
                return Err(Error::new(format!(
                    "{path} is made from {source}, which is outside the project"
                ))
                .cure("write the diff with `git diff --no-renames`"));
            }
            (Some(left), None) if patch.action == Action::Rename => {
                let deletion = Patch { action: Action::Delete, body: Body::Withheld, ..patch.clone() };
                inside.push(Target { source: left.into(), path: left.into(), patch: deletion });
                outside.push(Target { source, path, patch: Patch { action: Action::Copy, ..patch } });
            }
            (_, None) => outside.push(Target { source, path, patch }),
        }
    }
    Ok((inside, outside))
}

/// The prefixes, such as `a/`, that this diff uses. They are learnt from the patches that give both
/// names, and taken off the names of added and deleted files, which give only one.
struct Style {
    unprefixed: bool,
    prefixes: BTreeSet<String>,
}

impl Style {
    fn of(patches: &[Patch]) -> Self {
        let (mut any_equal, mut prefixes) = (false, BTreeSet::new());
        for patch in patches.iter().filter(|patch| !patch.bare_names) {
            let (Some(old), Some(new)) = (&patch.old_name, &patch.new_name) else { continue };
            any_equal |= old == new;
            if let Some(shared) = shared_tail(old, new) {
                let leads = [old, new].map(|name| &name[..name.len() - shared.len()]);
                prefixes.extend(leads.into_iter().filter(|lead| !lead.is_empty()).map(String::from));
            }
        }
        Self { unprefixed: any_equal && prefixes.is_empty(), prefixes }
    }

    fn strip<'a>(&self, name: &'a str) -> &'a str {
        let seen = name.match_indices('/').find(|(at, _)| self.prefixes.contains(&name[..=*at]));
        seen.map_or_else(|| without_git_prefix(name).unwrap_or(name), |(at, _)| &name[at + 1..])
    }
}

fn without_git_prefix(name: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))
}

/// The longest run of path parts that ends both names: `src/x.py` for `a/src/x.py` and `b/src/x.py`.
fn shared_tail<'a>(old: &'a str, new: &str) -> Option<&'a str> {
    let shared = old.rsplit('/').zip(new.rsplit('/')).take_while(|(ours, theirs)| ours == theirs);
    let length = shared.map(|(part, _)| part.len() + 1).sum::<usize>().checked_sub(1)?;
    Some(&old[old.len() - length..])
}

struct Places<'a> {
    project: &'a Path,
    top: Option<&'a Path>,
    prefix: &'a str,
}

impl Places<'_> {
    /// The source and the path of a patch, without their prefixes.
    fn paths(&self, patch: &Patch, style: &Style) -> Result<(String, String)> {
        let readings = match (patch.old_name.as_deref(), patch.new_name.as_deref()) {
            (Some(old), Some(new)) if patch.bare_names => return Ok((self.clean(old)?, self.clean(new)?)),
            (Some(old), Some(new)) => {
                match (shared_tail(old, new), old.strip_prefix("a/"), new.strip_prefix("b/")) {
                    (_, Some(old), Some(new)) if old == new => vec![new],
                    (_, Some(old), Some(new)) if !old.starts_with(new) && !new.starts_with(old) => {
                        return Ok((self.clean(old)?, self.clean(new)?));
                    }
                    (Some(shared), ..) => vec![shared, new, old, style.strip(new)],
                    // One is a backup or a draft of the other, such as `x.py.orig` or `x.py.new`.
                    _ if new.starts_with(old) => vec![old, new],
                    _ => vec![new, old, style.strip(new), style.strip(old)],
                }
            }
            (Some(name), None) | (None, Some(name)) if style.unprefixed => vec![name, style.strip(name)],
            (Some(name), None) | (None, Some(name)) => vec![style.strip(name), name],
            (None, None) => unreachable!("a patch has a name"),
        };
        let existing =
            readings.iter().filter_map(|name| self.clean(name).ok()).find(|path| self.exists(path));
        let path = match existing {
            Some(path) if patch.action != Action::Create => path,
            _ => self.clean(readings[0])?,
        };
        Ok((path.clone(), path))
    }

    /// Gives the plain form of a name, unless it leaves the project or enters git's own files.
    fn clean(&self, name: &str) -> Result<String> {
        let outside = || Error::new(format!("{name} is outside the project"));
        let relative = match Path::new(name).strip_prefix(self.project).ok().and_then(Path::to_str) {
            _ if !name.starts_with('/') => name.to_owned(),
            Some(inside) => format!("{}{inside}", self.prefix),
            None => return Err(outside()),
        };
        let parts = Vec::from_iter(relative.split('/').filter(|part| !matches!(*part, "" | ".")));
        if parts.contains(&"..") {
            return Err(outside());
        }
        if parts.iter().any(|part| is_git_folder(part)) {
            return Err(Error::new(format!("{name} is inside .git, which a diff may not change")));
        }
        if parts.is_empty() || name.contains('\0') {
            return Err(Error::new(format!("`{name}` is not the name of a file")));
        }
        Ok(parts.join("/"))
    }

    fn exists(&self, path: &str) -> bool {
        let inner = path.strip_prefix(self.prefix);
        is_in(self.project, path) || inner.is_some_and(|path| is_in(self.project, path))
    }

    /// Whether the paths start at the repository's top. One diff never mixes the two ways.
    fn start_at_top(&self, targets: &[Target]) -> bool {
        if self.prefix.is_empty() {
            return false;
        }
        let paths = || targets.iter().flat_map(|target| [&target.source, &target.path]);
        // A project in `shop/` may hold a package `shop/`, so the prefix alone does not settle it.
        let known_from_top = |path: &str| match path.strip_prefix(self.prefix) {
            Some(inner) => 1 + known_parts(self.project, inner),
            None => self.top.map_or(0, |top| known_parts(top, path)),
        };
        let sources = || {
            targets.iter().filter(|target| target.patch.action != Action::Create).map(|target| &target.source)
        };
        let found_from_top =
            |path: &&String| path.strip_prefix(self.prefix).is_some_and(|inner| is_in(self.project, inner));
        let from_top = sources().filter(found_from_top).count();
        let from_project = sources().filter(|path| is_in(self.project, path)).count();
        match (from_top, from_project) {
            (0, 0) => paths().any(|path| known_from_top(path) > known_parts(self.project, path)),
            (0, _) => paths().any(|path| path.starts_with(self.prefix) && !is_in(self.project, self.prefix)),
            (_, _) => sources()
                .filter(|path| path.starts_with(self.prefix))
                .all(|path| found_from_top(&path) || !is_in(self.project, path)),
        }
    }
}

fn is_in(folder: &Path, path: &str) -> bool {
    folder.join(path).symlink_metadata().is_ok()
}

/// How many of a path's leading parts exist in a folder.
fn known_parts(folder: &Path, path: &str) -> usize {
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    ends.take_while(|&end| is_in(folder, &path[..end])).count()
}

/// Whether some file system takes this name for `.git`: they ignore case, trailing dots or joiners.
pub fn is_git_folder(part: &str) -> bool {
    let is_ignored = |character: &char| matches!(character, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let name =
        String::from_iter(part.chars().filter(|character| !is_ignored(character))).to_ascii_lowercase();
    matches!(name.trim_end_matches(['.', ' ']), ".git" | "git~1")
}
