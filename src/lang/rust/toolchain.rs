//! Rust's toolchain: the user's cargo, with stand-ins between it and the compiler, rustdoc and the tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::builds::{Build, Builds, Lane};
use super::cargo::{Cargo, is_rust, workspaces};
use super::extension::{self, Extension};
use super::frontend::module::Modules;
use super::instruments::Instruments;
use super::plan::{Plan, slot_table};
use super::runtime::{self, Program};
use super::{NAME, Rust, cargo_home, manifests};
use crate::exec::environments::{Installed, Installer};
use crate::exec::outside::FileTimes;
use crate::exec::sandbox::{Launch, Mount, Sandbox};
use crate::exec::toolchain::{Job, Toolchain, all_of};
use crate::model::{Interpreter, PerSide, Phase, Run, RunKind, Side, hash, paths, text};
use crate::project::Project;
use crate::support::error::{Context, Result};

/// Some runs get only a multiple of the candidate's time, which may have had nothing to build.
const TIME_TO_BUILD: Duration = Duration::from_secs(120);
/// The user's variables that start so decide how the project is built or tested.
#[rustfmt::skip]
const VARIABLES: [&str; 11] = [
    "RUSTFLAGS", "RUSTDOCFLAGS", "RUST_MIN_STACK", "RUST_TEST_THREADS", "RUSTUP_TOOLCHAIN", "CARGO_INCREMENTAL",
    "CARGO_PROFILE_", "CARGO_BUILD_JOBS", "CARGO_BUILD_RUSTFLAGS", "NEXTEST_PROFILE", "PKG_CONFIG_PATH",
];

fn variables() -> BTreeMap<String, String> {
    let all =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    all.filter(|(name, _)| VARIABLES.iter().any(|start| name.starts_with(start))).collect()
}

pub struct RustToolchain {
    cargo: Cargo,
    builds: Builds,
    modules: Arc<Modules>,
    workspaces: BTreeSet<String>,
    extension: Option<Extension>,
    /// The project is a member of a workspace above it, and is judged by its own tests.
    is_a_member: bool,
    has_tests: bool,
    installed: Option<Arc<Installed>>,
    /// What this side's measuring run compiled. An inventory takes the same, and so needs no build.
    measured: Mutex<Option<Arc<Instruments>>>,
}

impl RustToolchain {
    /// With no cache, what is built lasts as long as the scratch folder.
    pub fn find(
        project: &Project,
        cargo: &Cargo,
        installer: Option<&Installer>,
        store: &Path,
    ) -> Result<(Rust, PerSide<Arc<Self>>)> {
        let installed = installer.map(|installer| installer.install(None)).transpose()?;
        let key = text::digest([
            &cargo.description,
            &format!("{:?}", project.checkout.project),
            &runtime::fingerprint(),
        ]);
        let modules = Arc::new(Modules::default());
        let extension = extension::find(project);
        let mut files = project.under("").filter(|(path, file)| path.ends_with(".rs") && !file.is_ignored);
        let holds_tests = |text: String| text.contains("test]") || text.contains("```");
        let has_tests = extension.is_none()
            || files.any(|(path, _)| {
                Side::BOTH.into_iter().any(|side| project.text(side, path).is_some_and(holds_tests))
            });
        let mut workspaces = workspaces(project);
        if workspaces.is_empty() {
            workspaces.insert(
                extension.as_ref().map_or("", |extension| paths::parent(&extension.manifest)).to_owned(),
            );
        }
        let is_above = |path: &str| {
            paths::name(path) == manifests::NAME
                && paths::is_under(&project.checkout.prefix, paths::parent(path))
        };
        let is_a_member = project.has_outside(is_above)
            && manifests::read(project, Side::Candidate, "").is_some_and(|own| !own.is_a_workspace());
        let toolchains = PerSide::from_fn(|side| {
            Arc::new(Self {
                cargo: cargo.clone(),
                builds: Builds::of(store, &key),
                modules: modules.clone(),
                workspaces: workspaces.clone(),
                extension: extension.clone(),
                is_a_member,
                has_tests,
                installed: installed.map(|installed| installed[side].clone()),
                measured: Mutex::default(),
            })
        });
        Ok((Rust::new(project, modules), toolchains))
    }

    fn command(&self, options: &str) -> String {
        let command = |folder: &String| match shlex::try_quote(&paths::join(folder, manifests::NAME)) {
            Ok(manifest) if !folder.is_empty() => {
                format!("cargo test --workspace --manifest-path {manifest}{options}")
            }
            _ if self.is_a_member => format!("cargo test{options}"),
            _ => format!("cargo test --workspace{options}"),
        };
        all_of(&Vec::from_iter(self.workspaces.iter().map(command)))
    }

    /// What the run compiles, and the lane in which it does.
    fn instruments(&self, job: &Job) -> (Lane, Arc<Instruments>) {
        let mut measured = self.measured.lock().expect("no thread panics with the lock");
        let own_lane = if job.side == Side::Base { Lane::Base } else { Lane::Candidate };
        if let Some(measured) = measured.as_ref().filter(|_| job.listed_side().is_some()) {
            return (own_lane, measured.clone());
        }
        let instruments = Arc::new(Instruments::of(job, &self.modules));
        let lane = match instruments.mutants.is_empty() {
            false => Lane::Mutants,
            true if job.sites.is_empty() => Lane::Plain,
            true => own_lane,
        };
        if lane == own_lane {
            *measured = Some(instruments.clone());
        }
        (lane, instruments)
    }

    /// Puts the stand-ins on PATH. They are this very program, under other names. Returns their folder.
    fn show_stand_ins(&self, sandbox: &Sandbox, launch: &mut Launch) -> Result<PathBuf> {
        let own = std::env::current_exe().on("find", Path::new("verdiff's own program"))?;
        let (folder, seen_program) = (self.builds.folder.join("bin"), sandbox.place(&own, "program"));
        fs::create_dir_all(&folder).on("create", &folder)?;
        let lanes = [Lane::Base, Lane::Candidate, Lane::Plain, Lane::Mutants].map(|lane| format!("{lane:?}"));
        for link in Program::ALL
            .map(|program| program.name().to_owned())
            .iter()
            .chain(&lanes)
            .map(|name| folder.join(name))
        {
            fs::remove_file(&link).ok();
            symlink(&seen_program, &link).on("link", &link)?;
        }
        let seen = sandbox.place(&folder, "rust");
        launch.mounts.extend([
            Mount::ReadOnly { from: own, at: seen_program },
            Mount::ReadOnly { from: folder, at: seen.clone() },
        ]);
        launch.prepend("PATH", &seen);
        Ok(seen)
    }

    /// Makes the kept folder cargo's `target`. Tests may look for programs in a folder of that name, so it is linked.
    fn show_target(&self, job: &Job, launch: &mut Launch) -> PathBuf {
        let seen = job.sandbox.place(&self.builds.target(), "target");
        launch.mounts.push(Mount::Writable { from: self.builds.target(), at: seen.clone() });
        for folder in &self.workspaces {
            let (link, users) = (
                job.copy.join(folder).join("target"),
                job.project.checkout.project.join(folder).join("target"),
            );
            if crate::exec::tree::stays_inside(job.copy, Path::new(folder)) {
                launch.mounts.retain(|mount| !matches!(mount, Mount::ReadOnly { at, .. } if *at == users));
                fs::remove_file(&link).or_else(|_| fs::remove_dir(&link)).ok();
                symlink(&seen, &link).ok();
            }
        }
        seen
    }

    fn plan(
        &self,
        job: &Job,
        launch: &Launch,
        instruments: &Instruments,
        target: PathBuf,
        lane: PathBuf,
    ) -> Plan {
        let Project { checkout, settings, .. } = job.project;
        let sources = job
            .project
            .all_files()
            .filter(|(path, _)| path.ends_with(".rs"))
            .map(|(path, _)| checkout.path_from_top(path));
        let folders = sources.flat_map(|path| Vec::from_iter(paths::folders(&path).map(str::to_owned)));
        let builds_it =
            |command: &String| text::words(command).any(|word| word == "cargo" || word == "maturin");
        let rust_dependencies =
            job.analysis.dependencies.iter().filter(|dependency| is_rust(&dependency.file));
        Plan {
            root: launch.directory.clone(),
            top: launch
                .directory
                .ancestors()
                .nth(checkout.prefix.matches('/').count())
                .unwrap_or(&launch.directory)
                .to_owned(),
            cargo: self.cargo.path.clone(),
            version: self.cargo.version.clone(),
            host: self.cargo.host.clone(),
            target,
            lane,
            slots: job.map_size(),
            files: (0..)
                .zip(instruments.files.keys())
                .map(|(number, file)| (file.clone(), format!("rust-{number}")))
                .collect(),
            folders: folders.chain([String::new()]).collect(),
            packages: rust_dependencies
                .filter_map(|each| Some((each.name.clone(), each.installed.clone()?)))
                .collect(),
            is_own_command: settings.test_cmd.is_none() || job.listed_side().is_some(),
            is_one_package: manifests::all(job.project, job.side).len() == 1,
            has_a_set_up: settings.setup.is_some(),
            is_idle: job.purpose == RunKind::Compare && job.recorded.is_empty(),
            mutants: instruments.mutants.clone(),
            extension: self.extension.clone().filter(|_| !settings.setup.as_ref().is_some_and(builds_it)),
            has_no_tests: !self.has_tests,
            old_builds: if self.extension.is_none() && job.purpose == RunKind::Candidate {
                old_builds(job)
            } else {
                Vec::new()
            },
        }
    }
}

/// The libraries in the checkout that an earlier build may have made from changed Rust, for another language's tests.
fn old_builds(job: &Job) -> Vec<(String, String)> {
    let project = job.project;
    let is_loaded =
        manifests::all(project, Side::Candidate).iter().any(manifests::Manifest::is_loaded_dynamically);
    let changed = project.change().files.iter().map(|file| file.path()).find(|path| path.ends_with(".rs"));
    let Some(changed) = changed.filter(|_| is_loaded && project.settings.setup.is_none()) else {
        return Vec::new();
    };
    let built = project
        .under("")
        .filter(|(path, file)| file.is_ignored && (path.ends_with(".so") || path.ends_with(".node")));
    built.map(|(path, _)| (path.to_owned(), changed.to_owned())).collect()
}

/// Whether what the build itself reads or runs is evidence, so that a build which cargo skips would lose it.
fn is_watched(job: &Job) -> bool {
    let project = job.project;
    let is_used_by_the_build = |path: &str| {
        let package = manifests::folders_above(project, path)
            .next()
            .and_then(|folder| manifests::read(project, job.side, folder));
        !path.ends_with(".rs")
            || paths::name(path) == "build.rs"
            || package.is_some_and(|package| package.is_a_procedural_macro())
    };
    let is_measured_by_opening = job.purpose == RunKind::Candidate;
    project.settings.setup.is_some()
        || is_measured_by_opening
            && project.change().files_and_siblings().any(|file| is_used_by_the_build(file.path()))
}

impl Toolchain for RustToolchain {
    fn interpreter(&self) -> Interpreter {
        Interpreter {
            language: NAME.to_owned(),
            version: self.cargo.version.clone(),
            path: self.cargo.path.display().to_string(),
        }
    }

    fn tools(&self) -> [(&'static str, String); 2] {
        let runners =
            if which::which("cargo-nextest").is_ok() { "cargo test, nextest" } else { "cargo test" };
        [("runners", runners.to_owned()), ("instruments", "probes".to_owned())]
    }

    fn default_command(&self, _project: &Project) -> Result<Option<String>> {
        Ok(self.has_tests.then(|| self.command("")))
    }

    fn type_check(&self, _project: &Project) -> Option<String> {
        None
    }

    fn installed(&self) -> Option<&Installed> {
        self.installed.as_deref()
    }

    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()> {
        let (lane, instruments) = self.instruments(job);
        launch.locks.push(self.builds.take_turn(&job.sandbox.control)?);
        cargo_home::show_toolchains(launch);
        cargo_home::equip(
            self.installed.as_ref().map(|installed| &*installed.folder),
            &self.builds.folder,
            job.sandbox,
            launch,
        )?;
        let (stand_ins, target) = (self.show_stand_ins(job.sandbox, launch)?, self.show_target(job, launch));
        let plan = self.plan(job, launch, &instruments, target, stand_ins.join(format!("{lane:?}")));
        launch.variables.extend(variables());
        launch.variables.extend(runtime::variables(&plan, &stand_ins));
        if let Some(extension) = &plan.extension {
            launch.prepend(
                "PYTHONPATH",
                &runtime::import_root(extension, &plan.root, &job.sandbox.place(&launch.folder, "run")),
            );
            launch.add_step(Phase::Build, Program::Extension.name().to_owned());
        }
        if matches!(job.purpose, RunKind::Reverse | RunKind::Revert)
            || job.purpose == RunKind::Mutants && lane == Lane::Plain
        {
            launch.limit += TIME_TO_BUILD;
        }

        for (file, name) in &plan.files {
            launch.plan(name, &instruments.files[file])?;
        }
        let table = launch.folder.join("plan/rust-slots");
        let is_probed = !job.sites.is_empty();
        fs::write(
            &table,
            slot_table(if is_probed { &instruments.slots } else { const { &BTreeMap::new() } }),
        )
        .on("write", &table)?;
        launch.plan(
            "rust-compiled",
            if is_probed { &instruments.compiled } else { const { &BTreeMap::new() } },
        )?;
        launch.plan("rust", &plan)?;
        if plan.is_idle {
            return Ok(());
        }
        let from_top = |file: &String| PathBuf::from(job.project.checkout.path_from_top(file));
        let substitutes =
            instruments.files.iter().map(|(file, plan)| (from_top(file), hash(&plan.rewritten.text)));
        let top = launch.folder.join("tree");
        self.builds.stamp(&Build {
            lane,
            top: &top,
            seen: &plan.top,
            substitutes: substitutes.collect(),
            is_watched: is_watched(job),
        })
    }

    fn inventory_command(&self, _candidate: &Run) -> String {
        self.command(&format!(" ${}", runtime::BUILD_OPTIONS))
    }

    fn fingerprint(&self, _times: FileTimes) -> String {
        text::digest([self.cargo.description.clone(), runtime::fingerprint(), format!("{:?}", variables())])
    }
}
