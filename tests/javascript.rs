//! The JavaScript instruments under vitest, jest, mocha and `node --test`. The rules are in `tests/cases/`.

mod support;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use support::Repo;

const STOCK: &str = include_str!("cases/samples/javascript/src/stock.js");

/// Leaves `LIMITS.large`, the `throw` and `restock` untested.
const STOCK_TESTS: &str = include_str!("cases/samples/javascript/test/stock.test.js");

#[derive(Clone, Copy, Debug)]
enum Runner {
    Node,
    Vitest,
    Jest,
    Mocha,
}

use Runner::{Jest, Mocha, Node, Vitest};

/// The files, committed. Where they import `node:test`, they get the runner's own module.
fn project(runner: Runner, files: &[(&str, &str)]) -> Repo {
    let (script, module) = match runner {
        Node => ("node --test", "node:test"),
        Vitest => ("vitest", "vitest"),
        // As many projects do, this replaces NODE_OPTIONS.
        Jest => ("NODE_OPTIONS=--experimental-vm-modules jest", "@jest/globals"),
        Mocha => ("mocha", "mocha"),
    };
    let repo = Repo::empty();
    repo.write("package.json", &format!(r#"{{ "type": "module", "scripts": {{ "test": "{script}" }} }}"#));
    repo.write(".gitignore", "node_modules\n");
    for (path, text) in files {
        repo.write(path, &text.replace("node:test", module));
    }
    if !matches!(runner, Node) {
        repo.link_node_modules();
    }
    repo.commit();
    repo
}

fn depot(runner: Runner, more: &[(&str, &str)]) -> Repo {
    project(runner, &[&[("src/stock.js", STOCK), ("test/stock.test.js", STOCK_TESTS)], more].concat())
}

fn refactor(repo: &Repo) -> &Repo {
    repo.edit("src/stock.js", "sum + count", "count + sum")
}

/// A test file for `node --test`, or for any runner if it uses only what they share.
fn tests(body: &str) -> String {
    format!("import assert from \"node:assert\";\nimport {{ describe, it }} from \"node:test\";\n{body}\n")
}

fn three_verdicts(runner: Runner) {
    let repo = depot(runner, &[]);
    let judged = refactor(&repo).verify(&[]);
    assert_eq!(judged.is_safe().runs(), ["candidate", "spotCheck"]);
    assert_eq!(judged.report["tests"]["passed"], 3);
    let hunks = judged.report["hunks"].to_string();
    assert!(hunks.contains("stock > totals") && !hunks.contains("takes"), "{hunks}");

    let judged = repo.undo().edit("src/stock.js", "sum + count", "sum * count").verify(&[]);
    let finding = judged.is("UNSAFE", &["test-regressed"]).finding("test-regressed");
    assert!(finding["message"].as_str().unwrap().starts_with("test/stock.test.js::stock > totals"));

    let judged = repo.undo().edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]);
    assert_eq!(judged.is("UNPROVEN", &["not-executed"]).finding("not-executed")["line"], 16);
}

fn scope_is_observed(runner: Runner, by_name: &str, by_file: &str) {
    let other = tests(
        r#"it("is there", () => {}); it.skip("is not", () => {}); describe.skip("nor", () => it("this", () => {}));"#,
    );
    let repo = depot(runner, &[("test/other.test.js", &other)]);
    refactor(&repo).verify(&["--test-cmd", by_name]).is("UNPROVEN", &["scope-narrowed"]);
    repo.verify(&["--test-cmd", &format!("{by_file} test/stock.test.js")])
        .is("UNPROVEN", &["scope-narrowed"]);
    let halves = format!("{by_file} test/stock.test.js && {by_file} test/other.test.js");
    repo.verify(&["--test-cmd", &halves]).is_safe();
}

fn only_passing_tests_witness(runner: Runner, expected_to_fail: &str) {
    let text = tests(&format!(
        "import {{ restock }} from \"../src/stock.js\";\n{expected_to_fail}(\"later\", () => assert.equal(restock(1), 0));"
    ));
    let repo = depot(runner, &[("test/later.test.js", &text)]);
    repo.edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]).is("UNPROVEN", &["not-executed"]);
}

fn a_file_that_no_longer_loads_regresses(runner: Runner) {
    let repo = depot(runner, &[]);
    repo.edit("src/stock.js", "LOW = 3", "LOW = missing.low").verify(&[]).is("UNSAFE", &["test-regressed"]);
}

fn mutants_are_tried(runner: Runner) {
    let repo = depot(runner, &[]);
    repo.edit("src/stock.js", "count <= LOW", "LOW >= count").verify(&["--level", "asserted"]).is_safe();
}

macro_rules! under_each_runner {
    ($($module:ident: $runner:expr, $by_name:literal, $by_file:literal, $expected_to_fail:literal;)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn gives_three_verdicts() {
                three_verdicts($runner);
            }

            #[test]
            fn observes_scope() {
                scope_is_observed($runner, $by_name, $by_file);
            }

            #[test]
            fn takes_no_witness_from_an_expected_failure() {
                only_passing_tests_witness($runner, $expected_to_fail);
            }

            #[test]
            fn blames_a_file_that_no_longer_loads() {
                a_file_that_no_longer_loads_regresses($runner);
            }

            #[test]
            fn kills_mutants() {
                mutants_are_tried($runner);
            }
        }
    )*};
}

under_each_runner! {
    node: Node, "node --test --test-name-pattern=totals", "node --test", "it.todo";
    vitest: Vitest, "npm test -- -t totals", "npx vitest run", "it.fails";
    jest: Jest, "npm test -- -t totals", "npm test --", "it.failing";
    mocha: Mocha, "npm test -- --grep totals", "npx mocha", "it.skip";
}

/// All of this is new, so every statement and part gets its probe.
const AWKWARD: &str = include_str!("programs/javascript/awkward.js");

#[test]
fn probes_change_nothing_that_code_can_see() {
    let test = include_str!("programs/javascript/awkward.test.js");
    let repo = depot(Node, &[]);
    repo.write("src/awkward.js", AWKWARD).write("test/awkward.test.js", test);
    repo.verify(&[]).is_safe();
}

#[test]
fn a_hit_among_concurrent_tests_counts_only_if_all_passed() {
    let test = include_str!("programs/javascript/together.test.js");
    let repo = depot(Vitest, &[("test/together.test.js", test)]);
    repo.edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]).is("UNPROVEN", &["not-executed"]);
    repo.undo().edit("test/together.test.js", " context.skip();", "").commit();
    repo.edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]).is_safe();
}

#[test]
fn vitest_keeps_its_settings_in_every_pool() {
    let test = include_str!("programs/javascript/page.test.js");
    for pool in ["threads", "vmThreads"] {
        let settings = format!(
            "export default {{ test: {{ pool: '{pool}', environment: 'jsdom', setupFiles: ['./set-up.js'] }} }};\n"
        );
        let set_up = ("set-up.js", "document.title = 'set up';\n");
        let files =
            [("src/stock.js", STOCK), ("test/page.test.js", test), ("vitest.config.js", &settings), set_up];
        project(Vitest, &files).edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]).is_safe();
    }
}

const HOOKED: &str = include_str!("programs/javascript/hooked.test.js");

#[test]
fn mocha_credits_hooks_and_only_the_try_that_passed() {
    let ways = ["rootSetUp", "setUp", "tearDown", "failedTry", "skippedLate", "loaded"];
    let functions = ways.map(|name| format!("export const {name} = (n) => n + n;\n")).concat();
    let repo = depot(Mocha, &[("src/ways.js", &functions), ("test/hooked.test.js", HOOKED)]);
    repo.write("src/ways.js", &functions.replace("n + n", "2 * n"));
    for command in ["npm test", "npm test -- --parallel --jobs 2"] {
        let judged = repo.verify(&["--test-cmd", command]);
        let uncovered = judged.is("UNPROVEN", &["not-executed"]).report["coverage"]["uncovered"].clone();
        let name = |place: &serde_json::Value| ways[place["line"].as_u64().unwrap() as usize - 1];
        let names = Vec::from_iter(uncovered.as_array().unwrap().iter().map(name));
        assert_eq!(names, ["failedTry", "skippedLate", "loaded"], "{command}");
    }
}

#[test]
fn a_failed_hook_of_mocha_fails_the_tests_that_it_serves() {
    for hook in ["before", "beforeEach", "afterEach"] {
        let test = tests(&format!(
            "import {{ restock }} from '../src/stock.js';
             describe('shelf', () => {{ {hook}(() => assert.equal(restock(1), 13)); it('is full', () => {{}}); }});"
        ));
        let repo = depot(Mocha, &[("test/shelf.test.js", &test)]);
        let judged = repo.edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]);
        assert_eq!(judged.tests("test-regressed"), ["test/shelf.test.js::shelf > is full"], "{hook}");
    }
}

#[test]
fn mocha_proves_nothing_by_a_dry_run_or_beside_only() {
    let repo = depot(Mocha, &[]);
    assert_eq!(refactor(&repo).verify(&["--test-cmd", "npx mocha --dry-run"]).report["verdict"], "UNPROVEN");
    let focused = repo.edit("test/stock.test.js", "it(\"totals", "it.only(\"totals").verify(&[]);
    assert_eq!(focused.report["verdict"], "UNPROVEN");
    assert_eq!(focused.report["tests"]["passed"], 1);
}

const TYPED: &str = include_str!("programs/javascript/weigh.ts");

#[test]
fn ts_jest_still_narrows_and_checks_types() {
    let manifest = r#"{ "scripts": { "test": "jest --coverage" },
      "jest": { "preset": "ts-jest", "coverageThreshold": { "global": { "lines": 50, "branches": 100 } } } }"#;
    let test = include_str!("programs/javascript/weigh.test.ts");
    let settings = r#"{ "compilerOptions": { "strict": true, "noUnusedLocals": true, "target": "es2020", "lib": ["es2020"], "types": [] } }"#;
    let files = [
        ("package.json", manifest),
        ("tsconfig.json", settings),
        ("src/weigh.ts", TYPED),
        ("test/weigh.test.ts", test),
    ];
    let repo = project(Jest, &files);
    let narrowing = "if (item === null) return Size.Small;\n  return item.kind === \"box\" && item.side > 0 ? item.side : item.kind === \"bag\" && item.load?.kilos || 0;";
    repo.edit("src/weigh.ts", "return item ? Size.Small : 0;", narrowing).verify(&[]).is_safe();
    repo.undo().edit("src/weigh.ts", "unused(count: number)", "unused(count: string)");
    repo.verify(&[]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn a_workspaces_packages_are_the_candidates() {
    let test =
        tests(r#"import { total } from "@depot/stock"; it("totals", () => assert.equal(total([1, 2]), 3));"#);
    let manifest = r#"{ "name": "@depot/stock", "type": "module", "exports": { ".": "./stock.js" } }"#;
    let repo = project(
        Node,
        &[("stock/package.json", manifest), ("stock/stock.js", STOCK), ("test/a.test.js", &test)],
    );
    std::fs::create_dir_all(repo.root.join("node_modules/@depot")).unwrap();
    std::os::unix::fs::symlink(Path::new("../../stock"), repo.root.join("node_modules/@depot/stock"))
        .unwrap();
    let diff = repo.edit("stock/stock.js", "sum + count", "count + sum").stash_as_diff();
    for isolation in ["bubblewrap", "copy"] {
        repo.verify(&["--diff", &diff, "--isolation", isolation]).is_safe();
    }
    repo.write("src/deep.js", "import '@depot/stock/stock.js';\n")
        .verify(&[])
        .is("UNSAFE", &["import-broken"]);
}

#[test]
fn one_change_may_span_python_and_javascript() {
    let manifest = r#"{ "type": "module", "scripts": { "test": "node --test" } }"#;
    let repo = Repo::depot(&[
        ("web/package.json", manifest),
        ("web/src/stock.js", STOCK),
        ("web/test/stock.test.js", STOCK_TESTS),
    ]);
    repo.refactor().edit("web/src/stock.js", "sum + count", "count + sum").verify(&[]).is_safe();
    repo.verify(&["--test-cmd", "python -m pytest"]).is("UNPROVEN", &["scope-narrowed", "not-executed"]);
    repo.write("tool.go", "package main\n").verify(&[]).is("UNPROVEN", &["unmeasured-file"]);
}

#[test]
fn init_proposes_the_type_check_and_it_sees_no_probes() {
    let settings =
        r#"{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] }, "include": ["src"] }"#;
    let price = "export interface Line {\n  price: number;\n}\nexport const double = (line: Line) => line.price * 2;\n";
    let repo = depot(Mocha, &[("tsconfig.json", settings), ("src/price.ts", price)]);
    assert_eq!(repo.run(&["init"]).code, 0);
    assert!(repo.read("verdiff.toml").contains(r#"check = ["npx --no -- tsc --noEmit"]"#));
    repo.commit().edit("src/price.ts", "price: number", "price?: number");
    let judged = repo.verify(&[]);
    let detail = judged.is("UNSAFE", &["check-failed"]).finding("check-failed")["detail"].to_string();
    assert!(detail.contains("'line.price' is possibly 'undefined'"), "{detail}");
}

#[test]
fn a_build_counts_only_if_the_run_made_it() {
    const BUILD: &str = "mkdir -p dist && node -e \"const fs = require('fs'); \
        fs.writeFileSync('dist/stock.js', fs.readFileSync('src/stock.js'))\"";
    let built = tests(
        "import { total } from '../dist/stock.js'; it('totals', () => assert.equal(total([1, 2]), 3));",
    );
    for runner in [Node, Vitest, Jest, Mocha] {
        let repo = depot(runner, &[(".gitignore", "node_modules\ndist\n"), ("test/built.test.js", &built)]);
        repo.write("dist/stock.js", STOCK);
        let stale = refactor(&repo).verify(&[]);
        let message =
            &stale.is("UNPROVEN", &["evidence-incomplete"]).finding("evidence-incomplete")["message"];
        assert!(message.as_str().unwrap().contains("loaded code from dist"), "{runner:?}");
        repo.verify(&["--setup", BUILD]).is_safe();

        // The one build is wrong for a side, and neither is to blame for that.
        repo.write("dist/stock.js", &STOCK.replace("sum + count", "sum * count"));
        repo.verify(&[]).is("UNPROVEN", &["evidence-incomplete"]);
    }
}

#[test]
fn a_build_that_no_test_loads_is_no_obstacle() {
    let repo = depot(Node, &[(".gitignore", "dist\n")]);
    refactor(repo.write("dist/stock.js", STOCK)).verify(&[]).is_safe();
}

#[test]
fn a_file_renamed_to_typescript_needs_only_to_load() {
    let test = STOCK_TESTS.replace("stock.js", "stock");
    let repo = project(Vitest, &[("src/stock.js", STOCK), ("test/stock.test.js", &test)]);
    repo.git(&["mv", "src/stock.js", "src/stock.ts"]);
    repo.edit("src/stock.ts", "restock(count)", "restock(count: number)").verify(&[]).is_safe();
}

#[test]
fn a_launcher_is_followed_into_its_packages() {
    let mut repo = depot(Node, &[]);
    let (bin, package) = (repo.beside("bin"), repo.beside("lib/node_modules/launch"));
    for folder in [&bin, &package] {
        std::fs::create_dir_all(folder).unwrap();
    }
    std::fs::write(package.join("launch"), "#!/bin/sh\nexec npm test\n").unwrap();
    std::fs::set_permissions(package.join("launch"), std::fs::Permissions::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink(package.join("launch"), bin.join("launch")).unwrap();
    repo.set("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    refactor(&repo).verify(&["--test-cmd", "launch"]).is_safe();
}

#[test]
fn a_file_renamed_into_another_language_is_unproven() {
    let manifest = r#"{ "type": "module", "scripts": { "test": "node --test" } }"#;
    let files = [("package.json", manifest), ("src/stock.js", STOCK), ("test/stock.test.js", STOCK_TESTS)];
    let repo = Repo::depot(&[&files[..], &[("depot/limit.py", "limit = 1\n")]].concat());
    let diff = repo.beside("rename.diff");
    let header =
        "diff --git a/depot/limit.py b/src/limit.js\nrename from depot/limit.py\nrename to src/limit.js\n";
    std::fs::write(&diff, header).unwrap();
    assert_eq!(repo.verify(&["--diff", diff.to_str().unwrap()]).report["verdict"], "UNPROVEN");
}

#[test]
fn an_old_build_is_seen_behind_a_set_up_file_or_a_new_neighbour() {
    let repo = depot(
        Mocha,
        &[
            (".gitignore", "node_modules\ndist\n"),
            ("set-up.js", "import './dist/version.js';\nimport './dist/stock.js';\n"),
        ],
    );
    refactor(repo.write("dist/stock.js", STOCK));
    let command = "echo > dist/version.js && npx mocha --require ./set-up.js";
    repo.verify(&["--test-cmd", command]).is("UNPROVEN", &["evidence-incomplete"]);
    repo.undo().write("dist/stock.js", STOCK).write("eslint.config.js", "export default [];\n");
    repo.verify(&["--test-cmd", command]).is_safe();
}

#[test]
fn mocha_may_be_run_by_a_test_and_have_tests_added_by_a_hook() {
    let repo = depot(Mocha, &[]);
    repo.write("test/inner.test.js", include_str!("programs/javascript/inner.test.js"));
    assert_eq!(refactor(&repo).verify(&[]).is_safe().report["tests"]["passed"], 5);
}
