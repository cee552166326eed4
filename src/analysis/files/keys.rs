//! Compares the two versions of a settings file, key by key.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::mode_change;
use crate::engine::rules::{self, Keys};
use crate::model::{FileChange, Globs, Side, Version, paths};

/// The keys whose values differ and that are not inert, with dots between their parts.
pub struct ChangedKeys {
    /// The test runner reads these.
    pub harness: Vec<String>,
    pub unknown: Vec<String>,
}

/// `None` if the rules know no keys of such a file, if it was renamed or changed mode, or if it does not parse.
pub fn changed(change: &FileChange) -> Option<ChangedKeys> {
    let name = paths::name(change.path());
    let Keys { inert, harness } = known_keys(name)?;
    if change.versions().any(|version| version.path != change.path()) || mode_change(change).is_some() {
        return None;
    }
    let values = |side| change.on(side).map_or(Some(BTreeMap::new()), |version| leaves(version, inert));
    let base = values(Side::Base)?;
    let candidate = values(Side::Candidate)?;
    let keys: BTreeSet<&String> = base.keys().chain(candidate.keys()).collect();
    let mut changed = ChangedKeys { harness: Vec::new(), unknown: Vec::new() };
    for key in keys.into_iter().filter(|key| base.get(*key) != candidate.get(*key) && !inert.covers(key)) {
        let list = if harness.covers(key) { &mut changed.harness } else { &mut changed.unknown };
        list.push(key.replace('/', "."));
    }
    // Merely by being there, a file that is all the runner's takes over from the project's other settings.
    let is_all_the_runners = harness.covers("any");
    if is_all_the_runners && change.versions().count() == 1 && changed.harness.is_empty() {
        changed.harness.push(name.to_owned());
    }
    Some(changed)
}

fn known_keys(name: &str) -> Option<&'static Keys> {
    // Building the globs takes time, and most files can be told apart without them.
    if ![".toml", ".cfg", ".ini", ".json", "akefile"].iter().any(|ending| name.ends_with(ending)) {
        return None;
    }
    let is_named = |glob: &String| Globs::try_from(vec![glob.clone()]).is_ok_and(|globs| globs.matches(name));
    rules::current().keyed.iter().find_map(|(glob, keys)| is_named(glob).then_some(keys))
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
            for (section, keys) in &read_ini(&text)? {
                let path = |key| format!("{}/{key}", section.unwrap_or_default());
                leaves.extend(keys.iter().map(|(key, value)| (path(key), value.trim().into())));
            }
        }
    }
    Some(leaves)
}

/// Reads a file in which an indented line goes on with the value above it. `None` if it does not parse.
pub fn read_ini(text: &str) -> Option<ini::Ini> {
    let options = ini::ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..Default::default()
    };
    ini::Ini::load_from_str_opt(&text.replace("\r\n", "\n"), options).ok()
}

/// A Makefile's lines without the rules for `targets`. The first rule is the default goal, so it is named.
fn recipes_but(targets: &Globs, text: &str) -> Vec<String> {
    let mut kept = Vec::new();
    let mut has_goal = false;
    let mut is_skipped = false;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let rule = line.split_once(':').filter(|(name, rest)| !name.contains('=') && !rest.starts_with('='));
        match rule {
            _ if line.starts_with('\t') => {}
            Some((".PHONY", names)) => {
                kept.extend(names.split_whitespace().filter(|name| !targets.matches(name)).map(String::from));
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
        if !is_skipped {
            kept.push(line.to_owned());
        }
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
            table.into_iter().for_each(|(key, inner)| flatten(&paths::join(path, &key), inner, leaves))
        }
        leaf => drop(leaves.insert(path.to_owned(), leaf)),
    }
}
