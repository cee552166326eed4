//! `verdiff explain` and `verdiff completions`: what the program says about itself.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, output};
use crate::model::Code;
use crate::render::explain;
use crate::support::error::Result;

#[derive(Args)]
pub struct Explain {
    /// A finding's code [default: list them all]
    code: Option<Code>,
    /// Print the manual's page on all findings
    #[arg(long, conflicts_with = "code")]
    markdown: bool,
}

impl Explain {
    pub fn run(self) -> Result<u8> {
        let text = if self.markdown {
            explain::manual()
        } else {
            self.code.map_or_else(explain::list, explain::code)
        };
        output::print(&text).map(|()| 0)
    }
}

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "verdiff", &mut script);
        output::print(&String::from_utf8_lossy(&script)).map(|()| 0)
    }
}
