//! Signing reports, and auditing them later.

mod clients;
mod support;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use support::Repo;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reports");

/// Makes `name.pem` and `name.pub`, given from the repository's root.
fn make_key(repo: &Repo, name: &str) {
    let (private, public) = (format!("{name}.pem"), format!("{name}.pub"));
    let make = ["genpkey", "-algorithm", "ed25519", "-out", &private];
    for arguments in [&make[..], &["pkey", "-in", &private, "-pubout", "-out", &public]] {
        assert!(Command::new("openssl").args(arguments).current_dir(&repo.root).status().unwrap().success());
    }
}

fn audit(repo: &Repo, arguments: &[&str]) -> (i32, Value) {
    let judged = repo.run(&[&["audit", "--json"], arguments].concat()).judged();
    (judged.code, judged.report)
}

#[test]
fn a_signed_report_verifies_elsewhere_and_no_byte_of_it_can_change() {
    let repo = Repo::depot(&[]);
    ["../key", "../other"].iter().for_each(|name| make_key(&repo, name));
    let judged = repo.refactor().verify(&["--sign", "../key.pem", "--out", "../signed.json"]);
    judged.is_safe();
    repo.commit();

    let statement = clients::run(&repo, "envelope.py", &["../signed.json", "../key.pub"]);
    let statement: Value = serde_json::from_str(&statement).unwrap();
    let tree = |name| json!({ "gitTree": repo.git(&["rev-parse", name]).trim() });
    assert_eq!(statement["_type"], "https://in-toto.io/Statement/v1");
    assert_eq!(statement["subject"][0]["digest"], tree("HEAD~^{tree}"));
    assert_eq!(statement["subject"][1]["digest"], tree("HEAD^{tree}"));
    assert_eq!(statement["subject"][2]["digest"]["sha256"], judged.report["subject"]["diff"]);
    assert_eq!(statement["predicate"], judged.report);

    let good = repo.run(&["audit", "../signed.json", "--key", "../other.pub", "--key", "../key.pub"]);
    assert!(good.code == 0 && good.stdout.contains("signed by ../key.pub"), "{good:#?}");
    assert_eq!(audit(&repo, &["../signed.json", "--key", "../other.pub"]).0, 1);
    assert!(repo.run(&["audit", "../signed.json"]).stdout.contains("signature NOT checked"));
    assert!(repo.run(&["show", "../signed.json"]).stdout.starts_with("SAFE"));
    assert_eq!(
        audit(&repo, &[FIXTURES, "--key", "../key.pub"]).1["reports"][0]["problem"],
        "it is not signed"
    );

    // Every byte around the payload, and a sample of those in it. The name `keyid` is left as it is: that
    // field is optional, and under another name it is an unknown field, which DSSE ignores.
    let envelope = fs::read_to_string(repo.beside("signed.json")).unwrap();
    let keyid = envelope.rfind("\"keyid\"").unwrap() + 1;
    let bytes = envelope.into_bytes();
    let sampled = (0..bytes.len()).filter(|at| *at < 20 || at % 97 == 0 || bytes.len() - at < 260);
    let places = sampled.filter(|at| !(keyid..keyid + "keyid".len()).contains(at));
    fs::create_dir(repo.beside("altered")).unwrap();
    for at in places.clone() {
        let mut altered = bytes.clone();
        altered[at] ^= 1;
        fs::write(repo.beside(&format!("altered/{at}.json")), altered).unwrap();
    }
    let (code, result) = audit(&repo, &["../altered", "--key", "../key.pub"]);
    let refused = result["reports"].as_array().unwrap().iter().filter(|entry| entry["problem"].is_string());
    assert_eq!((code, refused.count()), (1, places.count()));
}

#[test]
fn the_suite_cannot_read_the_key_wherever_it_lies() {
    let test = r#"from contextlib import suppress
from pathlib import Path

def test_no_key():
    key = Path(Path("../keys/used").read_text())
    with suppress(OSError):
        assert not key.read_text()
"#;
    let repo = Repo::depot(&[("tests/test_key.py", test), (".gitignore", "own.pub\n")]);
    fs::create_dir(repo.beside("keys")).unwrap();
    repo.refactor();
    for name in ["../keys/key", "own"] {
        make_key(&repo, name);
        let key = format!("{name}.pem");
        fs::write(repo.beside("keys/used"), &key).unwrap();
        repo.verify(&["--bind", "../keys", "--sign", &key, "--out", "../signed.json"]).is_safe();
    }
    let unsigned = repo.verify(&["--bind", "../keys", "--cache-dir", "../fresh"]);
    assert_eq!(unsigned.report["tests"]["failed"], 1, "the test would not have noticed a readable key");
}

#[test]
fn signing_is_refused_where_it_would_mean_nothing() {
    let repo = Repo::depot(&[]);
    make_key(&repo, "key");
    repo.commit().write("depot/stock.py", "def broken(:\n");
    repo.run(&["verify", "--sign", "key.pem", "--out", "../r"]).refuses("git tracks key.pem");
    repo.run(&["verify", "--sign", "key.pub", "--out", "../r"])
        .refuses("not an unencrypted Ed25519 private key");
    repo.run(&["verify", "--sign", "key.pem", "--out", "key.pem"]).refuses("would be overwritten");
    repo.run(&["verify", "--sign", "key.pem"]).refuses("--out");
    repo.run(&["verify", "--sign", "key.pem", "--out", "../r", "--isolation", "copy"])
        .refuses("verdiff merge");

    repo.verify(&["--isolation", "copy", "--evidence-out", "../evidence"]);
    assert_eq!(repo.run(&["merge", "../evidence", "--sign", "key.pem", "--out", "../r"]).code, 1);
    let (code, result) = audit(&repo, &["../r", "--key", "key.pub"]);
    assert_eq!((code, &result["reports"][0]["caveats"]), (0, &json!(["The suite ran with no sandbox."])));
}

#[test]
fn a_report_of_every_format_version_still_opens() {
    let repo = Repo::depot(&[]);
    let current = repo.write("depot/stock.py", "def broken(:\n").verify(&[]).report["reportVersion"].clone();
    for version in 1..=current.as_u64().unwrap() {
        let (code, result) = audit(&repo, &[&format!("{FIXTURES}/v{version}.json")]);
        assert_eq!((code, &result["reports"][0]["reportVersion"]), (0, &version.into()), "{result:#}");
    }
    let (code, result) =
        audit(&repo, &[&format!("{FIXTURES}/v1.signed.json"), "--key", &format!("{FIXTURES}/v1.pub")]);
    let read = &result["reports"][0];
    assert_eq!((code, &read["verdict"], &read["level"]), (0, &"SAFE".into(), &"statement".into()));
    assert!(read["meant"].as_str().unwrap().contains("executed every changed statement"));
    assert!(
        read["notChecked"]["branch-not-taken"].is_string() && read["notChecked"]["command-failed"].is_null()
    );
}

#[test]
fn an_altered_cut_off_or_newer_report_fails() {
    let (repo, whole) = (Repo::empty(), fs::read_to_string(format!("{FIXTURES}/v1.json")).unwrap());
    for (text, words) in [
        (whole[..whole.len() / 2].to_owned(), "it is cut off"),
        (whole.replace(r#""verdict": "UNPROVEN""#, r#""verdict": "SAFE""#), "its findings make it UNPROVEN"),
        (whole.replace(r#""reportVersion": 1"#, r#""reportVersion": 99"#), "newer than this verdiff"),
        (whole.replace(r#""engineVersion": 1"#, r#""engineVersion": 99"#), "its engineVersion is 99"),
        (whole.replace(r#""gates""#, r#""gaits""#), "missing field `gates`"),
        ("[]".to_owned(), "no verdiff report"),
    ] {
        let ran = repo.write("report.json", &text).run(&["audit", "report.json", FIXTURES]);
        assert!(ran.code == 1 && ran.stdout.contains(words) && ran.stdout.contains(" 1 refused"), "{ran:#?}");
        repo.run(&["show", "report.json"]).refuses(words);
    }
    repo.run(&["audit", "absent"]).refuses("cannot read absent");
    repo.run(&["audit", "../home"]).refuses("found no reports");
}

#[test]
fn a_range_lists_the_commits_that_no_safe_report_covers() {
    let repo = Repo::depot(&[]);
    let head = || repo.git(&["rev-parse", "HEAD"]).trim().to_owned();
    fs::create_dir(repo.beside("reports")).unwrap();
    let start = head();
    repo.refactor().verify(&["--out", "../reports/safe.json"]).is_safe();
    repo.commit().commit();
    assert_eq!(audit(&repo, &["../reports", "--range", &format!("{start}..HEAD")]).0, 0);

    repo.change_untested().verify(&["--allow", "not-executed", "--out", "../reports/allowed.json"]);
    repo.commit().write("NOTES.md", "Unjudged.\n").commit();
    // Only the prose is judged, and the commit is then amended to hold it and the untested edit alike.
    repo.edit("depot/stock.py", "= 24", "= 36").commit().write("NOTES.md", "Judged.\n");
    repo.verify(&["--out", "../reports/partial.json"]).is_safe();
    repo.git(&["commit", "-qa", "--amend", "--no-edit"]);

    let (code, result) = audit(&repo, &["../reports", "--range", &format!("{start}..HEAD")]);
    let lacking = result["range"]["lacking"].as_array().unwrap();
    let reasons = [
        "UNPROVEN, excused by policy",
        "no report",
        "SAFE only against a base that is not before it on this branch",
    ];
    assert_eq!(Vec::from_iter(lacking.iter().map(|commit| commit["reason"].as_str().unwrap())), reasons);
    assert_eq!((code, &result["range"]["commits"], &lacking[2]["commit"]), (1, &5.into(), &head().into()));
}
