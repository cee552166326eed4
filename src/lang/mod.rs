//! The seam between the pipeline and the languages, and the analysis that they all share.

mod js;
pub mod python;

use std::path::Path;

use crate::analysis::files;
use crate::exec::sandbox::{Launch, Sandbox};
use crate::model::{Analysis, Convention, FileKind, Interpreter, Mutant, Run, RunKind, Site};
use crate::project::Project;

use crate::support::error::{Error, Result};

/// What one run asks of the instruments. A site's slot in the probe map is its place, counting from 1.
pub struct Job<'a> {
    pub project: &'a Project,
    pub sandbox: &'a Sandbox,
    pub purpose: RunKind,
    /// The project's folder in the private tree, as verdiff sees it.
    pub copy: &'a Path,
    pub sites: &'a [Site],
    /// Each with the slot that switches it on.
    pub mutants: Vec<(usize, &'a Mutant)>,
    /// The slot of a mutant that is on from the start.
    pub switched_on: Option<usize>,
    /// Files whose opening is to be reported.
    pub watched: Vec<&'a str>,
}

impl Job<'_> {
    pub fn slots(&self) -> usize {
        1 + self.mutants.iter().map(|(slot, _)| *slot).max().unwrap_or(self.sites.len())
    }
}

/// How much of the project the analysis must put under probes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    /// Every statement of the base, so that its evidence serves any change.
    pub whole_base: bool,
    /// Which of the base's statements could notice the change.
    pub reach: bool,
}

pub trait Language: Sync {
    fn owns(&self, path: &str) -> bool;

    fn interpreter(&self) -> Interpreter;

    /// What this language's runners and frameworks make of a file, by its path.
    fn convention(&self, path: &str) -> Option<Convention>;

    /// The runners and instruments that were found, for `verdiff doctor`.
    fn tools(&self) -> [(&'static str, String); 2];

    /// The command that runs this language's tests, or `None` if the project has none.
    fn default_command(&self, project: &Project) -> Result<Option<String>>;

    /// Adds what the changed files in this language need, and the faults of the syntax and import gates.
    fn analyse(&self, project: &Project, depth: Depth, analysis: &mut Analysis) -> Result<()>;

    /// Puts the instruments into a run.
    fn equip(&self, job: &Job, launch: &mut Launch) -> Result<()>;

    /// Lists the suite without running it, given how the candidate's run went.
    fn inventory_command(&self, candidate: &Run, command: &str) -> String;

    /// Changes when the interpreter, its packages or the instruments do.
    fn fingerprint(&self) -> String;
}

/// The languages that the project is written in, each with its toolchain found.
pub fn find(project: &Project, sandbox: &Sandbox, scratch: &Path) -> Result<Vec<Box<dyn Language>>> {
    let python = python::Python::find(project, sandbox, scratch)?;
    let js = js::JavaScript::find(project, sandbox, scratch)?;
    let python = python.map(|it| Box::new(it) as Box<dyn Language>);
    Ok(python.into_iter().chain(js.map(|it| Box::new(it) as Box<dyn Language>)).collect())
}

pub fn command(project: &Project, languages: &[Box<dyn Language>]) -> Result<String> {
    if let Some(command) = &project.settings.test_cmd {
        return Ok(command.clone());
    }
    let found = languages.iter().filter_map(|language| language.default_command(project).transpose());
    match &found.collect::<Result<Vec<_>>>()?[..] {
        [] => Err(Error::new(format!("found no tests to run in {}", project.checkout.project.display()))
            .cure("Run verdiff in the project's folder, or give the command with --test-cmd.")),
        commands => Ok(all_of(commands)),
    }
}

/// One command that fails if any of these does. One suite's failure must not keep another from running.
fn all_of(commands: &[String]) -> String {
    if let [only] = commands {
        return only.clone();
    }
    let parts: Vec<_> = commands.iter().map(|command| format!("{command} || failed=1; ")).collect();
    // Some shells take `((` for arithmetic.
    format!("( {}exit ${{failed:-0}} )", parts.concat())
}

pub fn analyse(
    project: &Project,
    languages: &[Box<dyn Language>],
    command: &str,
    depth: Depth,
) -> Result<Analysis> {
    let is_code = |path: &str| languages.iter().any(|language| language.owns(path));
    let code = project.files.iter().filter(|(path, file)| !file.is_ignored && is_code(path));
    let mut analysis =
        Analysis { code_files: code.map(|(path, _)| path.clone()).collect(), ..Analysis::default() };
    for path in project.files.keys() {
        let convention = languages.iter().find_map(|language| language.convention(path));
        analysis.conventions.extend(convention.map(|convention| (path.clone(), convention)));
    }
    files::classify(project, command, &mut analysis);
    for language in languages {
        language.analyse(project, depth, &mut analysis)?;
        if analysis.files.iter().any(|file| file.kind == FileKind::Measured && language.owns(file.path())) {
            analysis.languages.insert(language.interpreter().language);
        }
    }
    let level = project.settings.level;
    for statement in &mut analysis.statements {
        statement
            .obligations
            .retain(|obligation| crate::engine::rules::current().rule(obligation.code()).level <= level);
    }
    analysis.statements.retain(|statement| !statement.obligations.is_empty());
    analysis.statements.sort_by(|a, b| (&a.file, a.span).cmp(&(&b.file, b.span)));
    Ok(analysis)
}
