//! A manifest or a lock file is judged package by package, and not as a whole.

use super::frontend::Frontend;
use crate::engine::rules;
use crate::model::{Analysis, ChangedDependency, FileKind, Fit, Globs, Unmeasurable};
use crate::project::Project;

/// What a frontend found in the two versions of a file that lists packages.
pub struct ManifestChange {
    pub dependencies: Vec<ChangedDependency>,
    /// Something besides names and versions changed too, such as an index or a link. That needs a reviewer.
    pub changes_sources: bool,
    /// The keys under which a file that holds other settings too lists its packages, with dots between the parts.
    pub keys: &'static [&'static str],
}

pub fn record(project: &Project, frontend: &dyn Frontend, analysis: &mut Analysis) {
    let tools = Vec::from_iter(rules::current().code.developer_tools.of(frontend.name()).map(String::from));
    for (change, file) in project.change().files.iter().zip(&mut analysis.files) {
        let FileKind::Unmeasured(cause) = &mut file.kind else { continue };
        let keeps_its_place =
            change.versions().all(|version| version.path == change.path() && version.mode.is_regular());
        let Some(manifest) = frontend.manifest(project, change).filter(|_| keeps_its_place) else { continue };
        let is_accounted_for = match cause {
            _ if manifest.changes_sources && manifest.keys.is_empty() => {
                *cause = Unmeasurable::PackageSources;
                false
            }
            _ if manifest.changes_sources => false,
            Unmeasurable::UnknownKeys(keys) => {
                let lists_packages = |key: &str, list: &str| {
                    key.strip_prefix(list).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                };
                keys.retain(|key| !manifest.keys.iter().any(|list| lists_packages(key, list)));
                keys.is_empty()
            }
            _ => manifest.keys.is_empty(),
        };
        if is_accounted_for {
            file.kind = FileKind::Settings;
        }
        let tools = Globs::try_from(tools.clone()).expect("the embedded rules are valid");
        for mut dependency in manifest.dependencies {
            dependency.is_for_developers |= tools.matches(&dependency.name);
            analysis.dependencies.push(dependency);
        }
    }
    forget_what_only_moved(&mut analysis.dependencies);
}

/// A package that one file loses and another gains is judged where it is now.
fn forget_what_only_moved(dependencies: &mut Vec<ChangedDependency>) {
    let added = Vec::from_iter(dependencies.iter().filter(|each| each.old.is_none()).cloned());
    dependencies.retain(|dropped| {
        let takes_over = |new: &ChangedDependency| {
            let serves_as_many = dropped.is_for_developers || !new.is_for_developers;
            new.name == dropped.name && serves_as_many
        };
        dropped.fit != Fit::Dropped || !added.iter().any(takes_over)
    });
}
