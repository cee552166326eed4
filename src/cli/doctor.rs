//! `verdiff doctor`: what verdiff finds here, and how to mend what it does not.

use std::time::Duration;

use clap::Args;

use super::verify::Running;
use super::{NO_VERDICT, output, supervised};
use crate::control::Control;
use crate::error::Result;
use crate::intake::Source;
use crate::sandbox::{Access, Isolation, Sandbox};
use crate::text::harmless;
use crate::tree::scratch::Scratch;
use crate::verify::{Question, Session};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    running: Running,
}

type Check = (&'static str, Result<String>);

impl Doctor {
    pub async fn run(self) -> Result<u8> {
        let question = self.running.question(Source::Nothing, &[])?;
        let checks = supervised(move |control| Ok(examine(question, control))).await?;
        let mut page = String::new();
        for (name, outcome) in &checks {
            page += &match outcome {
                Ok(found) => format!("ok       {name:12} {found}\n"),
                Err(error) => {
                    let cure = error.cure.as_ref().map_or(String::new(), |cure| format!("{:22}{cure}\n", ""));
                    format!("missing  {name:12} {}\n{cure}", error.cause)
                }
            };
        }
        output::print(&harmless(&page))?;
        Ok(if checks.iter().all(|(_, outcome)| outcome.is_ok()) { 0 } else { NO_VERDICT })
    }
}

fn examine(mut question: Question, control: &Control) -> Vec<Check> {
    let isolation = isolation(&question.access, control);
    if isolation.is_err() {
        // Finding the toolchain runs none of the project's code, so it is safe without the sandbox.
        question.access.isolation = Isolation::Copy;
    }
    let mut checks = vec![("isolation", isolation)];
    match Session::open(&question, control) {
        Err(error) => checks.push(("project", Err(error))),
        Ok(session) => {
            let checkout = &session.project.checkout;
            let kind = if checkout.is_repository {
                "in a git repository"
            } else {
                "in no repository, so changes need --diff"
            };
            checks.push(("project", Ok(format!("{}, {kind}", checkout.project.display()))));
            for language in &session.languages {
                let found = language.interpreter();
                checks
                    .push(("interpreter", Ok(format!("{} {} at {}", found.name, found.version, found.path))));
                checks.extend(language.tools().into_iter().map(|(name, found)| (name, Ok(found))));
            }
            checks.push(("command", Ok(session.command.clone())));
        }
    }
    checks
}

fn isolation(access: &Access, control: &Control) -> Result<String> {
    let scratch = Scratch::new()?;
    let sandbox = Sandbox::new(access, &[scratch.path()], control)?;
    sandbox.run(
        &sandbox.launch(scratch.path().join("trial"), ":".to_owned(), Duration::from_secs(60))?,
        &mut || Ok(()),
    )?;
    Ok(match access.isolation {
        Isolation::Bubblewrap => {
            "bubblewrap: a read-only system, a hidden home folder, no network".to_owned()
        }
        Isolation::Copy => "copy: a private tree only, so the suite can reach all that you can".to_owned(),
    })
}
