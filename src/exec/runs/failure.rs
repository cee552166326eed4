//! Turns a runner's message about a failed test into the facts that the engine needs.

use crate::model::{Failure, Outcome, Withheld, text};

/// What an error says when the sandbox's lack of a network caused it.
#[rustfmt::skip]
const NO_NETWORK: [&str; 9] = [
    "name resolution", "Name or service not known", "Network is unreachable", "Connection refused", "gaierror",
    "Max retries exceeded", "ENOTFOUND", "EAI_AGAIN", "ECONNREFUSED",
];
const NO_FILE: [&str; 2] = ["No such file or directory", "ENOENT"];
const READ_ONLY: [&str; 2] = ["Read-only file system", "EROFS"];

pub fn read(message: &str, outcome: Outcome, is_assertion: bool) -> Failure {
    let message = text::harmless(message);
    let mut lines = message.lines().filter(|line| !line.trim().is_empty());
    let summary = if outcome == Outcome::Uncollectable { lines.next_back() } else { lines.next() };
    let summary = summary.unwrap_or_default().to_owned();
    let signature = match summary.split_once(':') {
        _ if is_assertion && !summary.contains("DID NOT") => "assertion".to_owned(),
        Some((kind, rest)) => {
            format!(
                "{kind}:{}",
                rest.chars().filter(|sign| !sign.is_ascii_digit()).take(40).collect::<String>()
            )
        }
        None => summary.clone(),
    };
    Failure { withheld: withheld(&message), message, summary, signature, is_assertion }
}

fn withheld(message: &str) -> Option<Withheld> {
    let says = |signs: &[&str]| signs.iter().any(|sign| message.contains(sign));
    if says(&NO_NETWORK) {
        return Some(Withheld::Network);
    }
    let mut quoted = message.split(['\'', '"']).skip(1);
    let path = quoted.find(|part| part.starts_with('/') && !part.contains('\n'))?.to_owned();
    if says(&READ_ONLY) {
        Some(Withheld::WritingTo(path))
    } else {
        says(&NO_FILE).then_some(Withheld::Path(path))
    }
}
