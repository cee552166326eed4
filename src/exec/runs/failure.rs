//! Turns the failure that a runtime reported into the one that the engine reads.

use crate::exec::protocol::ReportedFailure;
use crate::model::{Failure, FailureKind, Withheld, text};

/// How much of an error's text tells one cause from another. The rest tends to be values.
const SIGNATURE_LENGTH: usize = 40;

/// How the system words the errors that the sandbox causes.
const NO_FILE: [&str; 2] = ["No such file or directory", "ENOENT"];
const READ_ONLY: [&str; 2] = ["Read-only file system", "EROFS"];

impl From<ReportedFailure> for Failure {
    fn from(reported: ReportedFailure) -> Self {
        let summary = text::harmless(&reported.summary);
        let message = text::harmless(&reported.message);
        Self {
            kind: reported.kind,
            error_class: reported.error_class.as_deref().map(text::harmless),
            signature: signature(reported.kind, &summary),
            withheld: reported.withheld.map(harmless).or_else(|| withheld_by_wording(&message)),
            summary,
            message,
        }
    }
}

/// All failed assertions are alike. Other failures are if their summaries start alike but for numbers.
fn signature(kind: FailureKind, summary: &str) -> String {
    if kind == FailureKind::Assertion {
        return "assertion".to_owned();
    }
    let Some((error, detail)) = summary.split_once(':') else { return summary.to_owned() };
    let words: String = detail.chars().filter(|sign| !sign.is_ascii_digit()).take(SIGNATURE_LENGTH).collect();
    format!("{error}:{words}")
}

fn harmless(withheld: Withheld) -> Withheld {
    match withheld {
        Withheld::Network => Withheld::Network,
        Withheld::Path(path) => Withheld::Path(text::harmless(&path)),
        Withheld::WritingTo(path) => Withheld::WritingTo(text::harmless(&path)),
    }
}

/// A database driver written in C, or a child process, passes on the system's words and no error code, so
/// no runtime can know better. The answer only ever chooses a hint.
fn withheld_by_wording(message: &str) -> Option<Withheld> {
    let says = |wordings: &[&str]| wordings.iter().any(|wording| message.contains(wording));
    if Withheld::is_about_the_network(message) {
        return Some(Withheld::Network);
    }
    let mut quoted = message.split(['\'', '"']).skip(1);
    let path = quoted.find(|part| part.starts_with('/') && !part.contains('\n'))?.to_owned();
    if says(&READ_ONLY) {
        Some(Withheld::WritingTo(path))
    } else {
        says(&NO_FILE).then_some(Withheld::Path(path))
    }
}
