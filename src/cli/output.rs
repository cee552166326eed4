//! Writes results to stdout.

use std::io::{ErrorKind, Write};

use serde::Serialize;

use crate::render::{Format, one_line};
use crate::report::Report;
use crate::support::error::{Error, Result};
use crate::support::store;

/// Prints text for people. Its colours are dropped where they are not wanted.
pub fn print(text: &str) -> Result<()> {
    write(anstream::stdout(), text)
}

pub fn print_report(report: &Report, format: Format) -> Result<()> {
    match format {
        Format::Json => print_json(report),
        _ => print(&format.render(report)),
    }
}

/// A reader that has had enough, such as `head`, is no error.
fn write(mut stdout: impl Write, text: &str) -> Result<()> {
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

/// Prints every byte as it is. Dropping colours would drop the character DEL too, which JSON does not escape.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    write(std::io::stdout(), &store::json(value))
}
