//! Reads why a test or a build failed from what it printed.

use std::sync::LazyLock;

use regex::Regex;

use crate::exec::protocol::ReportedFailure;
use crate::model::FailureKind;

const LONGEST_MESSAGE: usize = 4000;
/// Words by which a library of checks, or an example in documentation, says that a check failed.
const OF_A_CHECK: [&str; 4] = ["assertion", "snapshot", "Unexpected", "Test failed"];

static PANIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"thread '[^\n]*' (?:\(\d+\) )?panicked at ([^\n]+):(\d+):\d+:\n([^\n]*)")
        .expect("a valid pattern")
});

fn failure(kind: FailureKind, class: &str, summary: &str, message: &str) -> ReportedFailure {
    let message = message.trim();
    // The end of a test's output says most.
    let shown = &message[message.ceil_char_boundary(message.len().saturating_sub(LONGEST_MESSAGE))..];
    ReportedFailure {
        kind,
        error_class: Some(class.to_owned()),
        summary: summary.to_owned(),
        message: shown.to_owned(),
        withheld: None,
    }
}

pub fn of_a_build(message: &str) -> ReportedFailure {
    let first = message.lines().find(|line| line.starts_with("error")).unwrap_or("error");
    failure(
        FailureKind::Crash,
        "CompileError",
        first,
        &message[..message.floor_char_boundary(LONGEST_MESSAGE)],
    )
}

/// `is_test_code` tells, for a line of a file, whether it belongs to tests. `None` if the file is not the project's.
pub fn of_a_test(output: &str, is_test_code: impl Fn(&str, u32) -> Option<bool>) -> ReportedFailure {
    let message =
        Vec::from_iter(output.lines().filter(|line| !line.starts_with("note: run with `RUST_BACKTRACE")))
            .join("\n");
    if message.contains("Couldn't compile the test.") {
        return of_a_build(&message);
    }
    let unexpected =
        ["did not panic as expected", "but it's marked `should_panic`", "compiled successfully, but"];
    if let Some(line) = message.lines().find(|line| unexpected.iter().any(|words| line.contains(words))) {
        return failure(FailureKind::NotRaised, "panic", line.trim(), &message);
    }
    let Some(panic) = PANIC.captures_iter(&message).last() else {
        let returned = message.lines().rfind(|line| line.starts_with("Error: "));
        return failure(
            FailureKind::Crash,
            "Error",
            returned.or(message.lines().next_back()).unwrap_or("no output"),
            &message,
        );
    };
    let (file, line, said) = (&panic[1], panic[2].parse().unwrap_or(0), &panic[3]);
    let is_a_check =
        is_test_code(file, line).unwrap_or_else(|| OF_A_CHECK.iter().any(|word| said.contains(word)));
    let kind = if is_a_check || message.contains("panic did not contain expected string") {
        FailureKind::Assertion
    } else {
        FailureKind::Crash
    };
    failure(kind, "panic", &format!("panic: {said}"), &message)
}

/// What libtest prints at its end for a test that failed.
pub fn section<'a>(output: &'a str, name: &str) -> &'a str {
    let Some((_, rest)) = output.split_once(&format!("\n---- {name} stdout ----\n")) else { return "" };
    ["\n---- ", "\n\nfailures:\n"]
        .iter()
        .fold(rest, |rest, end| rest.split_once(end).map_or(rest, |(own, _)| own))
}
