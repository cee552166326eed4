//! Runs `--install` for one side, and keeps the environment that it makes in the cache.

mod manifests;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::exec::sandbox::{Launch, Mount, Sandbox};
use crate::exec::tree::{self, Packages, scratch};
use crate::model::{Exit, PerSide, Side, text};
use crate::project::Project;
use crate::support::copy;
use crate::support::error::{Context, Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(1800);
/// Environments are large, so only those that were used last are kept.
const MOST_KEPT: usize = 8;
/// The ending of the file beside an environment that its users lock. Only such environments are ever deleted.
const LOCK: &str = "verdiff-lock";
/// This file is written last.
const COMPLETE: &str = "complete";
/// Holds what the command added to the project's own folder, such as a generated version file.
const ADDED: &str = "added";
/// The same, for what takes the place of the checkout's own files.
const RECORDS: &str = "records";
/// Holds the `node_modules` folders that the command made, by their paths from the repository's top.
const PACKAGES: &str = "packages";
const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// What a language's installers need.
pub trait Recipe {
    /// Whether a file says what is to be installed.
    fn is_manifest(&self, path: &str) -> bool;

    /// The files and folders that such a file includes, by their paths from its folder.
    fn includes<'a>(&self, text: &'a str) -> Vec<&'a str>;

    /// Whether an installer keeps its results in this file of the project, so that the checkout's is of no use.
    fn is_record(&self, _path: &Path) -> bool {
        false
    }

    /// What else decides the result, such as the interpreter.
    fn fingerprint(&self) -> String;

    /// The starts of the names of the user's variables that configure its installers.
    fn variables(&self) -> &[&str];

    /// The files that do so, from the home folder.
    fn settings_files(&self) -> &[&str];

    /// Makes the launch install into `folder`, which is empty.
    fn prepare(&self, folder: &Path, launch: &mut Launch) -> Result<()>;
}

/// One side's dependencies. No other verdiff deletes them while this lives.
pub struct Installed {
    pub folder: PathBuf,
    /// `None` if the command made none, so that the checkout's serve.
    pub packages: Option<Packages>,
    _lock: File,
}

impl Installed {
    /// Shows the environment to a run, whose copy of the project is `copy`.
    pub fn equip(&self, copy: &Path, launch: &mut Launch) -> Result<()> {
        launch.reveal.push(self.folder.clone());
        let added = self.folder.join(ADDED);
        // A file of the tree wins: the environment may have been made for another commit.
        for file in files_in(&added).iter().filter(|file| is_free(copy, file)) {
            copy::files(&added.join(file), &copy.join(file))?;
        }
        for file in files_in(&self.records()).iter().filter(|file| tree::stays_inside(copy, file)) {
            copy::files(&self.records().join(file), &copy.join(file))?;
        }
        Ok(())
    }

    /// Where the files lie that [`Recipe::is_record`] names, by their paths from the project's folder.
    pub fn records(&self) -> PathBuf {
        self.folder.join(RECORDS)
    }
}

fn is_free(copy: &Path, file: &Path) -> bool {
    !copy.join(file).exists() && tree::stays_inside(copy, file)
}

type Recipes<'a> = [&'a dyn Recipe];

pub struct Installer<'a> {
    project: &'a Project,
    sandbox: &'a Sandbox,
    command: &'a str,
    store: PathBuf,
    /// One command may install for several languages.
    common_recipes: Vec<&'a dyn Recipe>,
    made: OnceCell<PerSide<Arc<Installed>>>,
}

impl<'a> Installer<'a> {
    /// `None` without `--install`. With no cache, environments last as long as the scratch folder.
    pub fn new(
        project: &'a Project,
        sandbox: &'a Sandbox,
        cache: Option<&Path>,
        scratch: &Path,
        common_recipes: Vec<&'a dyn Recipe>,
    ) -> Result<Option<Self>> {
        let Some(command) = &sandbox.access.install else { return Ok(None) };
        if command.trim().is_empty() {
            return Err(Error::new("--install is empty")
                .cure("Give a command, such as `pip install -r requirements.txt`."));
        }
        if !sandbox.is_confined() {
            return Err(Error::new(
                "--install needs bubblewrap, which shows each tree at the project's own path",
            )
            .cure("Leave out --isolation copy, or install the dependencies yourself."));
        }
        let store = cache.unwrap_or(scratch).join("environments");
        let store = fs::create_dir_all(&store).and_then(|()| store.canonicalize()).on("create", &store)?;
        Ok(Some(Self { project, sandbox, command, store, common_recipes, made: OnceCell::new() }))
    }

    /// Each side's environment. They share one unless their manifests differ. Only the first call installs.
    pub fn install(&self, own_recipe: Option<&dyn Recipe>) -> Result<&PerSide<Arc<Installed>>> {
        if let Some(made) = self.made.get() {
            return Ok(made);
        }
        let recipes = Vec::from_iter(own_recipe.into_iter().chain(self.common_recipes.iter().copied()));
        let base = Arc::new(self.install_side(Side::Base, &recipes)?);
        let candidate = if self.key(Side::Base, &recipes) == self.key(Side::Candidate, &recipes) {
            base.clone()
        } else {
            Arc::new(self.install_side(Side::Candidate, &recipes)?)
        };
        Ok(self.made.get_or_init(|| PerSide { base, candidate }))
    }

    fn install_side(&self, side: Side, recipes: &Recipes) -> Result<Installed> {
        let folder = self.store.join(self.key(side, recipes));
        let path = folder.with_extension(LOCK);
        let lock = File::options().create(true).append(true).open(&path).on("create", &path)?;
        lock.lock_shared().and_then(|()| lock.set_modified(SystemTime::now())).on("lock", &path)?;
        if !folder.join(COMPLETE).exists() {
            // Another verdiff may be making the same environment.
            let turn = File::open(&self.store).on("open", &self.store)?;
            turn.lock().on("lock", &self.store)?;
            if !folder.join(COMPLETE).exists() {
                // It lies beside the environment, so that packages can be moved there and need no copying.
                let run = self.store.join("under-way");
                scratch::remove(&run);
                let built = self.build(side, recipes, &folder, &run);
                scratch::remove(&run);
                built.inspect_err(|_| scratch::remove(&folder))?;
                self.evict();
            }
        }
        let packages = Some(Packages::under(folder.join(PACKAGES))).filter(|made| !made.folders.is_empty());
        Ok(Installed { folder, packages, _lock: lock })
    }

    fn key(&self, side: Side, recipes: &Recipes) -> String {
        let settings =
            recipes.iter().map(|recipe| format!("{:?}", (configuration(*recipe), recipe.fingerprint())));
        let manifests =
            recipes.iter().flat_map(|recipe| manifests::digests(self.project, side, self.command, *recipe));
        let place = format!("{:?}", (self.command, &self.project.checkout.project));
        format!("{:.24}", text::digest(manifests.chain(settings).chain([place])))
    }

    fn build(&self, side: Side, recipes: &Recipes, folder: &Path, run: &Path) -> Result<()> {
        let name = if side == Side::Base { "the base" } else { "the change" };
        self.sandbox.control.say(&format!("installing the dependencies of {name}"));
        scratch::remove(folder);
        fs::create_dir_all(folder).on("create", folder)?;
        let mut launch = self.sandbox.launch(run.to_owned(), self.command.to_owned(), TIME_LIMIT)?;
        let (checkout, change) = (&self.project.checkout, self.project.change());
        let top = run.join("tree");
        let versions = Vec::from_iter(change.files.iter().filter_map(|file| file.on(side).cloned()));
        launch.mounts.extend(tree::make(
            checkout,
            change,
            &versions,
            &Packages::default(),
            &top,
            self.sandbox,
        )?);
        tree::siblings::write(checkout, change, side, &top)?;
        launch.mounts.push(Mount::Writable { from: folder.to_owned(), at: folder.to_owned() });
        launch.directory.clone_from(&checkout.project);
        launch.has_network = true;
        for recipe in recipes {
            configure(*recipe, &mut launch);
            recipe.prepare(folder, &mut launch)?;
        }

        let copy = top.join(&checkout.prefix);
        let before = files_in(&copy);
        let finished = self.sandbox.run(&launch)?;
        if finished.exit != Exit::Success {
            return Err(Error::new(format!("--install fails for {name}:\n{}", finished.output.trim_end())).cure(
                "It runs in the sandbox, with the network and an empty home folder. Give it what it lacks with \
                 --pass-env or --bind.",
            ));
        }
        // The command could write here, so what it left under verdiff's own names is cleared first.
        for name in [ADDED, RECORDS, PACKAGES, COMPLETE] {
            fs::remove_file(folder.join(name)).ok();
            scratch::remove(&folder.join(name));
        }
        Packages::under(top).move_to(&folder.join(PACKAGES))?;
        for file in files_in(&copy) {
            if recipes.iter().any(|recipe| recipe.is_record(&file)) {
                copy::files(&copy.join(&file), &folder.join(RECORDS).join(&file))?;
            } else if !before.contains(&file) {
                copy::files(&copy.join(&file), &folder.join(ADDED).join(&file))?;
            }
        }
        fs::write(folder.join(COMPLETE), "").on("write in", folder)
    }

    fn evict(&self) {
        let entries = fs::read_dir(&self.store).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut locks =
            Vec::from_iter(entries.filter(|path| path.extension().is_some_and(|ending| ending == LOCK)));
        locks.sort_by_key(|path| std::cmp::Reverse(path.metadata().and_then(|file| file.modified()).ok()));
        for path in locks.iter().skip(MOST_KEPT) {
            if let Ok(lock) = File::open(path)
                && lock.try_lock().is_ok()
            {
                scratch::remove(&path.with_extension(""));
                fs::remove_file(path).ok();
            }
        }
    }
}

/// The regular files under a folder, by their paths from it. Git's own and caches of bytecode are left out.
fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.file_name() != ".git" && entry.file_name() != "__pycache__";
    let entries = WalkDir::new(folder).follow_root_links(false).into_iter().filter_entry(is_wanted).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_owned())).collect()
}

/// The user's variables that say where packages come from.
fn configuration(recipe: &dyn Recipe) -> BTreeSet<(String, String)> {
    let is_wanted = |name: &str| {
        PROXIES.contains(&&*name.to_uppercase())
            || recipe.variables().iter().any(|start| name.starts_with(start))
    };
    let all =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    // The sandbox has an empty cache of its own.
    all.filter(|(name, _)| is_wanted(name) && !name.to_uppercase().contains("CACHE")).collect()
}

/// Lets the installers use the user's package index.
fn configure(recipe: &dyn Recipe, launch: &mut Launch) {
    for (name, value) in configuration(recipe) {
        launch.reveal.push(PathBuf::from(&value));
        launch.variables.insert(name, value);
    }
    if let Some(home) = std::env::home_dir() {
        launch.reveal.extend(recipe.settings_files().iter().map(|file| home.join(file)));
    }
}
