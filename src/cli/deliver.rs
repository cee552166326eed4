//! Where a new report goes: stdout, files in any format, and a signed envelope.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ed25519_dalek::SigningKey;

use super::output;
use crate::commands::audit::{envelope, stored};
use crate::engine::Case;
use crate::render::Format;
use crate::render::test_job::Artifact;
use crate::report::Report;
use crate::support::error::{Error, Result};
use crate::support::store;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Delivery {
    /// What to print
    #[arg(long, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Print only the ids of the tests that executed the change, one on each line
    #[arg(long, conflicts_with_all = ["json", "format"])]
    witnesses: bool,
    /// Also write the JSON report to this file
    #[arg(long, value_name = "REPORT")]
    out: Option<PathBuf>,
    /// Also write the report to this file in any --format, or the tests' results as junit, lcov or cobertura,
    /// as in html=report.html. Repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    write: Vec<(Written, PathBuf)>,
    /// Sign what --out writes with this Ed25519 key, as an in-toto statement in a DSSE envelope
    #[arg(long, value_name = "KEY.pem", requires = "out")]
    pub sign: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Written {
    Report(Format),
    Artifact(Artifact),
}

fn names<T: ValueEnum>() -> Vec<String> {
    T::value_variants()
        .iter()
        .filter_map(T::to_possible_value)
        .map(|value| value.get_name().to_owned())
        .collect()
}

fn format_and_file(given: &str) -> std::result::Result<(Written, PathBuf), String> {
    let ignore_case = false;
    if let Some((name, file)) = given.split_once('=')
        && let format = Format::from_str(name, ignore_case).map(Written::Report)
        && let Ok(written) = format.or(Artifact::from_str(name, ignore_case).map(Written::Artifact))
        && !file.is_empty()
    {
        return Ok((written, file.into()));
    }
    let names = [names::<Format>(), names::<Artifact>()].concat();
    Err(format!("give a format, `=` and a file; the formats are {}", names.join(", ")))
}

impl Delivery {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.out.iter().chain(self.write.iter().map(|(_, path)| path)).map(PathBuf::as_path)
    }

    /// What is to be written that takes the evidence, and not only the report.
    pub fn artifacts(&self) -> impl Iterator<Item = Artifact> {
        self.write.iter().filter_map(|(written, _)| match written {
            Written::Artifact(artifact) => Some(*artifact),
            Written::Report(_) => None,
        })
    }

    /// Fails before a long run, not after it, and before an output could replace an input or another output.
    pub fn prepare(&self, inputs: &[&Path], other_outputs: &[&Path]) -> Result<Option<SigningKey>> {
        let inputs = inputs.iter().copied().chain(self.sign.as_deref());
        let mut taken: BTreeSet<PathBuf> = inputs.filter_map(store::identity).collect();
        for path in self.files().chain(other_outputs.iter().copied()) {
            store::check_writable(path)?;
            if store::identity(path).is_some_and(|identity| !taken.insert(identity)) {
                return Err(Error::new(format!(
                    "{} is named twice, and would be overwritten",
                    path.display()
                )));
            }
        }
        self.sign.as_deref().map(envelope::private_key).transpose()
    }

    /// Every output is tried, so one that fails loses no other.
    pub fn deliver(&self, report: &Report, case: Option<&Case>, key: Option<&SigningKey>) -> Result<()> {
        let mut outcomes = vec![match self {
            Self { witnesses: true, .. } => output::print_lines(&report.witnesses),
            Self { json: true, .. } => output::print_json(report),
            Self { format, .. } => output::print_report(report, *format),
        }];
        if let Some(path) = &self.out {
            let text = key.map_or_else(|| store::json(report), |key| stored::sign(report, key));
            outcomes.push(store::write(path, text.as_bytes()));
        }
        for (written, path) in &self.write {
            let text = match (written, case) {
                (Written::Report(Format::Text), _) => {
                    Ok(strip_ansi_escapes::strip_str(Format::Text.render(report)))
                }
                (Written::Report(format), _) => Ok(format.render(report)),
                (Written::Artifact(artifact), Some(case)) => Ok(artifact.render(case, &report.reason)),
                (Written::Artifact(_), None) => Err(Error::new(format!(
                    "cannot write {}: a stored report does not hold each test's result and lines",
                    path.display()
                ))
                .cure("Give that --write to `verdiff verify` or `verdiff merge`.")),
            };
            outcomes.push(text.and_then(|text| store::write(path, text.as_bytes())));
        }
        outcomes.into_iter().collect()
    }
}
