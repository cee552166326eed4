//! Works out what a change must prove, without running anything.

pub mod compare;
pub mod files;
mod frontend;
pub mod outline;
pub mod pairing;

pub use frontend::Frontend;

use crate::model::{Analysis, FileKind};
use crate::project::Project;

/// How much of the project the analysis must put under probes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    /// Every statement of the base, so that its evidence serves any change.
    pub whole_base: bool,
    /// Which of the base's statements could notice the change.
    pub reach: bool,
}

pub fn analyse(project: &Project, frontends: &[Box<dyn Frontend>], command: &str, depth: Depth) -> Analysis {
    let is_code = |path: &str| frontends.iter().any(|frontend| frontend.owns(path));
    let code = project.files.iter().filter(|(path, file)| !file.is_ignored && is_code(path));
    let mut analysis =
        Analysis { code_files: code.map(|(path, _)| path.clone()).collect(), ..Analysis::default() };
    for path in project.files.keys() {
        let convention = frontends.iter().find_map(|frontend| frontend.convention(path));
        analysis.conventions.extend(convention.map(|convention| (path.clone(), convention)));
    }
    files::classify(project, command, &mut analysis);
    for frontend in frontends {
        frontend.analyse(project, depth, &mut analysis);
        if analysis.files.iter().any(|file| file.kind == FileKind::Measured && frontend.owns(file.path())) {
            analysis.languages.insert(frontend.name().to_owned());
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
    analysis
}
