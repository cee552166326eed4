//! Gives a run the packages that the user has downloaded, without the user's credentials.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use toml::Table;

use super::manifests::{LOCK, NAME};
use crate::exec::environments::Recipe;
use crate::exec::sandbox::{Launch, Mount, Sandbox};
use crate::model::paths;
use crate::support::error::{Context, Result};

/// What cargo downloads, and what it unpacks from that. It may have to unpack as it builds.
const DOWNLOADED: [&str; 4] = ["registry/index", "registry/cache", "git/db", "bin"];
const UNPACKED: [&str; 2] = ["registry/src", "git/checkouts"];
/// The tables of cargo's settings that say where packages come from, or how to build.
const SHARED_SETTINGS: [&str; 6] = ["source", "registries", "build", "target", "profile", "alias"];
/// Where `--install` has cargo download to, below an environment's folder.
pub const INSTALLED: &str = "cargo";

/// The folder that a variable names, or else the one of this name in the home folder.
pub fn users_folder(variable: &str, name: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(name)))
}

fn users_home() -> Option<PathBuf> {
    users_folder("CARGO_HOME", ".cargo")
}

/// The user's settings of cargo, without any token.
fn settings() -> String {
    let texts = users_home()
        .into_iter()
        .flat_map(|home| ["config.toml", "config"].map(|name| fs::read_to_string(home.join(name))));
    let Some(mut table) = texts.flatten().find_map(|text| text.parse::<Table>().ok()) else {
        return String::new();
    };
    table.retain(|key, _| SHARED_SETTINGS.contains(&key));
    let registries = table.get_mut("registries").and_then(toml::Value::as_table_mut).into_iter().flatten();
    for registry in registries.filter_map(|(_, registry)| registry.as_table_mut()) {
        registry.retain(|key, _| key == "index");
    }
    table.to_string()
}

/// Lets the programs of rustup find their toolchains.
pub fn show_toolchains(launch: &mut Launch) {
    if let Some(folder) = users_folder("RUSTUP_HOME", ".rustup") {
        launch.variables.insert("RUSTUP_HOME".to_owned(), folder.display().to_string());
        launch.reveal.push(folder);
    }
    launch.variables.insert("RUSTUP_AUTO_INSTALL".to_owned(), "0".to_owned());
    launch
        .variables
        .extend(std::env::var("RUSTUP_TOOLCHAIN").map(|name| ("RUSTUP_TOOLCHAIN".to_owned(), name)));
}

/// Sets `CARGO_HOME`. `installed` is what `--install` made, and what cargo unpacks is kept in `kept`.
pub fn equip(installed: Option<&Path>, kept: &Path, sandbox: &Sandbox, launch: &mut Launch) -> Result<()> {
    let fetched = installed
        .map(|folder| folder.join(INSTALLED))
        .filter(|home| home.join("registry").is_dir() || home.join("git").is_dir());
    let Some(original) = fetched.or_else(users_home) else { return Ok(()) };
    launch.variables.insert("CARGO_NET_OFFLINE".to_owned(), "true".to_owned());
    if !sandbox.is_confined() {
        launch.variables.insert("CARGO_HOME".to_owned(), original.display().to_string());
        return Ok(());
    }
    let home = launch.folder.join("cargo");
    let seen = sandbox.place(&home, "cargo");
    launch.mounts.push(Mount::Writable { from: home.clone(), at: seen.clone() });
    for part in UNPACKED {
        for folder in [home.join(part), kept.join(part)] {
            fs::create_dir_all(&folder).on("create", &folder)?;
        }
        launch.mounts.push(Mount::Writable { from: kept.join(part), at: seen.join(part) });
    }
    for part in DOWNLOADED.into_iter().filter(|part| original.join(part).is_dir()) {
        symlink(original.join(part), home.join(part)).on("link in", &home)?;
        launch.reveal.push(original.join(part));
    }
    let private = ["credentials.toml", "credentials", "config.toml", "config"];
    launch.mounts.extend(
        users_home().iter().flat_map(|home| private.map(|name| Mount::Secret { at: home.join(name) })),
    );
    fs::write(home.join("config.toml"), settings()).on("write in", &home)?;
    launch.variables.insert("CARGO_HOME".to_owned(), seen.display().to_string());
    Ok(())
}

/// What `--install 'cargo fetch'` needs.
pub struct Fetching;

impl Recipe for Fetching {
    fn is_manifest(&self, path: &str) -> bool {
        matches!(paths::name(path), NAME | LOCK)
    }

    fn includes<'a>(&self, _text: &'a str) -> Vec<&'a str> {
        Vec::new()
    }

    fn fingerprint(&self) -> String {
        settings()
    }

    fn variables(&self) -> &[&str] {
        &["CARGO_HTTP_", "CARGO_REGISTRIES_", "CARGO_NET_GIT"]
    }

    fn settings_files(&self) -> &[&str] {
        &[]
    }

    fn prepare(&self, folder: &Path, launch: &mut Launch) -> Result<()> {
        let home = folder.join(INSTALLED);
        fs::create_dir_all(&home)
            .and_then(|()| fs::write(home.join("config.toml"), settings()))
            .on("write in", &home)?;
        launch.variables.insert("CARGO_HOME".to_owned(), home.display().to_string());
        show_toolchains(launch);
        Ok(())
    }
}
