//! Knows the project's Python files: which mention a name, what each holds, and where an import leads.
//!
//! Files are read and parsed only when asked for, so a large project costs little for a small change.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::source::{Source, first_segment};
use super::symbols::{Import, Symbols};
use crate::model::{Side, paths};
use crate::project::Project;

/// The folders from which Python projects are imported by convention. The first is the project's own.
const USUAL_ROOTS: [&str; 2] = ["", "src"];
/// The endings of files from which a module is built, or that stand for a built one.
const COMPILED_ENDINGS: [&str; 9] = ["so", "pyd", "pyx", "pyi", "pyc", "c", "cpp", "rs", "in"];
/// How many re-exports are followed. Modules may import each other, so there must be an end.
const MAX_REEXPORTS: usize = 4;

/// What has been read so far from one version of a file.
#[derive(Default)]
struct Version {
    /// The sorted hashes of the file's words. A collision costs one needless parse.
    words: OnceCell<Vec<u16>>,
    symbols: OnceCell<Option<Symbols>>,
}

struct Versions {
    base: Version,
    /// Only a changed file has this. Any other is read once for both sides.
    candidate: Option<Box<Version>>,
}

/// What an import path leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Module {
    File(String),
    /// It is a folder with no `__init__.py`.
    Namespace,
    /// It is built from another language, or known only by its stub.
    Compiled,
}

pub struct Index<'a> {
    pub project: &'a Project,
    files: BTreeMap<&'a str, Versions>,
    /// The folders that the interpreter imports from, or that it usually would.
    pub roots: Vec<String>,
    /// The folders that hold a top-level package, by the package's name.
    packages: HashMap<&'a str, Vec<&'a str>>,
}

fn word_hash(word: &[u8]) -> u16 {
    word.iter().fold(0_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193).rotate_left(5))
        as u16
}

/// Gives the sorted hashes of the words in a file.
fn words_of(text: &[u8]) -> Vec<u16> {
    let words = text.split(|&byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_');
    let hashes: BTreeSet<u16> = words.filter(|word| !word.is_empty()).map(word_hash).collect();
    hashes.into_iter().collect()
}

impl<'a> Index<'a> {
    /// Indexes a project. `import_path` lists those of its folders that the interpreter imports from.
    pub fn new(project: &'a Project, import_path: &[String]) -> Self {
        let mut roots: Vec<String> = USUAL_ROOTS.map(str::to_owned).into();
        roots.extend(import_path.iter().filter(|folder| !USUAL_ROOTS.contains(&folder.as_str())).cloned());
        let mut files = BTreeMap::new();
        let mut packages: HashMap<&str, Vec<&str>> = HashMap::new();
        for (path, file) in project.all_files().filter(|(path, _)| path.ends_with(".py")) {
            let is_changed = project.changed(Side::Base, path).is_some()
                || project.changed(Side::Candidate, path).is_some();
            files.insert(
                path,
                Versions { base: Version::default(), candidate: is_changed.then(Box::default) },
            );
            if (!file.is_ignored || paths::is_outside(path))
                && let Some(package) = path.strip_suffix("/__init__.py")
                && !project.files.contains_key(&paths::join(paths::parent(package), "__init__.py"))
            {
                packages.entry(paths::name(package)).or_default().push(paths::parent(package));
            }
        }
        Self { project, files, roots, packages }
    }

    fn version(&self, side: Side, path: &str) -> Option<&Version> {
        if !self.project.has(side, path) {
            return None;
        }
        let versions = self.files.get(path)?;
        match (side, &versions.candidate) {
            (Side::Candidate, Some(candidate)) => Some(candidate),
            _ => Some(&versions.base),
        }
    }

    pub fn source(&self, side: Side, path: &str) -> Option<Source> {
        Source::parse(path, &self.project.read(side, path)?).ok()
    }

    /// Gives a file's symbols, unless it is missing or does not parse.
    pub fn symbols(&self, side: Side, path: &str) -> Option<&Symbols> {
        self.version(side, path)?
            .symbols
            .get_or_init(|| self.source(side, path).as_ref().map(Symbols::new))
            .as_ref()
    }

    /// Lists the Python files that git does not ignore.
    pub fn own_files(&self, side: Side) -> impl Iterator<Item = &'a str> {
        let is_own = move |path: &&str| {
            self.project.files.get(*path).is_some_and(|file| file.is_on(side) && !file.is_ignored)
        };
        self.files.keys().copied().filter(is_own)
    }

    /// Whether a file may hold the word. The answer is sometimes a wrong yes, and never a wrong no.
    pub fn mentions(&self, side: Side, path: &str, word: &str) -> bool {
        let Some(version) = self.version(side, path) else { return false };
        let words =
            version.words.get_or_init(|| words_of(&self.project.read(side, path).unwrap_or_default()));
        words.binary_search(&word_hash(word.as_bytes())).is_ok()
    }

    /// Lists the files that may hold the word, each with its symbols.
    pub fn mentioning(&self, side: Side, word: &str) -> Vec<(&'a str, &Symbols)> {
        let files = self.own_files(side).filter(|path| self.mentions(side, path, word));
        files.filter_map(|path| Some((path, self.symbols(side, path)?))).collect()
    }

    /// Says which module stands at a stem, which is a path without an ending, such as `shop/pricing`.
    pub fn locate(&self, side: Side, stem: &str) -> Option<Module> {
        let mut files = [paths::join(stem, "__init__.py"), format!("{stem}.py")].into_iter();
        if let Some(file) = files.find(|file| self.project.has(side, file)) {
            return Some(Module::File(file));
        }
        let start = format!("{stem}.");
        let mut alike =
            self.project.files.range(start.clone()..).take_while(|(path, _)| path.starts_with(&start));
        let is_built =
            |path: &str| path.rsplit_once('.').is_some_and(|(_, ending)| COMPILED_ENDINGS.contains(&ending));
        if alike.any(|(path, file)| file.is_on(side) && is_built(path)) {
            return Some(Module::Compiled);
        }
        self.project.under(stem).any(|(_, file)| file.is_on(side)).then_some(Module::Namespace)
    }

    /// Gives the folder from which a file's own package, or the file as a script, is imported.
    pub fn own_root<'p>(&self, side: Side, path: &'p str) -> &'p str {
        paths::folders(path)
            .find(|folder| !self.project.has(side, &format!("{folder}/__init__.py")))
            .unwrap_or_default()
    }

    /// Lists the folders in which an import may begin.
    pub fn starts(&self, side: Side, importer: &str, import: &Import) -> Vec<String> {
        if import.level > 0 {
            let folder = paths::folders(importer).chain([""]).nth(import.level as usize - 1);
            return folder.map(str::to_owned).into_iter().collect();
        }
        let top = first_segment(&import.module);
        let elsewhere = self.packages.get(top).into_iter().flatten().copied();
        let roots =
            self.roots.iter().map(String::as_str).chain([self.own_root(side, importer)]).chain(elsewhere);
        let holding = roots.filter(|root| self.locate(side, &paths::join(root, top)).is_some());
        BTreeSet::from_iter(holding).into_iter().map(str::to_owned).collect()
    }

    /// Lists the stems that the import's module may have.
    pub fn stems(&self, side: Side, importer: &str, import: &Import) -> Vec<String> {
        let tail = import.module.replace('.', "/");
        let stem = |start: String| if tail.is_empty() { start } else { paths::join(&start, &tail) };
        self.starts(side, importer, import).into_iter().map(stem).collect()
    }

    /// Lists the stems of the modules that a dotted name in a file may stand for, through re-exports too.
    pub fn modules_named(&self, side: Side, file: &str, dotted: &str) -> Vec<String> {
        let mut stems = self.modules_bound(side, file, first_segment(dotted), 0);
        for member in dotted.split('.').skip(1) {
            stems = stems.iter().flat_map(|stem| self.members(side, stem, member, 0)).collect();
        }
        stems
    }

    /// Lists the stems of the modules that a file's imports bind to a name. `depth` counts the re-exports so far.
    fn modules_bound(&self, side: Side, file: &str, name: &str, depth: usize) -> Vec<String> {
        let imports = self.symbols(side, file).into_iter().flat_map(|symbols| &symbols.imports);
        let mut found = Vec::new();
        for import in imports.filter(|import| import.bound == name) {
            if let Some(member) = &import.name {
                for stem in self.stems(side, file, import) {
                    found.extend(self.members(side, &stem, member, depth));
                }
            } else if import.binds_the_top {
                found.extend(self.starts(side, file, import).iter().map(|start| paths::join(start, name)));
            } else {
                found.extend(self.stems(side, file, import));
            }
        }
        found
    }

    /// Lists the stems that a module's member may stand for: a submodule, or else a module that it imports.
    fn members(&self, side: Side, stem: &str, name: &str, depth: usize) -> Vec<String> {
        let submodule = paths::join(stem, name);
        if self.locate(side, &submodule).is_some() {
            return vec![submodule];
        }
        match self.locate(side, stem) {
            Some(Module::File(file)) if depth < MAX_REEXPORTS => {
                self.modules_bound(side, &file, name, depth + 1)
            }
            _ => Vec::new(),
        }
    }

    /// Lists the files that import a file, by name or as part of a longer path.
    pub fn importers(&self, side: Side, file: &str) -> BTreeSet<String> {
        let stem = stem_of(file);
        let loads_the_file = |importer: &str, import: &Import| {
            self.stems(side, importer, import).iter().any(|module| {
                let takes_it_by_name =
                    import.name.as_ref().is_some_and(|name| paths::join(module, name) == stem);
                module == stem || paths::is_under(module, stem) || takes_it_by_name
            })
        };
        let mut importers = BTreeSet::new();
        for (path, symbols) in self.mentioning(side, paths::name(stem)) {
            if path != file && symbols.imports.iter().any(|import| loads_the_file(path, import)) {
                importers.insert(path.to_owned());
            }
        }
        importers
    }
}

/// Gives `shop/pricing` for `shop/pricing.py`, and `shop` for `shop/__init__.py`.
pub fn stem_of(file: &str) -> &str {
    if paths::name(file) == "__init__.py" {
        paths::parent(file)
    } else {
        file.strip_suffix(".py").unwrap_or(file)
    }
}
