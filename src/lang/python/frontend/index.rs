//! The project's Python files: which mention a name, what each holds, and where an import leads.
//!
//! Files are read and parsed only when asked for, so a large project costs little for a small change.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::source::Source;
use super::symbols::{Import, Symbols};
use crate::model::{Side, paths};
use crate::project::Project;

#[derive(Default)]
struct Entry {
    /// Sorted hashes of the file's words. A collision costs one needless parse.
    words: OnceCell<Vec<u16>>,
    symbols: OnceCell<Option<Symbols>>,
}

/// What an import path leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Module {
    File(String),
    /// A folder with no `__init__.py`.
    Namespace,
    /// Built from another language, or known only by its stub.
    Compiled,
}

pub struct Index<'a> {
    pub project: &'a Project,
    /// An unchanged file has one entry for both sides; a changed one has one for each.
    files: BTreeMap<&'a str, Vec<Entry>>,
    /// Folders that the interpreter is known or conventional to import from.
    pub roots: Vec<String>,
    /// For each top-level package elsewhere, the folders that hold one of that name.
    packages: HashMap<&'a str, Vec<&'a str>>,
}

fn word_hash(word: &[u8]) -> u16 {
    word.iter().fold(0_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193).rotate_left(5))
        as u16
}

impl<'a> Index<'a> {
    /// `import_path` are the project's folders that the interpreter imports from.
    pub fn new(project: &'a Project, import_path: &[String]) -> Self {
        let mut roots: Vec<String> = ["", "src"].map(str::to_owned).into();
        roots.extend(import_path.iter().filter(|it| !matches!(it.as_str(), "" | "src")).cloned());
        let (mut files, mut packages) = (BTreeMap::new(), HashMap::<_, Vec<_>>::new());
        for (path, file) in project.under("").filter(|(path, _)| path.ends_with(".py")) {
            let is_changed =
                [Side::Base, Side::Candidate].iter().any(|&side| project.changed(side, path).is_some());
            files.insert(path, (0..=usize::from(is_changed)).map(|_| Entry::default()).collect());
            if let Some(package) = path.strip_suffix("/__init__.py").filter(|_| !file.is_ignored)
                && !project.files.contains_key(&paths::join(paths::parent(package), "__init__.py"))
            {
                packages.entry(paths::name(package)).or_default().push(paths::parent(package));
            }
        }
        Self { project, files, roots, packages }
    }

    fn entry(&self, side: Side, path: &str) -> Option<&Entry> {
        let entries = self.files.get(path).filter(|_| self.project.has(side, path))?;
        entries.get(side as usize).or(entries.first())
    }

    pub fn source(&self, side: Side, path: &str) -> Option<Source> {
        Source::parse(path, &self.project.read(side, path)?).ok()
    }

    /// `None` for a file that is missing or does not parse.
    pub fn symbols(&self, side: Side, path: &str) -> Option<&Symbols> {
        self.entry(side, path)?
            .symbols
            .get_or_init(|| self.source(side, path).as_ref().map(Symbols::new))
            .as_ref()
    }

    /// The files that git does not ignore.
    pub fn own_files(&self, side: Side) -> impl Iterator<Item = &'a str> {
        let is_own = move |path: &&str| {
            self.project.files.get(*path).is_some_and(|it| it.is_on(side) && !it.is_ignored)
        };
        self.files.keys().copied().filter(is_own)
    }

    pub fn mentions(&self, side: Side, path: &str, word: &str) -> bool {
        let Some(entry) = self.entry(side, path) else { return false };
        let words = entry.words.get_or_init(|| {
            let text = self.project.read(side, path).unwrap_or_default();
            let words = text.split(|&byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_');
            BTreeSet::from_iter(words.filter(|word| !word.is_empty()).map(word_hash)).into_iter().collect()
        });
        words.binary_search(&word_hash(word.as_bytes())).is_ok()
    }

    pub fn mentioning(&self, side: Side, word: &str) -> Vec<(&'a str, &Symbols)> {
        let files = self.own_files(side).filter(|path| self.mentions(side, path, word));
        files.filter_map(|path| Some((path, self.symbols(side, path)?))).collect()
    }

    /// What stands at a path such as `shop/pricing`.
    pub fn locate(&self, side: Side, stem: &str) -> Option<Module> {
        let mut files = [paths::join(stem, "__init__.py"), format!("{stem}.py")].into_iter();
        if let Some(file) = files.find(|file| self.project.has(side, file)) {
            return Some(Module::File(file));
        }
        let start = format!("{stem}.");
        let mut alike =
            self.project.files.range(start.clone()..).take_while(|(path, _)| path.starts_with(&start));
        let is_built = |path: &str| {
            ["so", "pyd", "pyx", "pyi", "pyc", "c", "cpp", "rs", "in"]
                .contains(&path.rsplit('.').next().unwrap_or_default())
        };
        if alike.any(|(path, file)| file.is_on(side) && is_built(path)) {
            return Some(Module::Compiled);
        }
        self.project.under(stem).any(|(_, file)| file.is_on(side)).then_some(Module::Namespace)
    }

    /// The folder from which a file's own package, or the file as a script, is imported.
    pub fn own_root<'p>(&self, side: Side, path: &'p str) -> &'p str {
        paths::folders(path)
            .find(|folder| !self.project.has(side, &format!("{folder}/__init__.py")))
            .unwrap_or_default()
    }

    /// The folders in which an import may begin.
    pub fn starts(&self, side: Side, importer: &str, import: &Import) -> Vec<String> {
        if import.level > 0 {
            let folder = paths::folders(importer).chain([""]).nth(import.level as usize - 1);
            return folder.map(str::to_owned).into_iter().collect();
        }
        let top = import.module.split('.').next().unwrap_or_default();
        let elsewhere = self.packages.get(top).into_iter().flatten().copied();
        let roots =
            self.roots.iter().map(String::as_str).chain([self.own_root(side, importer)]).chain(elsewhere);
        let holding = roots.filter(|root| self.locate(side, &paths::join(root, top)).is_some());
        BTreeSet::from_iter(holding).into_iter().map(str::to_owned).collect()
    }

    /// The paths, without an ending, that the import's module may have.
    pub fn stems(&self, side: Side, importer: &str, import: &Import) -> Vec<String> {
        let tail = import.module.replace('.', "/");
        let stem = |start: String| if tail.is_empty() { start } else { paths::join(&start, &tail) };
        self.starts(side, importer, import).into_iter().map(stem).collect()
    }

    /// The module paths that a dotted name in a file may stand for, through re-exports too.
    pub fn modules_named(&self, side: Side, file: &str, dotted: &str) -> Vec<String> {
        let mut parts = dotted.split('.');
        let first = self.modules_bound(side, file, parts.next().unwrap_or_default(), 0);
        parts.fold(first, |stems, part| {
            stems.iter().flat_map(|stem| self.members(side, stem, part, 0)).collect()
        })
    }

    fn modules_bound(&self, side: Side, file: &str, name: &str, depth: usize) -> Vec<String> {
        let imports = self.symbols(side, file).into_iter().flat_map(|symbols| &symbols.imports);
        let mut found = Vec::new();
        for import in imports.filter(|import| import.bound == name) {
            match &import.name {
                None if import.binds_the_top => {
                    found
                        .extend(self.starts(side, file, import).iter().map(|start| paths::join(start, name)));
                }
                None => found.extend(self.stems(side, file, import)),
                Some(member) => {
                    found.extend(
                        self.stems(side, file, import)
                            .iter()
                            .flat_map(|it| self.members(side, it, member, depth)),
                    );
                }
            }
        }
        found
    }

    fn members(&self, side: Side, stem: &str, name: &str, depth: usize) -> Vec<String> {
        let child = paths::join(stem, name);
        match self.locate(side, stem) {
            _ if self.locate(side, &child).is_some() => vec![child],
            Some(Module::File(file)) if depth < 4 => self.modules_bound(side, &file, name, depth + 1),
            _ => Vec::new(),
        }
    }

    /// The files that import a file, by name or as part of a longer path.
    pub fn importers(&self, side: Side, file: &str) -> BTreeSet<String> {
        let stem = stem_of(file);
        let imports_it = |importer: &str, import: &Import| {
            let mut stems = self.stems(side, importer, import).into_iter();
            stems.any(|it| {
                it == stem
                    || paths::is_under(&it, stem)
                    || import.name.as_ref().is_some_and(|name| paths::join(&it, name) == stem)
            })
        };
        let files = self.mentioning(side, paths::name(stem)).into_iter().filter(|(path, _)| *path != file);
        let files =
            files.filter(|(path, symbols)| symbols.imports.iter().any(|import| imports_it(path, import)));
        files.map(|(path, _)| path.to_owned()).collect()
    }
}

/// `shop/pricing` for `shop/pricing.py`; `shop` for `shop/__init__.py`.
pub fn stem_of(file: &str) -> &str {
    if paths::name(file) == "__init__.py" {
        paths::parent(file)
    } else {
        file.strip_suffix(".py").unwrap_or(file)
    }
}
