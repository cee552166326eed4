//! The parts of a run's plan that are for template engines and for the tools that make migrations.

use std::collections::BTreeMap;
use std::fs;

use serde::Serialize;

use crate::exec::sandbox::Launch;
use crate::exec::toolchain::Job;
use crate::lang::python::survey::Survey;
use crate::lang::python::templates::{self, Engine, Mark, Template};
use crate::model::{FileChange, Probe, RunKind, Side, paths};
use crate::support::error::{Context, Result};

/// Where the markers of one template go.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct TemplatePlan {
    /// The engine must find its tags on these lines, or the template gets no marker.
    tag_lines: Vec<u32>,
    /// The slots to mark once the markers are in.
    loaded: Vec<usize>,
    /// The slots to mark in each gap, by the number of tags before it.
    gaps: BTreeMap<usize, Vec<usize>>,
    /// The slots to mark in an `else` that is added before an `endif`, by the number of tags before that.
    elses: BTreeMap<usize, Vec<usize>>,
}

/// Writes a plan for each template that has probes. Returns each plan's name, by the template's absolute path.
pub fn write_templates(job: &Job, survey: &Survey, launch: &Launch) -> Result<BTreeMap<String, String>> {
    let mut names = BTreeMap::new();
    let probes = Vec::from_iter(job.probes());
    for probes in probes.chunk_by(|(_, first), (_, second)| first.file == second.file) {
        let file = &*probes[0].1.file;
        if !job.templates.contains(&file) {
            continue;
        }
        let path = job.copy.join(file);
        let contents = fs::read(&path).on("read", &path)?;
        let template = Template::read(
            file,
            &encoding_rs::UTF_8.decode(&contents).0,
            Engine::of(file, &survey.installed),
        );
        let mut plan = TemplatePlan { tag_lines: template.tag_lines, ..TemplatePlan::default() };
        for &(slot, site) in probes {
            plan.loaded.extend((site.probe == Probe::Load).then_some(slot));
            for mark in template.marks.get(site).into_iter().flatten() {
                match *mark {
                    Mark::Gap(gap) => plan.gaps.entry(gap).or_default().push(slot),
                    Mark::Else(end) => plan.elses.entry(end).or_default().push(slot),
                }
            }
        }
        let name = format!("python-template-{}", names.len());
        launch.plan(&name, &plan)?;
        names.insert(paths::resolve(&launch.directory.to_string_lossy(), file), name);
    }
    Ok(names)
}

/// `plan/python-checks.json`: what to ask the frameworks once the tests are over.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checks<'a> {
    templates: Vec<EditedTemplate<'a>>,
    /// The files that may hold Alembic's settings.
    alembic_settings: Vec<&'a str>,
    /// The new files that may be migrations.
    new_migrations: Vec<&'a str>,
}

/// The engine gets the texts from here, so that the check does not count as opening the file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EditedTemplate<'a> {
    file: &'a str,
    base: String,
    candidate: String,
    /// Its name says that it is not for Django.
    is_jinja: bool,
}

impl<'a> Checks<'a> {
    pub fn of(job: &'a Job) -> Self {
        let project = job.project;
        let edited = |change: &'a FileChange| {
            let file = change.path();
            let (base, candidate) =
                project.text(Side::Base, file).zip(project.text(Side::Candidate, file))?;
            let is_checked = job.purpose == RunKind::Candidate && templates::may_be_one(file, &base);
            is_checked.then_some(EditedTemplate {
                file,
                base,
                candidate,
                is_jinja: templates::is_named_for_jinja(file),
            })
        };
        let own = project.under("").filter(|(path, file)| !file.is_ignored && !paths::looks_like_test(path));
        let added = project.change().files.iter().filter(|change| change.old.is_none()).map(FileChange::path);
        Self {
            new_migrations: added
                .filter(|path| path.ends_with(".py") && path.contains("migrations"))
                .collect(),
            templates: project.change().files.iter().filter_map(edited).collect(),
            alembic_settings: own
                .map(|(path, _)| path)
                .filter(|path| paths::name(path) == "alembic.ini")
                .collect(),
        }
    }
}
