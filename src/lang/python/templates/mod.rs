//! Templates of Django and Jinja, whose tags are spelled alike.
//!
//! verdiff cuts a template at its tags and makes an outline of it. A probe stands in a *gap*: the text before
//! a tag, or after the last. The runtime puts a marker there as the engine compiles the file, and only if the
//! engine finds its tags on the same lines. Otherwise the file is judged as data.

mod lower;
mod tags;
#[cfg(test)]
mod tests;

pub use lower::{Mark, Template};

use crate::model::paths;

/// The modules of which one must be installed.
pub const ENGINES: [&str; 2] = ["django", "jinja2"];
const FOLDERS: [&str; 4] = ["templates", "jinja2", "jinja", "_templates"];
const EXTENSIONS: [&str; 4] = ["j2", "jinja", "jinja2", "djhtml"];

/// Whether a file lies where an engine looks, or is named as its files are.
pub fn may_be_one(path: &str, text: &str) -> bool {
    let extension = paths::name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_placed = FOLDERS.iter().any(|folder| paths::is_in_folder_named(path, folder));
    let has_tags = text.contains("{%");
    extension != "py"
        && !text.contains('\0')
        && (is_placed || EXTENSIONS.contains(&extension) || (extension == "html" && has_tags))
}
