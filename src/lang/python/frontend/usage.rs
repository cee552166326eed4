//! Finds the places whose execution shows that a declaration was used.

use std::collections::{BTreeSet, HashSet};

use super::index::{Index, Module, stem_of};
use super::symbols::{Class, Holder, Owner, Symbols, Use};
use crate::model::{Criterion, Reach, Side, Site, paths};

/// Each probed file loses its bytecode, so a much-used name is watched in this many files only.
const MOST_FILES: usize = 24;
/// Every instance runs one of these, if its class has it.
const CONSTRUCTORS: [&str; 3] = ["__init__", "__new__", "__post_init__"];

#[derive(PartialEq, Eq, Hash)]
enum Question {
    Name,
    Member,
    Instance,
}

/// The answer grows with each question. A read by another declaration counts when that one is used.
pub struct Usage<'a> {
    index: &'a Index<'a>,
    side: Side,
    asked: HashSet<(Question, String, String)>,
    /// Where a hit proves a use.
    sites: BTreeSet<Site>,
    /// The same places as whole statements, and the files that read the declaration as they load.
    reach: Reach,
}

impl<'a> Usage<'a> {
    pub fn new(index: &'a Index<'a>, side: Side) -> Self {
        Self { index, side, asked: HashSet::new(), sites: BTreeSet::new(), reach: Reach::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty() && self.reach.files.is_empty()
    }

    pub fn reach(self) -> Reach {
        self.reach
    }

    pub fn need(self, declared_in: &str) -> Criterion {
        let mut files: Vec<&str> =
            BTreeSet::from_iter(self.sites.iter().map(|site| &*site.file)).into_iter().collect();
        files.sort_by_key(|file| (*file != declared_in, paths::looks_like_test(file)));
        // Both kinds: source that reads it may be untested, and tests may read it only through source.
        let (tests, source): (Vec<&str>, Vec<&str>) =
            files.into_iter().partition(|file| paths::looks_like_test(file));
        let watched: HashSet<&str> =
            source.into_iter().take(MOST_FILES).chain(tests.into_iter().take(MOST_FILES)).collect();
        Criterion::Any(
            self.sites
                .iter()
                .filter(|site| watched.contains(&*site.file))
                .cloned()
                .map(Criterion::Witnessed)
                .collect(),
        )
    }

    /// Every read of a module-level name, in its own file or through imports of it.
    pub fn uses_of(&self, file: &str, name: &str) -> Vec<(&'a str, &'a Use)> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut aliases = vec![(file.to_owned(), name.to_owned())];
        while let Some((file, name)) = aliases.pop() {
            if !seen.insert((file.clone(), name.clone())) {
                continue;
            }
            let stem = stem_of(&file);
            // Django and its like hand out a settings module's names through an object.
            let is_setting = file.contains("settings") && !name.contains(char::is_lowercase);
            for (other, symbols) in self.index.mentioning(self.side, &name) {
                for import in &symbols.imports {
                    let bound = match import.name.as_deref() {
                        Some("*") => &name,
                        Some(taken) if taken == name => &import.bound,
                        _ => continue,
                    };
                    if self.index.stems(self.side, other, import).iter().any(|it| it == stem) {
                        aliases.push((other.to_owned(), bound.clone()));
                    }
                }
                let reads_it = |it: &&Use| match &it.owner {
                    Owner::Module => other == file,
                    Owner::Object(Some(object)) if is_setting && object.ends_with("settings") => true,
                    Owner::Object(Some(object)) => {
                        self.index.modules_named(self.side, other, object).iter().any(|it| it == stem)
                    }
                    Owner::Object(None) => false,
                };
                found.extend(
                    symbols.uses.iter().filter(|it| it.name == name).filter(reads_it).map(|it| (other, it)),
                );
            }
            // A package that takes everything from the module does not mention the name.
            let package = paths::join(paths::parent(stem), "__init__.py");
            let stars = self.index.symbols(self.side, &package).into_iter().flat_map(|it| &it.imports);
            if stars
                .filter(|it| it.bound == "*")
                .any(|it| self.index.stems(self.side, &package, it).iter().any(|it| it == stem))
            {
                aliases.push((package, name));
            }
        }
        found
    }

    fn is_new(&mut self, question: Question, file: &str, name: &str) -> bool {
        self.asked.insert((question, file.to_owned(), name.to_owned()))
    }

    pub fn entered(&mut self, entry: &Site) {
        self.sites.insert(entry.clone());
        self.reach.sites.insert(entry.clone());
    }

    fn take(&mut self, file: &str, read: &Use) {
        if read.holder != Holder::Code && paths::looks_like_test(file) {
            self.reach.files.insert(file.to_owned());
        }
        match &read.holder {
            Holder::Code => {
                self.sites.insert(read.site.clone());
                self.reach.sites.insert(read.statement.clone());
            }
            Holder::Names { class: None, names } => names.iter().for_each(|name| self.name(file, name)),
            Holder::Names { class: Some(class), names } => {
                names.iter().for_each(|name| self.member(file, class, name))
            }
            Holder::Signature(entry) => self.entered(entry),
            Holder::Class(class) => self.instance(file, class),
            Holder::Loading => drop(self.reach.sites.insert(read.statement.clone())),
        }
    }

    pub fn name(&mut self, file: &str, name: &str) {
        if !self.is_new(Question::Name, file, name) {
            return;
        }
        if name == "pytestmark"
            && let Some(symbols) = self.index.symbols(self.side, file)
        {
            let methods = symbols.classes.iter().flat_map(|class| &class.methods);
            symbols.functions.iter().chain(methods).for_each(|(_, entry)| self.entered(entry));
        }
        self.uses_of(file, name).into_iter().for_each(|(file, read)| self.take(file, read));
    }

    /// A function or class of the project, which a framework calls because a declaration names it.
    pub fn callee(&mut self, file: &str, dotted: &str) {
        let Some((_, symbols, name)) = self.definition(file, dotted, 0) else { return };
        symbols.functions.iter().filter(|(it, _)| *it == name).for_each(|(_, entry)| self.entered(entry));
        let methods = symbols.classes.iter().filter(|it| it.name == name).flat_map(|it| &it.methods);
        methods.for_each(|(_, entry)| self.entered(entry));
    }

    /// Where a dotted name in a file is defined, if in the project.
    pub fn definition(
        &self,
        file: &str,
        dotted: &str,
        depth: usize,
    ) -> Option<(String, &'a Symbols, String)> {
        let symbols = self.index.symbols(self.side, file).filter(|_| depth < 8)?;
        let within = |stems: Vec<String>, name: &str| {
            stems.iter().find_map(|stem| match self.index.locate(self.side, stem)? {
                Module::File(file) => self.definition(&file, name, depth + 1),
                _ => None,
            })
        };
        if let Some((object, name)) = dotted.rsplit_once('.') {
            return within(self.index.modules_named(self.side, file, object), name);
        }
        let stems = |import| self.index.stems(self.side, file, import);
        match symbols.imports.iter().find(|import| import.bound == dotted) {
            Some(import) => within(stems(import), import.name.as_deref()?),
            None if symbols.bound.contains(dotted) => Some((file.to_owned(), symbols, dotted.to_owned())),
            None => {
                symbols.imports.iter().filter(|it| it.bound == "*").find_map(|it| within(stems(it), dotted))
            }
        }
    }

    fn class(&self, file: &str, name: &str) -> Option<&'a Class> {
        self.index.symbols(self.side, file)?.classes.iter().find(|class| class.name == name)
    }

    /// Whether code outside the class may read its declarations without naming them.
    fn has_framework(&self, file: &str, class: &Class, depth: usize) -> bool {
        let is_framework = |base: &String| {
            let defined = self.definition(file, base, 0).filter(|_| depth < 16);
            let Some((file, base)) =
                defined.and_then(|(file, _, name)| Some((file.clone(), self.class(&file, &name)?)))
            else {
                return true;
            };
            base.methods.iter().any(|(name, _)| name == "__init_subclass__")
                || self.has_framework(&file, base, depth + 1)
        };
        class.has_machinery || class.name.contains('.') || class.bases.iter().any(is_framework)
    }

    pub fn member(&mut self, file: &str, class_name: &str, name: &str) {
        let Some(class) = self.class(file, class_name) else { return };
        if !self.is_new(Question::Member, file, &format!("{class_name}.{name}")) {
            return;
        }
        let outermost = class_name.split('.').next().unwrap_or_default();
        // An attribute of that name, in a file that has to do with the class.
        let related: HashSet<String> = (class.bases.iter().filter_map(|base| self.definition(file, base, 0)))
            .map(|(file, ..)| file)
            .chain([file.to_owned()])
            .collect();
        let mut is_read_by_itself = false;
        for (other, symbols) in self.index.mentioning(self.side, name) {
            let is_related = related.contains(other) || self.index.mentions(self.side, other, outermost);
            for read in symbols.uses.iter().filter(|read| read.name == name) {
                let is_in_class = other == file && read.holder != Holder::Code;
                let is_own = matches!(&read.owner, Owner::Object(Some(it)) if it == "self" || it == "cls");
                let is_foreign = is_own && !is_related;
                if (read.owner == Owner::Module && is_in_class)
                    || (read.owner != Owner::Module && !is_foreign)
                {
                    is_read_by_itself |= is_own && other == file;
                    self.take(other, read);
                }
            }
        }
        // A constant that the class's own code reads is no framework's.
        let is_constant = is_read_by_itself && !name.contains(char::is_lowercase);
        if name.starts_with("__") || (self.has_framework(file, class, 0) && !is_constant) {
            self.instance(file, outermost);
        }
    }

    /// A passing test makes an instance of the class, or of a subclass.
    pub fn instance(&mut self, file: &str, name: &str) {
        let Some(class) = self.class(file, name) else { return };
        if !self.is_new(Question::Instance, file, name) {
            return;
        }
        class.methods.iter().for_each(|(_, entry)| self.entered(entry));
        if let Some((outer, _)) = name.rsplit_once('.') {
            return self.instance(file, outer);
        }
        // An enum's instances exist from the start, so any mention of it has one.
        let is_enum =
            class.bases.iter().any(|base| ["Enum", "Flag", "Choices"].iter().any(|it| base.ends_with(it)));
        if self.side == Side::Base
            || is_enum
            || !class.methods.iter().any(|(name, _)| CONSTRUCTORS.contains(&name.as_str()))
        {
            let reads = self.uses_of(file, name).into_iter().filter(|(_, read)| read.is_active || is_enum);
            reads.for_each(|(file, read)| self.take(file, read));
        }
    }
}
