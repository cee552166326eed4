//! One report in every format, with a project's text staying text in each.

mod clients;
mod support;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use support::{Ran, Repo, binary, venv};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reports/v1.json");
const MARKUP: &str = "<img src=x>";

fn verdiff(arguments: &[&str]) -> Ran {
    Command::new(binary()).args(arguments).output().unwrap().into()
}

/// Shows the stored fixture, as `change` leaves it.
fn show(format: &str, change: impl FnOnce(&mut Value)) -> String {
    let mut report: Value = serde_json::from_slice(&fs::read(FIXTURE).unwrap()).unwrap();
    change(&mut report);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, report.to_string()).unwrap();
    let ran = verdiff(&["show", file.path().to_str().unwrap(), "--format", format]);
    assert_eq!(ran.code, 0, "{ran:#?}");
    ran.stdout
}

fn awkward(report: &mut Value) {
    report["subject"]["folder"] = json!("apps/shop");
    let finding = &mut report["findings"][0];
    finding["file"] = json!("a b,c:<d>.py");
    finding["message"] = json!("100% @team <b>[x](y){0}\n::error::forged \u{1b}[31mred");
    finding["detail"] = json!("```\n# out");
}

#[track_caller]
fn validate(schema: &str, document: &str) {
    let mut check = Command::new(venv().join("bin/check-jsonschema"));
    let ran: Ran =
        check.args(["--force-filetype", "json", "--schemafile", schema, document]).output().unwrap().into();
    assert_eq!(ran.code, 0, "{ran:#?}");
}

#[test]
fn one_run_writes_every_format_and_the_page_works_in_a_browser() {
    let odd = format!(
        "import pytest\nfrom depot import stock\n\n@pytest.mark.parametrize('row', ['{MARKUP}'])\n\
         def test_odd(row):\n    assert stock.total([1, 2]) == 3\n    stock.restock(1)\n"
    );
    let repo = Repo::depot(&[("tests/test_odd.py", &odd)]);
    repo.change_untested().edit("depot/stock.py", "sum(counts)", &format!("sum(list(counts))  # {MARKUP}"));
    let formats = ["text", "json", "markdown", "html", "sarif", "github"];
    let writes = formats.map(|format| format!("--write={format}=out.{format}"));
    let arguments =
        [&["--level", "asserted", "--out", "report.json"][..], &writes.each_ref().map(|it| &**it)];
    repo.verify(&arguments.concat()).is("UNPROVEN", &["mutant-survived"]);

    for format in formats {
        let shown = repo.run(&["show", "report.json", "--format", format]);
        assert_eq!((shown.code, shown.stdout), (0, repo.read(&format!("out.{format}"))), "{format}");
    }
    let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
    validate(schema, repo.root.join("report.json").to_str().unwrap());
    clients::run(&repo, "browser.py", &["out.html", MARKUP]);
}

#[test]
fn markdown_is_a_short_comment() {
    insta::assert_snapshot!(show("markdown", |_| ()));
}

#[test]
fn markdown_keeps_awkward_text_in_code() {
    let page = show("markdown", awkward);
    assert!(page.contains("100% `@team` `<b>[x](y){0}` `::error::forged` red\n"), "{page}");
    assert!(page.contains("````text\n```\n# out\n````"), "{page}");
}

#[test]
fn markdown_fits_a_comment_however_large_the_report() {
    let page = show("markdown", |report| {
        report["findings"][0]["detail"] = json!("a long line\n".repeat(500));
        report["findings"] = json!(vec![report["findings"][0].clone(); 300]);
        report["hunks"] = json!(vec![report["hunks"][0].clone(); 500]);
    });
    assert!(page.len() < 65_536 && page.contains("more findings in the full report"), "{}", page.len());
}

#[test]
fn an_annotation_is_one_line_whatever_it_holds() {
    let commands = show("github", awkward);
    let lines: Vec<&str> = commands.lines().collect();
    assert_eq!(lines.len(), 2, "{commands}");
    assert!(
        lines[0].starts_with("::error file=apps/shop/a b%2Cc%3A<d>.py,line=38,endLine=38,title=not-executed")
    );
    assert!(
        lines[0].contains("::100%25 @team <b>[x](y){0}%0A::error::forged red%0ANext: Add a test"),
        "{commands}"
    );
    assert!(lines[1].starts_with("::notice title=verdiff UNPROVEN::"));
}

#[test]
fn a_removed_statement_is_marked_where_it_was() {
    let commands = show("github", |report| {
        report["findings"][0]["side"] = json!("base");
        report["hunks"][0]["new"]["start"] = json!(135);
    });
    assert!(commands.contains("line=138,endLine=138"), "{commands}");
}

#[test]
fn sarif_validates_and_carries_excuses() {
    let text = show("sarif", |report| {
        awkward(report);
        let id = report["findings"][0]["id"].clone();
        report["policy"]["excused"] = json!([{ "finding": id, "by": "waiver", "reason": "reviewed" }]);
    });
    let log: Value = serde_json::from_str(&text).unwrap();
    let result = &log["runs"][0]["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "apps/shop/a%20b%2Cc%3A%3Cd%3E.py");
    assert_eq!(location["region"]["startLine"], 38);
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[x\](y){{0}}"));
    assert_eq!(result["suppressions"][0]["justification"], "reviewed");

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    clients::run(&Repo::empty(), "sarif.py", &[file.path().to_str().unwrap()]);
}

#[test]
fn outputs_are_checked_before_anything_runs_or_is_lost() {
    let repo = Repo::depot(&[]);
    let diff = repo.refactor().stash_as_diff();
    let before = fs::read(&diff).unwrap();
    repo.run(&["verify", "--diff", &diff, "--out", &diff]).refuses("would be overwritten");
    repo.run(&["verify", "--diff", &diff, "--out", "r", "--write", "html=./r"]).refuses("named twice");
    repo.run(&["verify", "--diff", &diff, "--write", "pdf=r"]).refuses("the formats are text, json");
    repo.run(&["verify", "--diff", &diff, "--write", "html=absent/r"]).refuses("cannot write absent/r");
    repo.run(&["show", &diff]).refuses("is not JSON");
    assert_eq!(fs::read(&diff).unwrap(), before);
}
