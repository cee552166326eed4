//! Asks the interpreter about itself, and has it compile the changed files. `survey.py` answers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dependencies::{self, Packages};
use super::frontend::SyntaxError;
use super::frontend::source::{Source, statements};
use super::frontend::symbols::imports_of;
use super::{install, instruments, runners, templates};
use crate::exec::sandbox::{Mount, Sandbox};
use crate::model::{Side, Version};
use crate::project::Project;
use crate::support::error::{Context, Error, Result};

/// The module that traces source which an import hook rewrites.
pub const COVERAGE: &str = "coverage";
const OLDEST: [u32; 3] = [3, 9, 0];
const TIME_LIMIT: Duration = Duration::from_secs(300);

#[derive(Serialize)]
struct Question<'a> {
    /// The changed files to compile, by their paths on the candidate.
    sources: BTreeMap<&'a str, Copies>,
    /// The top-level modules to look for.
    modules: BTreeSet<String>,
    /// The normalized names of the distributions to look for.
    packages: BTreeSet<String>,
    /// No code may be loaded from this folder.
    checkout: &'a Path,
}

/// Where the survey finds a changed file's text, for each side.
#[derive(Serialize)]
struct Copies {
    candidate: PathBuf,
    base: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub executable: PathBuf,
    version: [u32; 3],
    /// The environment's folder.
    pub prefix: PathBuf,
    /// The installation's folder. It differs from `prefix` in a virtual environment.
    pub base_prefix: PathBuf,
    pub import_path: Vec<PathBuf>,
    pub site_packages: Vec<PathBuf>,
    /// Those of the question's modules that can be imported.
    pub installed: BTreeSet<String>,
    /// Those of the question's distributions that are installed.
    pub packages: Packages,
    /// The modules of the standard library.
    pub standard: BTreeSet<String>,
    pub syntax_errors: BTreeMap<String, SyntaxError>,
}

/// An interpreter to survey.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The user's own, whose packages are trusted.
    Own(&'a Path),
    /// That of an environment which `--install` made in `folder`, from the interpreter that `from` describes.
    Installed { folder: &'a Path, from: &'a Survey },
}

impl Survey {
    pub fn take(
        project: &Project,
        subject: Subject,
        runtime: &Path,
        sandbox: &Sandbox,
        folder: &Path,
    ) -> Result<Self> {
        let interpreter = &match subject {
            Subject::Own(interpreter) => interpreter.to_owned(),
            Subject::Installed { folder, .. } => install::interpreter_in(folder),
        };
        let seen = sandbox.place(folder, "run");
        let seen_runtime = sandbox.place(runtime, "python");
        let arguments = [
            interpreter.as_path(),
            "-I".as_ref(),
            "-S".as_ref(),
            &seen_runtime.join("survey.py"),
            &seen.join("plan/survey.json"),
            &seen.join("out/survey.json"),
        ];
        let words = arguments.iter().filter_map(|argument| argument.to_str());
        let command = shlex::try_join(words).on("run", interpreter)?;
        let mut launch = sandbox.launch(folder.to_owned(), command, TIME_LIMIT)?;
        launch.plan("survey", &question(project, folder, &seen)?)?;
        launch.directory.clone_from(&project.checkout.project);
        match subject {
            // It must see the home folder, to learn what in it the suite will need.
            Subject::Own(_) => {
                launch.mounts.push(Mount::Writable { from: runtime.to_owned(), at: seen_runtime });
                launch.hides = false;
                launch.variables.extend(std::env::var("HOME").map(|home| ("HOME".to_owned(), home)));
            }
            // A package that the change chose can run code as the interpreter starts.
            Subject::Installed { folder, from } => {
                launch.mounts.push(Mount::ReadOnly { from: runtime.to_owned(), at: seen_runtime });
                launch.has_network = false;
                instruments::reveal(from, &mut launch);
                launch.reveal.extend([folder.to_owned(), project.checkout.top.clone()]);
            }
        }
        let finished = sandbox.run(&launch)?;

        let answer = fs::read(folder.join("out/survey.json")).ok();
        let cause = match answer.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok()) {
            Some(survey) if survey.version >= OLDEST => return Ok(survey),
            Some(survey) => format!("is Python {}, which is too old", survey.version()),
            None => format!("does not run: {}", finished.output.trim()),
        };
        Err(Error::new(format!("{} {cause}", interpreter.display()))
            .cure("Activate an environment with Python 3.9 or later, in which the tests run."))
    }

    pub fn version(&self) -> String {
        self.version.map(|number| number.to_string()).join(".")
    }

    /// The project's own folders on the import path.
    pub fn project_import_path(&self, project: &Project) -> Vec<String> {
        let inside = |path: &PathBuf| {
            Some(path.canonicalize().ok()?.strip_prefix(&project.checkout.project).ok()?.to_str()?.to_owned())
        };
        self.import_path.iter().filter_map(inside).filter(|path| !path.contains("site-packages")).collect()
    }

    /// The interpreter's name on the suite's PATH.
    pub fn program(&self) -> String {
        self.executable.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Copies the changed files into `folder`, which the survey sees at `seen`, and says what to find out.
fn question<'a>(project: &'a Project, folder: &Path, seen: &Path) -> Result<Question<'a>> {
    let mut sources = BTreeMap::new();
    let mut modules: BTreeSet<String> =
        runners::modules().chain([COVERAGE]).chain(templates::ENGINES).map(str::to_owned).collect();
    for (number, file) in project.change().files.iter().enumerate() {
        if !file.path().ends_with(".py") {
            continue;
        }
        let regular = |side| file.on(side).filter(|version| version.mode.is_regular());
        let copy = |side: Side, version: &Version| -> Result<PathBuf> {
            let name = format!("plan/{number}-{side:?}.py");
            fs::write(folder.join(&name), &version.contents).on("write in", folder)?;
            Ok(seen.join(name))
        };
        modules.extend(Side::BOTH.into_iter().filter_map(regular).flat_map(possible_names));
        let Some(candidate) = regular(Side::Candidate) else { continue };
        modules.extend(imported_modules(candidate));
        let base = regular(Side::Base).map(|base| copy(Side::Base, base)).transpose()?;
        sources
            .insert(candidate.path.as_str(), Copies { candidate: copy(Side::Candidate, candidate)?, base });
    }
    Ok(Question {
        sources,
        modules,
        packages: dependencies::changed_names(project),
        checkout: &project.checkout.top,
    })
}

/// The top-level modules that the file might belong to, depending on where its import root is.
fn possible_names(version: &Version) -> impl Iterator<Item = String> {
    let parts = version.path.trim_end_matches(".py").split('/');
    parts.filter(|part| !part.contains('.')).map(str::to_owned)
}

/// The top-level modules that the file imports.
fn imported_modules(version: &Version) -> Vec<String> {
    let mut modules = Vec::new();
    if let Ok(source) = Source::parse(&version.path, &version.contents) {
        statements(&source.module.body, &mut |statement| {
            let imports = imports_of(statement).into_iter().filter(|import| import.level == 0);
            modules.extend(imports.filter_map(|import| import.module.split('.').next().map(str::to_owned)));
        });
    }
    modules
}
