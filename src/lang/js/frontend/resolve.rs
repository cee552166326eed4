//! Resolves specifiers on one side of the change, as generously as any runner or bundler would.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};

use crate::intake::checkout::{Checkout, Entry, Kind};
use crate::model::{Side, paths};
use crate::project::Project;

const EXTENSIONS: [&str; 11] =
    [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".node", ".d.ts"];
/// The conditions in a package's `exports` that some runner or bundler may meet.
const CONDITIONS: [&str; 8] =
    ["source", "development", "node", "import", "require", "module", "browser", "types"];
/// For each ending that a specifier may have, the endings of the files that it may stand for.
const COMPILED_FROM: [(&str, &[&str]); 4] = [
    (".js", &[".js", ".ts", ".tsx", ".jsx", ".d.ts"]),
    (".jsx", &[".jsx", ".tsx"]),
    (".mjs", &[".mjs", ".mts"]),
    (".cjs", &[".cjs", ".cts"]),
];

/// The disk, with the snapshot and then one side's versions of the changed files laid over it.
#[derive(Clone, Default)]
struct Overlay {
    /// The contents of each changed file. A file that this side lacks has none.
    files: Arc<HashMap<PathBuf, Option<Vec<u8>>>>,
    /// The folders above the changed files that this side has.
    folders: Arc<HashSet<PathBuf>>,
    /// It is a copy, since the resolver takes no borrowed file system.
    checkout: Arc<Checkout>,
}

impl Overlay {
    fn of_side(project: &Project, side: Side) -> Self {
        let root = &project.checkout.project;
        let mut files = HashMap::new();
        let mut folders = HashSet::new();
        let changed = || project.change().files_and_siblings();
        for version in changed().flat_map(|file| file.versions()) {
            files.insert(absolute(root, &version.path), None);
        }
        for own in changed().filter_map(|file| file.on(side)) {
            let path = absolute(root, &own.path);
            if own.mode.is_regular() {
                let above = path.ancestors().skip(1).take_while(|folder| !root.starts_with(folder));
                folders.extend(above.map(Path::to_owned));
                files.insert(path, Some(own.contents.clone()));
            } else {
                files.remove(&path);
            }
        }
        for (path, contents) in &project.in_memory {
            folders.extend(paths::folders(path).chain([""]).map(|folder| root.join(folder)));
            files.insert(root.join(path), Some(contents.clone()));
        }
        Self {
            files: Arc::new(files),
            folders: Arc::new(folders),
            checkout: Arc::new(project.checkout.clone()),
        }
    }

    /// What the snapshot has at a path. `None` where only the disk can tell, as in `node_modules`.
    fn listed(&self, path: &Path) -> Option<io::Result<&Entry>> {
        let from_top =
            path.strip_prefix(&self.checkout.top).ok().filter(|inside| self.checkout.covers(inside))?;
        Some(self.checkout.entry(from_top).ok_or(io::ErrorKind::NotFound.into()))
    }

    /// Says what stands at a path, if the change or the snapshot decides that and not the disk.
    fn known_metadata(&self, path: &Path) -> Option<io::Result<FileMetadata>> {
        let is_file = self.files.get(path).is_some_and(Option::is_some);
        let is_folder = !is_file && self.folders.contains(path);
        let is_link = false;
        if is_file || is_folder {
            Some(Ok(FileMetadata::new(is_file, is_folder, is_link)))
        } else if self.files.contains_key(path) {
            Some(Err(io::ErrorKind::NotFound.into()))
        } else {
            let describe = |entry: &Entry| {
                FileMetadata::new(entry.kind == Kind::File, entry.kind == Kind::Folder, is_link)
            };
            self.listed(path).map(|entry| entry.map(describe))
        }
    }
}

fn absolute(root: &Path, path: &str) -> PathBuf {
    paths::resolve(&root.to_string_lossy(), path).into()
}

impl FileSystem for Overlay {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some(contents) = self.files.get(path) {
            return contents.clone().ok_or(io::ErrorKind::NotFound.into());
        }
        match self.listed(path) {
            Some(entry) => self.checkout.read(entry?).map_err(io::Error::other),
            // A link in the project may lead to a device or a pipe, which would never end.
            None if path.is_file() => std::fs::read(path),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.known_metadata(path).unwrap_or_else(|| FileSystemOs::metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.known_metadata(path).unwrap_or_else(|| FileSystemOs::symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        if self.known_metadata(path).is_some() { Ok(path.to_owned()) } else { path.canonicalize() }
    }
}

/// What a specifier leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// It is one of the project's files.
    File(String),
    /// It exists outside the project, or what it is cannot be told.
    Other,
    Missing,
    /// The package is there, and its `exports` or `imports` do not offer the path.
    NotOffered,
}

pub struct Resolver {
    root: PathBuf,
    /// The judged files outside the project, by their absolute paths.
    outside: HashMap<PathBuf, String>,
    inner: ResolverGeneric<Overlay>,
}

impl Resolver {
    pub fn new(project: &Project, side: Side) -> Self {
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|word| (*word).to_owned()));
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            extensions: owned(&EXTENSIONS),
            extension_alias: COMPILED_FROM
                .map(|(ending, sources)| (ending.to_owned(), owned(sources)))
                .into(),
            condition_names: owned(&CONDITIONS),
            main_fields: owned(&["source", "main", "module"]),
            builtin_modules: true,
            ..ResolveOptions::default()
        };
        let inner = ResolverGeneric::new_with_file_system(Overlay::of_side(project, side), options);
        let root = project.checkout.project.clone();
        let judged = project.all_files().filter(|(path, file)| paths::is_outside(path) && !file.is_ignored);
        let outside = judged.map(|(path, _)| (absolute(&root, path), path.to_owned())).collect();
        Self { root, outside, inner }
    }

    pub fn resolve(&self, from: &str, specifier: &str) -> Target {
        let file = absolute(&self.root, from);
        let resolved = match self.inner.resolve_file(&file, specifier) {
            // A `tsconfig.json` that extends what is not installed must not hide plain imports.
            Err(
                ResolveError::TsconfigNotFound(_)
                | ResolveError::TsconfigLoadFailed { .. }
                | ResolveError::Json(_),
            ) if specifier.starts_with('.') => self.inner.resolve(file.with_file_name(""), specifier),
            other => other,
        };
        match resolved {
            Ok(found) => match found.path().strip_prefix(&self.root).ok().and_then(Path::to_str) {
                Some(path) if !path.split('/').any(|part| part == "node_modules") => {
                    Target::File(path.to_owned())
                }
                _ => self.outside.get(found.path()).cloned().map_or(Target::Other, Target::File),
            },
            Err(ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..)) => Target::Missing,
            Err(ResolveError::PackagePathNotExported { .. } | ResolveError::PackageImportNotDefined(..)) => {
                Target::NotOffered
            }
            Err(_) => Target::Other,
        }
    }

    /// Whether the `paths` of the file's `tsconfig.json` claim the specifier by a prefix.
    pub fn is_mapped(&self, from: &str, specifier: &str) -> bool {
        let Ok(Some(config)) = self.inner.find_tsconfig(absolute(&self.root, from)) else { return false };
        let mut patterns = config.compiler_options.paths.iter().flat_map(|paths| paths.keys());
        patterns.any(|pattern| match pattern.split_once('*') {
            Some((start, _)) => !start.is_empty() && specifier.starts_with(start),
            None => pattern == specifier,
        })
    }
}
