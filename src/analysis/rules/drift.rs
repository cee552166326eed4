//! With `drift = "project"`, the statements of unchanged files must go on running too.

use super::Context;
use crate::analysis::compare;
use crate::analysis::outline::Outline;
use crate::model::{Analysis, Side, Site};
use crate::project::settings::Drift;

pub trait Facts {
    /// Every site of a file of the base that any change could need a probe at.
    fn all_sites(&self, path: &str) -> Vec<Site>;

    /// The outline of an unchanged file. `None` if the file cannot be read.
    fn outline(&self, path: &str) -> Option<Outline>;
}

/// Puts the whole base under probes, if the depth asks for that, and then watches for drift.
pub fn watch(context: Context, analysis: &mut Analysis) {
    if !context.depth.whole_base {
        return;
    }
    let project = context.project;
    for path in context.code.own_files(Side::Base) {
        analysis.base_probes.extend(context.code.all_sites(path));
        if project.settings.drift == Drift::Project
            && project.changed(Side::Base, path).is_none()
            && let Some(outline) = context.code.outline(path)
        {
            for (number, node) in outline.nodes.iter().enumerate() {
                let kept = node.site.as_ref().map(|site| compare::kept(&outline, number, node, site));
                analysis.statements.extend(kept);
            }
        }
    }
}
