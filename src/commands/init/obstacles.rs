//! Finds the setting that may take a suite past what stopped it in the sandbox.

use regex::Regex;

use crate::engine::findings::failures::missed_service;
use crate::exec::services::Server;
use crate::model::{Run, Service, Side, Test};
use crate::project::settings::Options;
use crate::verify::Session;

/// Files of tools that may hold variables which the suite needs, with the command that reads each.
const TASK_RUNNERS: [(&str, &str); 3] = [("tox.ini", "tox"), ("tox.toml", "tox"), ("noxfile.py", "nox")];

/// `None` if there is nothing left to try.
pub fn next_try(session: &Session, run: &Run, options: &Options) -> Option<Options> {
    let settings = &session.project.settings;
    let mut options = options.clone();
    let toolchains = || session.languages.toolchains.base.iter();
    let is_new = |service: &Service| {
        !settings.services.contains(service) && Server::find(*service, &session.sandbox).is_ok()
    };
    if let Some(service) = missed_service(run).filter(is_new) {
        options.service.push(service);
    } else if let Some(command) =
        missing_from_postgres(run).filter(|_| settings.services.contains(&Service::Postgres))
    {
        options.setup = Some(match &settings.setup {
            Some(setup) if setup.contains(&command) => return None,
            Some(setup) => format!("{command} && {setup}"),
            None => command,
        });
    } else if let Some(command) = toolchains()
        .find_map(|toolchain| toolchain.build_command(&session.project))
        .filter(|_| settings.setup.is_none() && needs_a_build(run))
    {
        options.setup = Some(command);
    } else if let Some(command) = toolchains()
        .find_map(|toolchain| toolchain.unit_command(&session.project))
        .filter(|_| settings.test_cmd.is_none() && run.has_failed_outside_tests())
    {
        options.test_cmd = Some(command);
    } else if settings.test_cmd.is_none() && !run.has_a_pass() {
        let (_, command) = TASK_RUNNERS.iter().find(|(file, _)| session.project.has(Side::Base, file))?;
        toolchains()
            .find(|toolchain| matches!(toolchain.spell_out(&session.project, command), Ok(Some(_))))?;
        options.test_cmd = Some((*command).to_owned());
    } else {
        return None;
    }
    Some(options)
}

/// Whether the tests loaded a build that the run did not make, or failed for want of one.
fn needs_a_build(run: &Run) -> bool {
    let complaint = r"(Cannot find|Failed to (load|resolve)|ENOENT)[^\n]*/(dist|build|lib|out)\b|resolve entry for package";
    let complaint = Regex::new(complaint).expect("a valid pattern");
    let mut errors = run.failures().filter_map(Test::failure_message).chain([&*run.output]);
    !run.stale_builds.is_empty() || !run.is_green() && errors.any(|error| complaint.is_match(error))
}

/// The command that makes the role or the database which the server says that it lacks.
fn missing_from_postgres(run: &Run) -> Option<String> {
    let complaint = Regex::new(r#"(role|database) "(\w[\w-]*)" does not exist"#).expect("a valid pattern");
    let mut errors = run.failures().filter_map(Test::failure_message).chain([&*run.output]);
    let found = errors.find_map(|error| complaint.captures(error)).filter(|_| !run.is_green())?;
    let program = if &found[1] == "role" { "createuser --superuser" } else { "createdb" };
    Some(format!("{program} {}", &found[2]))
}
