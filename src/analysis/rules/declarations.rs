//! A changed value, class or import must be used by a passing test. Loading it proves nothing.

mod members;

use std::collections::BTreeSet;

pub use members::Member;

use super::{ChangedCode, lists};
use crate::analysis::compare::{Difference, Draft, Edit};
use crate::analysis::outline::Shape;
use crate::model::{Criterion, Declaration, Obligation, ObligationKind, Site, paths};

/// Probes slow a file down, so a much-used name is watched in this many files of source, and of tests.
const MOST_FILES: usize = 24;

/// Something that a statement makes as its file loads, and that differs from the base's.
pub enum Declared {
    /// Values that are made together, so that a read of one proves them all.
    Values(Vec<Value>),
    Class {
        name: String,
    },
    /// An import that gives a name of the base another meaning.
    RedirectedImport {
        name: String,
    },
}

pub struct Value {
    /// How a finding names it.
    pub name: String,
    /// Its name in the module, if it is a variable or an export, and not a member of a class or a table.
    pub top_level_name: Option<String>,
    /// Its place among all that its statement declares, by which the frontend knows it again.
    pub place: usize,
}

/// Who reads a declaration.
pub enum Readers {
    /// Code does, at these places. There may be none.
    Code(Vec<Reader>),
    /// These plainly do. Other code may too, by a computed key or through a subclass, which no probe shows.
    AmongOthers(Vec<Reader>),
    /// It looks like a type, or only annotations name it. It needs only to load.
    LikelyTypeCheckers,
    /// It is declared to be a type, and no code reads it. It needs nothing.
    OnlyTypeCheckers,
}

pub struct Reader {
    pub site: Site,
    /// A test file reads the value outside its tests, to make their parameters. No test can witness that.
    pub makes_tests: bool,
}

pub trait Facts {
    fn changed_declarations(&self, edit: Edit) -> Vec<Declared>;

    /// `declared` is one of the edit's declarations, perhaps with some values left out.
    fn readers(&self, edit: Edit, declared: &Declared) -> Readers;

    /// The defaults, entries and fields that an edit changed. If there are any, they stand for its declarations.
    fn changed_members(&self, _edit: Edit) -> Vec<Member<Declaration>> {
        Vec::new()
    }

    /// The entries, by name, that an edited statement of the base gave to a table which now lacks them.
    fn lost_entries(&self, base: usize) -> Vec<Member<String>>;

    /// What a removed statement gave to a class or a table that remains, if any code may read that.
    fn removed_member(&self, base: usize) -> Option<Member<String>>;

    /// Whether a statement is there to act, as its file loads, on something that is not the file's own.
    fn is_effect(&self, edit: Edit) -> bool;

    /// The name of the list of texts that an edit only adds to.
    fn grown_list(&self, _edit: Edit) -> Option<String> {
        None
    }

    /// The names along the call that a statement makes or assigns, such as `logging` and `getLogger`.
    fn called_names(&self, node: usize) -> Vec<String>;
}

pub fn require_use(file: &ChangedCode, draft: &mut Draft) {
    match draft.difference {
        Some(Difference::Removed { base }) => members::require_removed_member_read(file, base, draft),
        Some(Difference::Changed(edit)) if !is_routine(file, edit) => {
            let changed = file.facts.changed_members(edit);
            if !changed.is_empty() {
                let obligations = changed.into_iter().map(|member| members::require_use(file, member));
                draft.statement.obligations.extend(obligations);
            } else if file.facts.is_effect(edit) {
                draft.statement.obligations.push(require_effect(file, edit));
            } else {
                require_read(file, edit, draft);
            }
            members::require_lost_entries_read(file, edit, draft);
        }
        _ => {}
    }
}

fn is_routine(file: &ChangedCode, edit: Edit) -> bool {
    let names = file.facts.called_names(edit.candidate);
    let language = file.context.language;
    names.iter().any(|name| lists().routine_set_up.has(language, name))
        || file.facts.grown_list(edit).is_some_and(|name| lists().lists_of_modules.has(language, &name))
}

/// A test plainly uses an effect if it runs the statement itself, as a script's, or a callback that stands in it.
fn require_effect(file: &ChangedCode, edit: Edit) -> Obligation {
    let outline = &file.compared().candidate;
    let own = &outline.nodes[edit.candidate];
    let callbacks = outline.nodes[outline.subtree(edit.candidate)].iter().flat_map(|node| &node.entry);
    let sites = own.site.iter().chain(callbacks).cloned();
    let kind = ObligationKind::Declaration(Declaration::Effect { code: own.text.clone() });
    Obligation::new(kind, Criterion::Any(sites.map(Criterion::Witnessed).collect()))
}

fn require_read(file: &ChangedCode, edit: Edit, draft: &mut Draft) {
    let outline = &file.compared().candidate;
    // A new class's methods need witnesses, and its members need readers. That says the same.
    let is_new_class = outline.nodes[edit.candidate].shape == Shape::Class && edit.base.is_none();
    if is_new_class && !outline.is_empty(edit.candidate) {
        return;
    }
    for mut declared in file.facts.changed_declarations(edit) {
        if let Declared::Values(values) = &mut declared {
            values.retain(|value| !is_release_number(file.context.language, value));
            if values.is_empty() {
                continue;
            }
        }
        match file.facts.readers(edit, &declared) {
            Readers::Code(readers) => {
                let kind = ObligationKind::Declaration(declared.into());
                draft.statement.obligations.push(Obligation::new(kind, any_read(&readers, file.path())));
            }
            Readers::AmongOthers(readers) => {
                let declaration = match declared.into() {
                    Declaration::Value { names } => Declaration::Member { names },
                    other => other,
                };
                draft
                    .statement
                    .obligations
                    .push(members::require_use(file, Member::new(declaration, readers)));
            }
            Readers::LikelyTypeCheckers => {}
            Readers::OnlyTypeCheckers => draft.statement.obligations.clear(),
        }
    }
}

impl From<Declared> for Declaration {
    fn from(declared: Declared) -> Self {
        match declared {
            Declared::Values(values) => {
                Self::Value { names: values.into_iter().map(|value| value.name).collect() }
            }
            Declared::Class { name } => Self::Class { name },
            Declared::RedirectedImport { name } => Self::RedirectedImport { name },
        }
    }
}

/// The whole name must say so: `MIN_TLS_VERSION` is a setting.
fn is_release_number(language: &str, value: &Value) -> bool {
    let Some(name) = &value.top_level_name else { return false };
    lists().release_numbers.has(language, &name.trim_matches('_').to_lowercase())
}

fn any_read(readers: &[Reader], declared_in: &str) -> Criterion {
    let watched = watched_files(readers, declared_in);
    let criterion = |reader: &Reader| {
        let site = reader.site.clone();
        if reader.makes_tests { Criterion::Ran(site) } else { Criterion::Witnessed(site) }
    };
    Criterion::Any(
        readers.iter().filter(|reader| watched.contains(&*reader.site.file)).map(criterion).collect(),
    )
}

fn watched_sites(readers: &[Reader], declared_in: &str) -> Vec<Site> {
    any_read(readers, declared_in).sites().into_iter().cloned().collect()
}

/// Both kinds are watched: source that reads a value may be untested, and tests may read it only through source.
fn watched_files<'a>(readers: &'a [Reader], declared_in: &str) -> BTreeSet<&'a str> {
    let files: BTreeSet<&str> = readers.iter().map(|reader| &*reader.site.file).collect();
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|file| *file != declared_in);
    let (tests, source): (Vec<&str>, Vec<&str>) =
        files.into_iter().partition(|file| paths::looks_like_test(file));
    source.into_iter().take(MOST_FILES).chain(tests.into_iter().take(MOST_FILES)).collect()
}
