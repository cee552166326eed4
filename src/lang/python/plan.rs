//! Writes the parts of a run's plan that only Python's runtime reads. `protocol.py` has the same types.

mod frameworks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use frameworks::{Checks, write_templates};
use serde::Serialize;

use super::survey::Survey;
use crate::exec::sandbox::Launch;
use crate::exec::toolchain::{Job, SwitchedMutant};
use crate::model::{Mutation, Probe, RunKind, Side, Span, paths};
use crate::project::settings::Measure;
use crate::support::error::Result;

/// `plan/python.json`: what every Python process needs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Plan<'a> {
    /// The project's folder, as the tests see it.
    root: &'a Path,
    /// For the absolute path of each file that gets probes or mutants, the name of its [`FilePlan`].
    files: BTreeMap<String, String>,
    /// The size of the probe map.
    slots: usize,
    /// The slots from this one on switch mutants, and are no hits.
    first_switch: usize,
    /// The slot of a mutant that is on from the start.
    switched_on: Option<usize>,
    /// coverage.py may trace the lines that an import hook rewrote.
    coverage: bool,
    /// The absolute paths of the files whose statements coverage.py is to measure, in place of their probes.
    traced: Vec<String>,
    /// Where to find the bytecode that the packages lack.
    bytecode: Option<KeptBytecode<'a>>,
    /// The files whose opening is to be reported.
    watched: &'a [&'a str],
    /// The modules of which the tests might load an installed copy.
    modules: Vec<ChangedModule<'a>>,
    /// The dropped variables to report when the project asks for one.
    dropped: &'a [String],
    /// For the absolute path of each template that gets probes, the name of its part of the plan.
    templates: BTreeMap<String, String>,
    /// The modules of each changed dependency, by the name under which loading one is reported.
    packages: BTreeMap<String, &'a [String]>,
    /// Each session is to end with the checks in `plan/python-checks.json`.
    checks: bool,
    /// Calls are to be recorded, as `plan/calls.json` says.
    records_calls: bool,
    /// It is set when no sandbox shows the tree at the checkout's path.
    redirect: Option<Redirect<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ChangedModule<'a> {
    /// The name by which it is imported.
    name: String,
    file: &'a str,
    /// Its path below its import root.
    tail: &'a str,
    /// Its size in bytes on the base, by which an installed copy is told from a namesake.
    base_size: Option<usize>,
}

/// For a file below `packages` that is missing, look below `folder` at its absolute path.
#[derive(Serialize)]
struct KeptBytecode<'a> {
    folder: PathBuf,
    packages: &'a [PathBuf],
}

/// Imports that lead into `checkout` must go to `tree`.
#[derive(Serialize)]
struct Redirect<'a> {
    checkout: &'a Path,
    tree: PathBuf,
}

/// What to put into one file as it is compiled. A process reads it only if it loads that file.
#[derive(Default, Serialize)]
struct FilePlan<'a> {
    probes: Vec<PlannedProbe>,
    mutants: Vec<PlannedMutant<'a>>,
    /// The numbers of the functions whose calls are recorded, by their names.
    recorded: BTreeMap<&'a str, usize>,
}

/// A probe's name, with what it needs to know.
#[derive(Serialize)]
#[serde(untagged)]
enum PlannedKind {
    Plain { kind: Probe },
    Handler { kind: &'static str, known: Vec<String> },
}

#[derive(Serialize)]
struct PlannedProbe {
    slot: usize,
    #[serde(flatten)]
    kind: PlannedKind,
    #[serde(with = "PlannedSpan")]
    span: Span,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlannedMutant<'a> {
    /// The slot that switches it on.
    slot: usize,
    is_statement: bool,
    /// The code that takes the span's place. With none, the code stays and its value is altered.
    text: Option<&'a str>,
    #[serde(with = "PlannedSpan")]
    span: Span,
}

/// A [`Span`], with its fields named as the rest of the protocol's are.
#[derive(Serialize)]
#[serde(remote = "Span", rename_all = "camelCase")]
struct PlannedSpan {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

/// Writes the plan, and returns the files that get probes or mutants.
pub fn write<'a>(
    job: &'a Job,
    survey: &Survey,
    bytecode: Option<PathBuf>,
    launch: &Launch,
) -> Result<Vec<&'a str>> {
    let file_plans = file_plans(job);
    let mut files = BTreeMap::new();
    for (number, (file, file_plan)) in file_plans.iter().enumerate() {
        let name = format!("python-{number}");
        launch.plan(&name, file_plan)?;
        files.insert(paths::resolve(&launch.directory.to_string_lossy(), file), name);
    }
    let redirect = || Redirect { checkout: &job.project.checkout.top, tree: launch.folder.join("tree") };
    let plan = Plan {
        root: &launch.directory,
        files,
        slots: job.map_size(),
        first_switch: job.slots().first_switch(),
        switched_on: job.switched_on,
        coverage: job.project.settings.measure != Measure::Probes && job.is_measuring(),
        traced: traced(job, &launch.directory),
        bytecode: bytecode.map(|folder| KeptBytecode { folder, packages: &survey.site_packages }),
        watched: &job.watched,
        modules: if job.purpose == RunKind::Candidate { changed_modules(job) } else { Vec::new() },
        dropped: job.dropped_variables(),
        templates: write_templates(job, survey, launch)?,
        packages: survey
            .packages
            .iter()
            .filter(|_| job.purpose == RunKind::Candidate)
            .map(|(name, package)| (format!("{name} {}", package.version), &package.modules[..]))
            .collect(),
        checks: matches!(job.purpose, RunKind::Base | RunKind::Candidate),
        records_calls: !job.recorded.is_empty(),
        redirect: (!job.sandbox.is_confined()).then(redirect),
    };
    launch.plan("python", &plan)?;
    if plan.checks {
        launch.plan("python-checks", &Checks::of(job))?;
    }
    if let Some(side) = job.listed_side() {
        launch.plan("python-discoverable", &discoverable_files(job, side))?;
    }
    Ok(file_plans.into_keys().collect())
}

fn traced(job: &Job, root: &Path) -> Vec<String> {
    if job.project.settings.measure != Measure::Coverage || !job.is_measuring() {
        return Vec::new();
    }
    let versions = job.project.change().files.iter().flat_map(|file| file.versions());
    let code = versions.filter(|version| version.path.ends_with(".py"));
    code.map(|version| paths::resolve(&root.to_string_lossy(), &version.path)).collect()
}

fn file_plans<'a>(job: &'a Job) -> BTreeMap<&'a str, FilePlan<'a>> {
    let mut files: BTreeMap<&str, FilePlan> = BTreeMap::new();
    for (slot, site) in job.probes().filter(|(_, site)| site.file.ends_with(".py")) {
        let kind = match site.probe.clone() {
            Probe::CaughtNew { known } => PlannedKind::Handler { kind: "caughtNew", known },
            kind => PlannedKind::Plain { kind },
        };
        let probe = PlannedProbe { slot, kind, span: site.span };
        files.entry(&site.file).or_default().probes.push(probe);
    }
    for &SwitchedMutant { slot, mutant } in &job.mutants {
        if !mutant.file.ends_with(".py") {
            continue;
        }
        let text = match &mutant.mutation {
            Mutation::Expression(code) | Mutation::Statement(code) => Some(code.as_str()),
            Mutation::AlteredValue => None,
        };
        let is_statement = matches!(mutant.mutation, Mutation::Statement(_));
        let planned = PlannedMutant { slot, is_statement, text, span: mutant.span };
        files.entry(&mutant.file).or_default().mutants.push(planned);
    }
    for (file, recorded) in job.recorded_by_file().into_iter().filter(|(file, _)| file.ends_with(".py")) {
        files.entry(file).or_default().recorded = recorded;
    }
    files
}

fn changed_modules<'a>(job: &'a Job) -> Vec<ChangedModule<'a>> {
    let mut by_name = BTreeMap::new();
    for file in job.project.change().files.iter().filter(|file| file.path().ends_with(".py")) {
        let Some(path) = file.on(Side::Candidate).map(|version| &version.path) else { continue };
        let is_package = |folder: &&str| job.project.has(Side::Candidate, &format!("{folder}/__init__.py"));
        let top = paths::folders(path).take_while(is_package).last().unwrap_or(path);
        let tail = path[paths::parent(top).len()..].trim_start_matches('/');
        let name = super::frontend::index::stem_of(tail).replace('/', ".");
        let base_size = file.on(Side::Base).map(|version| version.contents.len());
        by_name.insert(name.clone(), ChangedModule { name, file: path, tail, base_size });
    }
    by_name.into_values().collect()
}

/// The files that unittest's discovery would import, if it were started in the right folder.
fn discoverable_files<'a>(job: &'a Job, side: Side) -> Vec<&'a str> {
    let own = job.project.under("").filter(|(_, file)| file.is_on(side) && !file.is_ignored);
    let is_discoverable = |path: &&str| {
        paths::name(path).starts_with("test") && path.ends_with(".py") && !super::is_test_data(path)
    };
    own.map(|(path, _)| path).filter(is_discoverable).collect()
}
