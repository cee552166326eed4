//! Paths inside a project, as text with `/` between the parts. The root is the empty path.

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// Whether a path leads out of the project, to another part of its repository.
pub fn is_outside(path: &str) -> bool {
    path.starts_with("../")
}

/// Joins a path that may start with `../` to a folder, and leaves no `..` in the result.
pub fn resolve(folder: &str, path: &str) -> String {
    let (mut folder, mut path) = (folder.trim_end_matches('/'), path);
    let root = if folder.starts_with('/') { "/" } else { "" };
    while let Some(rest) = path.strip_prefix("../") {
        folder = parent(folder);
        path = rest;
    }
    if folder.is_empty() { format!("{root}{path}") } else { join(folder, path) }
}

/// The way from a folder to a path, where both start at the top of the repository.
pub fn relative(folder: &str, path: &str) -> String {
    let mut folder = folder.trim_end_matches('/');
    let mut way_up = String::new();
    while !is_under(path, folder) {
        folder = parent(folder);
        way_up += "../";
    }
    way_up + path[folder.len()..].trim_start_matches('/')
}

/// The folders above a path, nearest first, without the root.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

pub fn is_in_folder_named(path: &str, wanted: &str) -> bool {
    folders(path).any(|folder| name(folder) == wanted)
}

/// Whether a folder has a name that people give to tests. A name alone proves nothing.
pub fn is_named_for_tests(folder: &str) -> bool {
    let name = name(folder).trim_matches('_');
    // Further down, these are as often part of the product.
    (matches!(name, "t" | "spec" | "specs" | "testing") && parent(folder).is_empty())
        || matches!(name, "e2e" | "testsuite" | "unittests")
        || name.split(['_', '-']).any(|word| matches!(word, "test" | "tests"))
}

/// Whether a folder, or one above it, is named for tests.
pub fn is_among_test_folders(folder: &str) -> bool {
    is_named_for_tests(folder) || folders(folder).any(is_named_for_tests)
}

/// A guess, for use before any run has shown which files yield tests.
pub fn looks_like_test(path: &str) -> bool {
    let name = name(path);
    name.split(['_', '.', '-']).any(|word| matches!(word, "test" | "tests" | "spec" | "conftest"))
        || folders(path).any(is_named_for_tests)
}
