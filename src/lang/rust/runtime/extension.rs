//! Builds a maturin project's extension from this run's tree, and puts it where Python imports it from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::session::{Ended, Session};
use super::{artifacts, cargo};
use crate::exec::protocol::Event;
use crate::lang::rust::extension::Extension;

/// The folder that must be on Python's import path. `root` is the project's, and `run` the run's.
pub fn import_root(extension: &Extension, root: &Path, run: &Path) -> PathBuf {
    extension.import_root.as_ref().map_or(run.join("out/rust/extension"), |folder| root.join(folder))
}

/// A build that fails is reported, and the tests then run without any extension.
pub fn build(session: &Session) -> Ended {
    let plan = &session.plan;
    let Some(extension) = &plan.extension else { return Ok(0) };
    let module = import_root(extension, &plan.root, &session.run).join(&extension.module);
    let (folder, name) =
        (module.with_file_name(""), module.file_name().unwrap_or_default().to_string_lossy());
    fs::create_dir_all(&folder)?;
    for entry in fs::read_dir(&folder)?.flatten() {
        if entry
            .file_name()
            .to_str()
            .is_some_and(|old| old.starts_with(&format!("{name}.")) && old.ends_with(".so"))
        {
            fs::remove_file(entry.path())?;
        }
    }
    // An extension is built with other settings than its tests, and would undo their build.
    let target = plan.target.join("extension");
    let mut command = Command::new(&plan.cargo);
    command.args([
        "build",
        "--lib",
        "--manifest-path",
        &extension.manifest,
        "--features",
        &extension.features.join(","),
    ]);
    command
        .env("CARGO_TARGET_DIR", &target)
        .env("CARGO_BUILD_BUILD_DIR", &target)
        .env("PYO3_BUILD_EXTENSION_MODULE", "1");
    session.begin("cargo", Vec::new(), BTreeMap::new(), None)?;
    let built = cargo::see_through(session, &mut command)?;
    if built.code == 0 {
        fs::copy(target.join("debug").join(&extension.library), module.with_added_extension("so"))?;
        artifacts::report(session, &artifacts::linked(session, [artifacts::name_of(&extension.library)]))?;
        session.found([], plan.has_no_tests)?;
    }
    if built.code == 0 || built.is_explained {
        session.emit([Event::End])?;
    }
    Ok(0)
}
