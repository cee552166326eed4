//! A file of line coverage lists every statement of source, and not only those that the change must prove.

use super::{ChangedCode, Context};
use crate::analysis::outline::Outline;
use crate::model::{Analysis, Probe, Side, paths};

pub fn watch(context: Context, files: &[ChangedCode], analysis: &mut Analysis) {
    if !context.depth.every_statement {
        return;
    }
    let project = context.project;
    let mut add = |outline: &Outline| {
        let sites = outline.nodes.iter().filter_map(|node| node.site.clone());
        analysis.every_statement.extend(sites.filter(|site| site.probe == Probe::Statement));
    };
    for path in context.code.own_files(Side::Candidate) {
        if paths::looks_like_test(path) || project.settings.inert.covers(path) {
            continue;
        }
        if let Some(file) = files.iter().find(|file| file.path() == path) {
            add(&file.compared().candidate);
        } else if project.changed(Side::Candidate, path).is_none() {
            context.code.outline(path).iter().for_each(&mut add);
        }
    }
}
