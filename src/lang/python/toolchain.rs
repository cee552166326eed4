//! Python's toolchain: the project's interpreter, with the runtime that goes into its processes.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bytecode::Bytecode;
use super::frontend::Installation;
use super::install::VirtualEnvironment;
use super::instruments::{self, RUNTIME};
use super::survey::{COVERAGE, Subject, Survey};
use super::{NAME, interpreter, runners, sessions};
use crate::exec::environments::{Installed, Installer};
use crate::exec::outside::{self, FileTimes};
use crate::exec::sandbox::{Launch, Sandbox};
use crate::exec::toolchain::{Job, Toolchain};
use crate::model::{Interpreter, PerSide, Run, Side, paths, text};
use crate::project::Project;
use crate::project::settings::Measure;
use crate::support::error::{Error, Result};

pub struct PythonToolchain {
    survey: Survey,
    /// Where the embedded runtime is unpacked.
    runtime: PathBuf,
    /// The folders, other than the project's own and the standard library's, that imports are found in.
    libraries: Vec<PathBuf>,
    checkout: PathBuf,
    /// What `--install` made for this side.
    installed: Option<Arc<Installed>>,
    bytecode: Option<Bytecode>,
}

impl PythonToolchain {
    /// `None` if the project has no Python in it. The sides share a toolchain unless their dependencies differ.
    pub fn find(
        project: &Project,
        sandbox: &Sandbox,
        installer: Option<&Installer>,
        cache: Option<&Path>,
        scratch: &Path,
    ) -> Result<Option<PerSide<Arc<Self>>>> {
        let is_python = |path: &str| path.ends_with(".py");
        let is_needed = project.change().files.iter().any(|file| is_python(file.path()))
            || project
                .under("")
                .any(|(path, file)| !file.is_ignored && is_python(path) && paths::looks_like_test(path));
        if !is_needed {
            return Ok(None);
        }
        let interpreter = interpreter::find(project)?;
        let runtime = scratch.join("python");
        RUNTIME.unpack(&runtime)?;
        let survey = |subject: Subject, name: &str| {
            Survey::take(project, subject, &runtime, sandbox, &scratch.join(format!("python-survey-{name}")))
        };
        let own = survey(Subject::Own(&interpreter), "own")?;
        let Some(installer) = installer else {
            let shared = Arc::new(Self::new(project, own, &runtime, None).keeping_bytecode(cache));
            return Ok(Some(PerSide::from_fn(|_| shared.clone())));
        };

        let installed = installer.install(Some(&VirtualEnvironment(&own)))?;
        let toolchain = |side: Side| -> Result<Arc<Self>> {
            let survey = survey(
                Subject::Installed { folder: &installed[side].folder, from: &own },
                &format!("{side:?}"),
            )?;
            Ok(Arc::new(
                Self::new(project, survey, &runtime, Some(installed[side].clone())).keeping_bytecode(cache),
            ))
        };
        let base = toolchain(Side::Base)?;
        let is_shared = Arc::ptr_eq(&installed.base, &installed.candidate);
        let candidate = if is_shared { base.clone() } else { toolchain(Side::Candidate)? };
        Ok(Some(PerSide { base, candidate }))
    }

    fn new(project: &Project, survey: Survey, runtime: &Path, installed: Option<Arc<Installed>>) -> Self {
        let checkout = project.checkout.top.clone();
        let is_library = |folder: &&PathBuf| {
            survey.site_packages.contains(folder)
                || !(folder.starts_with(&checkout) || folder.starts_with(&survey.base_prefix))
        };
        let libraries = survey.import_path.iter().filter(is_library).cloned().collect();
        Self { survey, runtime: runtime.to_owned(), libraries, checkout, installed, bytecode: None }
    }

    fn keeping_bytecode(self, cache: Option<&Path>) -> Self {
        Self { bytecode: cache.map(|cache| Bytecode::of(cache, &self.installs(FileTimes::Heeded))), ..self }
    }

    /// A digest that changes when a package is installed or removed.
    fn installs(&self, times: FileTimes) -> String {
        let entries = self.survey.site_packages.iter().flat_map(fs::read_dir).flatten().flatten();
        RUNTIME.fingerprint(&self.interpreter(), entries.filter(marks_an_install), times)
    }

    /// What the frontend needs to know about the interpreter and its packages.
    pub fn installation(toolchains: &PerSide<Arc<Self>>, project: &Project) -> Installation {
        let survey = &toolchains.candidate.survey;
        Installation {
            version: survey.version(),
            import_path: survey.project_import_path(project),
            site_packages: survey.site_packages.clone(),
            installed: survey.installed.clone(),
            packages: PerSide::from_fn(|side| toolchains[side].survey.packages.clone()),
            standard: survey.standard.clone(),
            syntax_errors: survey.syntax_errors.clone(),
        }
    }
}

impl Toolchain for PythonToolchain {
    fn interpreter(&self) -> Interpreter {
        let path = self.survey.executable.display().to_string();
        Interpreter { language: NAME.to_owned(), version: self.survey.version(), path }
    }

    fn tools(&self) -> [(&'static str, String); 2] {
        let instruments = if self.survey.installed.contains(COVERAGE) {
            "probes, and coverage.py for source that an import hook rewrites"
        } else {
            "probes (source that an import hook rewrites also needs coverage.py)"
        };
        [("runners", runners::installed(&self.survey).join(", ")), ("instruments", instruments.to_owned())]
    }

    fn spell_out(&self, project: &Project, command: &str) -> Result<Option<String>> {
        Ok(sessions::read(project, command)?.map(|session| session.command()))
    }

    fn default_command(&self, project: &Project) -> Result<Option<String>> {
        runners::default_command(project, &self.survey)
    }

    fn type_check(&self, project: &Project) -> Option<String> {
        let sections = [("mypy.ini", "[mypy"), ("setup.cfg", "[mypy"), ("pyproject.toml", "[tool.mypy")];
        let settings = sections.iter().find_map(|(file, section)| {
            project.text(Side::Base, file).filter(|text| text.contains(section))
        })?;
        let names_its_files =
            settings.lines().any(|line| line.starts_with("files") || line.starts_with("packages"));
        Some(format!("{} -m mypy{}", self.survey.program(), if names_its_files { "" } else { " ." }))
    }

    fn installed(&self) -> Option<&Installed> {
        self.installed.as_deref()
    }

    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()> {
        if job.project.settings.measure == Measure::Coverage && !self.survey.installed.contains(COVERAGE) {
            return Err(Error::new(
                "--measure coverage needs coverage.py, which the tests' environment lacks",
            )
            .cure("Install it there with `pip install coverage`, or leave the option out."));
        }
        if self.installed.is_some() {
            // The user's own environment may be the active one.
            launch.variables.retain(|name, _| !["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"].contains(&&**name));
        }
        let bytecode = self.bytecode.as_ref().map(|bytecode| bytecode.equip(job.sandbox, launch));
        instruments::equip(job, &self.survey, &self.runtime, bytecode, launch)
    }

    fn learn_from(&self, out: &Path, sandbox: &Sandbox) {
        if let Some(bytecode) = &self.bytecode {
            bytecode.complete(out, &self.survey, &self.runtime, sandbox);
        }
    }

    fn inventory_command(&self, candidate: &Run) -> String {
        runners::inventory_command(&self.survey, candidate)
    }

    /// `python -m` exits with 1 for a missing module, and says so only in words.
    fn says_runner_is_missing(&self, last_line: &str) -> bool {
        last_line.contains(": No module named") && !last_line.contains("Error")
    }

    fn fingerprint(&self, times: FileTimes) -> String {
        let edits = self.libraries.iter().map(|folder| outside::stamp(folder, &self.checkout, times));
        text::digest(edits.chain([self.installs(times)]))
    }
}

/// A package's own folder changes whenever bytecode is written in it, so its `dist-info` stands for it.
fn marks_an_install(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.to_string_lossy().ends_with("-info") || (name != "__pycache__" && !entry.path().is_dir())
}
