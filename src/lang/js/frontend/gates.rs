//! The syntax gate, and the import gate. Only what is certain to fail, and did not before, is a fault.

use std::collections::BTreeSet;

use super::index::Index;
use super::module::Import;
use super::resolve::Target;
use crate::model::{ImportFailure, Observation, ObservationKind, Side, paths};

use crate::project::Project;

/// A path with one of these words in it may be made by a build step that has not run yet.
const GENERATED: [&str; 10] =
    ["dist", "build", "out", "gen", "generated", "lib", "pkg", "target", "$types", "+types"];

/// Samples that tests feed to the code may be broken on purpose. If a test does load one, it fails.
fn is_exempt(project: &Project, path: &str) -> bool {
    project.settings.inert.covers(path) || crate::lang::js::is_sample(path) || path.contains("{{")
}

pub fn syntax(index: &Index) -> Vec<Observation> {
    let uses_flow = index.project.has(Side::Candidate, ".flowconfig");
    let faults = index.project.change().files.iter().filter_map(|file| {
        let path = &file.new.as_ref().filter(|it| !is_exempt(index.project, &it.path))?.path;
        let error = index.parsed(Side::Candidate, path)?.err()?;
        let was_broken =
            file.old.iter().any(|old| index.parsed(Side::Base, &old.path).is_some_and(|it| it.is_err()));
        let is_flow = (error.is_flow || uses_flow) && !super::source::is_typescript(path);
        let kind = ObservationKind::SyntaxError { compiler: None, message: error.message };
        (!was_broken && !is_flow).then(|| Observation::new(path, Some(error.line), kind))
    });
    faults.collect()
}

pub fn imports(index: &Index) -> Vec<Observation> {
    let project = index.project;
    let mut suspects = BTreeSet::new();
    for file in &project.change().files {
        let name = paths::name(file.path());
        if name == "package.json" || name.starts_with("tsconfig") {
            suspects.extend(index.own_files(Side::Candidate).map(str::to_owned));
        }
        suspects.extend(file.new.iter().map(|new| new.path.clone()));
        let Some(old) = &file.old else { continue };
        let offer =
            |side| index.module(side, &old.path).map(|it| (it.is_esm, it.exported.clone(), it.stars.clone()));
        if !project.has(Side::Candidate, &old.path) || offer(Side::Base) != offer(Side::Candidate) {
            suspects.extend(index.dependants(Side::Base, &old.path));
        }
    }
    let mut faults = Vec::new();
    for path in suspects.iter().filter(|path| !is_exempt(project, path)) {
        let Some(module) = index.module(Side::Candidate, path) else { continue };
        let change = project.change().files.iter().find(|file| file.path() == path);
        let old_path = change.and_then(|it| it.old.as_ref()).map_or(path, |old| &old.path);
        let old = index.module(Side::Base, old_path);
        // A test may mock a module that does not exist.
        let text = project.text(Side::Candidate, path).unwrap_or_default();
        let is_mocked = |it: &Import| {
            ['"', '\''].iter().any(|mark| text.contains(&format!("mock({mark}{}{mark}", it.specifier)))
        };
        for import in module.imports.iter().filter(|it| !is_mocked(it)) {
            let before = old.iter().flat_map(|it| &it.imports).filter(|it| it.specifier == import.specifier);
            let known: Vec<ImportFailure> =
                before.flat_map(|it| failures(index, Side::Base, old_path, it)).collect();
            let mut fresh =
                failures(index, Side::Candidate, path, import).into_iter().filter(|it| !known.contains(it));
            faults.extend(fresh.next().map(|failure| {
                Observation::new(path, Some(import.line), ObservationKind::BrokenImport(failure))
            }));
        }
    }
    faults
}

fn failures(index: &Index, side: Side, path: &str, import: &Import) -> Vec<ImportFailure> {
    let module = import.specifier.clone();
    match index.resolver(side).resolve(path, &import.specifier) {
        // A query, as in `./worker?url`, makes another module of the file.
        Target::File(target) if !import.specifier.contains('?') && !import.names.is_empty() => {
            let is_built = index.project.files.get(&target).is_none_or(|file| file.is_ignored);
            let Some(offered) = index.exports(side, &target).filter(|_| !is_built) else { return Vec::new() };
            let missing = import.names.iter().filter(|name| !offered.contains(*name));
            missing.map(|name| ImportFailure::NoName { module: module.clone(), name: name.clone() }).collect()
        }
        // A base on which it did not resolve has the same failure, however that is explained.
        Target::Missing if side == Side::Base || is_certain(index, path, &import.specifier) => {
            vec![ImportFailure::NoModule { module }]
        }
        Target::NotOffered
            if side == Side::Base || !is_named_in_settings(index.project, &import.specifier) =>
        {
            vec![ImportFailure::NotOffered { module }]
        }
        _ => Vec::new(),
    }
}

/// `@scope/name` or `name`.
fn package_of(specifier: &str) -> &str {
    let parts = if specifier.starts_with('@') && !specifier.starts_with("@/") { 2 } else { 1 };
    specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(at, _)| &specifier[..at])
}

/// The settings in which a bundler or a runner could be given an alias.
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

/// Whether nothing that the resolver cannot see could supply a specifier that it did not find.
fn is_certain(index: &Index, path: &str, specifier: &str) -> bool {
    let project = index.project;
    if let Target::File(old) = index.resolver(Side::Base).resolve(path, specifier) {
        return !project.has(Side::Candidate, &old) || !is_named_in_settings(project, specifier);
    }
    let stem = paths::name(specifier);
    let is_own = specifier.starts_with('.') || index.resolver(Side::Candidate).is_mapped(path, specifier);
    let mut files = project.under("").filter(|(_, file)| file.is_on(Side::Candidate)).map(|(path, _)| path);
    if is_own {
        let is_present = |word: &str| {
            project.under("").any(|(path, file)| !file.is_ignored && path.split('/').any(|it| it == word))
        };
        let is_generated =
            specifier.split(['/', '.', '_']).any(|word| GENERATED.contains(&word) && !is_present(word));
        // Such as `Button.ios.js` or `Button.vue`, which a bundler may be set up to find.
        let is_variant = |file: &str| {
            let ending = paths::name(file).strip_prefix(stem).and_then(|it| it.strip_prefix('.'));
            ending.is_some_and(|it| {
                ["ios.", "android.", "native.", "web.", "vue", "svelte", "coffee"]
                    .iter()
                    .any(|kind| it.starts_with(kind))
            })
        };
        return !is_generated && !specifier.contains(['?', '!']) && !files.any(is_variant);
    }
    let package = package_of(specifier);
    let is_a_package_name = !package.starts_with("@/")
        && package.len() > 1
        && package
            .trim_start_matches('@')
            .bytes()
            .all(|it| it.is_ascii_lowercase() || b"0123456789-_./".contains(&it));
    let scope = package.split('/').next().unwrap_or(package);
    let is_named = |text: &str| {
        ['"', '\'', '^', '`', ' '].iter().any(|before| text.contains(&format!("{before}{scope}")))
    };
    is_a_package_name
        && !files.any(|file| file.split(['/', '.']).any(|part| part == scope.trim_start_matches('@')))
        && !settings(project).any(|(_, text)| is_named(&text))
        && !index.specifiers(Side::Base).iter().any(|it| package_of(it) == package)
}
