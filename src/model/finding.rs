//! A finding: one reason that the verdict is not SAFE.

use std::collections::BTreeSet;

use super::{Code, Needs, Side, Verdict, text};

const ID_LENGTH: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// A waiver names the finding by this. See [`Finding::id_of`].
    pub id: String,
    pub code: Code,
    pub effect: Verdict,
    /// `None` if it is UNSAFE.
    pub needs: Option<Needs>,
    /// The code under which earlier rules reported it, so that a policy written for them keeps its effect.
    pub was: Option<Code>,
    pub file: Option<String>,
    /// The side whose text `lines` count in.
    pub side: Side,
    /// The first line of each statement that has this one cause.
    pub lines: Vec<u32>,
    /// Every test that has this one cause, sorted.
    pub tests: Vec<String>,
    pub message: String,
    /// What to do next.
    pub hint: String,
    /// A test's own message, a command's output, or a small diff.
    pub detail: Option<String>,
    /// It is listed after the other findings of its code.
    pub is_minor: bool,
}

impl Finding {
    /// `subject` is what the finding is about. The id changes when that does, and only then.
    pub fn id_of(code: Code, subject: impl IntoIterator<Item = String>) -> String {
        let mut id = text::digest([code.to_string()].into_iter().chain(subject));
        id.truncate(ID_LENGTH);
        id
    }

    /// Makes the id depend on more, so that a waiver lapses when any of that changes.
    pub fn also_about(self, more: impl IntoIterator<Item = String>) -> Self {
        Self { id: Self::id_of(self.code, [self.id].into_iter().chain(more)), ..self }
    }

    /// The id of the finding which says that the runs that could have cured this one were cut short.
    /// Whatever excuses this finding excuses that one too.
    pub fn id_of_its_gap(&self) -> String {
        Self::id_of(Code::EvidenceIncomplete, [self.id.clone()])
    }

    pub fn line(&self) -> Option<u32> {
        self.lines.first().copied()
    }

    pub fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    pub fn at(self, file: &str, lines: impl IntoIterator<Item = u32>) -> Self {
        Self { lines: sorted_once(lines), ..self.in_file(file) }
    }

    pub fn needing(self, needs: Needs) -> Self {
        Self { needs: Some(needs), ..self }
    }

    pub fn formerly(self, code: Code) -> Self {
        Self { was: Some(code), ..self }
    }

    pub fn on_side(self, side: Side) -> Self {
        Self { side, ..self }
    }

    pub fn with_tests(self, tests: impl IntoIterator<Item = String>) -> Self {
        Self { tests: sorted_once(tests), ..self }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Blank text adds no detail.
    pub fn with_detail(self, detail: &str) -> Self {
        let detail = detail.trim_end();
        Self { detail: (!detail.is_empty()).then(|| detail.to_owned()), ..self }
    }
}

fn sorted_once<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}
