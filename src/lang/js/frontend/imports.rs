//! Tells whether an import is certain to fail. In doubt, it is not.

use regex::Regex;

use super::index::Index;
use super::module::Import;
use super::resolve::Target;
use crate::model::{ImportFailure, Side, paths};
use crate::project::Project;

/// A path with one of these words in it may be made by a build step that has not run yet.
const GENERATED: [&str; 10] =
    ["dist", "build", "out", "gen", "generated", "lib", "pkg", "target", "$types", "+types"];
/// A bundler may be set up to find `Button.ios.js` or `Button.vue` for `./Button`.
const VARIANTS: [&str; 7] = ["ios.", "android.", "native.", "web.", "vue", "svelte", "coffee"];

/// Lists what an import asks for in vain. On the base, a failure that is only likely counts too, so that the
/// change is not blamed for it.
pub fn failures(index: &Index, side: Side, path: &str, import: &Import) -> Vec<ImportFailure> {
    let module = import.specifier.clone();
    match index.resolver(side).resolve(path, &module) {
        // A query, as in `./worker?url`, makes another module of the file.
        Target::File(target) if !module.contains('?') && !import.names.is_empty() => {
            let is_built = index.project.files.get(&target).is_none_or(|file| file.is_ignored);
            let offered = if is_built { None } else { index.exports(side, &target) };
            let Some(offered) = offered else { return Vec::new() };
            let missing = import.names.iter().filter(|name| !offered.contains(*name));
            missing.map(|name| ImportFailure::NoName { module: module.clone(), name: name.clone() }).collect()
        }
        Target::Missing if side == Side::Base || is_certainly_missing(index, path, &module) => {
            vec![ImportFailure::NoModule { module }]
        }
        Target::NotOffered if side == Side::Base || is_certainly_withheld(index.project, &module) => {
            vec![ImportFailure::NotOffered { module }]
        }
        _ => Vec::new(),
    }
}

/// Gives the package that a specifier names: `@scope/name` or `name`.
fn package_of(specifier: &str) -> &str {
    let parts = if specifier.starts_with('@') && !specifier.starts_with("@/") { 2 } else { 1 };
    specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(end, _)| &specifier[..end])
}

/// Lists the settings files in which a bundler or a runner could be given an alias, each with its text.
fn settings(project: &Project) -> impl Iterator<Item = (&str, String)> {
    let is_settings =
        |name: &str| name.contains(".config.") || name.starts_with(".babelrc") || name == "package.json";
    let files =
        project.under("").filter(move |(path, file)| !file.is_ignored && is_settings(paths::name(path)));
    files.filter_map(|(path, _)| Some((path, project.text(Side::Candidate, path)?)))
}

fn is_named_in_settings(project: &Project, specifier: &str) -> bool {
    settings(project)
        .any(|(path, text)| !path.ends_with("package.json") && text.contains(package_of(specifier)))
}

/// The checkout's version of another's package may not be the one that the change asks for, or that the runs have.
fn is_certainly_withheld(project: &Project, specifier: &str) -> bool {
    let own_name = Regex::new(&format!(r#""name"\s*:\s*"{}""#, regex::escape(package_of(specifier))))
        .expect("a valid pattern");
    let is_own = specifier.starts_with('#') || settings(project).any(|(_, text)| own_name.is_match(&text));
    is_own && !is_named_in_settings(project, specifier)
}

fn candidate_files(project: &Project) -> impl Iterator<Item = &str> {
    project.under("").filter(|(_, file)| file.is_on(Side::Candidate)).map(|(path, _)| path)
}

/// Whether nothing that the resolver cannot see could supply a specifier that it did not find.
fn is_certainly_missing(index: &Index, path: &str, specifier: &str) -> bool {
    let project = index.project;
    if let Target::File(before) = index.resolver(Side::Base).resolve(path, specifier) {
        !project.has(Side::Candidate, &before) || !is_named_in_settings(project, specifier)
    } else if specifier.starts_with('.') || index.resolver(Side::Candidate).is_mapped(path, specifier) {
        !may_be_built(project, specifier)
    } else {
        is_unknown_package(index, package_of(specifier))
    }
}

/// Whether a build step or a bundler could supply a file of the project that is not there.
fn may_be_built(project: &Project, specifier: &str) -> bool {
    let is_tracked = |word: &str| {
        project.under("").any(|(path, file)| !file.is_ignored && path.split('/').any(|part| part == word))
    };
    let is_variant = |file: &str| {
        let rest = paths::name(file).strip_prefix(paths::name(specifier));
        let ending = rest.and_then(|rest| rest.strip_prefix('.'));
        ending.is_some_and(|ending| VARIANTS.iter().any(|variant| ending.starts_with(variant)))
    };
    specifier.split(['/', '.', '_']).any(|word| GENERATED.contains(&word) && !is_tracked(word))
        || specifier.contains(['?', '!'])
        || candidate_files(project).any(is_variant)
}

/// Whether a name can only be a package's, and nothing in the project knows of that package.
fn is_unknown_package(index: &Index, package: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || b"0123456789-_./".contains(&byte);
    let is_a_package_name = !package.starts_with("@/")
        && package.len() > 1
        && package.trim_start_matches('@').bytes().all(is_allowed);
    let scope = package.split_once('/').map_or(package, |(scope, _)| scope);
    let is_named_by = |text: &str| {
        ['"', '\'', '^', '`', ' '].iter().any(|before| text.contains(&format!("{before}{scope}")))
    };
    let mut path_parts = candidate_files(index.project).flat_map(|file| file.split(['/', '.']));
    is_a_package_name
        && !path_parts.any(|part| part == scope.trim_start_matches('@'))
        && !settings(index.project).any(|(_, text)| is_named_by(&text))
        && !index.specifiers(Side::Base).iter().any(|specifier| package_of(specifier) == package)
}
