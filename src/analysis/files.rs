//! Sorts changed files by name, mode and, for settings files, by key.

mod keys;

pub use keys::read_ini;

use bstr::ByteSlice;

use crate::engine::rules;
use crate::model::{
    Analysis, ChangedFile, FileChange, FileKind, HarnessChange, Mode, Observation, ObservationKind, Side,
    Unmeasurable, Version, paths, text,
};
use crate::project::Project;

/// Lists the change's files in `analysis`, each with its kind. `command` is the one that runs the tests.
pub fn classify(project: &Project, command: &str, analysis: &mut Analysis) {
    // A command that cannot be split into words names no file.
    let words = shlex::split(command).unwrap_or_default();
    for change in &project.change().files {
        let mut file = changed_file(change);
        let mut harness_change = None;
        if file.paths().any(|path| rules::current().harness.files.matches(path) || is_runner(path, &words)) {
            harness_change = Some(HarnessChange::File);
        } else if let Some(keys::ChangedKeys { harness, unknown }) = keys::changed(change) {
            harness_change = (!harness.is_empty()).then_some(HarnessChange::Keys(harness));
            if !unknown.is_empty() && !project.settings.inert.covers(file.path()) {
                file.kind = FileKind::Unmeasured(Unmeasurable::UnknownKeys(unknown));
            }
        } else {
            file.kind = kind(change, project, analysis);
        }
        let mut observe = |kind| analysis.observations.push(Observation::new(change.path(), None, kind));
        if let Some(harness_change) = harness_change {
            file.is_harness = true;
            observe(ObservationKind::Harness(harness_change));
        }
        if file.kind == FileKind::Measured
            && let Some(cause) = mode_change(change)
        {
            observe(ObservationKind::Unmeasurable(cause));
        }
        analysis.files.push(file);
    }
}

/// Describes a file as a settings file that needs nothing, until more is known.
fn changed_file(change: &FileChange) -> ChangedFile {
    let path = |side| change.on(side).map(|version| version.path.clone());
    let contents = Side::BOTH.map(|side| change.on(side).map_or(&[][..], |version| &version.contents));
    ChangedFile {
        old: path(Side::Base),
        new: path(Side::Candidate),
        kind: FileKind::Settings,
        digest: text::digest(contents),
        is_harness: false,
        is_template: false,
        with_base_tests: None,
        split: None,
    }
}

/// Whether the command runs this very file, as in `python runtests.py`, `./test.sh` or `make`.
fn is_runner(path: &str, words: &[String]) -> bool {
    let is_interpreter =
        |word: &str| paths::name(word).starts_with("python") || matches!(word, "sh" | "bash" | "node");
    let names_the_file = |word: &String| word.trim_start_matches("./") == path;
    let mut neighbours = words.iter().zip(words.iter().skip(1));
    words.first().is_some_and(names_the_file)
        || neighbours.any(|(program, script)| is_interpreter(program) && names_the_file(script))
        || (matches!(path, "Makefile" | "makefile" | "GNUmakefile")
            && words.iter().any(|word| word == "make"))
}

fn mode_change(change: &FileChange) -> Option<Unmeasurable> {
    let modes: Vec<Mode> = change.versions().map(|version| version.mode).collect();
    match modes[..] {
        _ if modes.contains(&Mode::Submodule) => Some(Unmeasurable::Submodule),
        _ if modes.contains(&Mode::Link) => Some(Unmeasurable::Link),
        [base, candidate] if base != candidate => Some(Unmeasurable::ModeChanged),
        _ => None,
    }
}

fn kind(change: &FileChange, project: &Project, analysis: &Analysis) -> FileKind {
    let is_regular = change.versions().all(|version| version.mode.is_regular());
    if change.versions().all(|version| is_inert(&version.path, project) || is_for_another_runner(version)) {
        FileKind::Inert
    } else if is_regular && change.versions().all(|version| analysis.code_files.contains(&version.path)) {
        FileKind::Measured
    } else {
        FileKind::Unmeasured(mode_change(change).unwrap_or(Unmeasurable::NotCode))
    }
}

fn is_for_another_runner(version: &Version) -> bool {
    let names = |tool: &String| version.contents.contains_str(tool);
    paths::looks_like_test(paths::name(&version.path)) && rules::current().inert.test_tools.iter().any(names)
}

fn is_inert(path: &str, project: &Project) -> bool {
    let inert = &rules::current().inert;
    let is_package = |folder: &str| {
        let is_docs = matches!(folder, "doc" | "docs");
        matches!(paths::name(folder), "src" | "lib" | "templates" | "prompts")
            || (!is_docs && project.files.contains_key(&format!("{folder}/__init__.py")))
    };
    let is_readme = paths::name(path).to_ascii_lowercase().starts_with("readme");
    let is_prose = || inert.prose.matches(path) && (is_readme || !paths::folders(path).any(is_package));
    project.settings.inert.covers(path)
        || ((inert.anywhere.matches(path) || is_prose()) && !inert.never.matches(path))
}
