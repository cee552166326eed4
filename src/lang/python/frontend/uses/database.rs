//! The database in which ty checks one side of the project.
//!
//! The project's files come from memory. Installed packages are read from disk, as ty asks for them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use ruff_db::diagnostic::Diagnostic;
use ruff_db::file_revision::FileRevision;
use ruff_db::files::{File, Files, system_path_to_file};
use ruff_db::system::walk_directory::WalkDirectoryBuilder;
use ruff_db::system::{
    DirectoryEntry, FileType, MemoryFileSystem, Metadata, System, SystemPath, SystemPathBuf,
    SystemVirtualPath, WhichError, WhichResult, WritableSystem,
};
use ruff_db::vendored::VendoredFileSystem;
use ruff_notebook::{Notebook, NotebookError};
use ruff_python_ast::PythonVersion;
use ty_module_resolver::{FallibleStrategy, SearchPathSettings};
use ty_python_core::ProgramFile;
use ty_python_core::platform::PythonPlatform;
use ty_python_core::program::{Program, ProgramSettings};
use ty_python_semantic::lint::{LintRegistry, RuleSelection};
use ty_python_semantic::{
    AnalysisSettings, PythonVersionSource, PythonVersionWithSource, check_file_unwrap, default_lint_registry,
};

use crate::lang::python::frontend::source::Source;
use crate::support::limits;

/// Where the project appears to be. No real folder can have this name.
const PROJECT: &str = "/\0project";

/// One side's files, by their paths from the project's root.
pub type Contents = BTreeMap<String, Arc<[u8]>>;

/// What both sides are checked against.
#[derive(Clone)]
pub struct Environment {
    pub version: PythonVersion,
    /// The project's folders from which modules are imported.
    pub roots: Vec<String>,
    pub site_packages: Vec<PathBuf>,
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    files: Files,
    system: Overlay,
    settings: Arc<Settings>,
}

struct Settings {
    program: ProgramSettings,
    rules: RuleSelection,
    analysis: AnalysisSettings,
}

impl Database {
    /// The error says what is wrong with the import path.
    pub fn new(contents: Contents, environment: &Environment) -> Result<Self, String> {
        let system = Overlay::new(contents).map_err(|error| error.to_string())?;
        let roots = environment.roots.iter().map(|root| in_project(root));
        let packages = environment.site_packages.iter().cloned().flat_map(SystemPathBuf::from_path_buf);
        let search_paths = SearchPathSettings {
            site_packages_paths: packages.filter(|folder| system.is_directory(folder)).collect(),
            ..SearchPathSettings::new(roots.filter(|folder| system.is_directory(folder)).collect())
        };
        let search_paths =
            search_paths.to_search_paths(&system, ty_vendored::file_system(), &FallibleStrategy);
        let program = ProgramSettings {
            python_version: PythonVersionWithSource {
                version: environment.version,
                source: PythonVersionSource::default(),
            },
            python_platform: PythonPlatform::All,
            search_paths: search_paths.map_err(|error| error.to_string())?,
        };
        // A comment that excused an old complaint must not hide a new one.
        let analysis =
            AnalysisSettings { respect_type_ignore_comments: false, ..AnalysisSettings::default() };
        let rules = RuleSelection::from_registry(default_lint_registry());
        let settings = Arc::new(Settings { program, rules, analysis });
        let database = Self { storage: salsa::Storage::default(), files: Files::default(), system, settings };
        database.settings.program.search_paths.try_register_static_roots(&database);
        Ok(database)
    }

    /// A file of the project. `None` if this side lacks it.
    pub fn project_file(&self, path: &str) -> Option<File> {
        system_path_to_file(self, in_project(path)).ok()
    }

    pub fn is_in_project(&self, file: File) -> bool {
        file.path(self).as_system_path().is_some_and(|path| path.starts_with(PROJECT))
    }

    /// `None` if this side lacks the file, or it does not parse.
    pub fn source(&self, path: &str) -> Option<Source> {
        Source::parse(path, self.system.contents.get(path)?).ok()
    }

    pub fn mentions(&self, path: &str, word: &str) -> bool {
        self.system.contents.get(path).is_some_and(|bytes| bstr::ByteSlice::contains_str(&bytes[..], word))
    }

    /// Whether `str`, `dict` or another built-in type has a method of this name.
    pub fn is_builtin_method(&self, name: &str) -> bool {
        let stub = ty_vendored::file_system().read_to_string("stdlib/builtins.pyi");
        stub.is_ok_and(|stub| stub.contains(&format!("    def {name}(")))
    }
}

fn in_project(path: &str) -> SystemPathBuf {
    SystemPath::absolute(path, SystemPath::new(PROJECT))
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl ruff_db::Db for Database {
    fn vendored(&self) -> &VendoredFileSystem {
        ty_vendored::file_system()
    }

    fn system(&self) -> &dyn System {
        &self.system
    }

    fn files(&self) -> &Files {
        &self.files
    }
}

#[salsa::db]
impl ty_module_resolver::Db for Database {}

#[salsa::db]
impl ty_python_core::Db for Database {
    fn should_check_file(&self, file: File) -> bool {
        self.is_in_project(file)
    }
}

#[salsa::db]
impl ty_python_semantic::Db for Database {
    fn check_file(&self, file: File) -> Vec<Diagnostic> {
        check_file_unwrap(self, self.program_file(file))
    }

    fn program_file(&self, file: File) -> ProgramFile<'_> {
        Program::from_settings(self, &self.settings.program).program_file(self, file)
    }

    fn python_version_with_source(&self, _: File) -> &PythonVersionWithSource {
        &self.settings.program.python_version
    }

    fn rule_selection(&self, _: File) -> &RuleSelection {
        &self.settings.rules
    }

    fn lint_registry(&self) -> &LintRegistry {
        default_lint_registry()
    }

    fn analysis_settings(&self, _: File) -> &AnalysisSettings {
        &self.settings.analysis
    }

    fn verbose(&self) -> bool {
        false
    }

    fn is_open_file(&self, _: File) -> bool {
        false
    }

    fn dyn_clone(&self) -> Box<dyn ty_python_semantic::Db> {
        Box::new(self.clone())
    }
}

/// The disk, read-only, with the project at [`PROJECT`].
#[derive(Clone, Debug)]
struct Overlay {
    contents: Arc<Contents>,
    /// It holds the project's folders and empty files, to answer what exists.
    listing: MemoryFileSystem,
}

impl Overlay {
    fn new(contents: Contents) -> io::Result<Self> {
        let listing = MemoryFileSystem::with_current_directory(PROJECT);
        listing.write_files_all(contents.keys().map(|path| (in_project(path), "")))?;
        Ok(Self { contents: Arc::new(contents), listing })
    }

    fn bytes(&self, path: &SystemPath) -> io::Result<Arc<[u8]>> {
        if let Ok(inside) = path.strip_prefix(PROJECT) {
            return self.contents.get(inside.as_str()).cloned().ok_or(io::ErrorKind::NotFound.into());
        }
        let metadata = fs::metadata(path.as_std_path())?;
        if !metadata.is_file() || metadata.len() > limits::SOURCE_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(fs::read(path.as_std_path())?.into())
    }
}

fn type_on_disk(path: &std::path::Path) -> io::Result<FileType> {
    Ok(if fs::metadata(path)?.is_dir() { FileType::Directory } else { FileType::File })
}

fn unsupported() -> io::Error {
    io::ErrorKind::Unsupported.into()
}

impl System for Overlay {
    fn path_metadata(&self, path: &SystemPath) -> io::Result<Metadata> {
        if path.starts_with(PROJECT) {
            return self.listing.metadata(path);
        }
        Ok(Metadata::new(FileRevision::new(0), None, type_on_disk(path.as_std_path())?))
    }

    fn canonicalize_path(&self, path: &SystemPath) -> io::Result<SystemPathBuf> {
        Ok(path.to_path_buf())
    }

    fn is_same_file(&self, first: &SystemPath, second: &SystemPath) -> io::Result<bool> {
        Ok(first == second)
    }

    fn read_to_string(&self, path: &SystemPath) -> io::Result<String> {
        match path.extension() {
            // A `.pth` file may lead to the checkout, which is neither side.
            Some("pth") => Err(unsupported()),
            // Parsing applies the declared encoding, and the limit on nesting.
            Some("py") => {
                Ok(Source::parse(path.as_str(), &self.bytes(path)?).map_err(io::Error::other)?.text)
            }
            _ => Ok(String::from_utf8_lossy(&self.bytes(path)?).into_owned()),
        }
    }

    fn read_directory<'a>(
        &'a self,
        path: &SystemPath,
    ) -> io::Result<Box<dyn Iterator<Item = io::Result<DirectoryEntry>> + 'a>> {
        if path.starts_with(PROJECT) {
            return Ok(Box::new(self.listing.read_directory(path)?));
        }
        let entries = fs::read_dir(path.as_std_path())?.flatten().filter_map(|entry| {
            let file_type = type_on_disk(&entry.path()).ok()?;
            Some(Ok(DirectoryEntry::new(SystemPathBuf::from_path_buf(entry.path()).ok()?, file_type)))
        });
        Ok(Box::new(entries))
    }

    fn walk_directory(&self, path: &SystemPath) -> WalkDirectoryBuilder {
        self.listing.walk_directory(path)
    }

    fn current_directory(&self) -> &SystemPath {
        self.listing.current_directory()
    }

    fn which(&self, _: &str) -> WhichResult {
        Err(WhichError::CannotFindBinaryPath)
    }

    fn read_to_notebook(&self, _: &SystemPath) -> Result<Notebook, NotebookError> {
        Err(unsupported().into())
    }

    fn read_virtual_path_to_string(&self, _: &SystemVirtualPath) -> io::Result<String> {
        Err(unsupported())
    }

    fn read_virtual_path_to_notebook(&self, _: &SystemVirtualPath) -> Result<Notebook, NotebookError> {
        Err(unsupported().into())
    }

    fn user_config_directory(&self) -> Option<SystemPathBuf> {
        None
    }

    fn cache_dir(&self) -> Option<SystemPathBuf> {
        None
    }

    fn as_writable(&self) -> Option<&dyn WritableSystem> {
        None
    }

    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn std::any::Any {
        self
    }

    fn dyn_clone(&self) -> Box<dyn System> {
        Box::new(self.clone())
    }
}
