//! Puts the embedded runtime, and the probed text of each file, within reach of every Node process of a run.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use super::NodeToolchain;
use super::frontend::lower::lower;
use super::frontend::probes;
use crate::exec::sandbox::{Launch, Mount};
use crate::exec::toolchain::Job;
use crate::model::{RunKind, Site};
use crate::support::error::{Context, Error, Result};

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("runtime/", $name)))),*] };
}

#[rustfmt::skip]
pub const RUNTIME: [(&str, &str); 10] = embedded![
    "package.json", "preload.js", "record.js", "swap.js", "session.js", "jest.js", "vitest.js", "node-test.js",
    "inventory.js", "node.sh"
];

pub fn unpack(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("bin")).on("create", folder)?;
    RUNTIME.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text).on("write in", folder))?;
    let stand_in = folder.join("bin/node");
    fs::rename(folder.join("node.sh"), &stand_in).on("write", &stand_in)?;
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).on("write", &stand_in)
}

pub fn equip(job: &Job, toolchain: &NodeToolchain, launch: &mut Launch) -> Result<()> {
    let seen = job.sandbox.place(&toolchain.runtime, "js");
    launch.mounts.push(Mount::ReadOnly { from: toolchain.runtime.clone(), at: seen.clone() });
    launch.reveal.extend(toolchain.node.ancestors().nth(2).map(Path::to_owned));
    // Node also finds packages above the project, and a worktree often links to another's.
    let packages =
        job.project.checkout.project.ancestors().filter_map(|it| it.join("node_modules").canonicalize().ok());
    launch.reveal.extend(packages.filter(|it| it.ends_with("node_modules")));
    launch.prepend("PATH", &seen.join("bin"));
    let preload = format!("--require {}", json!(seen.join("preload.js")));
    let options =
        launch.variables.get("NODE_OPTIONS").map_or(preload.clone(), |rest| format!("{preload} {rest}"));
    let is_listing = matches!(job.purpose, RunKind::Inventory | RunKind::BaseInventory);
    let variables = [
        ("NODE_OPTIONS", options),
        ("VERDIFF_JS", seen.display().to_string()),
        ("VERDIFF_NODE", toolchain.node.display().to_string()),
        ("VERDIFF_LISTING", if is_listing { "1" } else { "" }.to_owned()),
        // There is no network to ask, and the packages are read-only.
        ("npm_config_update_notifier", "false".to_owned()),
        ("npm_config_verify_deps_before_run", "false".to_owned()),
    ];
    launch.variables.extend(variables.map(|(name, value)| (name.to_owned(), value)));

    let mut files = BTreeMap::new();
    for (number, (path, (size, text))) in rewritten(job)?.into_iter().enumerate() {
        let name = format!("plan/js-{number}.txt");
        fs::write(launch.folder.join(&name), text).on("write in", &launch.folder)?;
        files.insert(format!("{}/{path}", launch.directory.display()), json!({ "size": size, "text": name }));
    }
    let is_measuring = matches!(job.purpose, RunKind::Candidate | RunKind::Base);
    let plan = json!({
        "root": launch.directory,
        "files": files,
        "slots": job.slots(),
        "plain": toolchain.is_plain,
        "mutated": job.switched_on.is_some(),
        "watched": job.watched,
        "dropped": if is_measuring { &job.sandbox.environment.dropped[..] } else { &[] },
        "scripts": toolchain.scripts,
        "runners": toolchain.runners,
    });
    launch.plan("js", &plan)
}

/// For each file that gets probes or a mutant: its size on disk, and the text to load in its place.
fn rewritten<'a>(job: &'a Job) -> Result<BTreeMap<&'a str, (usize, String)>> {
    let read = |path: &str| {
        let file = job.copy.join(path);
        let bytes = fs::read(&file).ok().filter(|_| !file.is_symlink())?;
        Some((bytes.len(), encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    };
    let mut sites: BTreeMap<&str, Vec<(usize, &Site)>> = BTreeMap::new();
    for (slot, site) in (1..).zip(job.sites).filter(|(_, site)| super::is_code(&site.file)) {
        sites.entry(&site.file).or_default().push((slot, site));
    }
    let mut files = BTreeMap::new();
    for (path, sites) in sites {
        // What does not parse gets no probe, and so no witness.
        if let Some((size, text)) = read(path)
            && let Ok(module) = lower(path, &text, false)
        {
            files.insert(path, (size, probes::probed(&text, &module, &sites)));
        }
    }
    for (_, mutant) in job.mutants.iter().filter(|(_, mutant)| super::is_code(&mutant.file)) {
        let mutated =
            read(&mutant.file).and_then(|(size, text)| Some((size, probes::mutated(&text, mutant)?)));
        let (size, text) = mutated.ok_or_else(|| Error::new(format!("cannot mutate {}", mutant.file)))?;
        let text =
            lower(&mutant.file, &text, false).map_or(text.clone(), |module| probes::guarded(&text, &module));
        files.insert(&mutant.file, (size, text));
    }
    Ok(files)
}
