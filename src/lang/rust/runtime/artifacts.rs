//! Keeps what went into each crate that is built. Cargo does not build a crate again to say so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use cargo_platform::{Cfg, CfgExpr};
use serde::{Deserialize, Serialize};

use super::session::{Session, read_json, values};
use crate::exec::protocol::Event;
use crate::lang::rust::dependencies;
use crate::lang::rust::plan::CompiledSites;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Harness {
    /// It is no program of tests.
    #[default]
    None,
    Libtest,
    /// It has a `main` of its own.
    Custom,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Artifact {
    pub package: String,
    pub version: String,
    /// The names of the records of the crates that it depends on.
    pub dependencies: BTreeSet<String>,
    /// The fields below are set only for a crate of the project.
    pub root: String,
    pub harness: Harness,
    pub files: BTreeSet<String>,
    /// What `--print cfg` says for it.
    pub cfg: Vec<String>,
    /// The slots of the mutants that do not compile, and of those that were left out with them.
    pub unviable: BTreeSet<usize>,
    pub left_out: BTreeSet<usize>,
}

fn path(session: &Session, name: &str) -> PathBuf {
    session.plan.target.join("verdiff/artifacts").join(name)
}

/// The name of a built file's record. Cargo ends each such file's name with a hash that no other has.
pub fn name_of(built: &str) -> String {
    let stem = Path::new(built).file_stem().unwrap_or_default().to_string_lossy();
    stem.rsplit('-').next().unwrap_or_default().to_owned()
}

/// The same for the build script of the package that is being built.
pub fn name_of_the_build_script() -> String {
    ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(|name| std::env::var(name).unwrap_or_default()).join(" ")
}

/// The records of the crates that a compiler or rustdoc is given.
pub fn given(arguments: &[String]) -> BTreeSet<String> {
    let files = values(arguments, "--extern").filter_map(|named| named.split_once('='));
    files.map(|(_, file)| name_of(file)).chain([name_of_the_build_script()]).collect()
}

impl Artifact {
    pub fn read(session: &Session, name: &str) -> Option<Self> {
        read_json(&path(session, name)).ok()
    }

    pub fn write(&self, session: &Session, name: &str) -> io::Result<()> {
        let path = path(session, name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, serde_json::to_vec(self)?)
    }

    fn holds(&self, predicates: &[String]) -> bool {
        let cfg = || Vec::from_iter(self.cfg.iter().filter_map(|line| line.parse::<Cfg>().ok()));
        // A predicate that cannot be read here is one that a macro fills in, and the macro was compiled.
        predicates.iter().all(|predicate| {
            predicate
                .parse::<CfgExpr>()
                .map_or(predicate.contains('$'), |predicate| predicate.matches(&cfg()))
        })
    }
}

/// The crates with these records, and all that they depend on.
pub fn linked(session: &Session, names: impl IntoIterator<Item = String>) -> Vec<Artifact> {
    let (mut found, mut waiting) = (BTreeMap::new(), Vec::from_iter(names));
    while let Some(name) = waiting.pop() {
        found.entry(name).or_insert_with_key(|name| {
            Artifact::read(session, name)
                .inspect(|artifact| waiting.extend(artifact.dependencies.iter().cloned()))
        });
    }
    found.into_values().flatten().collect()
}

/// Reports the items and the changed dependencies that these crates were compiled with.
pub fn report(session: &Session, artifacts: &[Artifact]) -> io::Result<()> {
    let compiled: CompiledSites = session.part("rust-compiled")?;
    let mut hits = Vec::new();
    for artifact in artifacts {
        let sites = artifact.files.iter().filter_map(|file| compiled.get(file)).flatten();
        hits.extend(sites.filter(|(_, predicates)| artifact.holds(predicates)).map(|(slot, _)| *slot));
    }
    let is_linked = |(name, version): &&(String, String)| {
        artifacts
            .iter()
            .any(|artifact| artifact.package == *name && dependencies::fits(version, &artifact.version))
    };
    let packages =
        session.plan.packages.iter().filter(is_linked).map(|(name, version)| format!("{name} {version}"));
    session.outside(hits)?;
    session.emit([Event::Loaded { packages: packages.collect() }])
}
