//! Stored reports: those of earlier releases open whole, and any report reads back as it was written.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use support::{Ran, Repo, venv};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
/// Written by released versions of verdiff, and never edited.
const RELEASED: [&str; 4] = ["v1.json", "v1.signed.json", "v1.unsafe.json", "v1.many-findings.json"];
const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "sarif", "github"];

fn fixture(name: &str) -> String {
    format!("{SOURCE}/tests/fixtures/reports/{name}")
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The report in a fixture, taken out of its envelope if it is signed.
fn stored(name: &str) -> Value {
    use base64::Engine;
    let file = parse(&fs::read_to_string(fixture(name)).unwrap());
    let Some(payload) = file["payload"].as_str() else { return file };
    let statement = base64::engine::general_purpose::STANDARD.decode(payload).unwrap();
    serde_json::from_slice::<Value>(&statement).unwrap()["predicate"].take()
}

#[track_caller]
fn show(repo: &Repo, path: &str, format: &str) -> String {
    let ran = repo.run(&["show", path, "--format", format]);
    assert_eq!(ran.code, 0, "{ran:#?}");
    ran.stdout
}

/// Later releases may add fields, and must keep every one that was there.
fn holds_all_of(shown: &Value, stored: &Value) -> bool {
    match (shown, stored) {
        (Value::Object(shown), Value::Object(stored)) => {
            stored.iter().all(|(name, field)| shown.get(name).is_some_and(|kept| holds_all_of(kept, field)))
        }
        (Value::Array(shown), Value::Array(stored)) => {
            shown.len() == stored.len()
                && shown.iter().zip(stored).all(|(kept, item)| holds_all_of(kept, item))
        }
        _ => shown == stored,
    }
}

/// Only the letters and digits, which no format escapes.
fn letters(text: &str) -> String {
    let escapes = regex::Regex::new("&#?[a-z0-9]+;|</?code>|%[0-9A-F]{2}").unwrap();
    escapes.replace_all(text, "").chars().filter(|character| character.is_alphanumeric()).collect()
}

#[test]
fn every_released_report_opens_whole_in_every_format() {
    let repo = Repo::empty();
    let files = fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(files.filter(|file| file.extension().unwrap() == "json").count(), RELEASED.len());
    for name in RELEASED {
        let report = stored(name);
        assert!(holds_all_of(&parse(&show(&repo, &fixture(name), "json")), &report), "{name}");
        let mut wanted = vec![&report["verdict"], &report["reason"]];
        for finding in report["findings"].as_array().unwrap() {
            wanted.extend(["id", "code", "message", "file"].map(|field| &finding[field]));
        }
        wanted.extend(report["policy"]["excused"].as_array().unwrap().iter().map(|excuse| &excuse["reason"]));
        for format in FORMATS {
            let shown = letters(&show(&repo, &fixture(name), format));
            for text in wanted.iter().filter_map(|value| value.as_str()) {
                assert!(shown.contains(&letters(text)), "{name} as {format} lacks {text:?}");
            }
        }
    }
}

#[test]
fn released_reports_fit_todays_schema() {
    let unsigned = RELEASED.into_iter().filter(|name| !name.contains("signed")).map(fixture);
    let mut check = Command::new(venv().join("bin/check-jsonschema"));
    check.arg("--schemafile").arg(Path::new(SOURCE).join("docs/report.schema.json")).args(unsigned);
    let ran: Ran = check.output().unwrap().into();
    assert_eq!(ran.code, 0, "{ran:#?}");
}

#[test]
fn sarif_describes_a_code_as_the_reports_own_rules_did() {
    let repo = Repo::empty();
    let mut report = stored("v1.many-findings.json");
    for version in 1..=fs::read_dir(format!("{SOURCE}/engine-rules")).unwrap().count() {
        let rules = fs::read_to_string(format!("{SOURCE}/engine-rules/{version}.toml")).unwrap();
        let rules: Value = toml::from_str(&rules).unwrap();
        report["engineVersion"] = json!(version);
        let log = parse(&show(repo.write("report.json", &report.to_string()), "report.json", "sarif"));
        let described = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
        assert!(described.len() > 5, "{described:#?}");
        for rule in described {
            let own = &rules["findings"][rule["id"].as_str().unwrap()];
            let words = |text: &Value| letters(text.as_str().unwrap());
            assert_eq!(words(&rule["shortDescription"]["text"]), words(&own["when"]));
            assert_eq!(words(&rule["help"]["text"]), words(&own["cure"]));
        }
    }
}

#[test]
fn a_report_with_names_that_the_rules_lack_opens_in_every_format() {
    let repo = Repo::empty();
    let mut report = parse(&stored("v1.json").to_string().replace("not-executed", "long-retired"));
    report["runs"][0]["kind"] = json!("rehearsal");
    repo.write("report.json", &report.to_string());
    assert_eq!(repo.run(&["audit", "report.json"]).code, 0);

    report["level"] = json!("thorough");
    repo.write("report.json", &report.to_string());
    for format in FORMATS {
        let shown = show(&repo, "report.json", format);
        assert!(shown.contains("long-retired") && shown.contains("thorough"), "{shown}");
    }
    assert!(holds_all_of(&parse(&show(&repo, "report.json", "json")), &report));
    assert!(repo.run(&["audit", "report.json"]).stdout.contains("have no level `thorough`"));
}

#[test]
fn a_byte_order_mark_or_utf_16_changes_nothing() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.as_bytes().to_vec(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let repo = Repo::empty();
    for encode in encodings {
        for name in ["v1.json", "v1.signed.json", "v1.pub"] {
            let text = fs::read_to_string(fixture(name)).unwrap().replace('\n', "\r\n");
            fs::write(repo.root.join(name), encode(&format!("\u{feff}{text}"))).unwrap();
        }
        assert_eq!(show(&repo, "v1.json", "json"), show(&repo, &fixture("v1.json"), "json"));
        let audit = repo.run(&["audit", "v1.signed.json", "--key", "v1.pub"]);
        assert!(audit.code == 0 && audit.stdout.contains("signed by v1.pub"), "{audit:#?}");
    }

    let mut damaged = fs::read(fixture("v1.json")).unwrap();
    let in_a_string = damaged.windows(4).position(|bytes| bytes == b"paid").unwrap();
    damaged[in_a_string] = 0xff;
    fs::write(repo.root.join("damaged.json"), damaged).unwrap();
    repo.run(&["show", "damaged.json"]).refuses("it was altered");
}

#[test]
fn an_envelope_may_have_fields_that_verdiff_does_not_know() {
    let repo = Repo::empty();
    let mut envelope = parse(&fs::read_to_string(fixture("v1.signed.json")).unwrap());
    envelope["storedBy"] = json!({ "archive": 7 });
    envelope["signatures"][0]["cert"] = json!("none");
    envelope["signatures"][0]["keyid"] = Value::Null;
    let audit = |envelope: &Value| {
        repo.write("signed.json", &envelope.to_string());
        repo.run(&["audit", "signed.json", "--key", &fixture("v1.pub")])
    };
    assert_eq!(audit(&envelope).code, 0);
    envelope["payloadType"] = json!("application/json");
    assert!(audit(&envelope).stdout.contains("its signature does not match"));
}

/// Times as a clock gives them, sums of those, and any other number that is not negative.
fn seconds() -> impl Strategy<Value = f64> {
    let measured = || (0..100_000_000_u32).prop_map(|ticks| f64::from(ticks) / 1e4);
    let summed = (measured(), measured()).prop_map(|(one, other)| one + other);
    prop_oneof![Just(1.516_700_000_000_000_1), measured(), summed, prop::num::f64::POSITIVE]
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..Config::with_cases(16)
    })]

    #[test]
    fn a_report_reads_back_exactly(
        times in prop::collection::vec(seconds(), 200),
        notes in prop::collection::vec("(?s).{0,40}", 10),
    ) {
        let repo = Repo::empty();
        let mut report = parse(&show(&repo, &fixture("v1.json"), "json"));
        let run = report["runs"][0].clone();
        report["runs"] = json!(vec![run; times.len()]);
        for (number, seconds) in times.iter().enumerate() {
            report["runs"][number]["seconds"] = json!(seconds);
        }
        report["notes"] = json!(notes);
        // The texts are compared, so that the test's own parser cannot hide a difference.
        let written = format!("{report:#}\n");
        prop_assert_eq!(show(repo.write("report.json", &written), "report.json", "json"), written);
    }
}
