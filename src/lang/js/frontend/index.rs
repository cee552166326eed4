//! Knows the project's modules on both sides of the change, and which imports which. It parses on demand.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::lower::{Mutants, lower};
use super::markup::Framework;
use super::module::Module;
use super::resolve::{Resolver, Target};
use super::source::Unparsed;
use crate::lang::js::is_code;
use crate::model::{Level, PerSide, Side, paths};
use crate::project::Project;

/// Finds every specifier, and some text that is none, without parsing the whole project.
static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(?:from|import|require|Actual)\s*(?:<[\x20-\x7e]*?>)?\(?\s*(?:/\*[\x20-\x7e]*?\*/\s*)?["'`]((?u:[^"'`\n])+)["'`]"#;
    Regex::new(pattern).expect("a valid pattern")
});

type Parsed = Result<Rc<Module>, Unparsed>;

#[derive(Default)]
struct Graph {
    /// For each file, the files that import it, each with the specifier that it uses.
    importers: BTreeMap<String, BTreeSet<(String, String)>>,
    specifiers: BTreeSet<String>,
}

pub struct Index<'a> {
    pub project: &'a Project,
    resolvers: PerSide<Resolver>,
    graphs: PerSide<OnceCell<Graph>>,
    /// An unchanged file is kept under the base, and serves both sides.
    modules: RefCell<HashMap<(Side, String), Option<Parsed>>>,
}

impl<'a> Index<'a> {
    pub fn new(project: &'a Project) -> Self {
        let resolvers = PerSide::from_fn(|side| Resolver::new(project, side));
        Self {
            project,
            resolvers,
            graphs: PerSide::from_fn(|_| OnceCell::new()),
            modules: RefCell::default(),
        }
    }

    pub fn resolver(&self, side: Side) -> &Resolver {
        &self.resolvers[side]
    }

    /// Lists the files of code that git does not ignore.
    pub fn own_files(&self, side: Side) -> impl Iterator<Item = &'a str> + use<'a> {
        let files = self.project.all_files().filter(move |(_, file)| file.is_on(side) && !file.is_ignored);
        files.map(|(path, _)| path).filter(|path| is_code(path))
    }

    /// Parses a file once. There is no result if the side has no such file of code, or it cannot be read.
    pub fn parsed(&self, side: Side, path: &str) -> Option<Parsed> {
        let is_changed = self.project.changed(side, path).is_some();
        let has_mutants =
            is_changed && side == Side::Candidate && self.project.settings.level >= Level::Compared;
        let mutants = if has_mutants { Mutants::Made } else { Mutants::Skipped };
        let parse = || Some(lower(path, &self.project.text(side, path)?, mutants).map(Rc::new));
        if !is_code(path) || !self.project.has(side, path) {
            return None;
        }
        let key = (if is_changed { side } else { Side::Base }, path.to_owned());
        self.modules.borrow_mut().entry(key).or_insert_with(parse).clone()
    }

    pub fn module(&self, side: Side, path: &str) -> Option<Rc<Module>> {
        self.parsed(side, path)?.ok()
    }

    /// Gives the file of the project that a specifier leads to, or most likely does.
    pub fn likely_target(&self, side: Side, from: &str, specifier: &str) -> Option<String> {
        match self.resolver(side).resolve(from, specifier) {
            Target::File(path) => Some(path),
            Target::Missing if !specifier.starts_with('.') => self.guess_alias(side, from, specifier),
            _ => None,
        }
    }

    /// Guesses at an alias that only a bundler knows, such as `@/cart`. One nearly always stands for
    /// `src`, or for a folder in or beside it.
    fn guess_alias(&self, side: Side, from: &str, specifier: &str) -> Option<String> {
        let mut manifests =
            paths::folders(from).chain([""]).map(|folder| paths::join(folder, "package.json"));
        let manifest = manifests.find(|manifest| self.project.has(side, manifest))?;
        let without_sign = specifier.trim_start_matches(['@', '~', '$', '/']);
        let without_first_name = specifier.split_once('/').map(|(_, rest)| rest);
        let tails = std::iter::once(without_sign).chain(without_first_name);
        let mut guesses = tails.flat_map(|tail| [format!("./src/{tail}"), format!("./{tail}")]);
        guesses.find_map(|guess| match self.resolver(side).resolve(&manifest, &guess) {
            Target::File(path) => Some(path),
            _ => None,
        })
    }

    fn graph(&self, side: Side) -> &Graph {
        self.graphs[side].get_or_init(|| self.read_graph(side))
    }

    fn read_graph(&self, side: Side) -> Graph {
        let mut graph = Graph::default();
        for path in self.own_files(side) {
            let Some(text) = self.project.text(side, path) else { continue };
            for specifier in SPECIFIER.captures_iter(&text).map(|found| found[1].to_owned()) {
                if let Some(target) = self.likely_target(side, path, &specifier) {
                    let importers = graph.importers.entry(target).or_default();
                    importers.insert((path.to_owned(), specifier.clone()));
                }
                graph.specifiers.insert(specifier);
            }
        }
        graph
    }

    /// Lists the files that import a file, each with the specifier that it uses.
    pub fn importers(&self, side: Side, path: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let importers = self.graph(side).importers.get(path).into_iter().flatten();
        importers.map(|(file, specifier)| (file.as_str(), specifier.as_str()))
    }

    /// Lists the files that load a file, at any remove, and the file itself.
    pub fn dependants(&self, side: Side, path: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut waiting = vec![path];
        while let Some(file) = waiting.pop() {
            if found.insert(file.to_owned()) {
                waiting.extend(self.importers(side, file).map(|(importer, _)| importer));
            }
        }
        found
    }

    pub fn specifiers(&self, side: Side) -> &BTreeSet<String> {
        &self.graph(side).specifiers
    }

    /// Lists every name that a file exports, unless it may export others that cannot be seen.
    pub fn exports(&self, side: Side, path: &str) -> Option<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut waiting = vec![path.to_owned()];
        while let Some(file) = waiting.pop() {
            if !seen.insert(file.clone()) {
                continue;
            }
            let module =
                self.module(side, &file).filter(|module| module.is_esm && Framework::of(&file).is_none())?;
            // Babel lets a file mix `import` with `module.exports`.
            if self.project.text(side, &file)?.contains("module.exports") {
                return None;
            }
            names.extend(module.exported.iter().filter(|name| file == path || *name != "default").cloned());
            for star in &module.stars {
                let Target::File(target) = self.resolver(side).resolve(&file, star) else { return None };
                waiting.push(target);
            }
        }
        Some(names)
    }
}
