//! A report on disk: plain JSON, or the predicate of an in-toto statement in a signed envelope.

use std::path::Path;

use ed25519_dalek::{SigningKey, VerifyingKey};
use serde_json::{Value, json};

use super::envelope::Envelope;
use crate::engine::rules;
use crate::report::audit::Signature;
use crate::report::{self, Report, Subject, Verdict};
use crate::support::error::{Error, Result};
use crate::support::{limits, store};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
/// The report carries its own version, so this name never changes.
const PREDICATE_TYPE: &str = "urn:verdiff:report:v1";

/// A public key, and what the user calls it.
pub struct Trusted {
    pub name: String,
    pub key: VerifyingKey,
}

fn subjects(subject: &Subject) -> Value {
    json!([
        { "name": "base", "digest": { "gitTree": subject.base_tree } },
        { "name": "candidate", "digest": { "gitTree": subject.candidate_tree } },
        { "name": "diff", "digest": { "sha256": subject.diff } },
    ])
}

/// The envelope, on one line.
pub fn sign(report: &Report, key: &SigningKey) -> String {
    let statement = json!({
        "_type": STATEMENT_TYPE,
        "subject": subjects(&report.subject),
        "predicateType": PREDICATE_TYPE,
        "predicate": report,
    });
    json!(Envelope::seal(PAYLOAD_TYPE, statement.to_string().as_bytes(), key)).to_string() + "\n"
}

/// With any `keys`, the report must be signed by one.
pub fn open(path: &Path, keys: &[Trusted]) -> Result<(Report, Signature)> {
    let value = store::parse(&store::read(path, limits::EVIDENCE_BYTES)?)?;
    if value.get("payload").is_none() && value.get("signatures").is_none() {
        let report = report(value)?;
        return match keys {
            [] => Ok((report, Signature::Absent)),
            _ => Err(Error::new("it is not signed")),
        };
    }
    let envelope: Envelope = serde_json::from_value(value).map_err(|error| altered(&error.to_string()))?;
    let signature = match keys.iter().find(|trusted| envelope.is_signed_by(&trusted.key)) {
        Some(trusted) => Signature::Valid { key: trusted.name.clone() },
        None if keys.is_empty() => Signature::Unchecked,
        None => {
            return Err(Error::new("its signature does not match: it was altered, or another key signed it"));
        }
    };
    let mut statement =
        store::parse(&envelope.payload().ok_or_else(|| altered("its payload is not base64"))?)?;
    let is_ours = envelope.payload_type == PAYLOAD_TYPE
        && statement["_type"] == STATEMENT_TYPE
        && statement["predicateType"] == PREDICATE_TYPE;
    if !is_ours {
        return Err(Error::new("its envelope holds something other than a verdiff report"));
    }
    let report = report(statement["predicate"].take())?;
    if statement["subject"] != subjects(&report.subject) {
        return Err(altered("the statement and its report name different changes"));
    }
    Ok((report, signature))
}

fn altered(how: &str) -> Error {
    Error::new(format!("it was altered: {how}"))
}

fn report(value: Value) -> Result<Report> {
    for (field, newest) in [("reportVersion", report::VERSION), ("engineVersion", rules::current().version)] {
        match value[field].as_u64() {
            None | Some(0) => return Err(Error::new(format!("it is no verdiff report: it has no {field}"))),
            Some(version) if version > newest.into() => {
                let cause = format!(
                    "it is newer than this verdiff: its {field} is {version}, and this one reads up to {newest}"
                );
                return Err(Error::new(cause).cure("Upgrade verdiff."));
            }
            Some(_) => {}
        }
    }
    let report: Report = serde_json::from_value(value).map_err(|error| altered(&error.to_string()))?;
    let worst = report.findings.iter().map(|finding| finding.effect).max().unwrap_or(Verdict::Safe);
    if worst != report.verdict {
        return Err(altered(&format!("it says {}, and its findings make it {worst}", report.verdict)));
    }
    let counts = &report.coverage.changed_statements;
    let is_whole = report.test_scope.scope == report::Scope::Full && report.tests.passed > 0;
    if report.verdict == Verdict::Safe
        && !(is_whole && report.tests.failed == 0 && counts.proven == counts.total)
    {
        return Err(altered("it says SAFE, and its counts do not"));
    }
    Ok(report)
}
