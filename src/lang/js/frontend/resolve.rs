//! Resolves specifiers on one side of the change, as generously as any runner or bundler would.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery,
};

use crate::model::Side;
use crate::project::Project;

const EXTENSIONS: [&str; 11] =
    [".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".json", ".node", ".d.ts"];
const CONDITIONS: [&str; 8] =
    ["source", "development", "node", "import", "require", "module", "browser", "types"];

/// The disk, with one side's versions of the changed files laid over it.
#[derive(Clone, Default)]
struct Overlay {
    /// `None` for a file that this side lacks.
    files: Arc<HashMap<PathBuf, Option<Vec<u8>>>>,
    folders: Arc<HashSet<PathBuf>>,
}

impl Overlay {
    fn kind(&self, path: &Path) -> Option<io::Result<FileMetadata>> {
        match self.files.get(path) {
            Some(Some(_)) => Some(Ok(FileMetadata::new(true, false, false))),
            _ if self.folders.contains(path) => Some(Ok(FileMetadata::new(false, true, false))),
            Some(None) => Some(Err(io::ErrorKind::NotFound.into())),
            None => None,
        }
    }
}

impl FileSystem for Overlay {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.files.get(path) {
            Some(contents) => contents.clone().ok_or(io::ErrorKind::NotFound.into()),
            // A link in the project may lead to a device or a pipe, which would never end.
            None if path.is_file() => std::fs::read(path),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.kind(path).unwrap_or_else(|| FileSystemOs::metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.kind(path).unwrap_or_else(|| FileSystemOs::symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        if self.kind(path).is_some() { Ok(path.to_owned()) } else { path.canonicalize() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// One of the project's files.
    File(String),
    /// Something that exists outside the project, or that cannot be told.
    Other,
    Missing,
    /// The package is there, and its `exports` or `imports` do not offer the path.
    NotOffered,
}

pub struct Resolver {
    root: PathBuf,
    inner: ResolverGeneric<Overlay>,
}

impl Resolver {
    pub fn new(project: &Project, side: Side) -> Self {
        let root = project.checkout.project.clone();
        let (mut files, mut folders) = (HashMap::new(), HashSet::new());
        for version in project.change().files.iter().flat_map(|file| file.versions()) {
            let own = project.changed(side, &version.path);
            if own.is_some_and(|it| !it.mode.is_regular()) {
                continue;
            }
            let above = crate::model::paths::folders(&version.path).filter(|_| own.is_some());
            folders.extend(above.map(|folder| root.join(folder)));
            files.insert(root.join(&version.path), own.map(|it| it.contents.clone()));
        }
        for (path, contents) in &project.in_memory {
            let above = crate::model::paths::folders(path).chain([""]);
            folders.extend(above.map(|folder| root.join(folder)));
            files.insert(root.join(path), Some(contents.clone()));
        }
        let owned = |words: &[&str]| Vec::from_iter(words.iter().map(|it| (*it).to_owned()));
        let compiled_from: [&[&str]; 4] = [
            &[".js", ".ts", ".tsx", ".jsx", ".d.ts"],
            &[".jsx", ".tsx"],
            &[".mjs", ".mts"],
            &[".cjs", ".cts"],
        ];
        let options = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            extensions: owned(&EXTENSIONS),
            extension_alias: compiled_from.map(|it| (it[0].to_owned(), owned(it))).into(),
            condition_names: owned(&CONDITIONS),
            main_fields: owned(&["source", "main", "module"]),
            builtin_modules: true,
            ..ResolveOptions::default()
        };
        let overlay = Overlay { files: Arc::new(files), folders: Arc::new(folders) };
        Self { root, inner: ResolverGeneric::new_with_file_system(overlay, options) }
    }

    pub fn resolve(&self, from: &str, specifier: &str) -> Target {
        let file = self.root.join(from);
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
                _ => Target::Other,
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
        let Ok(Some(config)) = self.inner.find_tsconfig(self.root.join(from)) else { return false };
        let mut patterns = config.compiler_options.paths.iter().flat_map(|paths| paths.keys());
        patterns.any(|pattern| match pattern.split_once('*') {
            Some((start, _)) => !start.is_empty() && specifier.starts_with(start),
            None => pattern == specifier,
        })
    }
}
