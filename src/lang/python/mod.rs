//! Python: pytest, unittest and Django's runner, on Python 3.9 and later.

mod frontend;
mod instruments;
mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};

use toolchain::Survey;

use super::{Depth, Job, Language};
use crate::exec::sandbox::{Launch, Sandbox};
use crate::model::{Analysis, Convention, Interpreter, Run, paths, text};
use crate::project::Project;

use crate::support::error::Result;

pub struct Python {
    survey: Survey,
    /// Where the embedded runtime is unpacked.
    runtime: PathBuf,
}

/// Samples that tests feed to the code, which may be broken on purpose.
fn is_test_data(path: &str) -> bool {
    let is_data = |folder: &str| {
        let mut words = paths::name(folder).split(['_', '-']);
        words.any(|word| {
            matches!(word, "data" | "testdata" | "fixtures" | "samples" | "cases" | "resources" | "examples")
        })
    };
    paths::folders(path).any(|folder| is_data(folder) && paths::looks_like_test(&format!("{folder}/it")))
}

/// If a test does load such a file, the test fails, so nothing is lost.
fn is_exempt_from_gates(project: &Project, path: &str) -> bool {
    project.settings.inert.covers(path) || is_test_data(path) || path.contains("{{")
}

impl Python {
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
        let (interpreter, runtime) = (toolchain::interpreter(project)?, scratch.join("python"));
        instruments::unpack(&runtime)?;
        let survey =
            toolchain::survey(project, &interpreter, &runtime, sandbox, scratch.join("python-survey"))?;
        Ok(Some(Self { survey, runtime }))
    }
}

impl Language for Python {
    fn owns(&self, path: &str) -> bool {
        path.ends_with(".py")
    }

    fn interpreter(&self) -> Interpreter {
        let (name, path) = ("Python".to_owned(), self.survey.executable.display().to_string());
        Interpreter { language: name, version: self.survey.version(), path }
    }

    fn convention(&self, path: &str) -> Option<Convention> {
        match paths::name(path) {
            "conftest.py" => Some(Convention::TestSupport),
            "__init__.py" if !path.contains("settings") => Some(Convention::PackageMarker),
            _ if path.contains("/__snapshots__/") => Some(Convention::Snapshot),
            _ => (path.contains("settings") && self.owns(path)).then_some(Convention::FrameworkSettings),
        }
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
        toolchain::default_command(project, &self.survey)
    }

    fn analyse(&self, project: &Project, depth: Depth, analysis: &mut Analysis) -> Result<()> {
        frontend::analyse::analyse(project, &self.survey, depth, analysis);
        Ok(())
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
