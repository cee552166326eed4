//! Level `compared` under each JavaScript runner, and in each format. The rule is in `tests/cases/behaviour-changed`.

mod support;

use support::{Judged, Repo};

const REFUND: &str = "export function refund(paid, days) {\n  return days > 30 ? 0 : paid;\n}\n";

fn compared(repo: &Repo) -> Judged {
    repo.verify(&["--level", "compared"])
}

fn project(script: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    repo.write("package.json", &format!(r#"{{ "type": "module", "scripts": {{ "test": "{script}" }} }}"#));
    repo.write(".gitignore", "node_modules\n");
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.link_node_modules().commit();
    repo
}

/// The finding's test, pasted at the end of its file, makes the change SAFE.
fn the_offered_test_cures(repo: &Repo, file: &str, offered: &str) {
    let judged = compared(repo);
    let finding = judged.is("UNPROVEN", &["behaviour-changed"]).finding("behaviour-changed");
    let test = finding["detail"].as_str().unwrap_or_else(|| panic!("no test in {finding:#}"));
    assert!(test.contains(offered), "{test}");
    compared(repo.write(file, &format!("{}\n{test}\n", repo.read(file)))).is_safe();
}

fn a_moved_boundary_is_cured(script: &str, head: &str, check: &str, offered: &str) {
    let test = format!(
        "{head}\nimport * as shop from '../refund.js';\n\nit('refunds', () => {{\n  \
         const both = [shop.refund(100, 5), shop.refund(100, 60)];\n  {check}\n}});\n"
    );
    let repo = project(script, &[("refund.js", REFUND), ("test/refund.test.js", &test)]);
    the_offered_test_cures(repo.edit("refund.js", "30", "31"), "test/refund.test.js", offered);
}

#[test]
fn mocha_gets_a_test_that_cures() {
    let check = "assert.deepStrictEqual(both, [100, 0]);";
    let offered = "assert.deepStrictEqual(shop.refund(100, 31), 100);";
    a_moved_boundary_is_cured("mocha", "import assert from 'node:assert';", check, offered);
}

#[test]
fn jest_gets_a_test_that_cures() {
    let script = "NODE_OPTIONS=--experimental-vm-modules jest";
    a_moved_boundary_is_cured(
        script,
        "",
        "expect(both).toEqual([100, 0]);",
        "expect(shop.refund(100, 31)).toEqual(100);",
    );
}

#[test]
fn typescript_has_private_fields_and_optional_parameters() {
    let bin = "export class Bin {\n  private used = 0;\n  constructor(readonly size: number) {}\n  \
        add(count: number, spare?: number): number {\n    this.used += count + (spare ?? 1);\n    \
        return this.size - this.used;\n  }\n}\n";
    let test = "import { expect, test } from 'vitest';\nimport { Bin } from './bin';\n\n\
        test('adds', () => expect([new Bin(9).add(2), new Bin(9).add(2, 3)]).toEqual([6, 4]));\n";
    let repo = project("vitest", &[("bin.ts", bin), ("bin.test.ts", test)]);
    let counting_down = bin.replace("used +=", "used -=").replace("size - this", "size + this");
    compared(repo.write("bin.ts", &counting_down)).is_safe();
    the_offered_test_cures(
        repo.undo().edit("bin.ts", "??", "||"),
        "bin.test.ts",
        "const subject = new Bin(9);",
    );
}

#[test]
fn every_format_shows_the_call_and_the_test() {
    let repo = Repo::depot(&[]);
    repo.edit("depot/stock.py", "sum(counts)", "sum(map(abs, counts))");
    let stored = repo.beside("report.json");
    std::fs::write(&stored, compared(&repo).is("UNPROVEN", &["behaviour-changed"]).report.to_string())
        .unwrap();
    for format in ["text", "markdown", "html", "sarif", "github"] {
        let shown = repo.run(&["show", stored.to_str().unwrap(), "--format", format]);
        for words in ["and now gives", "test_total_as_it_now_answers"] {
            assert!(shown.stdout.contains(words), "{format} lacks {words:?}: {shown:#?}");
        }
    }
}

#[test]
fn a_safe_rewrite_says_what_was_compared_and_says_it_again() {
    let repo = Repo::depot(&[]);
    let reason = || compared(repo.undo().refactor()).is_safe().report["reason"].as_str().unwrap().to_owned();
    let first = reason();
    assert!(first.contains("gave the same result on 1 call from the tests and "), "{first}");
    assert_eq!(first, reason());
}

#[test]
fn with_the_network_open_no_input_is_made_up() {
    let repo = Repo::depot(&[]);
    repo.edit("depot/stock.py", "sum(counts)", "sum(map(abs, counts))");
    let judged = repo.verify(&["--level", "compared", "--allow-network"]);
    assert!(judged.is_safe().report["notes"].to_string().contains("No nearby input was tried"));
}
