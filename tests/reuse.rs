//! `--reuse` carries over the passes that a change cannot reach, and none that it can.

mod support;

use std::path::Path;

use serde_json::Value;
use support::{Judged, Repo};
use walkdir::WalkDir;

/// A project whose strict tests get their values through caches and shared fixtures, with its base in the cache.
fn freight() -> Repo {
    let (repo, source) = (Repo::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/reuse"));
    for file in WalkDir::new(&source).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = file.path().strip_prefix(&source).unwrap().to_str().unwrap();
        if !path.contains("__pycache__") {
            repo.write(path, &std::fs::read_to_string(file.path()).unwrap());
        }
    }
    repo.commit();
    let first = refactor(&repo).verify(&["--reuse"]);
    assert!(note(first.is_safe()).contains("no earlier run with --reuse"), "{}", note(&first));
    repo.undo();
    repo
}

fn refactor(repo: &Repo) -> &Repo {
    repo.edit("freight/fees.py", "weight * 2 + 15", "15 + 2 * weight")
}

fn note(judged: &Judged) -> String {
    judged.report["notes"].to_string()
}

fn carried_over(judged: &Judged) -> &Value {
    &judged.report["tests"]["carriedOver"]
}

#[test]
fn the_report_and_the_audit_count_what_was_carried_over() {
    let repo = freight();
    let judged = refactor(&repo).verify(&["--reuse", "--out", "../report.json"]);
    assert_eq!(judged.is_safe().runs(), ["base", "candidate", "spotCheck"]);
    let (passed, carried) = (&judged.report["tests"]["passed"], carried_over(&judged));
    assert!(passed == 31 && carried.as_u64().is_some_and(|carried| carried >= 10), "{carried} of {passed}");
    assert_eq!(judged.report["witnesses"], serde_json::json!(["tests/test_later.py::test_direct"]));
    assert!(judged.report["reason"].as_str().unwrap().contains(&format!("{carried} of them carried over")));
    let audit = repo.run(&["audit", "../report.json"]);
    assert!(audit.stdout.contains(&format!("carried over {carried} of the 31 passes")), "{audit:#?}");

    assert!(carried_over(repo.verify(&[]).is_safe()).is_null());
    repo.run(&["verify", "--reuse", "--write", "lcov=../lines"]).refuses("takes every test");
}

#[test]
fn a_bug_behind_any_cache_or_fixture_is_caught() {
    let repo = freight();
    for number in 1..=15 {
        let (right, wrong) = (format!("weight * 3 - {number}\n"), format!("weight * 3 + {number}\n"));
        let judged = repo.undo().edit("freight/fees.py", &right, &wrong).verify(&["--reuse"]);
        assert_eq!(judged.report["verdict"], "UNSAFE", "fee {number}: {}", judged.report["reason"]);
    }
}

#[test]
fn state_that_only_the_base_leaves_is_missed() {
    let repo = freight();
    repo.edit("freight/stores.py", "REGISTRY.extend(fees.registered", "list(fees.registered");
    assert!(note(repo.verify(&["--reuse"]).is("UNSAFE", &["test-regressed"])).contains("in freight.stores"));
}

#[test]
fn data_and_what_can_be_read_without_a_call_make_the_whole_suite_run() {
    let repo = freight();
    repo.edit("freight/zones.json", "9", "8")
        .verify(&["--reuse"])
        .is("UNSAFE", &["test-regressed", "unmeasured-file"]);
    for (old, new) in [
        ("def direct(weight):\n", "def direct(weight):\n    \"\"\"The fee.\"\"\"\n"),
        ("def direct(weight):", "def direct(weight: int):"),
    ] {
        let judged = repo.undo().edit("freight/fees.py", old, new).verify(&["--reuse"]);
        assert!(note(judged.is_safe()).contains("wholly inside the bodies"), "{new}");
    }
}

#[test]
fn a_test_that_reads_source_as_text_runs() {
    let test = "import inspect\n\nfrom depot import stock\n\n\ndef test_style():\n    assert stock.is_low(1)\n    \
                assert 'TODO' not in inspect.getsource(stock)\n";
    let repo = Repo::depot(&[("tests/test_style.py", test)]);
    repo.refactor().verify(&["--reuse"]).is_safe();
    repo.undo().edit("depot/stock.py", "sum(counts)", "sum(counts, 0)  # TODO");
    repo.verify(&["--reuse"]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn an_added_test_runs_and_a_removed_one_is_missed() {
    let repo = Repo::depot(&[(
        "tests/test_more.py",
        "from depot import stock\n\n\ndef test_none():\n    assert stock.total([]) == 0\n",
    )]);
    repo.change_untested().verify(&["--reuse"]).is("UNPROVEN", &["not-executed"]);
    repo.undo().edit("depot/stock.py", "batch = 12", "batch = 2 * 6");
    let test = "\n\ndef test_restock():\n    assert stock.restock(1) == 13\n";
    repo.write("tests/test_more.py", &(repo.read("tests/test_more.py") + test));
    assert_eq!(carried_over(repo.verify(&["--reuse"]).is_safe()), 3);

    repo.edit("tests/test_more.py", "def test_none", "def unused");
    assert_eq!(repo.verify(&["--reuse"]).report["verdict"], "UNPROVEN");
}

/// A module, a test that runs first and one that runs later, with the base in the cache.
fn two_tests(unit: &str, first: &str, later: &str) -> Repo {
    let file = |body: &str| {
        format!("from depot import stock, unit\n\n\ndef test_it():\n    assert stock.is_low(1)\n    {body}\n")
    };
    let repo = Repo::depot(&[
        ("depot/unit.py", unit),
        ("tests/test_a.py", &file(first)),
        ("tests/test_b.py", &file(later)),
    ]);
    repo.refactor().verify(&["--reuse"]).is_safe();
    repo.undo();
    repo
}

#[test]
fn each_kind_of_state_that_the_change_alters_is_seen() {
    for (declared, altered, expected) in [
        ("import json, pickle\nKEPT = json", "KEPT = pickle", "unit.KEPT.__name__ == 'json'"),
        ("KEPT = iter(range(9))", "next(KEPT)", "next(unit.KEPT) == 0"),
        (
            "import contextvars\nKEPT = contextvars.ContextVar('kept')\nKEPT.set([1])",
            "KEPT.get().pop()",
            "unit.KEPT.get()",
        ),
        ("import tempfile\nKEPT = tempfile.TemporaryFile('w')", "KEPT.write('x')", "unit.KEPT.tell() == 0"),
    ] {
        let unit = format!("{declared}\n\n\ndef work():\n    global KEPT\n    return 1\n");
        let repo = two_tests(&unit, "assert unit.work() == 1", &format!("assert {expected}"));
        repo.edit("depot/unit.py", "    return 1", &format!("    {altered}\n    return 1"));
        assert_eq!(repo.verify(&["--reuse"]).report["verdict"], "UNSAFE", "{altered}");
    }
}

#[test]
fn changed_code_and_new_tests_meet_what_earlier_tests_leave() {
    let unit = "PRICES = {}\n\n\ndef price(name):\n    return len(name)\n";
    let repo = two_tests(unit, "unit.PRICES['tea'] = 99", "assert unit.price('tea') == 3");
    repo.edit("depot/unit.py", "len(name)", "PRICES.get(name, len(name))");
    repo.verify(&["--reuse"]).is("UNSAFE", &["test-regressed"]);

    repo.undo()
        .write("tests/test_c.py", "from depot import unit\n\n\ndef test_it():\n    assert unit.PRICES\n");
    for flag in ["--reuse", "--fail-fast", "--fail-fast"] {
        repo.verify(&[flag]).is_safe();
    }
}

#[test]
fn a_class_in_a_file_of_tests_can_act_on_others_and_a_temporary_folder_cannot() {
    let unit = "class Plugin:\n    def name(self):\n        return 'plain'\n";
    let repo =
        two_tests(unit, "assert unit.Plugin().name() == 'plain'", "assert not unit.Plugin.__subclasses__()");
    let first = repo.read("tests/test_a.py");
    repo.write(
        "tests/test_a.py",
        &format!("{first}\n\nclass Fake(unit.Plugin):\n    def name(self):\n        return 'fake'\n"),
    );
    repo.verify(&["--reuse"]).is("UNSAFE", &["test-regressed"]);

    let writes =
        "def test_file(tmp_path):\n    assert (tmp_path / 'name').write_text(unit.Plugin().name()) == 5\n";
    repo.write("tests/test_a.py", &format!("{first}\n\n{writes}"));
    assert_eq!(carried_over(repo.verify(&["--reuse"]).is_safe()), 4);
}

#[test]
fn javascript_is_carried_over_by_the_file_unless_files_share_their_modules() {
    let test = |imports: &str, name: &str, check: &str| {
        format!(
            "import assert from 'node:assert';\n{imports}import {{ one, two }} from '../src/unit.js';\n\nit('{name}', () => {{\n  {check};\n}});\n"
        )
    };
    for (command, imports, carried) in [
        ("node --test", "import { it } from 'node:test';\n", Some(1)),
        ("vitest run", "import { it } from 'vitest';\n", Some(1)),
        ("vitest run --no-isolate", "import { it } from 'vitest';\n", None),
        ("mocha", "", None),
    ] {
        let repo = Repo::of(&[
            ("package.json", &format!(r#"{{"type": "module", "scripts": {{"test": "{command}"}}}}"#)),
            (".gitignore", "node_modules\n"),
            ("src/unit.js", "export const one = () => 1;\nexport function two() {\n  return 2;\n}\n"),
            ("test/one.test.js", &test(imports, "one", "assert.equal(one(), 1)")),
            ("test/two.test.js", &test(imports, "two", "assert.equal(two(), 2)")),
        ]);
        repo.link_node_modules()
            .edit("src/unit.js", "return 2", "return 1 + 1")
            .verify(&["--reuse"])
            .is_safe();
        repo.edit("src/unit.js", "return 1 + 1", "return 2").edit("src/unit.js", "=> 1", "=> 2 - 1");
        assert_eq!(carried_over(repo.verify(&["--reuse"]).is_safe()).as_u64(), carried, "{command}");
        repo.edit("src/unit.js", "2 - 1", "2 + 1").verify(&["--reuse"]).is("UNSAFE", &["test-regressed"]);
    }
}

#[test]
fn a_test_that_imports_source_as_raw_text_runs() {
    let uses = "import { expect, it } from 'vitest';\nimport { one } from '../src/unit.js';\n\n\
                it('one', () => {\n  expect(one()).toBe(1);\n});\n";
    let reads = "import { expect, it } from 'vitest';\nimport { two } from '../src/unit.js';\n\
                 import text from '../src/unit.js?raw';\n\n\
                 it('style', () => {\n  expect(two()).toBe(2);\n  expect(text).not.toContain('Number');\n});\n";
    let repo = Repo::of(&[
        ("package.json", r#"{"type": "module", "scripts": {"test": "vitest run"}}"#),
        (".gitignore", "node_modules\n"),
        ("src/unit.js", "export function one() {\n  return 1;\n}\nexport const two = () => 2;\n"),
        ("test/one.test.js", uses),
        ("test/style.test.js", reads),
    ]);
    repo.link_node_modules().edit("src/unit.js", "return 1", "return 2 - 1").verify(&["--reuse"]).is_safe();
    repo.edit("src/unit.js", "2 - 1", "Number('1')").verify(&["--reuse"]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn a_test_whose_types_ts_jest_checks_runs() {
    let test = |name: &str, body: &str| {
        format!(
            "import {{ expect, it }} from '@jest/globals';\nimport * as unit from '../src/unit';\n\n\
             it('{name}', () => {{\n  {body}\n}});\n"
        )
    };
    let typed =
        "const later: () => number = unit.one;\n  expect([unit.two(), later.length]).toEqual([2, 0]);";
    let repo = Repo::of(&[
        ("package.json", r#"{"scripts": {"test": "jest"}, "jest": {"preset": "ts-jest"}}"#),
        (
            "tsconfig.json",
            r#"{"compilerOptions": {"strict": true, "target": "es2020", "skipLibCheck": true}}"#,
        ),
        (".gitignore", "node_modules\n"),
        ("src/unit.ts", "export function one() {\n  return 1;\n}\nexport const two = () => 2;\n"),
        ("test/one.test.ts", &test("one", "expect(Number(unit.one())).toBe(1);")),
        ("test/typed.test.ts", &test("typed", typed)),
    ]);
    repo.link_node_modules().edit("src/unit.ts", "return 1", "return 2 - 1").verify(&["--reuse"]).is_safe();
    repo.edit("src/unit.ts", "2 - 1", "'1'").verify(&["--reuse"]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn state_that_is_too_large_to_watch_makes_the_whole_suite_run() {
    let unit = "ROWS = [[] for _ in range(500_000)]\n\n\ndef work():\n    return 1\n";
    let repo = two_tests(unit, "assert unit.work() == 1", "assert not any(unit.ROWS)");
    repo.edit("depot/unit.py", "    return 1", "    ROWS[0].append(1)\n    return 1");
    assert!(note(repo.verify(&["--reuse"]).is("UNSAFE", &["test-regressed"])).contains("in depot.unit"));
}
