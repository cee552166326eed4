//! Sorts changed files by name, mode and, for settings files, by key.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use serde_json::Value;

use crate::engine::rules::{self, Keys};
use crate::model::{
    Analysis, ChangedFile, FileChange, FileKind, Globs, HarnessChange, Mode, Observation, ObservationKind,
    Side, Unmeasurable, Version, paths, text,
};
use crate::project::Project;

pub fn classify(project: &Project, command: &str, analysis: &mut Analysis) {
    let words = shlex::split(command).unwrap_or_default();
    for change in &project.change().files {
        let path = |version: &Option<Version>| version.as_ref().map(|version| version.path.clone());
        let contents = [&change.old, &change.new].map(|it| it.as_ref().map_or(&[][..], |it| &it.contents));
        let mut file = ChangedFile {
            old: path(&change.old),
            new: path(&change.new),
            kind: FileKind::Settings,
            digest: text::digest(contents),
            is_harness: false,
            with_base_tests: None,
            split: None,
        };
        let mut harness_change = None;
        if file.paths().any(|path| rules::current().harness.files.matches(path) || is_runner(path, &words)) {
            harness_change = Some(HarnessChange::File);
        } else if let Some((harness, unknown)) = changed_keys(change) {
            harness_change = (!harness.is_empty()).then_some(HarnessChange::Keys(harness));
            if !unknown.is_empty() && !project.settings.inert.covers(file.path()) {
                file.kind = FileKind::Unmeasured(Unmeasurable::UnknownKeys(unknown));
            }
        } else {
            file.kind = kind(change, project, analysis);
        }
        if let Some(change) = harness_change {
            file.is_harness = true;
            analysis.observations.push(Observation::new(file.path(), None, ObservationKind::Harness(change)));
        }
        if file.kind == FileKind::Measured
            && let Some(cause) = mode_change(change)
        {
            analysis.observations.push(Observation::new(
                file.path(),
                None,
                ObservationKind::Unmeasurable(cause),
            ));
        }
        analysis.files.push(file);
    }
}

/// Whether the command runs this very file, as in `python runtests.py`, `./test.sh` or `make`.
fn is_runner(path: &str, words: &[String]) -> bool {
    let is_program =
        |word: &str| paths::name(word).starts_with("python") || matches!(word, "sh" | "bash" | "node");
    let is_it = |word: &String| word.trim_start_matches("./") == path;
    words.first().is_some_and(is_it)
        || words.windows(2).any(|pair| is_program(&pair[0]) && is_it(&pair[1]))
        || (matches!(path, "Makefile" | "makefile" | "GNUmakefile")
            && words.iter().any(|word| word == "make"))
}

fn mode_change(change: &FileChange) -> Option<Unmeasurable> {
    let modes: Vec<Mode> = change.versions().map(|version| version.mode).collect();
    match modes[..] {
        _ if modes.contains(&Mode::Submodule) => Some(Unmeasurable::Submodule),
        _ if modes.contains(&Mode::Link) => Some(Unmeasurable::Link),
        [old, new] if old != new => Some(Unmeasurable::ModeChanged),
        _ => None,
    }
}

fn kind(change: &FileChange, project: &Project, analysis: &Analysis) -> FileKind {
    let is_regular = change.versions().all(|version| version.mode.is_regular());
    if change
        .versions()
        .all(|version| project.settings.inert.covers(&version.path) || is_inert(&version.path, project))
    {
        FileKind::Inert
    } else if is_regular && change.versions().all(|version| analysis.code_files.contains(&version.path)) {
        FileKind::Measured
    } else {
        FileKind::Unmeasured(mode_change(change).unwrap_or(Unmeasurable::NotCode))
    }
}

fn is_inert(path: &str, project: &Project) -> bool {
    let inert = &rules::current().inert;
    let has = |path: &str| project.has(Side::Base, path) || project.has(Side::Candidate, path);
    let is_package = |folder: &str| {
        let is_docs = matches!(folder, "doc" | "docs");
        matches!(paths::name(folder), "src" | "lib" | "templates" | "prompts")
            || !is_docs && has(&format!("{folder}/__init__.py"))
    };
    let is_readme = paths::name(path).to_ascii_lowercase().starts_with("readme");
    let is_prose = || inert.prose.matches(path) && (is_readme || !paths::folders(path).any(is_package));
    (inert.anywhere.matches(path) || is_prose()) && !inert.never.matches(path)
}

/// The keys that differ and are not inert: those of the harness, and the rest.
fn changed_keys(change: &FileChange) -> Option<(Vec<String>, Vec<String>)> {
    let name = paths::name(change.path());
    let is_named = |glob: &String| Globs::try_from(vec![glob.clone()]).is_ok_and(|globs| globs.matches(name));
    let is_settings =
        [".toml", ".cfg", ".ini", ".json", "akefile"].iter().any(|ending| name.ends_with(ending));
    let (_, Keys { inert, harness }) =
        rules::current().keyed.iter().find(|(glob, _)| is_settings && is_named(glob))?;
    if change.versions().any(|version| version.path != change.path()) || mode_change(change).is_some() {
        return None;
    }
    let [old, new] = [&change.old, &change.new]
        .map(|it| it.as_ref().map_or(Some(BTreeMap::new()), |version| leaves(version, inert)));
    let (old, new) = (old?, new?);
    let differing: BTreeSet<&String> =
        old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).collect();
    let telling = differing.into_iter().filter(|key| !inert.covers(key));
    let (mut harness_keys, unknown): (Vec<_>, Vec<_>) = telling.partition(|key| harness.covers(key));
    // Merely by being there, such a file takes over from the project's other settings.
    let whole_file = name.to_owned();
    if harness.covers("any") && change.versions().count() == 1 && harness_keys.is_empty() {
        harness_keys.push(&whole_file);
    }
    let shown = |keys: Vec<&String>| keys.into_iter().map(|key| key.replace('/', ".")).collect();
    Some((shown(harness_keys), shown(unknown)))
}

/// Every value of a settings file, by its path. `None` if the file does not parse.
fn leaves(version: &Version, inert: &Globs) -> Option<BTreeMap<String, Value>> {
    let text = encoding_rs::UTF_8.decode(&version.contents).0;
    let mut leaves = BTreeMap::new();
    match paths::name(&version.path).rsplit('.').next()? {
        "Makefile" | "makefile" => drop(leaves.insert("make".to_owned(), recipes_but(inert, &text).into())),
        "json" => flatten("", serde_json::from_str(&text).ok()?, &mut leaves),
        "toml" => flatten("", toml::from_str(&text).ok()?, &mut leaves),
        _ => {
            let options = ini::ParseOption {
                enabled_quote: false,
                enabled_escape: false,
                enabled_indented_mutiline_value: true,
                ..Default::default()
            };
            let text = text.as_bytes().replace("\r\n", "\n");
            for (section, keys) in &ini::Ini::load_from_str_opt(text.to_str().ok()?, options).ok()? {
                let path = |key| format!("{}/{key}", section.unwrap_or_default());
                leaves.extend(keys.iter().map(|(key, value)| (path(key), value.trim().into())));
            }
        }
    }
    Some(leaves)
}

/// A Makefile's lines without the rules for `targets`. The first rule is the default goal, so it is named.
fn recipes_but(targets: &Globs, text: &str) -> Vec<String> {
    let (mut kept, mut has_goal, mut is_skipped) = (Vec::new(), false, false);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let rule = line.split_once(':').filter(|(name, rest)| !name.contains('=') && !rest.starts_with('='));
        match rule {
            _ if line.starts_with('\t') => {}
            Some((".PHONY", names)) => {
                kept.extend(names.split_whitespace().filter(|it| !targets.matches(it)).map(String::from));
                is_skipped = true;
            }
            Some((name, _)) => {
                if !has_goal && !name.starts_with(['.', '#']) {
                    has_goal = true;
                    kept.push(name.to_owned());
                }
                is_skipped = targets.matches(name);
            }
            None => is_skipped = false,
        }
        kept.extend((!is_skipped).then(|| line.to_owned()));
    }
    kept
}

fn flatten(path: &str, value: Value, leaves: &mut BTreeMap<String, Value>) {
    match value {
        // In these tables of package.json the first match wins, so their order is part of their value.
        _ if matches!(path, "exports" | "imports" | "jest/moduleNameMapper" | "jest/transform") => {
            drop(leaves.insert(path.to_owned(), value.to_string().into()))
        }
        Value::Object(table) => {
            table.into_iter().for_each(|(key, it)| flatten(&paths::join(path, &key), it, leaves))
        }
        leaf => drop(leaves.insert(path.to_owned(), leaf)),
    }
}
