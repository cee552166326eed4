//! At level `asserted`, each changed statement is made wrong, except in what no test is expected to assert on.
//! Level `compared` does that only to a function of which it could compare no call.

use bstr::ByteSlice;

use super::{ChangedCode, lists};
use crate::analysis::compare::Draft;
use crate::model::{Criterion, Level, Mutant, Side, Span};

const LONGEST_LINE: usize = 400;

pub trait Facts {
    /// The mutants of a statement of the candidate. The frontend asks [`Call`] which calls to leave alone.
    fn mutants(&self, node: usize) -> Vec<Mutant>;
}

pub fn add(file: &ChangedCode, draft: &mut Draft) {
    let Some(edit) = draft.edit() else { return };
    let mut criteria = draft.statement.obligations.iter().map(|obligation| &obligation.met_by);
    // What needs only to load has no witness that could notice a mutant.
    let needs_only_to_load = criteria.all(|criterion| matches!(criterion, Criterion::Ran(_)));
    if file.context.project.settings.level < Level::Compared || needs_only_to_load {
        return;
    }
    let mut mutants = file.facts.mutants(edit.candidate);
    mutants.retain(|mutant| !draft.untouched.iter().any(|part| part.contains(mutant.span)));
    let contents = file.change().on(Side::Candidate).map_or(&[][..], |version| &version.contents);
    for mutant in &mut mutants {
        mutant.rest_of_line = rest_of_line(contents, mutant.span).unwrap_or_default();
    }
    draft.statement.mutants = mutants;
}

fn rest_of_line(contents: &[u8], span: Span) -> Option<(String, String)> {
    let mut lines =
        contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(contents).lines().skip(span.line as usize - 1);
    let before = lines.clone().next()?.get(..span.column as usize)?;
    let after = lines.nth((span.end_line - span.line) as usize)?.get(span.end_column as usize..)?;
    // A generated file may be all one line.
    (before.len() + after.len() <= LONGEST_LINE)
        .then(|| (before.trim_start().to_str_lossy().into(), after.trim_end().to_str_lossy().into()))
}

/// A call, by the names in it. `self.audit_log.info(...)` has the owners `self` and `audit_log`.
pub struct Call<'a> {
    pub language: &'static str,
    /// An underscore stands between the words of each name.
    pub owners: Vec<String>,
    pub function: &'a str,
}

impl Call<'_> {
    pub fn is_logging(&self) -> bool {
        let calls = &lists().unmutated;
        if calls.logger_factories.has(self.language, self.function) {
            true
        } else if self.owners.is_empty() {
            calls.logging_functions.has(self.language, self.function)
        } else {
            calls.logging_methods.has(self.language, self.function)
                && self.owners.iter().any(|owner| self.is_logger(owner))
        }
    }

    /// Whether its arguments are for a type checker or for a reader.
    pub fn is_for_tools(&self) -> bool {
        lists().unmutated.for_tools.has(self.language, self.function)
    }

    /// Only whole words count: a catalog or a dialog is no log.
    fn is_logger(&self, name: &str) -> bool {
        let calls = &lists().unmutated;
        let names_a_log = |word: &str| {
            calls.logger_words.has(self.language, word)
                || calls.logger_endings.of(self.language).any(|ending| word.ends_with(ending))
        };
        calls.logger_names.has(self.language, name) || name.to_lowercase().split('_').any(names_a_log)
    }
}
