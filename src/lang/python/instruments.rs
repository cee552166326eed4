//! Puts the embedded runtime, and what it is to do, within reach of every Python process of a run.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::plan;
use super::survey::Survey;
use crate::exec::runtime::{Runtime, embed_runtime};
use crate::exec::sandbox::{Launch, Mount};
use crate::exec::toolchain::Job;
use crate::model::paths;
use crate::support::error::{Context, Result};

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

pub const RUNTIME: Runtime = embed_runtime![
    "precompile.py",
    "sitecustomize.py",
    "survey.py",
    "_verdiff/__init__.py",
    "_verdiff/bytecode.py",
    "_verdiff/calls/__init__.py",
    "_verdiff/calls/effects.py",
    "_verdiff/calls/effort.py",
    "_verdiff/calls/examples.py",
    "_verdiff/calls/forks.py",
    "_verdiff/calls/kinds.py",
    "_verdiff/calls/leaves.py",
    "_verdiff/calls/nearby.py",
    "_verdiff/calls/neighbours.py",
    "_verdiff/calls/observation.py",
    "_verdiff/calls/texts.py",
    "_verdiff/calls/wrappers.py",
    "_verdiff/checks.py",
    "_verdiff/effects_on_disk.py",
    "_verdiff/expectations.py",
    "_verdiff/failures.py",
    "_verdiff/grafts.py",
    "_verdiff/inventory.py",
    "_verdiff/lines.py",
    "_verdiff/loader.py",
    "_verdiff/mutants.py",
    "_verdiff/notes.py",
    "_verdiff/pytest_adapter.py",
    "_verdiff/pytest_selection.py",
    "_verdiff/pytest_trail.py",
    "_verdiff/record.py",
    "_verdiff/retries.py",
    "_verdiff/rewrite.py",
    "_verdiff/schemas.py",
    "_verdiff/session.py",
    "_verdiff/state.py",
    "_verdiff/strays.py",
    "_verdiff/templates.py",
    "_verdiff/tracing.py",
    "_verdiff/trail.py",
    "_verdiff/unittest_adapter.py",
    "_verdiff/values.py",
    "_verdiff/watch.py",
];

pub fn equip(
    job: &Job,
    survey: &Survey,
    runtime: &Path,
    bytecode: Option<PathBuf>,
    launch: &mut Launch,
) -> Result<()> {
    let seen = job.sandbox.place(runtime, "python");
    launch.mounts.push(Mount::ReadOnly { from: runtime.to_owned(), at: seen.clone() });
    let bin: PathBuf = survey.executable.with_file_name("").components().collect();
    activate(survey, &bin, launch);
    launch.prepend("PYTHONPATH", &seen);
    if job.sandbox.is_confined() {
        start_from_site_packages(survey, &seen, launch)?;
    } else {
        start_from_path(&bin, &seen, launch)?;
    }
    let measured = plan::write(job, survey, bytecode, launch)?;
    let versions = job.project.change().files.iter().flat_map(|file| file.versions());
    let changed = BTreeSet::from_iter(versions.map(|version| version.path.as_str()));
    let stale = changed.iter().copied().chain(measured).filter(|path| path.ends_with(".py"));
    drop_bytecode(job.copy, stale.collect(), &changed);
    Ok(())
}

/// Shows the interpreter and its environment to the run.
pub fn reveal(survey: &Survey, launch: &mut Launch) {
    launch.reveal.extend([survey.prefix.clone(), survey.base_prefix.clone()]);
    launch.reveal.extend(survey.import_path.iter().cloned());
    // An environment's interpreter is a link, often to another, and each must still lead somewhere.
    let next = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    launch.reveal.extend(std::iter::successors(Some(survey.executable.clone()), next).take(MOST_LINKS));
}

/// Makes the interpreter's environment the active one.
fn activate(survey: &Survey, bin: &Path, launch: &mut Launch) {
    reveal(survey, launch);
    let path = launch.variables.get("PATH");
    if !path.is_some_and(|path| std::env::split_paths(path).any(|folder| folder == bin)) {
        launch.prepend("PATH", bin);
    }
    let mut set_default = |name: &str, value: String| {
        launch.variables.entry(name.to_owned()).or_insert(value);
    };
    // Both sides must order their sets alike, and uv must use the environment as it is.
    set_default("PYTHONHASHSEED", "1".to_owned());
    set_default("UV_NO_SYNC", "1".to_owned());
    if survey.prefix != survey.base_prefix {
        set_default("VIRTUAL_ENV", survey.prefix.display().to_string());
        set_default("UV_PROJECT_ENVIRONMENT", survey.prefix.display().to_string());
    }
}

/// A command may replace PYTHONPATH, so the suite's view of `site-packages` also has a start-up file.
fn start_from_site_packages(survey: &Survey, runtime: &Path, launch: &mut Launch) -> Result<()> {
    let Some(site) = survey.site_packages.first().and_then(|site| site.canonicalize().ok()) else {
        return Ok(());
    };
    let entries: BTreeSet<PathBuf> =
        fs::read_dir(&site).on("read", &site)?.flatten().map(|entry| entry.path()).collect();
    let is_start_up = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".pth")
            && !name.starts_with('.')
            && !path.is_symlink()
            && !path.with_extension("start").exists()
    };
    let (at, mut text) = match entries.iter().find(is_start_up) {
        Some(existing) => (existing.clone(), fs::read(existing).on("read", existing)?),
        None => {
            // No file can be added to a read-only folder, so the folder is put together anew.
            launch.mounts.push(Mount::Empty { at: site.clone() });
            let entries = entries.iter().filter(|entry| entry.exists());
            launch
                .mounts
                .extend(entries.map(|entry| Mount::ReadOnly { from: entry.clone(), at: entry.clone() }));
            (site.join("verdiff.pth"), Vec::new())
        }
    };
    let runtime = json!(runtime);
    text.extend(
        format!("\nimport sys; sys.path.insert(0, {runtime}); import _verdiff; sys.path.remove({runtime})\n")
            .bytes(),
    );
    let from = launch.folder.join("start.pth");
    fs::write(&from, text).on("write", &from)?;
    launch.mounts.push(Mount::ReadOnly { from, at });
    Ok(())
}

/// With no mounts to do that, stand-ins on PATH put the runtime back on PYTHONPATH.
fn start_from_path(bin: &Path, runtime: &Path, launch: &mut Launch) -> Result<()> {
    let shims = launch.folder.join("bin");
    fs::create_dir_all(&shims).on("create", &shims)?;
    for name in ["python", "python3", "pytest"].into_iter().filter(|name| bin.join(name).exists()) {
        let quoted =
            |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from).on("quote", path);
        let (runtime, real) = (quoted(runtime)?, quoted(&bin.join(name))?);
        let script =
            format!("#!/bin/sh\nPYTHONPATH={runtime}${{PYTHONPATH:+:$PYTHONPATH}} exec {real} \"$@\"\n");
        fs::write(shims.join(name), script).on("write in", &shims)?;
        fs::set_permissions(shims.join(name), fs::Permissions::from_mode(0o755)).on("write in", &shims)?;
    }
    launch.prepend("PATH", &shims);
    Ok(())
}

/// Stale bytecode would run instead of the changed or probed source. What pytest made of an unchanged file is set
/// aside for `grafts.py`.
fn drop_bytecode(copy: &Path, files: BTreeSet<&str>, changed: &BTreeSet<&str>) {
    for folder in BTreeSet::from_iter(files.iter().map(|file| paths::parent(file))) {
        // A link may lead out of the tree, where nothing is verdiff's to remove.
        let cache = copy.join(folder).join("__pycache__");
        if cache.is_symlink() {
            fs::remove_file(&cache).ok();
        }
        if !cache.canonicalize().is_ok_and(|real| real.starts_with(copy)) {
            continue;
        }
        for compiled in fs::read_dir(&cache).into_iter().flatten().flatten() {
            let name = compiled.file_name();
            let stem = name.to_string_lossy().split('.').next().unwrap_or_default().to_owned();
            let source = paths::join(folder, &format!("{stem}.py"));
            if !files.contains(&*source) {
                continue;
            }
            if name.to_string_lossy().contains("-pytest-") && !changed.contains(&*source) {
                fs::rename(compiled.path(), compiled.path().with_added_extension("unprobed")).ok();
            }
            fs::remove_file(compiled.path()).ok();
        }
        fs::remove_dir(cache).ok();
    }
}
