//! Finds the file in which each test is written, from the path of modules by which libtest or rustdoc names it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::artifacts::Artifact;
use super::session::{Key, Session};
use crate::lang::rust::frontend::examples::OF_THE_FILE;
use crate::lang::rust::frontend::module::{Item, Module, Modules};
use crate::lang::rust::frontend::module_tree::Place;
use crate::model::{Role, TestKind, paths};

/// The names of one crate's tests.
pub struct Names<'a> {
    session: &'a Session,
    artifact: &'a Artifact,
    modules: RefCell<HashMap<String, Option<Arc<Module>>>>,
    children: RefCell<HashMap<Vec<String>, Vec<Place>>>,
}

impl<'a> Names<'a> {
    pub fn of(session: &'a Session, artifact: &'a Artifact) -> Self {
        Self { session, artifact, modules: RefCell::default(), children: RefCell::default() }
    }

    fn module(&self, file: &str) -> Option<Arc<Module>> {
        let read = || Modules::default().read(file, &fs::read(self.session.plan.root.join(file)).ok()?).ok();
        self.modules.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// The innermost file on a path of modules.
    fn place(&self, path: &[&str]) -> Place {
        let mut place = Place::root(&self.artifact.root);
        loop {
            let mut known = self.children.borrow_mut();
            let children = known.entry(place.path.clone()).or_insert_with(|| {
                self.module(&place.file).map_or(Vec::new(), |module| place.children(&module))
            });
            let is_on_the_way = |child: &&Place| {
                child.path.len() <= path.len() && child.path.iter().zip(path).all(|(own, given)| own == given)
            };
            match children
                .iter()
                .filter(is_on_the_way)
                .find(|child| self.artifact.files.contains(&child.file))
            {
                Some(child) => place = child.clone(),
                None => return place,
            }
        }
    }

    /// A macro such as rstest makes a module of one function's cases. They are the rows of that function.
    pub fn of_test(&self, listed: &str) -> Key {
        let path = Vec::from_iter(listed.split("::").map(|name| name.trim_start_matches("r#")));
        let place = self.place(&path[..path.len() - 1]);
        let rest = &path[place.path.len()..];
        let module = self.module(&place.file);
        let is_a_function = |length: &usize| {
            let Some(module) = &module else { return false };
            let mut namesakes =
                (0..module.details.len()).filter(|&node| module.details[node].name == rest[length - 1]);
            namesakes.any(|node| {
                matches!(module.details[node].kind, Item::Test | Item::Function)
                    && module.path_of(node) == rest[..*length].join("::")
            })
        };
        let length = (1..=rest.len()).rev().find(is_a_function).unwrap_or(rest.len());
        // A file of tests may be part of several crates, or of one under several names.
        let is_plain = length == rest.len()
            && place.file == self.artifact.root
            && !paths::name(&place.file).starts_with("mod.");
        Key {
            id: format!("{}::{}", place.file, rest.join("::")),
            name: rest[..length].join("::"),
            row: (!is_plain).then(|| format!("{} {listed}", self.artifact.root)),
            file: place.file,
            kind: TestKind::Written,
        }
    }

    /// The key of the examples that rustdoc lists as `src/lib.rs - Cart<T>::total (line 4)`, without its row.
    pub fn of_example(&self, listed: &str) -> Option<Key> {
        let (file, item) = listed.rsplit_once("(line ")?.0.split_once(" - ")?;
        let file = self.session.in_project(Path::new(file))?;
        let mut depth = 0;
        let without_types = String::from_iter(item.trim().chars().filter(|sign| {
            depth += i32::from(*sign == '<') - i32::from(*sign == '>');
            depth == 0 && *sign != '>'
        }));
        let path = Vec::from_iter(without_types.split("::").filter(|name| !name.is_empty()));
        let own =
            (0..=path.len()).rev().map(|length| self.place(&path[..length])).find(|place| place.file == file);
        let rest = &path[own.map_or(0, |place| place.path.len())..];
        let name = if rest.is_empty() { OF_THE_FILE.to_owned() } else { rest.join("::") };
        Some(Key { id: format!("{file}::{name}"), file, name, row: None, kind: TestKind::Derived })
    }

    /// Whether a line that a panic names belongs to tests. `None` if its file is not the project's.
    pub fn is_test_code(&self, named: &str, line: u32) -> Option<bool> {
        let is_it = |file: &&String| Path::new(named).ends_with(file.trim_start_matches("../"));
        let Some(file) = self.artifact.files.iter().filter(is_it).max_by_key(|file| file.len()) else {
            return (!named.starts_with('/')).then_some(false);
        };
        let module = self.module(file)?;
        let holds_it = |node: &usize| {
            let span = module.source.span(&module.details[*node].extent);
            (span.line..=span.end_line).contains(&line)
        };
        let is_marked = (0..module.details.len())
            .filter(holds_it)
            .any(|node| module.outline.nodes[node].role == Role::Test);
        Some(is_marked || paths::looks_like_test(file))
    }
}
