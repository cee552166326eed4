//! Finds the project's interpreter and test command, and asks the interpreter about itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::frontend::source::{Source, statements};
use super::frontend::symbols::imports_of;
use super::frontend::{Installation, SyntaxError};
use super::{NAME, instruments};
use crate::exec::sandbox::{Launch, Mount, Sandbox};
use crate::exec::toolchain::{Job, Toolchain};
use crate::model::{Interpreter, Run, Side, paths, text};
use crate::project::Project;
use crate::support::error::{Context, Error, Result};

const OLDEST: [u32; 2] = [3, 9];
const SURVEY_LIMIT: Duration = Duration::from_secs(300);
const RUNNERS: [&str; 4] = ["pytest", "django", "pytest_django", "coverage"];
/// These make environments of their own, which takes the network and a writable disk.
const ENVIRONMENT_MAKERS: [&str; 3] = ["tox", "nox", "hatch"];

pub struct PythonToolchain {
    survey: Survey,
    /// Where the embedded runtime is unpacked.
    runtime: PathBuf,
}

impl PythonToolchain {
    /// `None` if the project has no Python in it.
    pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Option<Self>> {
        let is_python = |path: &str| path.ends_with(".py");
        let is_needed = project.change().files.iter().any(|file| is_python(file.path()))
            || project
                .under("")
                .any(|(path, file)| !file.is_ignored && is_python(path) && paths::looks_like_test(path));
        if !is_needed {
            return Ok(None);
        }
        let (interpreter, runtime) = (interpreter(project)?, scratch.join("python"));
        instruments::unpack(&runtime)?;
        let survey = survey(project, &interpreter, &runtime, sandbox, scratch.join("python-survey"))?;
        Ok(Some(Self { survey, runtime }))
    }

    /// What the frontend needs to know about this interpreter.
    pub fn installation(&self, project: &Project) -> Installation {
        Installation {
            version: self.survey.version(),
            import_path: self.survey.project_import_path(project),
            installed: self.survey.installed.clone(),
            standard: self.survey.standard.clone(),
            syntax_errors: self.survey.syntax_errors.clone(),
        }
    }
}

impl Toolchain for PythonToolchain {
    fn interpreter(&self) -> Interpreter {
        let (name, path) = (NAME.to_owned(), self.survey.executable.display().to_string());
        Interpreter { language: name, version: self.survey.version(), path }
    }

    fn tools(&self) -> [(&'static str, String); 2] {
        let has = |name: &&str| self.survey.installed.contains(*name);
        let runners: Vec<&str> = ["pytest", "django"].into_iter().filter(has).chain(["unittest"]).collect();
        let instruments = match has(&"coverage") {
            true => "probes, and coverage.py for source that an import hook rewrites",
            false => "probes (source that an import hook rewrites also needs coverage.py)",
        };
        [("runners", runners.join(", ")), ("instruments", instruments.to_owned())]
    }

    fn default_command(&self, project: &Project) -> Result<Option<String>> {
        default_command(project, &self.survey)
    }

    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()> {
        instruments::equip(job, &self.survey, &self.runtime, launch)
    }

    fn inventory_command(&self, candidate: &Run, _: &str) -> String {
        let is_used = |runner: &&str| candidate.runners.keys().any(|it| it.starts_with(runner));
        let runners: Vec<&str> = ["pytest", "unittest", "django"].into_iter().filter(is_used).collect();
        format!("{} -m _verdiff.inventory {}", self.survey.program(), runners.join(" "))
    }

    fn fingerprint(&self) -> String {
        let entries = self.survey.site_packages.iter().flat_map(fs::read_dir).flatten().flatten();
        let packages = entries.filter(|it| {
            it.file_name() != "__pycache__" && !it.path().is_dir()
                || it.file_name().to_string_lossy().ends_with("-info")
        });
        let mut packages: Vec<_> = packages
            .map(|it| format!("{:?} {:?}", it.path(), it.metadata().and_then(|it| it.modified()).ok()))
            .collect();
        packages.sort();
        let runtime = instruments::RUNTIME.iter().map(|(_, text)| (*text).to_owned());
        text::digest(packages.into_iter().chain(runtime).chain([format!("{:?}", self.interpreter())]))
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub executable: PathBuf,
    version: [u32; 3],
    /// The environment's, then the installation's.
    pub prefixes: [PathBuf; 2],
    pub import_path: Vec<PathBuf>,
    pub site_packages: Vec<PathBuf>,
    /// Of the runners, and of the modules that the changed files import.
    pub installed: BTreeSet<String>,
    pub standard: BTreeSet<String>,
    pub syntax_errors: BTreeMap<String, SyntaxError>,
}

impl Survey {
    pub fn version(&self) -> String {
        self.version.map(|number| number.to_string()).join(".")
    }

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

/// The one that the command names, else the active environment's, else the project's, else the system's.
pub fn interpreter(project: &Project) -> Result<PathBuf> {
    let checkout = &project.checkout;
    let words = project.settings.test_cmd.as_deref().and_then(shlex::split).unwrap_or_default();
    let program =
        words.iter().find(|word| !word.contains('=') && *word != "env").map_or("", |word| paths::name(word));
    if ENVIRONMENT_MAKERS.contains(&program)
        && !words.iter().any(|word| word.contains("current-env") || word == "--no-venv")
    {
        return Err(Error::new(format!("{program} builds environments as it runs, which the sandbox does not allow"))
            .cure("Activate an environment that has the test dependencies, and give the command that it would run, such as --test-cmd 'python -m pytest'."));
    }
    let named = words.iter().find_map(|word| match paths::name(word) {
        "python" | "python3" if !word.contains('/') => None,
        name if name
            .strip_prefix("python")
            .is_some_and(|it| it.chars().all(|c| c.is_ascii_digit() || c == '.')) =>
        {
            Some(word.clone())
        }
        "pytest" if word.contains("bin/") => Some(format!("{}/python", paths::parent(word))),
        _ => None,
    });
    // The survey sees the home folder, so no file of the project's may stand in for the interpreter.
    let is_installed = |path: &PathBuf| {
        let link =
            path.with_file_name("").canonicalize().ok().zip(path.file_name()).map(|it| it.0.join(it.1));
        let is_foreign = |real: PathBuf| {
            !real
                .strip_prefix(&checkout.top)
                .is_ok_and(|it| checkout.state.contains_key(it.as_os_str().as_bytes()))
        };
        link.is_some_and(is_foreign) && path.canonicalize().is_ok_and(is_foreign)
    };
    let on_path = |name: &str| {
        which::which_in_all(name, std::env::var_os("PATH"), &checkout.project).ok()?.find(is_installed)
    };
    if let Some(path) = named.as_deref().and_then(on_path) {
        return Ok(path);
    }
    let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let own = [&checkout.project, &checkout.top]
        .into_iter()
        .flat_map(|it| [".venv", "venv", "env"].map(|name| it.join(name)));
    let (mut active, mut own) = (Vec::from_iter(variable("VIRTUAL_ENV")), Vec::from_iter(own));
    if program == "uv" {
        std::mem::swap(&mut active, &mut own);
    }
    let environments = active.into_iter().chain(own).chain(variable("CONDA_PREFIX"));
    let mut found = environments.map(|folder| folder.join("bin/python")).filter(is_installed);
    found.next().or_else(|| on_path("python")).or_else(|| on_path("python3")).ok_or_else(|| {
        Error::new("found no Python interpreter: no active environment, no .venv, and none on PATH")
            .cure("Activate the environment that you run the tests in, or make one: python3 -m venv .venv")
    })
}

/// Compiles the changed files with the interpreter, and learns what it has installed.
pub fn survey(
    project: &Project,
    interpreter: &Path,
    runtime: &Path,
    sandbox: &Sandbox,
    folder: PathBuf,
) -> Result<Survey> {
    let mut launch = sandbox.launch(folder.clone(), String::new(), SURVEY_LIMIT)?;
    let (seen, seen_runtime) = (sandbox.place(&folder, "run"), sandbox.place(runtime, "python"));
    let (mut sources, mut modules) = (BTreeMap::new(), BTreeSet::from(RUNNERS.map(str::to_owned)));
    for (number, file) in
        project.change().files.iter().enumerate().filter(|(_, file)| file.path().ends_with(".py"))
    {
        let mut saved = Vec::new();
        for side in [Side::Candidate, Side::Base] {
            let Some(version) = file.on(side).filter(|version| version.mode.is_regular()) else { continue };
            let name = format!("plan/{number}-{side:?}.py");
            fs::write(folder.join(&name), &version.contents).on("write in", &folder)?;
            saved.push((side, seen.join(name)));
            modules.extend(
                version
                    .path
                    .trim_end_matches(".py")
                    .split('/')
                    .filter(|it| !it.contains('.'))
                    .map(str::to_owned),
            );
        }
        let Some(new) =
            file.new.as_ref().filter(|_| saved.first().is_some_and(|(side, _)| *side == Side::Candidate))
        else {
            continue;
        };
        sources.insert(&new.path, (saved[0].1.clone(), saved.get(1).map(|(_, path)| path.clone())));
        if let Ok(source) = Source::parse(&new.path, &new.contents) {
            statements(&source.module.body, &mut |statement| {
                let imports = imports_of(statement).into_iter().filter(|import| import.level == 0);
                modules
                    .extend(imports.filter_map(|import| import.module.split('.').next().map(str::to_owned)));
            });
        }
    }
    launch.plan(
        "survey",
        &json!({ "sources": sources, "modules": modules, "checkout": project.checkout.top }),
    )?;
    let arguments = [
        interpreter,
        "-I".as_ref(),
        "-S".as_ref(),
        &seen_runtime.join("survey.py"),
        &seen.join("plan/survey.json"),
        &seen.join("out/survey.json"),
    ];
    launch.command = shlex::try_join(arguments.iter().filter_map(|it| it.to_str())).on("run", interpreter)?;
    launch.directory.clone_from(&project.checkout.project);
    launch.mounts.push(Mount::Writable { from: runtime.to_owned(), at: seen_runtime });
    // It must see the home folder, to learn what in it the suite will need.
    launch.hides = false;
    launch.variables.extend(std::env::var("HOME").map(|home| ("HOME".to_owned(), home)));
    let finished = sandbox.run(&launch, &mut || Ok(()))?;

    let cure = "Activate an environment with Python 3.9 or later, in which the tests run.";
    let answer = fs::read(folder.join("out/survey.json"))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Survey>(&bytes).ok());
    match answer {
        Some(survey) if survey.version[..2] >= OLDEST[..] => Ok(survey),
        Some(survey) => Err(Error::new(format!(
            "{} is Python {}, which is too old",
            interpreter.display(),
            survey.version()
        ))
        .cure(cure)),
        None => {
            Err(Error::new(format!("{} does not run: {}", interpreter.display(), finished.output.trim()))
                .cure(cure))
        }
    }
}

pub fn default_command(project: &Project, survey: &Survey) -> Result<Option<String>> {
    let has = |path: &str| project.has(Side::Base, path) || project.has(Side::Candidate, path);
    let says =
        |path: &str, words: &str| project.text(Side::Base, path).is_some_and(|text| text.contains(words));
    let own = || {
        project
            .under("")
            .filter(|(path, file)| !file.is_ignored && path.ends_with(".py"))
            .map(|(path, _)| path)
    };
    let is_configured = ["pytest.ini", ".pytest.ini", "pytest.toml"].iter().any(|file| has(file))
        || [("pyproject.toml", "[tool.pytest"), ("setup.cfg", "[tool:pytest]"), ("tox.ini", "[pytest]")]
            .iter()
            .any(|(file, words)| says(file, words))
        || own().any(|path| paths::name(path) == "conftest.py");
    if !is_configured && !own().any(paths::looks_like_test) {
        return Ok(None);
    }
    let (python, is_installed) = (survey.program(), |name: &str| survey.installed.contains(name));
    let missing = |runner: &str| {
        let managers = [
            ("uv.lock", "Run `uv sync`"),
            ("poetry.lock", "Run verdiff as `poetry run verdiff`"),
            ("hatch.toml", "Run verdiff as `hatch run verdiff`"),
        ];
        let first = managers
            .iter()
            .find(|(file, _)| has(file))
            .map_or("Activate the environment that you run the tests in", |it| it.1);
        Error::new(format!(
            "this project's tests need {runner}, which {} does not have",
            survey.executable.display()
        ))
        .cure(format!("{first}, or install it: {python} -m pip install {runner}"))
    };
    let is_django = has("manage.py") && says("manage.py", "django");
    let prefers_pytest = is_configured && (is_installed("pytest_django") || !is_django);
    let mut tests = own().filter(|path| paths::looks_like_test(path));
    Ok(Some(if is_django && !prefers_pytest {
        if !is_installed("django") {
            return Err(missing("django"));
        }
        format!("{python} manage.py test")
    } else if !is_configured && has("runtests.py") && says("runtests.py", "django") {
        format!("{python} runtests.py")
    } else if is_installed("pytest") {
        format!("{python} -m pytest")
    } else if is_configured || tests.any(|path| says(path, "import pytest")) {
        return Err(missing("pytest"));
    } else {
        let loose = ["tests", "test"]
            .into_iter()
            .find(|it| project.under(it).next().is_some() && !has(&format!("{it}/__init__.py")));
        format!(
            "{python} -m unittest discover{}",
            loose.map_or(String::new(), |folder| format!(" -s {folder}"))
        )
    }))
}
