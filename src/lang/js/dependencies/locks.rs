//! Reads the lock files of npm, pnpm and Yarn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::{split_name, unaliased};

pub const NAMES: [&str; 4] = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"];

/// A key of pnpm's: `name@1.0.0(peer@2.0.0)`, or in older files `/name@1.0.0` and `/name/1.0.0_peer`.
static PNPM_KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^/?((?:@[^/]+/)?[^/@]+)[@/](\d[^_(]*)").expect("a valid pattern"));
static CHECKSUM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"sha\d+-[\w+/=]+").expect("a valid pattern"));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w+]+://[^\s,}#]+").expect("a valid pattern"));

#[derive(Debug, Default)]
pub struct Lock {
    /// By name and version.
    pub packages: BTreeMap<(String, String), Locked>,
    /// The registries that packages come from, and each package that comes from elsewhere.
    pub sources: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct Locked {
    /// The names of the packages that it needs, each with a range or a version.
    pub needs: Vec<(String, String)>,
    pub checksum: Option<String>,
    /// It may be left out of an installation, as on another system.
    pub is_optional: bool,
    /// The file itself says that only `devDependencies` lead to it. Not every form does.
    pub is_marked_for_developers: bool,
}

/// `None` if this is no lock file, or one of a form that is not known.
pub fn read(name: &str, text: &str) -> Option<Lock> {
    match name {
        "package-lock.json" | "npm-shrinkwrap.json" => npm(&serde_json::from_str(text).ok()?),
        "pnpm-lock.yaml" => pnpm(&nested(text)?),
        "yarn.lock" => yarn(&nested(text)?),
        _ => None,
    }
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

impl Lock {
    fn add(&mut self, name: &str, version: &str, entry: &Value) -> &mut Locked {
        let first = || Locked { is_marked_for_developers: true, ..Locked::default() };
        let locked = self.packages.entry((name.to_owned(), version.to_owned())).or_insert_with(first);
        locked.is_marked_for_developers &= entry["dev"] == true || entry["dev"] == "true";
        for (key, wanted) in entries(&entry["dependencies"]).chain(entries(&entry["optionalDependencies"])) {
            let wanted = wanted.as_str().unwrap_or_default();
            let (name, wanted) = match PNPM_KEY.captures(wanted) {
                Some(alias) if !wanted.starts_with("npm:") && !wanted.starts_with(char::is_numeric) => {
                    let (_, [name, version]) = alias.extract();
                    (name, version)
                }
                _ => unaliased(key, wanted),
            };
            locked
                .needs
                .push((name.to_owned(), wanted.split(['(', '_']).next().unwrap_or_default().to_owned()));
        }
        // pnpm lists the peers that happen to be installed among a package's own needs.
        locked.needs.retain(|(name, _)| entry["peerDependenciesMeta"][name].is_null());
        locked.is_optional |= ["optional", "os", "cpu", "conditions"].iter().any(|key| !entry[key].is_null());
        locked
    }

    /// Notes where a package comes from. A registry keeps each at an address that its name and version decide.
    fn note_source(&mut self, name: &str, version: &str, address: &str) {
        let address = address.split('#').next().unwrap_or_default();
        let in_registry = format!("/{name}/-/{}-{version}.tgz", name.rsplit('/').next().unwrap_or_default());
        if !address.starts_with("file:") {
            self.sources.insert(address.strip_suffix(&in_registry).unwrap_or(address).to_owned());
        }
    }
}

fn npm(file: &Value) -> Option<Lock> {
    let mut lock = Lock::default();
    for (path, entry) in file["packages"].as_object()? {
        // The others are the project's own packages, and links to them.
        let Some(((_, folder), version)) = path.rsplit_once("node_modules/").zip(entry["version"].as_str())
        else {
            continue;
        };
        let name = entry["name"].as_str().unwrap_or(folder);
        lock.add(name, version, entry).checksum = entry["integrity"].as_str().map(str::to_owned);
        if let Some(address) = entry["resolved"].as_str() {
            lock.note_source(name, version, address);
        }
    }
    Some(lock)
}

fn pnpm(file: &Value) -> Option<Lock> {
    file.get("lockfileVersion")?;
    let mut lock = Lock::default();
    // A package's snapshots say what it needs, and its entry says which of those are only peers.
    for (key, entry) in entries(&file["snapshots"]).chain(entries(&file["packages"])) {
        let Some((_, [name, version])) = PNPM_KEY.captures(key).map(|parts| parts.extract()) else {
            lock.sources.extend((!key.contains("file:")).then(|| key.clone()));
            continue;
        };
        let resolution = entry["resolution"].as_str().unwrap_or_default();
        lock.add(name, version, entry).checksum =
            CHECKSUM.find(resolution).map(|sum| sum.as_str().to_owned());
        if let Some(address) = ADDRESS.find(resolution) {
            lock.note_source(name, version, address.as_str());
        }
    }
    Some(lock)
}

fn yarn(file: &Value) -> Option<Lock> {
    let mut lock = Lock::default();
    for (wanted, entry) in entries(file).filter(|(wanted, _)| *wanted != "__metadata") {
        let version = entry["version"].as_str()?;
        let first = wanted.split(", ").next()?.trim_matches('"');
        let (key, from) = split_name(entry["resolution"].as_str().unwrap_or(first))?;
        let (name, _) = unaliased(key, from);
        if ["workspace:", "link:", "portal:"].iter().any(|own| from.starts_with(own))
            || from.contains("builtin<")
        {
            continue;
        }
        if entry["resolution"].is_string() && !from.starts_with("npm:") {
            lock.sources.insert(format!("{name}@{from}"));
            continue;
        }
        let checksum = entry["integrity"].as_str().or(entry["checksum"].as_str());
        lock.add(name, version, entry).checksum = checksum.map(str::to_owned);
        if let Some(address) =
            entry["resolved"].as_str().or(from.split_once("__archiveUrl=").map(|(_, address)| address))
        {
            lock.note_source(name, version, address);
        }
    }
    Some(lock)
}

/// Reads lines that nest by their indentation, each a key with or without a value.
///
/// Yarn 1 writes such a file, which is no YAML. pnpm and later Yarns write the same, with colons.
fn nested(text: &str) -> Option<Value> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^(?:(?<table>.+):|(?<key>"[^"]*"|'[^']*'|\S+?):? (?<value>.+))$"#)
            .expect("a valid pattern")
    });
    let unquoted = |text: regex::Match| text.as_str().trim_matches(['"', '\'']).to_owned();
    let mut root = Value::Object(Map::new());
    let mut open: Vec<(usize, String)> = Vec::new();
    for line in text.lines().map(str::trim_end) {
        let content = line.trim_start();
        if content.is_empty() || content.starts_with(['#', '-']) {
            continue;
        }
        let depth = line.len() - content.len();
        open.retain(|(outer, _)| *outer < depth);
        let table = open.iter().try_fold(&mut root, |table, (_, key)| table.get_mut(key))?;
        // What goes on from a value, such as a long notice, says nothing of packages.
        let Some(table) = table.as_object_mut() else { continue };
        let parts = LINE.captures(content)?;
        let key = unquoted(parts.name("table").or(parts.name("key"))?);
        let value = parts.name("value").map_or(Value::Object(Map::new()), |value| unquoted(value).into());
        // pnpm may write two documents, whose tables add up.
        table.entry(&key).or_insert(value);
        open.push((depth, key));
    }
    Some(root)
}
