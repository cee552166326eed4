//! Templates of Django and Jinja, whose tags are spelled alike.
//!
//! verdiff cuts a template at its tags and makes an outline of it. A probe stands in a *gap*: the text before
//! a tag, or after the last. The runtime puts a marker there as the engine compiles the file, and only if the
//! engine finds its tags on the same lines. Otherwise the file is judged as data.

mod lower;
mod tags;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use lower::{Mark, Template};

use crate::model::paths;

/// The modules of which one must be installed.
pub const ENGINES: [&str; 2] = ["django", "jinja2"];
const FOLDERS: [&str; 2] = ["templates", "_templates"];
/// Each is the name of a folder, or an extension.
const JINJAS_NAMES: [&str; 3] = ["j2", "jinja", "jinja2"];

/// The engine that a template is most likely for.
#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Django,
    Jinja,
}

impl Engine {
    pub fn of(path: &str, installed: &BTreeSet<String>) -> Self {
        if installed.contains("django") && !is_named_for_jinja(path) { Self::Django } else { Self::Jinja }
    }
}

fn extension(path: &str) -> &str {
    paths::name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn is_named_for_jinja(path: &str) -> bool {
    JINJAS_NAMES.iter().any(|name| extension(path) == *name || paths::is_in_folder_named(path, name))
}

/// Whether a file lies where an engine looks, or is named as its files are.
pub fn may_be_one(path: &str, text: &str) -> bool {
    let is_placed = FOLDERS.iter().any(|folder| paths::is_in_folder_named(path, folder));
    let is_page = extension(path) == "djhtml" || (extension(path) == "html" && text.contains("{%"));
    extension(path) != "py" && !text.contains('\0') && (is_placed || is_page || is_named_for_jinja(path))
}
