//! Writes results to stdout.

use std::io::{ErrorKind, Write};

use serde::Serialize;

use crate::render::one_line;
use crate::support::error::{Error, Result};
use crate::support::store;

/// A reader that has had enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints each text on exactly one line, whatever it holds.
pub fn print_lines(lines: &[String]) -> Result<()> {
    print(&lines.iter().map(|line| one_line(line) + "\n").collect::<String>())
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&store::json(value))
}
