//! The test runners of Python: how each is detected and started. Their adapters are in `runtime/_verdiff`.

use super::survey::Survey;
use super::workspace;
use crate::exec::toolchain::all_of;
use crate::model::{Run, Side, paths};
use crate::project::Project;
use crate::support::error::{Error, Result};

struct Runner {
    /// The name in its adapter's `begin` event. The inventory is given the names of the runners that ran.
    name: &'static str,
    /// The module to install for it, unless it comes with Python.
    module: Option<&'static str>,
    /// Whether the project's tests are meant for it.
    is_meant: fn(&Suite) -> bool,
    /// The interpreter's arguments that start it, or the error that it is not installed.
    arguments: fn(&Suite) -> Result<String>,
}

/// The first that the tests are meant for runs them.
const RUNNERS: [Runner; 3] = [
    Runner {
        name: "pytest",
        module: Some("pytest"),
        is_meant: |suite| suite.can_use_pytest() && suite.django_script().is_none(),
        arguments: |suite| suite.require("pytest").map(|()| "-m pytest".to_owned()),
    },
    Runner {
        name: "django",
        module: Some("django"),
        is_meant: |suite| suite.django_script().is_some(),
        arguments: django_arguments,
    },
    Runner { name: "unittest", module: None, is_meant: |_| true, arguments: unittest_arguments },
];

/// With this plugin, pytest can run a Django project's tests.
const PYTEST_DJANGO: &str = "pytest_django";
const PYTEST_SETTINGS_FILES: [&str; 3] = ["pytest.ini", ".pytest.ini", "pytest.toml"];
/// Files that other tools share, with the start of pytest's section in each.
const PYTEST_SECTIONS: [(&str, &str); 3] =
    [("pyproject.toml", "[tool.pytest"), ("setup.cfg", "[tool:pytest]"), ("tox.ini", "[pytest]")];
/// Files that show what manages the project's environment, with the way to get that environment.
const MANAGERS: [(&str, &str); 3] = [
    ("uv.lock", "Run `uv sync`"),
    ("poetry.lock", "Run verdiff as `poetry run verdiff`"),
    ("hatch.toml", "Run verdiff as `hatch run verdiff`"),
];

/// The modules that the survey must look for.
pub fn modules() -> impl Iterator<Item = &'static str> {
    RUNNERS.iter().filter_map(|runner| runner.module).chain([PYTEST_DJANGO])
}

/// The names of the runners that the interpreter has.
pub fn installed(survey: &Survey) -> Vec<&'static str> {
    let is_installed =
        |runner: &&Runner| runner.module.is_none_or(|module| survey.installed.contains(module));
    RUNNERS.iter().filter(is_installed).map(|runner| runner.name).collect()
}

/// The command that runs the project's tests, or `None` if it has none.
pub fn default_command(project: &Project, survey: &Survey) -> Result<Option<String>> {
    let suite = Suite { project, survey };
    if !suite.configures_pytest() && !suite.own_files().any(paths::looks_like_test) {
        return Ok(None);
    }
    let Some(runner) = RUNNERS.iter().find(|runner| (runner.is_meant)(&suite)) else { return Ok(None) };
    let command = format!("{} {}", survey.program(), (runner.arguments)(&suite)?);
    Ok(Some(if runner.name == "pytest" { for_each_member(&suite, &command) } else { command }))
}

/// Runs pytest in each member of a workspace that has tests, and at the root if tests are left.
fn for_each_member(suite: &Suite, pytest: &str) -> String {
    let tests = Vec::from_iter(suite.own_files().filter(|path| paths::looks_like_test(path)));
    let mut members = workspace::members(suite.project);
    members.retain(|member| tests.iter().any(|test| paths::is_under(test, member)));
    members.retain(|member| !suite.root_settings_cover(member));
    let mut commands = Vec::from_iter(members.iter().map(|member| in_folder(member, pytest)));
    let is_left = |test: &&str| !members.iter().any(|member| paths::is_under(test, member));
    if members.is_empty() || tests.iter().any(is_left) {
        commands.push(format!("{pytest}{}", ignoring(members)));
    }
    all_of(&commands)
}

fn in_folder(folder: &str, command: &str) -> String {
    format!("(cd {} && {command})", quoted(&format!("./{folder}")))
}

fn ignoring<'a>(folders: impl IntoIterator<Item = &'a str>) -> String {
    folders.into_iter().map(|folder| format!(" --ignore={}", quoted(folder))).collect()
}

/// Only a NUL cannot be quoted, and no path has one.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// The command that lists the suite for the runners that ran on the candidate.
pub fn inventory_command(survey: &Survey, candidate: &Run) -> String {
    let used: Vec<&str> =
        RUNNERS.iter().map(|runner| runner.name).filter(|name| candidate.used(name)).collect();
    let inventory = format!("{} -m _verdiff.inventory", survey.program());
    // Each member is listed under its own settings, and the root lists whatever the command passed over.
    let members = || candidate.members.iter().map(String::as_str);
    let of_members = members().map(|member| {
        let inner = members().filter_map(|other| other.strip_prefix(member)?.strip_prefix('/'));
        in_folder(member, &format!("{inventory} pytest{}", ignoring(inner)))
    });
    let of_root = format!("{inventory} {}{}", used.join(" "), ignoring(members()));
    Vec::from_iter(of_members.chain([of_root])).join("\n")
}

fn django_arguments(suite: &Suite) -> Result<String> {
    if suite.django_script() == Some(DjangoScript::RunTests) {
        return Ok("runtests.py".to_owned());
    }
    suite.require("django")?;
    Ok("manage.py test".to_owned())
}

fn unittest_arguments(suite: &Suite) -> Result<String> {
    // Discovery does not enter a folder that is no package.
    let is_loose = |folder: &&str| {
        suite.project.under(folder).next().is_some() && !suite.has(&format!("{folder}/__init__.py"))
    };
    Ok(match ["tests", "test"].into_iter().find(is_loose) {
        Some(folder) => format!("-m unittest discover -s {folder}"),
        None => "-m unittest discover".to_owned(),
    })
}

/// The script by which a project starts Django's runner.
#[derive(PartialEq)]
enum DjangoScript {
    /// A site's `manage.py`.
    Manage,
    /// A reusable application's `runtests.py`.
    RunTests,
}

/// What the project's files and its interpreter say about its tests.
struct Suite<'a> {
    project: &'a Project,
    survey: &'a Survey,
}

impl Suite<'_> {
    fn has(&self, path: &str) -> bool {
        Side::BOTH.into_iter().any(|side| self.project.has(side, path))
    }

    fn mentions(&self, path: &str, words: &str) -> bool {
        self.project.text(Side::Base, path).is_some_and(|text| text.contains(words))
    }

    fn own_files(&self) -> impl Iterator<Item = &str> {
        let own = self.project.under("").filter(|(path, file)| !file.is_ignored && path.ends_with(".py"));
        own.map(|(path, _)| path)
    }

    fn configures_pytest_at_the_root(&self) -> bool {
        PYTEST_SETTINGS_FILES.iter().any(|file| self.has(file))
            || PYTEST_SECTIONS.iter().any(|(file, section)| self.mentions(file, section))
    }

    /// Settings for pytest at the root say that one run is meant, for all that their `testpaths` take in.
    fn root_settings_cover(&self, member: &str) -> bool {
        let files = PYTEST_SETTINGS_FILES.into_iter().chain(PYTEST_SECTIONS.map(|(file, _)| file));
        let texts = files.filter_map(|file| self.project.text(Side::Base, file));
        let folders = Vec::from_iter(texts.flat_map(|text| workspace::tested_folders(&text)));
        let overlaps = |folder: &String| {
            folder == member || paths::is_under(member, folder) || paths::is_under(folder, member)
        };
        self.configures_pytest_at_the_root() && (folders.is_empty() || folders.iter().any(overlaps))
    }

    fn configures_pytest(&self) -> bool {
        self.configures_pytest_at_the_root()
            || self.own_files().any(|path| paths::name(path) == "conftest.py")
    }

    /// Whether pytest is there to run the tests, or they need it.
    fn can_use_pytest(&self) -> bool {
        self.survey.installed.contains("pytest")
            || self.configures_pytest()
            || self
                .own_files()
                .any(|path| paths::looks_like_test(path) && self.mentions(path, "import pytest"))
    }

    fn django_script(&self) -> Option<DjangoScript> {
        if self.mentions("manage.py", "django") {
            let prefers_pytest = self.configures_pytest() && self.survey.installed.contains(PYTEST_DJANGO);
            return if prefers_pytest { None } else { Some(DjangoScript::Manage) };
        }
        (self.mentions("runtests.py", "django") && !self.configures_pytest())
            .then_some(DjangoScript::RunTests)
    }

    fn require(&self, module: &str) -> Result<()> {
        if self.survey.installed.contains(module) {
            return Ok(());
        }
        let advice = match MANAGERS.iter().find(|(file, _)| self.has(file)) {
            Some((_, advice)) => advice,
            None => "Activate the environment that you run the tests in",
        };
        let interpreter = self.survey.executable.display();
        Err(Error::new(format!("this project's tests need {module}, which {interpreter} does not have"))
            .cure(format!("{advice}, or install it: {} -m pip install {module}", self.survey.program())))
    }
}
