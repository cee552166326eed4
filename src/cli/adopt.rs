//! `verdiff init` and `verdiff replay`: trying the gate before turning it on.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::verify::Running;
use super::{NO_VERDICT, output, supervised};
use crate::commands::{init, replay};
use crate::intake::Source;
use crate::project::settings;
use crate::render;
use crate::report::replay::Replayed;
use crate::support::error::{Context, Result};

#[derive(Args)]
pub struct Init {
    /// Only print the proposal
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    running: Running,
}

impl Init {
    pub async fn run(self) -> Result<u8> {
        let question = self.running.question(Source::Nothing, &[])?;
        let proposal = supervised(move |control| init::propose(&question, control)).await?;
        output::print(&proposal)?;
        let path = Path::new(settings::FILE);
        if path.symlink_metadata().is_ok() {
            eprintln!("\n{} is there already, and is left as it is.", settings::FILE);
        } else if !self.print {
            File::create_new(path)
                .and_then(|mut file| file.write_all(proposal.as_bytes()))
                .on("write", path)?;
            eprintln!("\nWrote {}. Review it and commit it: verdiff reads it from the base.", settings::FILE);
        }
        Ok(0)
    }
}

#[derive(Args)]
pub struct Replay {
    /// The commits after A, up to and including B, along first parents
    #[arg(value_name = "A..B")]
    range: String,
    /// Judge only the commits that change these files or folders. Each is still judged whole
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to keep each commit's report. One that was judged in the same way is reused [default: in the cache]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: Running,
}

impl Replay {
    pub async fn run(self) -> Result<u8> {
        let Self { range, paths, out_dir, json, running } = self;
        let question = running.question(Source::Nothing, &[])?;
        let replay = supervised(move |control| {
            let show_row = |commit: &Replayed| {
                // The rows come as they are judged, so the spinner's line is cleared for each.
                if control.progress.is_some() {
                    eprint!("\r\x1b[2K");
                }
                let row = render::text::replayed(commit);
                if json { anstream::eprint!("{row}") } else { drop(output::print(&row)) }
            };
            replay::replay(&question, &range, &paths, out_dir.as_deref(), control, &show_row)
        });
        let replay = replay.await?;
        if json { output::print_json(&replay) } else { output::print(&render::text::replay(&replay)) }?;
        Ok(if replay.has_a_verdict() { 0 } else { NO_VERDICT })
    }
}
