//! A file such as a Markdown page is not inert if source imports it. A bundler reads it where no instrument sees.

use super::Context;
use crate::model::{ChangedFile, FileKind, Unmeasurable, paths};

pub trait Facts {
    /// The candidate's files of code that import the contents of a file which is not code.
    fn bundlers_of(&self, _path: &str) -> Vec<&str> {
        Vec::new()
    }
}

pub fn classify(context: Context, file: &mut ChangedFile) {
    if file.kind != FileKind::Inert || context.project.settings.inert.covers(file.path()) {
        return;
    }
    let importers = context.code.bundlers_of(file.path());
    if let Some(importer) = importers.into_iter().find(|importer| !paths::looks_like_test(importer)) {
        file.kind = FileKind::Unmeasured(Unmeasurable::ImportedBy { file: importer.to_owned() });
    }
}
