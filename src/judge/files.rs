//! Findings about whole files, and those that analysis made alone.

use super::{Case, Finding, Roles};
use crate::obligation::{Analysis, FileKind, Role};
use crate::rules::Code;

pub fn faults(analysis: &Analysis, roles: &Roles) -> Vec<Finding> {
    let applies = |file: &str, role| match role {
        Role::Source => roles.needs_witnesses(file),
        Role::Test => roles.of(file) == Role::Test || file.contains("settings"),
    };
    let faults =
        analysis.faults.iter().filter(|fault| fault.only_in.is_none_or(|role| applies(&fault.file, role)));
    let findings = faults.map(|fault| {
        let digest =
            analysis.files.iter().find(|file| file.path() == fault.file).map(|file| file.digest.clone());
        let subject = [fault.file.clone(), fault.message.clone()].into_iter().chain(digest);
        Finding::new(fault.code, subject, &fault.message).at(&fault.file, fault.line)
    });
    findings.collect()
}

pub fn unmeasured(case: &Case) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &case.analysis.files {
        let is_code = case.analysis.code_files.contains(file.path());
        let cause = match (&file.kind, case.roles.opened_by(file)) {
            (FileKind::Unmeasured(_), _)
                if file.paths().all(|path| case.roles.of(path) == Role::Test) && !is_code =>
            {
                continue;
            }
            (FileKind::Unmeasured(cause), _) if file.paths().any(|path| case.roles.needs_witnesses(path)) => {
                cause.clone()
            }
            (FileKind::Inert, Some(opener)) if !is_code => format!("{opener} opens it, so it is not inert"),
            _ => continue,
        };
        let message = format!("{} changed, and {cause}.", file.path());
        let subject = [file.path().to_owned(), file.digest.clone()];
        findings.push(Finding::new(Code::UnmeasuredFile, subject, message).at(file.path(), None));
    }
    findings
}
