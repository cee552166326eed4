//! The packages that one side's runs have, and their versions.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::exec::environments::Installed;
use crate::exec::tree::Packages;
use crate::project::Project;

/// The files that may hold Yarn's table of packages under Plug'n'Play.
const TABLES: [&str; 2] = [".pnp.data.json", ".pnp.cjs"];
/// The folders of `node_modules` in which pnpm and Yarn keep the packages that they link to.
const STORES: [&str; 2] = [".pnpm", ".store"];

/// A package in that table, such as `["left-pad", "npm:1.3.0"]`.
static TABLE_ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\["([^"]+)", "(?:[^"]*[#@])?npm(?::|%3A)(\d[^"\#:]*)"#).expect("a valid pattern")
});

/// The versions of each package, by the name that it gives itself.
pub type Versions = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Default)]
pub struct Installation {
    pub(super) packages: Packages,
    /// Where a run sees the repository's top.
    seen_top: PathBuf,
    /// The text of Yarn's table of packages, if it installed no `node_modules`.
    pub(super) plug_and_play: Option<String>,
    /// `--install` made it, from this side's own manifests.
    pub(super) is_made_for_the_side: bool,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
}

fn package_in(folder: &Path) -> Option<Package> {
    let manifest = folder.join("package.json");
    // A link may lead to a device or a pipe, which would never end.
    serde_json::from_slice(&manifest.is_file().then(|| fs::read(manifest).ok())??).ok()
}

/// The folders in a folder. Links are left out, since what they lead to is found in its own place.
fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path())
}

impl Installation {
    pub fn of(project: &Project, installed: Option<&Installed>) -> Self {
        let table_in = |folder: &Path| {
            fs::read_to_string(TABLES.map(|name| folder.join(name)).into_iter().find(|file| file.is_file())?)
                .ok()
        };
        let checkout = &project.checkout;
        let packages = installed.and_then(|installed| installed.packages.clone());
        let table = installed.and_then(|installed| table_in(&installed.records()));
        let is_made_for_the_side = packages.is_some() || table.is_some();
        Self {
            packages: packages.unwrap_or_else(|| Packages::of(checkout)),
            seen_top: checkout.top.clone(),
            plug_and_play: if is_made_for_the_side { table } else { table_in(&checkout.project) },
            is_made_for_the_side,
        }
    }

    /// Where verdiff finds what a run sees at this path inside some `node_modules`.
    pub(super) fn on_disk(&self, seen: &Path) -> PathBuf {
        seen.strip_prefix(&self.seen_top).map_or(seen.to_owned(), |inside| self.packages.top.join(inside))
    }

    /// Where Node looks for a package that code in a folder imports, nearest first.
    fn places_of(&self, folder: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
        folder.ancestors().map(move |above| self.on_disk(&above.join("node_modules").join(name)))
    }

    /// The versions that code in a folder may get when it imports a package by `name`.
    /// Only Plug'n'Play leaves more than one.
    pub(super) fn seen_from(&self, folder: &Path, name: &str, package: &str) -> BTreeSet<String> {
        if self.plug_and_play.is_some() {
            return self.versions().remove(package).unwrap_or_default();
        }
        let mut places = self.places_of(folder, name);
        // A package from a repository may have any name.
        let found = places
            .find_map(|place| package_in(&place))
            .filter(|found| name == package || found.name == package);
        found.into_iter().map(|found| found.version).collect()
    }

    /// Whether code in a folder gets a package of the same repository when it imports a name.
    pub(super) fn links_to_the_project(&self, folder: &Path, name: &str) -> bool {
        let mut places = self.places_of(folder, name);
        let link =
            places.find(|place| place.symlink_metadata().is_ok()).and_then(|place| fs::read_link(place).ok());
        link.is_some_and(|target| !target.iter().any(|part| STORES.iter().any(|store| part == *store)))
    }

    pub(super) fn versions(&self) -> Versions {
        let mut versions = Versions::new();
        for entry in TABLE_ENTRY.captures_iter(self.plug_and_play.as_deref().unwrap_or_default()) {
            versions.entry(entry[1].to_owned()).or_default().insert(entry[2].to_owned());
        }
        let mut waiting = Vec::from_iter(self.packages.on_disk().flat_map(|folder| folders_in(&folder)));
        while let Some(folder) = waiting.pop() {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with('@') && !name[1..].contains('@') || STORES.contains(&&*name) {
                waiting.extend(folders_in(&folder));
                continue;
            }
            waiting.extend(folders_in(&folder.join("node_modules")));
            if let Some(package) = package_in(&folder) {
                versions.entry(package.name).or_default().insert(package.version);
            }
        }
        versions
    }
}
