//! Puts the embedded runtime, and the probed text of each file, within reach of every Node process of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::frontend::lower::{Mutants, lower};
use super::frontend::{probes, watching};
use super::runners::Available;
use super::{NodeToolchain, builds, dependencies, launchers};
use crate::exec::runtime::{Runtime, embed_runtime};
use crate::exec::sandbox::{Launch, Mount};
use crate::exec::toolchain::{Job, SwitchedMutant};
use crate::model::{RunKind, Site, paths};
use crate::support::error::{Context, Error, Result};

pub const RUNTIME: Runtime = embed_runtime![
    "package.json",
    "preload.js",
    "record.js",
    "crashes.js",
    "swap.js",
    "builds.js",
    "bundlers.js",
    "esbuild.sh",
    "packages.js",
    "session.js",
    "trail.js",
    "failure.js",
    "jest.js",
    "vitest.js",
    "mocha.js",
    "node-test.js",
    "inventory.js",
    "node.sh",
    "calls/chance.js",
    "calls/copies.js",
    "calls/effects.js",
    "calls/effort.js",
    "calls/examples.js",
    "calls/index.js",
    "calls/kinds.js",
    "calls/leaves.js",
    "calls/nearby.js",
    "calls/observation.js",
    "calls/running.js",
    "calls/state.js",
    "calls/texts.js",
    "calls/trials.js",
];

/// `plan/js.json`: what every Node process needs. `protocol.js` has the same type.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Plan<'a> {
    /// The project's folder, as the tests see it.
    root: &'a Path,
    /// What to load in place of a file, by its absolute path.
    files: BTreeMap<String, Substitute>,
    /// The size of the probe map.
    slots: usize,
    /// The command is the project's own, with nothing added.
    plain: bool,
    /// A mutant is switched on, so loops must be able to break off.
    mutated: bool,
    /// Calls are to be recorded, as `plan/calls.json` says.
    records_calls: bool,
    /// The files whose opening is to be reported.
    watched: &'a [&'a str],
    /// The folders of built code that may be out of date, each with a changed file of its package.
    builds: BTreeMap<String, &'a str>,
    /// The packages that the tests load are to be reported.
    reports_packages: bool,
    /// The project's own folders that are installed as packages.
    linked_packages: Vec<String>,
    /// The dropped variables to report when a test file names one.
    dropped: &'a [String],
    /// The project's own test commands.
    scripts: &'a [String],
    runners: &'a [Available],
}

#[derive(Serialize)]
struct Substitute {
    /// The size that the file has on disk until a test rewrites it.
    size: usize,
    /// Where the text with probes or a mutant lies, from the run's folder.
    text: String,
}

pub fn unpack(folder: &Path) -> Result<()> {
    RUNTIME.unpack(folder)?;
    for (script, program) in [("node.sh", "bin/node"), ("esbuild.sh", "bundlers/esbuild")] {
        let stand_in = folder.join(program);
        fs::create_dir_all(stand_in.with_file_name("")).on("create a folder for", &stand_in)?;
        fs::rename(folder.join(script), &stand_in).on("write", &stand_in)?;
        fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).on("write", &stand_in)?;
    }
    Ok(())
}

pub fn equip(job: &Job, toolchain: &NodeToolchain, launch: &mut Launch) -> Result<()> {
    let seen = job.sandbox.place(&toolchain.runtime, "js");
    launch.mounts.push(Mount::ReadOnly { from: toolchain.runtime.clone(), at: seen.clone() });
    launch.reveal.extend(toolchain.node.path.ancestors().nth(2).map(Path::to_owned));
    // Node also finds packages above the project, and a worktree often links to another's.
    let folders = job.project.checkout.project.ancestors();
    let packages = folders.filter_map(|folder| folder.join("node_modules").canonicalize().ok());
    launch.reveal.extend(packages.filter(|real| real.ends_with("node_modules")));
    launch.reveal.extend(toolchain.launchers.iter().cloned());
    launch.prepend("PATH", &seen.join("bin"));
    let preload = format!("--require {}", json!(seen.join("preload.js")));
    let options =
        launch.variables.get("NODE_OPTIONS").map_or(preload.clone(), |rest| format!("{preload} {rest}"));
    let variables = [
        ("NODE_OPTIONS", options),
        ("VERDIFF_JS", seen.display().to_string()),
        ("VERDIFF_NODE", toolchain.node.path.display().to_string()),
    ];
    launch.variables.extend(variables.map(|(name, value)| (name.to_owned(), value)));
    launch.variables.extend(launchers::variables(job.project));
    if let Some(installed) =
        toolchain.installed.as_ref().filter(|_| toolchain.installation.is_made_for_the_side)
    {
        launch.variables.extend(launchers::kept_in(&installed.folder));
    }
    if job.listed_side().is_some() {
        launch.variables.insert("VERDIFF_LISTING".to_owned(), "1".to_owned());
    } else {
        launch.variables.remove("VERDIFF_LISTING");
    }
    write_plan(job, toolchain, launch)
}

fn write_plan(job: &Job, toolchain: &NodeToolchain, launch: &Launch) -> Result<()> {
    let mut files = BTreeMap::new();
    for (number, (path, (size, text))) in rewritten(job)?.into_iter().enumerate() {
        let name = format!("plan/js-{number}.txt");
        fs::write(launch.folder.join(&name), text).on("write in", &launch.folder)?;
        files.insert(
            paths::resolve(&launch.directory.to_string_lossy(), path),
            Substitute { size, text: name },
        );
    }
    let plan = Plan {
        root: &launch.directory,
        files,
        slots: job.map_size(),
        plain: toolchain.is_plain,
        mutated: job.switched_on.is_some(),
        records_calls: !job.recorded.is_empty(),
        watched: &job.watched,
        builds: match job.purpose {
            RunKind::Candidate => builds::of_changed_packages(job),
            // With no change, the run is there to learn how the project is set up.
            RunKind::Base if job.project.change().files.is_empty() => builds::of_all_packages(job),
            _ => BTreeMap::new(),
        },
        reports_packages: dependencies::may_have_changed(job.project),
        linked_packages: dependencies::linked_folders(job.project),
        dropped: job.dropped_variables(),
        scripts: &toolchain.scripts,
        runners: &toolchain.runners,
    };
    launch.plan("js", &plan)
}

/// For each file that gets probes, a mutant or watched functions: its size on disk, and the text to load in its place.
fn rewritten<'a>(job: &'a Job) -> Result<BTreeMap<&'a str, (usize, String)>> {
    let read = |path: &str| {
        let file = job.copy.join(path);
        if file.is_symlink() {
            return None;
        }
        let bytes = fs::read(&file).ok()?;
        Some((bytes.len(), encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    };
    let mut sites: BTreeMap<&str, Vec<(usize, &Site)>> = BTreeMap::new();
    for (slot, site) in job.probes().filter(|(_, site)| super::is_code(&site.file)) {
        sites.entry(&site.file).or_default().push((slot, site));
    }
    let mut files = BTreeMap::new();
    for (path, sites) in sites {
        // What does not parse gets no probe, and so no witness.
        if let Some((size, text)) = read(path)
            && let Ok(module) = lower(path, &text, Mutants::Skipped)
        {
            files.insert(path, (size, probes::probed(&text, &module, &sites)));
        }
    }
    // A mutant or a made-up input may make a loop endless.
    let mut unguarded = BTreeSet::new();
    for SwitchedMutant { mutant, .. } in
        job.mutants.iter().filter(|switched| super::is_code(&switched.mutant.file))
    {
        let mutated =
            read(&mutant.file).and_then(|(size, text)| Some((size, probes::mutated(&text, mutant)?)));
        let (size, text) = mutated.ok_or_else(|| Error::new(format!("cannot mutate {}", mutant.file)))?;
        files.insert(&mutant.file, (size, text));
        unguarded.insert(&*mutant.file);
    }
    for (path, numbers) in job.recorded_by_file().into_iter().filter(|(path, _)| super::is_code(path)) {
        if let Some((size, text)) = files.remove(path).or_else(|| read(path)) {
            let module = lower(path, &text, Mutants::Skipped);
            let text = module.map_or(text.clone(), |module| watching::watched(&text, &module, &numbers));
            files.insert(path, (size, text));
            unguarded.insert(path);
        }
    }
    for (path, (_, text)) in files.iter_mut().filter(|(path, _)| unguarded.contains(*path)) {
        if let Ok(module) = lower(path, text, Mutants::Skipped) {
            *text = probes::guarded(text, &module);
        }
    }
    Ok(files)
}
