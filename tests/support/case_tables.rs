//! Reads the tables in `tests/cases/`, whose README describes the format.
//!
//! `tests/cases.rs` runs the cases from end to end, and `src/lang/cases.rs` checks them in memory.
#![allow(dead_code, reason = "each of the two harnesses uses its own part of this")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Table;
use walkdir::WalkDir;

/// Every case runs on each of these, unless it says `only`.
const LANGUAGES: [&str; 2] = ["python", "javascript"];
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
const SAMPLES: &str = "samples";
/// In a case's folder, this stands beside the languages and holds the files that they share.
const ANY_LANGUAGE: &str = "any";

/// A project's files: for each path in the project, the file under `tests/cases/` that has its contents.
pub type Files = BTreeMap<String, PathBuf>;

/// One case in one language.
pub struct Case {
    /// The finding code whose folder holds the case.
    pub code: String,
    /// Such as `not-executed/an-untested-line/python`.
    pub name: String,
    pub language: &'static str,
    pub entry: Entry,
    pub base: Files,
    pub candidate: Files,
}

/// A case's keys, with those of its language laid over them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    pub shows: String,

    like: Option<String>,
    pub runner: Option<String>,
    #[serde(default)]
    without: Vec<String>,
    #[serde(default)]
    deleted: Vec<String>,
    #[serde(default)]
    renamed: BTreeMap<String, String>,
    #[serde(default)]
    pub arguments: Vec<String>,
    #[serde(default)]
    pub variables: BTreeMap<String, String>,

    /// If this is set, the case is checked in memory.
    pub asks: Option<Vec<String>>,

    /// If this is set, the case is run from end to end.
    pub verdict: Option<String>,
    #[serde(default)]
    pub codes: BTreeSet<String>,
    pub exit_code: Option<i32>,
    pub at: Option<Vec<String>>,
    pub tests: Option<BTreeSet<String>>,
    #[serde(default)]
    pub says: Vec<String>,
    pub ids: Option<Vec<String>>,
    pub runs: Option<Vec<String>>,
    #[serde(default)]
    pub report: BTreeMap<String, serde_json::Value>,
}

impl Entry {
    /// Refuses an entry that would pass without checking what it says.
    fn validate(&self) -> Result<(), String> {
        let lists = [&self.at, &self.ids, &self.runs];
        let needs_a_run = lists.iter().any(|list| list.is_some())
            || self.tests.is_some()
            || self.exit_code.is_some()
            || !(self.codes.is_empty() && self.says.is_empty() && self.report.is_empty())
            || !(self.arguments.is_empty() && self.variables.is_empty());
        match (&self.verdict, &self.asks) {
            (None, None) => Err("it needs `verdict` or `asks`".to_owned()),
            (None, Some(_)) if needs_a_run => Err("it has keys that only a `verdict` case uses".to_owned()),
            _ => Ok(()),
        }
    }
}

/// Every case in every language. Panics with the faults of the tables, if they have any.
pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut faults = Vec::new();
    for code in folders_in(Path::new(ROOT)).into_iter().filter(|folder| folder != SAMPLES) {
        let tables = tables_of(&code);
        for stray in
            folders_in(&Path::new(ROOT).join(&code)).iter().filter(|name| !tables.contains_key(*name))
        {
            faults.push(format!("{code}/{stray}: no table has this case"));
        }
        for (name, table) in tables {
            match in_each_language(&code, &name, table) {
                Ok(more) => cases.extend(more),
                Err(fault) => faults.push(format!("{code}/{name}: {fault}")),
            }
        }
    }
    assert!(faults.is_empty(), "faults in tests/cases:\n{}", faults.join("\n"));
    cases
}

/// The cases of all the tables in a code's folder, by name.
fn tables_of(code: &str) -> BTreeMap<String, Table> {
    let mut cases = BTreeMap::new();
    let paths = fs::read_dir(Path::new(ROOT).join(code)).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")) {
        let tables: BTreeMap<String, Table> = toml::from_str(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        for (name, table) in tables {
            assert!(cases.insert(name.clone(), table).is_none(), "two tables have {code}/{name}");
        }
    }
    cases
}

fn in_each_language(code: &str, name: &str, mut table: Table) -> Result<Vec<Case>, String> {
    let languages = languages_of(&mut table)?;
    let folder = Path::new(ROOT).join(code).join(name);
    let is_used = |name: &str| name == ANY_LANGUAGE || languages.contains(&name);
    if let Some(stray) = folders_in(&folder).iter().find(|name| !is_used(name)) {
        return Err(format!("it has the folder {stray}/, but does not run on that language"));
    }
    let own_keys: Vec<_> = languages.iter().map(|language| (*language, table.remove(*language))).collect();
    let mut cases = Vec::new();
    for (language, own_keys) in own_keys {
        let mut keys = table.clone();
        if let Some(own_keys) = own_keys {
            keys.extend(own_keys.try_into::<Table>().map_err(|error| format!("{language}: {error}"))?);
        }
        cases.push(case(code, name, language, keys).map_err(|fault| format!("{language}: {fault}"))?);
    }
    Ok(cases)
}

/// Takes `only` out of the table, and returns the languages that the case runs on.
fn languages_of(table: &mut Table) -> Result<Vec<&'static str>, String> {
    let Some(only) = table.remove("only") else { return Ok(LANGUAGES.to_vec()) };
    let usage = || "write `only.LANGUAGE = \"the reason\"`".to_owned();
    let reasons: BTreeMap<String, String> = only.try_into().map_err(|_| usage())?;
    let has_reason = |language: &&str| reasons.get(*language).is_some_and(|reason| !reason.is_empty());
    let languages: Vec<_> = LANGUAGES.into_iter().filter(has_reason).collect();
    if languages.is_empty() || languages.len() < reasons.len() { Err(usage()) } else { Ok(languages) }
}

fn case(code: &str, name: &str, language: &'static str, keys: Table) -> Result<Case, String> {
    let entry: Entry = keys.try_into().map_err(|error| error.to_string())?;
    entry.validate()?;
    let layers_of = |case: &str| [ANY_LANGUAGE, language].map(|layer| Path::new(ROOT).join(case).join(layer));
    let mut layers = Vec::new();
    if let Some(like) = &entry.like {
        let other = if like.contains('/') { like.clone() } else { format!("{code}/{like}") };
        layers.extend(layers_of(&other));
        if !layers.iter().any(|layer| layer.is_dir()) {
            return Err(format!("it is `like` {other}, which has no files"));
        }
    }
    layers.extend(layers_of(&format!("{code}/{name}")));
    let name = format!("{code}/{name}/{language}");
    let base = base_files(&entry, language, &layers)?;
    let candidate = candidate_files(&entry, &base, &layers)?;
    if candidate == base {
        return Err(format!("nothing changes: add files under {name}/candidate/, or say `only`"));
    }
    Ok(Case { code: code.to_owned(), name, language, entry, base, candidate })
}

fn base_files(entry: &Entry, language: &str, layers: &[PathBuf]) -> Result<Files, String> {
    let mut files = Files::new();
    for sample in [language].into_iter().chain(entry.runner.as_deref()) {
        let folder = Path::new(ROOT).join(SAMPLES).join(sample);
        if !folder.is_dir() {
            return Err(format!("there is no {SAMPLES}/{sample}/"));
        }
        files.extend(files_in(&folder));
    }
    for path in &entry.without {
        take(&mut files, path)?;
    }
    files.extend(layers.iter().flat_map(|layer| files_in(&layer.join("base"))));
    Ok(files)
}

fn candidate_files(entry: &Entry, base: &Files, layers: &[PathBuf]) -> Result<Files, String> {
    let mut files = base.clone();
    for (from, to) in &entry.renamed {
        let contents = take(&mut files, from)?;
        files.insert(to.clone(), contents);
    }
    files.extend(layers.iter().flat_map(|layer| files_in(&layer.join("candidate"))));
    for path in &entry.deleted {
        take(&mut files, path)?;
    }
    Ok(files)
}

fn take(files: &mut Files, path: &str) -> Result<PathBuf, String> {
    files.remove(path).ok_or_else(|| format!("the project has no {path}"))
}

/// The files at any depth. A folder that is not there has none.
fn files_in(folder: &Path) -> Files {
    if !folder.is_dir() {
        return Files::new();
    }
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let in_project = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
    paths.filter(|path| path.is_file()).map(|path| (in_project(&path), path)).collect()
}

/// The names of the folders directly inside. A folder that is not there has none.
fn folders_in(folder: &Path) -> BTreeSet<String> {
    if !folder.is_dir() {
        return BTreeSet::new();
    }
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .filter(|entry| entry.path().is_dir())
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect()
}
