//! Finds the uses that a change breaks in Python, by running the type checker ty on both sides.
//!
//! ty costs a tenth of a second before it has checked anything, so it runs only when the change removed or
//! altered a definition, and only on the files that mention one.

mod altered;
mod check;
mod classes;
mod database;
mod definitions;
pub mod loading;
mod surroundings;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use ruff_python_ast::PythonVersion;
use salsa::Database as _;

use self::altered::Altered;
use self::check::Checker;
use self::database::{Contents, Database, Environment};
use super::Installation;
use super::index::Index;
use crate::analysis::rules::broken_uses::Misuse;
use crate::model::{PerSide, Side, paths};
use crate::support::limits;

/// The error says why ty gave no answer, in words that follow "the type checker".
pub fn misuses(index: &Index, installation: &Installation) -> Result<PerSide<Vec<Misuse>>, String> {
    let is_checked = |path: &str| {
        path.ends_with(".py") && !paths::looks_like_test(path) && !index.project.settings.inert.covers(path)
    };
    let altered = Altered::new(index, &is_checked);
    if altered.suspects.is_empty() {
        return Ok(PerSide::default());
    }
    let environment = Environment {
        version: language_version(&installation.version),
        roots: roots(index, &altered),
        site_packages: installation.site_packages.clone(),
    };
    let contents = contents(index);
    let open =
        |contents| Database::new(contents, &environment).map_err(|error| format!("could not start: {error}"));
    let databases = PerSide { base: open(contents.base)?, candidate: open(contents.candidate)? };
    let changes = index.project.change().files.iter().filter(|file| is_checked(file.path()));
    let base_paths =
        changes.filter_map(|file| Some((file.path().to_owned(), file.old.as_ref()?.path.clone())));
    let job = Job { altered, base_paths: base_paths.collect() };

    let tokens = databases.as_ref().map(|database| database.cancellation_token());
    let answer = within(limits::TYPE_CHECK_TIME, move || job.run(&databases));
    // A check that is still going stops at its next step.
    Side::BOTH.into_iter().for_each(|side| tokens[side].cancel());
    answer
}

/// 3.12 for "3.12.4". Where the interpreter's version is not known, ty's newest serves.
fn language_version(full: &str) -> PythonVersion {
    let version = full.rsplit_once('.').and_then(|(version, _)| version.parse().ok());
    version.unwrap_or_else(PythonVersion::latest_ty)
}

/// The project's import roots, and the folders that hold the packages of the files to check.
fn roots(index: &Index, altered: &Altered) -> Vec<String> {
    let mut roots = index.roots.clone();
    for path in &altered.suspects {
        let root = index.own_root(Side::Candidate, path);
        if root != paths::parent(path) && !roots.iter().any(|known| known == root) {
            roots.push(root.to_owned());
        }
    }
    roots
}

/// The project's modules, with the generated ones among them. A stub beside its module would hide what the
/// module really defines, so it is left out.
fn contents(index: &Index) -> PerSide<Contents> {
    let project = index.project;
    let folders: BTreeSet<&str> = index.own_files(Side::Candidate).map(paths::parent).collect();
    let mut contents = PerSide::<Contents>::default();
    for (path, file) in project.under("") {
        let is_lone_stub = path.ends_with(".pyi") && !project.files.contains_key(path.trim_end_matches('i'));
        if !(path.ends_with(".py") || is_lone_stub)
            || file.is_ignored && !folders.contains(paths::parent(path))
        {
            continue;
        }
        let read = |side| project.read(side, path).map(Arc::<[u8]>::from);
        let base = read(Side::Base);
        let is_changed = Side::BOTH.into_iter().any(|side| project.changed(side, path).is_some());
        let candidate = if is_changed { read(Side::Candidate) } else { base.clone() };
        contents.base.extend(base.map(|bytes| (path.to_owned(), bytes)));
        contents.candidate.extend(candidate.map(|bytes| (path.to_owned(), bytes)));
    }
    contents
}

struct Job {
    altered: Altered,
    /// The base's path of each changed file that the base has, by the path that users know it by.
    base_paths: BTreeMap<String, String>,
}

impl Job {
    fn run(&self, databases: &PerSide<Database>) -> PerSide<Vec<Misuse>> {
        let checker = Checker { database: &databases.candidate, altered: &self.altered, doubted: &[] };
        let candidate: Vec<Misuse> =
            self.altered.suspects.iter().flat_map(|path| checker.misuses(path)).collect();

        let mut files: BTreeSet<&String> = BTreeSet::new();
        for misuse in &candidate {
            files.insert(self.base_paths.get(&misuse.file).unwrap_or(&misuse.file));
            // The use may have moved here from another changed file.
            let has_the_name = |path: &&String| databases.base.mentions(path, &misuse.broken.name);
            files.extend(self.base_paths.values().filter(has_the_name));
        }
        let checker = Checker { database: &databases.base, altered: &self.altered, doubted: &candidate };
        let base = files.into_iter().flat_map(|path| checker.misuses(path)).collect();
        PerSide { base, candidate }
    }
}

/// Does the work on a thread of its own, so that neither a panic nor an endless check takes verdiff with it.
fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    let started =
        thread.spawn(move || drop(sender.send(ruff_db::panic::catch_unwind(AssertUnwindSafe(work)))));
    started.map_err(|error| format!("could not start: {error}"))?;
    match receiver.recv_timeout(limit) {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(panic)) => Err(format!("crashed: {}", panic.payload)),
        Err(_) => Err(format!("did not finish in {} seconds", limit.as_secs())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let answer = within(Duration::from_secs(600), || -> u8 { panic!("too many cycles") });
        assert_eq!(answer, Err("crashed: too many cycles".to_owned()));
    }

    #[test]
    fn work_that_does_not_end_becomes_an_error() {
        let (_sender, never) = mpsc::channel::<()>();
        let answer = within(Duration::ZERO, move || never.recv().is_ok());
        assert_eq!(answer, Err("did not finish in 0 seconds".to_owned()));
    }
}
