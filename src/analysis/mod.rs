//! Works out what a change must prove, without running anything.
//!
//! A language's [`Frontend`] returns facts about its source. The driver takes each language through the same
//! [`rules`], and only they turn facts into obligations and observations.

pub mod compare;
pub mod dependencies;
mod driver;
mod files;
pub mod frontend;
pub mod outline;
mod pairing;
pub mod pieces;
pub mod rules;
mod templates;

use std::collections::BTreeSet;

pub use files::read_ini;
pub use frontend::{Frontend, Frontends};

use crate::engine;
use crate::model::{Analysis, FileKind, Level, Unmeasurable};
use crate::project::Project;

/// How much of the project the analysis must put under probes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth<'a> {
    /// Every statement of the base, so that its evidence serves any change.
    pub whole_base: bool,
    /// Every statement of source in the unchanged files, on both sides, to see whether it goes on running.
    pub drift: bool,
    /// Files that the base's suite is known not to load. Nothing in them can stop running.
    pub idle_files: Option<&'a BTreeSet<String>>,
    /// Every statement of source on both sides, so that either's run can be the base of a later change.
    pub whole_source: bool,
    /// Every statement of the candidate's source, for a file of line coverage.
    pub every_statement: bool,
}

/// `command` is the one that runs the project's tests.
pub fn analyse(project: &Project, frontends: &Frontends, command: &str, depth: Depth) -> Analysis {
    let mut analysis = list_files(project, frontends, command);
    for file in analysis.files.iter_mut().filter(|file| file.kind == FileKind::Measured) {
        if !frontends.in_use.iter().any(|frontend| file.paths().all(|path| frontend.owns(path))) {
            let cause = "it moves from one language to another".to_owned();
            file.kind = FileKind::Unmeasured(Unmeasurable::Unreadable { cause });
        }
    }
    for frontend in &frontends.in_use {
        dependencies::record(project, frontend.as_ref(), &mut analysis);
        templates::analyse(project, frontend.as_ref(), &mut analysis);
        driver::analyse(project, frontend.as_ref(), depth, &mut analysis);
        if analysis.files.iter().any(|file| file.kind == FileKind::Measured && frontend.owns(file.path())) {
            analysis.languages.insert(frontend.name().to_owned());
        }
    }
    analysis.unknown_runner =
        frontends.in_use.iter().find_map(|frontend| frontend.unknown_runner(project, command));
    keep_obligations_of(project.settings.level, &mut analysis);
    analysis.statements.sort_by(|first, second| (&first.file, first.span).cmp(&(&second.file, second.span)));
    pieces::cut(project.change(), &frontends.in_use, engine::rules::current(), &mut analysis);
    analysis
}

/// An analysis that has got as far as saying what kind each file is, with none of them parsed.
pub fn list_files(project: &Project, frontends: &Frontends, command: &str) -> Analysis {
    let mut analysis = Analysis { checks: project.settings.checks.clone(), ..Analysis::default() };
    for (path, file) in &project.files {
        if !file.is_ignored && frontends.in_use.iter().any(|frontend| frontend.owns(path)) {
            analysis.code_files.insert(path.clone());
        }
        if let Some(convention) = (frontends.convention)(path) {
            analysis.conventions.insert(path.clone(), convention);
        }
    }
    files::classify(project, command, &mut analysis);
    analysis
}

/// Drops the obligations of higher levels, and the statements that are then left with none.
fn keep_obligations_of(level: Level, analysis: &mut Analysis) {
    let rules = engine::rules::current();
    for statement in &mut analysis.statements {
        statement.obligations.retain(|obligation| rules.rule(obligation.code()).level <= level);
    }
    analysis.statements.retain(|statement| !statement.obligations.is_empty());
}
