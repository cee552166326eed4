//! The options by which people approve one change.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::engine::policy::{Reviews, Waiver};
use crate::support::error::{Context, Error, Result};

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct Reviewed {
    /// Excuse the findings that need a review, in this reviewer's name
    #[arg(long, value_name = "NAME", value_parser = name)]
    approved_by: Vec<String>,
    /// Approve one finding of this change, by its id
    #[arg(long, value_name = "ID=REASON")]
    waive: Vec<Waiver>,
    /// Read waivers from this file, one ID=REASON on each line
    #[arg(long, value_name = "FILE")]
    waivers: Vec<PathBuf>,
}

/// A script's unset variable must not approve a change.
fn name(given: &str) -> std::result::Result<String, &'static str> {
    let name = given.trim();
    if name.is_empty() { Err("an approval needs the reviewer's name") } else { Ok(name.to_owned()) }
}

impl Reviewed {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.waivers.iter().map(PathBuf::as_path)
    }

    pub fn read(&self) -> Result<Reviews> {
        let mut waivers = self.waive.clone();
        for path in self.files() {
            waivers.extend(waivers_in(path)?);
        }
        Ok(Reviews { approved_by: self.approved_by.clone(), waivers })
    }
}

/// Blank lines, and lines that start with `#`, hold none.
fn waivers_in(path: &Path) -> Result<Vec<Waiver>> {
    let bytes = std::fs::read(path).on("read", path)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let lines = (1..).zip(text.lines().map(str::trim));
    let waiver = |(number, line): (u32, &str)| {
        line.parse().map_err(|usage| Error::new(format!("{}:{number}: {usage}", path.display())))
    };
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(waiver).collect()
}
