//! Works out which definitions a change removed or altered, and so which files need checking.

use std::collections::{BTreeMap, BTreeSet};

use super::definitions::{Binding, Bindings, Definitions, Scope, is_async, is_property};
use crate::lang::python::frontend::index::{Index, stem_of};
use crate::lang::python::frontend::symbols::is_builtin;
use crate::model::{FileChange, PerSide, Side, paths};

/// A member that the change took out of a class.
#[derive(Clone, Debug)]
pub struct LostMember {
    pub name: String,
    pub class: String,
    /// The class's file on the candidate.
    pub file: String,
    pub was_method: bool,
    /// The classes that still define a member of this name.
    pub definers: Definers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Definers {
    None,
    Unrelated,
    /// One is a parent or child of the class, or shares a child with it. An instance may well have the member.
    Related,
}

#[derive(Clone, Debug, Default)]
pub struct Altered {
    /// The candidate's files in which a use may have broken.
    pub suspects: BTreeSet<String>,
    /// The names of modules, and of their and their classes' members, that are gone or may be used differently.
    pub names: BTreeSet<String>,
    /// Those of them that are gone.
    pub lost: BTreeSet<String>,
    pub lost_members: Vec<LostMember>,
    /// Words with which the change may give objects members from outside their classes.
    pub new_loose_words: BTreeSet<String>,
    /// Functions that became `async` or stopped being so, and whose other form returns nothing to await.
    pub changed_protocol: BTreeSet<String>,
    /// The classes of those that are methods, each with its file.
    pub changed_protocol_in: BTreeMap<String, String>,
    /// Properties that are now plain methods.
    pub became_methods: BTreeSet<String>,
}

impl Altered {
    /// `is_checked` tells which files count: those of the product.
    pub fn new(index: &Index, is_checked: &dyn Fn(&str) -> bool) -> Self {
        let mut finder = Finder { index, is_checked, altered: Self::default(), classes: BTreeSet::new() };
        let files = index.project.change().files.iter();
        files.filter(|file| is_checked(file.path())).for_each(|file| finder.compare(file));
        for class in std::mem::take(&mut finder.classes) {
            finder.family(&class).iter().for_each(|class| finder.note(class));
        }
        let members = std::mem::take(&mut finder.altered.lost_members).into_iter();
        let members = members.map(|member| LostMember { definers: finder.definers(&member), ..member });
        Self { lost_members: members.collect(), ..finder.altered }
    }
}

struct Finder<'a> {
    index: &'a Index<'a>,
    is_checked: &'a dyn Fn(&str) -> bool,
    altered: Altered,
    /// Classes whose instances may now be made or used differently, and so their subclasses' too.
    classes: BTreeSet<String>,
}

impl<'a> Finder<'a> {
    fn definitions(&self, side: Side, path: &str) -> Definitions {
        self.index.source(side, path).as_ref().map(Definitions::of_file).unwrap_or_default()
    }

    fn mentioning(&self, word: &str) -> Vec<&'a str> {
        let files = self.index.own_files(Side::Candidate).filter(|path| (self.is_checked)(path));
        files.filter(|path| self.index.mentions(Side::Candidate, path, word)).collect()
    }

    /// Makes a suspect of every file that mentions a name.
    fn note(&mut self, name: &str) {
        if self.altered.names.insert(name.to_owned()) {
            let files = self.mentioning(name);
            self.altered.suspects.extend(files.into_iter().map(str::to_owned));
        }
    }

    fn suspect_if_it_mentions(&mut self, path: &str, word: &str) {
        if self.index.mentions(Side::Candidate, path, word) {
            self.altered.suspects.insert(path.to_owned());
        }
    }

    fn compare(&mut self, file: &FileChange) {
        let definitions = PerSide::from_fn(|side| match file.on(side) {
            Some(version) => self.definitions(side, &version.path),
            None => Definitions::default(),
        });
        let PerSide { base, candidate } = &definitions;
        for (key, before) in &base.bindings {
            let after = candidate.bindings.get(key);
            if after != Some(before) {
                self.redefined(file.path(), key, before, after);
            }
            let (scope, name) = key;
            if after.is_some_and(|after| changes_protocol(name, before, after, &definitions)) {
                self.altered.changed_protocol.insert(name.clone());
                if let Scope::Class(class) = scope {
                    self.altered.changed_protocol_in.insert(class.clone(), file.path().to_owned());
                }
            }
        }
        for ((scope, name), added) in
            candidate.bindings.iter().filter(|(key, _)| !base.bindings.contains_key(key))
        {
            match scope {
                Scope::Class(class) if file.old.is_some() && bears_on_instances(name, added) => {
                    self.classes.insert(class.clone());
                }
                _ => {}
            }
        }
        self.altered.new_loose_words.extend(candidate.loose_words.difference(&base.loose_words).cloned());
        if self.may_read_undefined_name(file, &definitions) {
            self.altered.suspects.insert(file.path().to_owned());
        }
        if let Some(old) = file.old.as_ref().filter(|old| !self.index.project.has(Side::Candidate, &old.path))
        {
            let module = paths::name(stem_of(&old.path));
            self.altered.lost.insert(module.to_owned());
            self.note(module);
            self.suspect_if_it_mentions(file.path(), "import");
        }
    }

    /// `after` is `None` if the name is gone from its scope.
    fn redefined(&mut self, path: &str, key: &(Scope, String), before: &Bindings, after: Option<&Bindings>) {
        let (scope, name) = key;
        if after.is_none() && !matches!(scope, Scope::Function { .. }) {
            self.altered.lost.insert(name.clone());
        }
        if is_property(before) && after.is_some_and(|after| !is_property(after)) {
            self.altered.became_methods.insert(name.clone());
        }
        let is_import = before.iter().all(|binding| matches!(binding, Binding::Import(_)));
        match scope {
            Scope::Function { .. } => self.suspect_if_it_mentions(path, name),
            Scope::Module if is_import => self.reimported(path, name),
            Scope::Module => self.note(name),
            Scope::Class(class) => {
                if bears_on_instances(name, before) {
                    self.classes.insert(class.clone());
                }
                if !is_special(name) {
                    self.note(name);
                }
                if after.is_none() && !is_special(name) {
                    self.altered.lost_members.push(LostMember {
                        name: name.clone(),
                        class: class.clone(),
                        file: path.to_owned(),
                        was_method: before.iter().any(|binding| matches!(binding, Binding::Function(_))),
                        definers: Definers::None,
                    });
                }
            }
        }
        if after.into_iter().flatten().any(|binding| matches!(binding, Binding::Class(_))) {
            self.classes.insert(name.clone());
        }
    }

    /// Many files mention a name such as `os`. Only those that get it through this module are affected.
    fn reimported(&mut self, path: &str, name: &str) {
        let users = self.mentioning(paths::name(stem_of(path))).into_iter();
        for user in users.chain([path]).collect::<Vec<_>>() {
            self.suspect_if_it_mentions(user, if name == "*" { "import" } else { name });
        }
        if name == "*" && self.index.project.has(Side::Candidate, path) {
            self.altered.suspects.insert(path.to_owned());
        }
    }

    /// Whether the change makes the file read a name that it may not have at run time.
    fn may_read_undefined_name(&self, file: &FileChange, definitions: &PerSide<Definitions>) -> bool {
        let Some(symbols) = self.index.symbols(Side::Candidate, file.path()) else { return false };
        let before = file.old.as_ref().and_then(|old| self.index.symbols(Side::Base, &old.path));
        definitions.candidate.free_reads.iter().any(|read| {
            let (scope, name) = read;
            let is_new = !definitions.base.free_reads.contains(read);
            let is_bound_later = *scope != Scope::Module && definitions.candidate.bindings.contains_key(read);
            if symbols.bound.contains(name) || is_builtin(name) {
                is_bound_later && (is_new || !definitions.base.bindings.contains_key(read))
            } else {
                is_new || before.is_some_and(|before| before.bound.contains(name))
            }
        })
    }

    /// A class and those that inherit from it, by name.
    fn family(&self, class: &str) -> BTreeSet<String> {
        let last_part = |name: &str| name.rsplit('.').next().unwrap_or(name).to_owned();
        let mut family = BTreeSet::new();
        let mut waiting = vec![class.to_owned()];
        while let Some(parent) = waiting.pop() {
            if family.insert(parent.clone()) {
                let files = self.mentioning(&parent).into_iter();
                let classes = files.filter_map(|path| self.index.symbols(Side::Candidate, path));
                let children = (classes.flat_map(|symbols| &symbols.classes))
                    .filter(|class| class.bases.iter().any(|base| last_part(base) == parent));
                waiting.extend(children.map(|class| last_part(&class.name)));
            }
        }
        family
    }

    fn definers(&self, member: &LostMember) -> Definers {
        let mut classes = BTreeSet::new();
        for path in self.mentioning(&member.name) {
            for (scope, name) in self.definitions(Side::Candidate, path).bindings.into_keys() {
                match scope {
                    Scope::Class(class) if name == member.name => drop(classes.insert(class)),
                    _ => {}
                }
            }
        }
        if classes.is_empty() {
            return Definers::None;
        }
        let family = self.family(&member.class);
        let is_related = classes.iter().any(|class| !self.family(class).is_disjoint(&family));
        if is_related { Definers::Related } else { Definers::Unrelated }
    }
}

/// Whether the interpreter uses a member of this name by itself, as it does `__init__`.
fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

/// Whether a member may decide how a class is called: a constructor, a field or an abstract method.
fn bears_on_instances(name: &str, bindings: &Bindings) -> bool {
    is_special(name)
        || bindings.iter().any(|binding| binding.is_abstract() || matches!(binding, Binding::Value(_)))
}

/// Whether callers must now start or stop awaiting a function. A function that returns another's coroutine is
/// awaited whether or not it is `async` itself.
fn changes_protocol(
    name: &str,
    before: &Bindings,
    after: &Bindings,
    definitions: &PerSide<Definitions>,
) -> bool {
    let (plain, asynchronous) = match (is_async(before), is_async(after)) {
        (false, true) => (&definitions.base, &definitions.candidate),
        (true, false) => (&definitions.candidate, &definitions.base),
        _ => return false,
    };
    let is_plain_function = |callee: &String| {
        let mut named = plain.bindings.iter().filter(|((_, name), _)| name == callee);
        named.any(|(_, bindings)| {
            bindings
                .iter()
                .any(|binding| matches!(binding, Binding::Function(function) if !function.is_async))
        })
    };
    let is_awaited =
        |callee: &String| asynchronous.calls.get(name).is_some_and(|calls| calls.awaited.contains(callee));
    let mut returned = plain.calls.get(name).into_iter().flat_map(|calls| &calls.returned);
    !returned.any(|callee| is_awaited(callee) && !is_plain_function(callee))
}
