//! One report in every format, with a project's text staying text in each.

mod clients;
mod support;

use std::fs;
use std::process::Command;

use pulldown_cmark::{Event, Parser};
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
    repo.edit("depot/stock.py", "batch = 12", "batch = 6 + 6");
    repo.edit("depot/stock.py", "sum(counts)", &format!("sum(list(counts))  # {MARKUP}"));
    let formats = ["text", "json", "markdown", "html", "sarif", "github"];
    let writes = formats.map(|format| format!("--write={format}=out.{format}"));
    let arguments =
        [&["--level", "asserted", "--out", "report.json"][..], &writes.each_ref().map(String::as_str)];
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
fn sarif_has_no_result_for_an_excused_finding() {
    let text = show("sarif", |report| {
        let id = report["findings"][0]["id"].clone();
        report["policy"]["excused"] = json!([{ "finding": id, "by": "waiver", "reason": "reviewed" }]);
    });
    let run = &serde_json::from_str::<Value>(&text).unwrap()["runs"][0];
    assert_eq!(
        (&run["results"], &run["properties"]["excused"][0]["reason"]),
        (&json!([]), &json!("reviewed"))
    );
}

#[test]
fn sarif_validates_and_keeps_text_as_text() {
    let text = show("sarif", awkward);
    let log: Value = serde_json::from_str(&text).unwrap();
    let result = &log["runs"][0]["results"][0];
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "apps/shop/a%20b%2Cc%3A%3Cd%3E.py");
    assert_eq!(location["region"]["startLine"], 38);
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[x\](y){{0}}"));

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

/// The texts that a CommonMark parser finds in code spans.
fn code_spans(markdown: &str) -> Vec<String> {
    let code = |event| if let Event::Code(code) = event { Some(code.into_string()) } else { None };
    Parser::new(markdown).filter_map(code).collect()
}

#[test]
fn code_with_backticks_stays_one_span() {
    let repo = Repo::depot(&[]);
    let statement = "batch = len('`a` @team ``b``')";
    repo.edit("depot/stock.py", "batch = 12", statement);
    repo.verify(&["--write", "markdown=../out.md", "--write", "html=../out.html"])
        .is("UNPROVEN", &["not-executed"]);
    let spans = code_spans(&repo.read("../out.md"));
    assert_eq!(spans.iter().filter(|span| *span == statement).count(), 2, "{spans:#?}");
    let page = repo.read("../out.html").replace("&#x27;", "'");
    assert!(page.contains(&format!("executed <code>{statement}</code>.")), "{page}");
}

#[test]
fn a_stray_backtick_lets_nothing_out_of_code() {
    let page = show("markdown", |report| report["reason"] = json!("The test `` opens ` @team <b> fails."));
    assert_eq!(code_spans(&page)[..4], ["``", "`", "@team", "<b>"], "{page}");
}

#[test]
fn a_line_break_in_a_test_title_starts_no_line() {
    let test = "import test from 'node:test';\nimport assert from 'node:assert';\nimport { two } from './two.js';\n\
                test('is\\ntwo', () => assert.equal(two(), 2));\n";
    let repo = Repo::of(&[
        ("package.json", r#"{ "type": "module", "scripts": { "test": "node --test" } }"#),
        ("two.js", "export function two() {\n  return 2;\n}\n"),
        ("two.test.js", test),
    ]);
    repo.edit("two.js", "return 2", "return 1 + 1");
    let listed = repo.run(&["verify", "--witnesses", "--out", "../report.json"]);
    assert_eq!(listed.stdout, "two.test.js::is\\ntwo\n", "{listed:#?}");
    assert_eq!(repo.run(&["map", "--witnesses"]).stdout, listed.stdout);
    assert!(repo.run(&["show", "../report.json"]).stdout.contains("proven by is\\ntwo\n"));
    assert!(repo.read("../report.json").contains(r#""two.test.js::is\ntwo""#));
}

/// Makes the report's one hunk remove `size` statements, each with an excused finding of its own. One more
/// finding is about them all, and has a line of detail for each.
fn with_many_findings(report: &mut Value, size: u32) {
    let model = report["findings"][0].clone();
    let finding = |id: String, lines: Vec<u32>, detail: String| {
        let mut finding = model.clone();
        let own = json!({ "id": id, "side": "base", "line": lines[0], "lines": lines, "detail": detail });
        finding.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        finding
    };
    let each = (1..=size).map(|line| finding(format!("f{line}"), vec![line], "alone".to_owned()));
    let all = finding("all".to_owned(), (1..=size).collect(), "together\n".repeat(size as usize));
    report["findings"] = each.chain([all]).collect();
    let excuse =
        |line| json!({ "finding": format!("f{line}"), "by": "waiver", "reason": format!("r{line}") });
    report["policy"]["excused"] = (1..=size).map(excuse).collect();
    let statement = |line| json!({ "side": "base", "line": line, "endLine": line, "codes": [model["code"]], "witnessCount": 0, "witnesses": [] });
    let hunk = &mut report["hunks"][0];
    hunk["old"] = json!({ "start": 1, "lines": size });
    hunk["lines"] = (1..=size).map(|line| format!("-step({line})")).collect();
    hunk["statements"] = (1..=size).map(statement).collect();
}

#[test]
fn the_page_grows_in_step_with_the_findings() {
    let [small, large] = [1_000, 2_000].map(|size| show("html", |report| with_many_findings(report, size)));
    assert!(large.len() < small.len() * 21 / 10, "{} bytes, then {}", small.len(), large.len());
    let rows: Vec<&str> = large.split("<details class=\"statement").skip(1).collect();
    assert_eq!(rows.len(), 2_000);
    for (line, row) in (1..).zip(rows) {
        let links = [format!("step({line})"), format!("\"#finding-f{line}\""), "\"#finding-all\"".to_owned()];
        assert!(links.iter().all(|link| row.contains(link)) && row.matches("href").count() == 2, "{row}");
    }
    assert_eq!(large.matches("<b>Waived:</b>").count(), 2_000);
}
