//! `verdiff doctor`: what verdiff finds here, and how to mend what it does not.

use std::path::Path;
use std::time::Duration;

use clap::Args;

use super::verify::Running;
use super::{NO_VERDICT, output, supervised};
use crate::exec::runs::cache;
use crate::exec::sandbox::{Access, Isolation, Sandbox};
use crate::exec::services::Server;
use crate::exec::tree::scratch::Scratch;
use crate::intake::checkout::Checkout;
use crate::intake::{self, Source};
use crate::lang::Languages;
use crate::model::text::harmless;
use crate::project::Project;
use crate::project::settings::{self, Settings};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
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
        let checks = supervised(move |control| examine(&question, control)).await?;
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

fn examine(question: &Question, control: &Control) -> Result<Vec<Check>> {
    let scratch = Scratch::new()?;
    let (sandbox, isolation) = match tried_sandbox(&question.access, scratch.path(), control) {
        Ok(sandbox) => (sandbox, Ok(describe(&question.access))),
        // Finding the toolchain runs none of the project's code, so it is safe without the sandbox.
        Err(error) => {
            let access = Access { isolation: Isolation::Copy, ..Access::default() };
            (Sandbox::new(&access, &[], control)?, Err(error))
        }
    };
    let mut checks = vec![("isolation", isolation)];
    if let Err((name, error)) = examine_project(question, &sandbox, scratch.path(), &mut checks) {
        checks.push((name, Err(error)));
    }
    if checks.iter().all(|(_, outcome)| outcome.is_ok()) {
        checks.push(("start", Session::open(question, control).and_then(|session| session.try_to_start())));
    }
    control.check()?;
    Ok(checks)
}

/// Stops at the first thing that is missing, since the rest depend on it.
fn examine_project(
    question: &Question,
    sandbox: &Sandbox,
    scratch: &Path,
    checks: &mut Vec<Check>,
) -> std::result::Result<(), (&'static str, Error)> {
    let under = |name| move |error| (name, error);
    let mut checkout =
        Checkout::open(&question.folder, &question.own_files, &sandbox.control).map_err(under("project"))?;
    let kind = if checkout.is_repository {
        "in a git repository"
    } else {
        "in no repository, so changes need --diff"
    };
    checks.push(("project", Ok(format!("{}, {kind}", checkout.project.display()))));

    let intake = intake::read(&question.source, &mut checkout, scratch, &sandbox.control)
        .map_err(under("settings"))?;
    let settings = Settings::new(&question.options, intake.settings.as_deref()).map_err(under("settings"))?;
    checks.push((
        "settings",
        Ok(if intake.settings.is_some() { settings::FILE } else { "the defaults" }.to_owned()),
    ));

    let project = Project::new(checkout, intake, settings);
    for &service in &project.settings.services {
        let server = Server::find(service, sandbox).map_err(under("service"))?;
        checks.push(("service", Ok(format!("{service} at {}", server.program.display()))));
    }
    let cache = question.cache_dir.clone().or_else(cache::default_folder);
    let languages =
        Languages::find(&project, sandbox, cache.as_deref(), scratch).map_err(under("interpreter"))?;
    for toolchain in &languages.toolchains.candidate {
        let found = toolchain.interpreter();
        checks.push(("interpreter", Ok(format!("{} {} at {}", found.language, found.version, found.path))));
        checks.extend(toolchain.tools().into_iter().map(|(name, found)| (name, Ok(found))));
    }
    checks.push(("command", languages.command(&project)));
    Ok(())
}

fn tried_sandbox(access: &Access, scratch: &Path, control: &Control) -> Result<Sandbox> {
    let sandbox = Sandbox::new(access, &[scratch], control)?;
    let trial = sandbox.launch(scratch.join("trial"), ":".to_owned(), Duration::from_secs(60))?;
    sandbox.run(&trial)?;
    Ok(sandbox)
}

fn describe(access: &Access) -> String {
    let network = if access.allow_network { "an open network" } else { "no network" };
    match access.isolation {
        Isolation::Bubblewrap => format!("bubblewrap: a read-only system, a hidden home folder, {network}"),
        Isolation::Copy => "copy: a private tree only, so the suite can reach all that you can".to_owned(),
    }
}
