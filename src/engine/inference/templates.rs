//! Is a changed template judged by what the tests rendered of it, or as data, by reverting?

use super::reverts::is_unread;
use crate::engine::Case;
use crate::model::{ChangedFile, Side, Site};

/// A file that the suite reads, and gives to no engine that carries probes, is data after all.
pub fn is_judged_by_rendering(case: &Case, file: &ChangedFile) -> bool {
    let Some(runs) = case.runs().filter(|_| file.is_template) else { return false };
    let side = if file.new.is_some() { Side::Candidate } else { Side::Base };
    runs[side].ran(&Site::load(file.path())) || is_unread(runs, file)
}

pub fn is_data(case: &Case, path: &str) -> bool {
    let template = case.analysis.changed_file(path).filter(|file| file.is_template);
    template.is_some_and(|file| !is_judged_by_rendering(case, file))
}
