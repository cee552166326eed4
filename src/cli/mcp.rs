//! `verdiff mcp`.

use std::path::PathBuf;

use clap::Args;

use super::cancel_on_signals;
use super::verify::Running;
use crate::intake::Source;
use crate::support::error::{Context, Result};
use crate::verify::Question;

#[derive(Args)]
pub struct Mcp {
    /// The project's folder, for a client that starts its servers elsewhere
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Judge the working tree against its merge base with this commit [default: against HEAD]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    running: Running,
    /// Carry over the cached base's passes for the tests that a change cannot reach
    #[arg(long, conflicts_with_all = ["whole_base", "portable_cache"], help_heading = "Speed")]
    reuse: bool,
}

impl Mcp {
    pub async fn run(self) -> Result<u8> {
        let folder = self.project.canonicalize().on("open", &self.project)?;
        let question = self.running.question(Source::working_tree(self.base), &[])?;
        crate::commands::mcp::serve(Question { folder, reuse: self.reuse, ..question }, cancel_on_signals()?)
            .await
            .map(|()| 0)
    }
}
