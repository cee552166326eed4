//! Shows a report. Renderers only arrange what the report holds.

pub mod audit;
pub mod explain;
mod github;
mod html;
mod markdown;
mod place;
mod sarif;
pub mod text;

use clap::ValueEnum;
use serde_json::Value;

use crate::model::Verdict;
use crate::report::{Excuse, ExcusedBy, Report};
use crate::support::store;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For a terminal
    Text,
    /// The stored report
    Json,
    /// For a pull request comment
    Markdown,
    /// One page that needs no other file
    Html,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    pub fn render(self, report: &Report) -> String {
        match self {
            Self::Text => text::report(report),
            Self::Json => store::json(report),
            Self::Markdown => markdown::report(&printable(report)),
            Self::Html => html::report(&printable(report)),
            Self::Sarif => store::json(&sarif::log(&printable(report))),
            Self::Github => github::report(&printable(report)),
        }
    }
}

/// The report without control characters, which no format's own escaping deals with.
fn printable(report: &Report) -> Report {
    fn clean(value: &mut Value) {
        match value {
            Value::String(text) => *text = crate::model::text::harmless(text),
            Value::Array(items) => items.iter_mut().for_each(clean),
            Value::Object(fields) => fields.values_mut().for_each(clean),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(report).expect("reports have only text keys");
    clean(&mut value);
    serde_json::from_value(value).expect("only free text has changed")
}

fn excuse_label(excuse: &Excuse) -> &'static str {
    if excuse.by == ExcusedBy::Waiver { "Waived" } else { "Allowed" }
}

/// The sentences that close a report: its notes, and what policy made of the verdict.
fn remarks(report: &Report) -> Vec<String> {
    let is_excused = report.verdict == Verdict::Unproven && report.policy.exit_code == 0;
    let excused = is_excused.then(|| "Every finding is allowed or waived, so the exit code is 0.".to_owned());
    report.notes.iter().chain(&report.policy.unmet).cloned().chain(excused).collect()
}
