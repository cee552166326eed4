//! The statements of unchanged files must go on running too.

use super::Context;
use crate::analysis::compare;
use crate::analysis::outline::Outline;
use crate::model::{Analysis, FileKind, Side, Site, Statement, paths};

pub trait Facts {
    /// Every site of a file of the base that any change could need a probe at.
    fn all_sites(&self, path: &str) -> Vec<Site>;

    /// The outline of an unchanged file. `None` if the file cannot be read.
    fn outline(&self, path: &str) -> Option<Outline>;
}

/// Puts as much of the project under probes as the depth asks for.
pub fn watch(context: Context, analysis: &mut Analysis) {
    let can_cause_drift = analysis.files.iter().any(|file| file.kind != FileKind::Inert);
    for path in context.code.own_files(Side::Base) {
        if context.depth.whole_base {
            analysis.wide_probes.base.extend(context.code.all_sites(path));
        }
        // The old version of a dependency is meant to fall out of use.
        let mut replaced =
            analysis.dependencies.iter().filter_map(|dependency| dependency.replaced_folder.as_ref());
        let is_replaced = replaced.any(|folder| paths::is_under(path, folder));
        let is_idle = context.depth.idle_files.is_some_and(|idle| idle.contains(path));
        let watches_drift = context.depth.drift && can_cause_drift && !is_replaced && !is_idle;
        let is_wanted = (watches_drift || context.depth.whole_source) && is_unchanged_source(context, path);
        let Some(outline) = is_wanted.then(|| context.code.outline(path)).flatten() else { continue };
        for side in Side::BOTH {
            analysis.wide_probes[side].extend(outline.statement_sites());
        }
        if watches_drift {
            analysis.statements.extend(kept_statements(&outline));
        }
    }
}

fn is_unchanged_source(context: Context, path: &str) -> bool {
    let project = context.project;
    project.changed(Side::Base, path).is_none()
        && !paths::looks_like_test(path)
        && !project.settings.inert.covers(path)
}

fn kept_statements(outline: &Outline) -> impl Iterator<Item = Statement> {
    let nodes = outline.nodes.iter().enumerate();
    nodes.filter_map(|(number, node)| Some(compare::kept(outline, number, node, node.site.as_ref()?)))
}
