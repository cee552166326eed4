//! Puts the embedded runtime, and what it is to do, within reach of every Python process of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::toolchain::Survey;
use crate::exec::sandbox::{Launch, Mount};
use crate::exec::toolchain::Job;
use crate::model::{RunKind, Side, Span, paths};
use crate::project::settings::Measure;
use crate::support::error::{Context, Result};

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("runtime/", $name)))),*] };
}

#[rustfmt::skip]
pub const RUNTIME: [(&str, &str); 16] = embedded![
    "sitecustomize.py", "survey.py", "_verdiff/__init__.py", "_verdiff/inventory.py", "_verdiff/lines.py",
    "_verdiff/loader.py", "_verdiff/mutants.py", "_verdiff/pytest_adapter.py", "_verdiff/pytest_selection.py",
    "_verdiff/record.py", "_verdiff/rewrite.py", "_verdiff/session.py", "_verdiff/strays.py",
    "_verdiff/unittest_adapter.py", "_verdiff/values.py", "_verdiff/watch.py"
];

pub fn unpack(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("_verdiff")).on("create", folder)?;
    RUNTIME.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text).on("write in", folder))
}

pub fn equip(job: &Job, survey: &Survey, runtime: &Path, launch: &mut Launch) -> Result<()> {
    let seen = job.sandbox.place(runtime, "python");
    launch.mounts.push(Mount::ReadOnly { from: runtime.to_owned(), at: seen.clone() });
    launch.reveal.extend(survey.prefixes.iter().chain(&survey.import_path).cloned());
    // An environment's interpreter is a link, often to another, and each must still lead somewhere.
    let next = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    launch.reveal.extend(std::iter::successors(Some(survey.executable.clone()), next).take(MOST_LINKS));
    let bin = survey.executable.with_file_name("").components().collect::<PathBuf>();
    if !launch.variables.get("PATH").is_some_and(|path| std::env::split_paths(path).any(|it| it == bin)) {
        launch.prepend("PATH", &bin);
    }
    launch.prepend("PYTHONPATH", &seen);
    // Both sides must order their sets alike, and uv must use the environment as it is.
    let mut defaults = vec![("PYTHONHASHSEED", "1".to_owned()), ("UV_NO_SYNC", "1".to_owned())];
    let is_virtual = survey.prefixes[0] != survey.prefixes[1];
    let environment = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"]
        .map(|name| (name, survey.prefixes[0].display().to_string()));
    defaults.extend(environment.into_iter().filter(|_| is_virtual));
    for (name, value) in defaults {
        launch.variables.entry(name.to_owned()).or_insert(value);
    }
    if job.sandbox.is_confined() {
        start_from_site_packages(survey, &seen, launch)?;
    } else {
        start_from_path(&bin, &seen, launch)?;
    }
    let measured = write_plan(job, launch)?;
    let changed =
        job.project.change().files.iter().flat_map(|file| file.versions()).map(|it| it.path.as_str());
    drop_bytecode(job.copy, changed.chain(measured).filter(|path| path.ends_with(".py")).collect());
    Ok(())
}

/// A command may replace PYTHONPATH, so the suite's view of `site-packages` also has a start-up file.
fn start_from_site_packages(survey: &Survey, runtime: &Path, launch: &mut Launch) -> Result<()> {
    let Some(site) = survey.site_packages.first().and_then(|site| site.canonicalize().ok()) else {
        return Ok(());
    };
    let entries: BTreeSet<PathBuf> =
        fs::read_dir(&site).on("read", &site)?.flatten().map(|it| it.path()).collect();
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

/// Returns the files that get probes or mutants.
fn write_plan<'a>(job: &'a Job, launch: &Launch) -> Result<Vec<&'a str>> {
    let mut files: BTreeMap<&str, (Vec<Value>, Vec<Value>)> = BTreeMap::new();
    for (slot, site) in (1..).zip(job.sites).filter(|(_, site)| site.file.ends_with(".py")) {
        let Span { line, column, end_line, end_column } = site.span;
        files
            .entry(&site.file)
            .or_default()
            .0
            .push(json!([slot, site.probe, line, column, end_line, end_column]));
    }
    for (slot, mutant) in job.mutants.iter().filter(|(_, mutant)| mutant.file.ends_with(".py")) {
        let Span { line, column, end_line, end_column } = mutant.span;
        let text = (!mutant.is_last_resort()).then(|| mutant.replacement());
        let is_statement = matches!(mutant.mutation, crate::model::Mutation::Statement(_));
        let row = json!([slot, is_statement, text, line, column, end_line, end_column]);
        files.entry(&mutant.file).or_default().1.push(row);
    }
    let (root, mut numbers) = (launch.directory.display().to_string(), BTreeMap::new());
    for (number, (file, (probes, mutants))) in files.iter().enumerate() {
        launch.plan(&format!("python-{number}"), &json!({ "probes": probes, "mutants": mutants }))?;
        numbers.insert(format!("{root}/{file}"), number);
    }
    let (project, checkout) = (job.project, &job.project.checkout);
    let is_measuring = matches!(job.purpose, RunKind::Candidate | RunKind::Base);
    let redirect = (!job.sandbox.is_confined()).then(|| (&checkout.top, launch.folder.join("tree")));
    let plan = json!({
        "root": root,
        "files": numbers,
        "slots": job.slots(),
        "firstSwitch": job.sites.len() + 1,
        "switchedOn": job.switched_on,
        "coverage": project.settings.measure == Measure::Auto && is_measuring,
        "watched": job.watched,
        "modules": if job.purpose == RunKind::Candidate { changed_modules(job) } else { BTreeMap::new() },
        "dropped": if is_measuring { &job.sandbox.environment.dropped[..] } else { &[] },
        "redirect": redirect,
    });
    launch.plan("python", &plan)?;
    if matches!(job.purpose, RunKind::Inventory | RunKind::BaseInventory) {
        let side = if job.purpose == RunKind::Inventory { Side::Candidate } else { Side::Base };
        let own =
            project.under("").filter(|(_, file)| file.is_on(side) && !file.is_ignored).map(|(path, _)| path);
        let named = own.filter(|path| {
            paths::name(path).starts_with("test") && path.ends_with(".py") && !super::is_test_data(path)
        });
        launch.plan("python-discoverable", &Vec::from_iter(named))?;
    }
    Ok(files.into_keys().collect())
}

/// For each changed module's name: its file, its path below its import root, and its size on the base.
fn changed_modules(job: &Job) -> BTreeMap<String, Value> {
    let mut modules = BTreeMap::new();
    for file in job.project.change().files.iter().filter(|file| file.path().ends_with(".py")) {
        let Some(path) = file.new.as_ref().map(|new| &new.path) else { continue };
        let is_package = |folder: &&str| job.project.has(Side::Candidate, &format!("{folder}/__init__.py"));
        let top = paths::folders(path).take_while(is_package).last().unwrap_or(path);
        let tail = path[paths::parent(top).len()..].trim_start_matches('/');
        let old_size = file.old.as_ref().map(|old| old.contents.len());
        modules
            .insert(super::frontend::index::stem_of(tail).replace('/', "."), json!([path, tail, old_size]));
    }
    modules
}

/// Stale bytecode would run instead of the changed or probed source.
fn drop_bytecode(copy: &Path, files: BTreeSet<&str>) {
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
            if files.contains(&*paths::join(folder, &format!("{stem}.py"))) {
                fs::remove_file(compiled.path()).ok();
            }
        }
        fs::remove_dir(cache).ok();
    }
}
