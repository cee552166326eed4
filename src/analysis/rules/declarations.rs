//! A changed value, class or import must be used by a passing test. Loading it proves nothing.

use std::collections::BTreeSet;

use super::{ChangedCode, lists};
use crate::analysis::compare::{Draft, Edit};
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
}

pub fn require_use(file: &ChangedCode, draft: &mut Draft) {
    let Some(edit) = draft.edit() else { return };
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
                draft.statement.obligations.push(Obligation::new(kind, any_read(readers, file.path())));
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

fn any_read(readers: Vec<Reader>, declared_in: &str) -> Criterion {
    let watched = watched_files(&readers, declared_in);
    let criterion = |reader: &Reader| {
        let site = reader.site.clone();
        if reader.makes_tests { Criterion::Ran(site) } else { Criterion::Witnessed(site) }
    };
    Criterion::Any(
        readers.iter().filter(|reader| watched.contains(&*reader.site.file)).map(criterion).collect(),
    )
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
