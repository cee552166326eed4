//! JavaScript and TypeScript, under vitest, jest and `node --test`.

mod support;

use std::path::{Path, PathBuf};

use support::Repo;

const STOCK: &str = r#"export const LOW = 3;
export const LIMITS = { small: 5, large: 50 };

export function total(counts) {
  return counts.reduce((sum, count) => sum + count, 0);
}

export const isLow = (count) => count <= LOW;

export function take(count, wanted) {
  if (wanted > count) throw new Error("not enough");
  return count - Math.min(wanted, LIMITS.small);
}

export function restock(count) {
  const batch = 12;
  return count + batch;
}
"#;

/// Leaves `LIMITS.large`, the `throw` and `restock` untested.
const STOCK_TESTS: &str = r#"import assert from "node:assert";
import { describe, it } from "RUNNER";
import { isLow, take, total } from "../src/stock.js";

describe("stock", () => {
  it("totals", () => {
    assert.strictEqual(total([1, 2, 4]), 7);
  });

  it("is low", () => {
    assert.strictEqual(isLow(3), true);
    assert.strictEqual(isLow(4), false);
  });
});

it("takes", () => {
  assert.strictEqual(take(5, 2), 3);
});
"#;

#[derive(Clone, Copy, Debug)]
enum Runner {
    Node,
    Vitest,
    Jest,
}

use Runner::{Jest, Node, Vitest};

/// The packages that `scripts/setup` installs, beside the Python environment.
fn packages() -> PathBuf {
    support::venv().with_file_name("node").join("node_modules")
}

fn project(runner: Runner, files: &[(&str, &str)]) -> Repo {
    let (script, module) = match runner {
        Node => ("node --test", "node:test"),
        Vitest => ("vitest", "vitest"),
        // As many projects do, this replaces NODE_OPTIONS.
        Jest => ("NODE_OPTIONS=--experimental-vm-modules jest", "@jest/globals"),
    };
    let repo = Repo::empty();
    repo.write("package.json", &format!(r#"{{ "type": "module", "scripts": {{ "test": "{script}" }} }}"#));
    repo.write(".gitignore", "node_modules\n");
    for (path, text) in files {
        repo.write(path, &text.replace("RUNNER", module));
    }
    if !matches!(runner, Node) {
        std::os::unix::fs::symlink(packages(), repo.root.join("node_modules")).unwrap();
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

fn undo(repo: &Repo) -> &Repo {
    repo.git(&["reset", "-q", "--hard"]);
    repo.git(&["clean", "-qfd"]);
    repo
}

/// A test file for `node --test`, or for any runner if it uses only what they share.
fn tests(body: &str) -> String {
    format!("import assert from \"node:assert\";\nimport {{ describe, it }} from \"RUNNER\";\n{body}\n")
}

fn three_verdicts(runner: Runner) {
    let repo = depot(runner, &[]);
    let judged = refactor(&repo).verify(&[]);
    assert_eq!(judged.is_safe().runs(), ["candidate", "base"]);
    assert_eq!(judged.report["tests"]["passed"], 3);
    let hunks = judged.report["hunks"].to_string();
    assert!(hunks.contains("stock > totals") && !hunks.contains("takes"), "{hunks}");

    let judged = undo(&repo).edit("src/stock.js", "sum + count", "sum * count").verify(&[]);
    let finding = judged.is("UNSAFE", &["test-regressed"]).finding("test-regressed");
    assert!(finding["message"].as_str().unwrap().starts_with("test/stock.test.js::stock > totals"));

    let judged = undo(&repo).edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]);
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
}

#[test]
fn layout_and_comments_are_inert() {
    let repo = depot(Node, &[]);
    repo.edit("src/stock.js", "const batch = 12;", "// A dozen.\n  const batch = (12)");
    repo.edit(
        "src/stock.js",
        r#"throw new Error("not enough");"#,
        "{\n    throw new Error('not enough');\n  }",
    );
    repo.verify(&[]).is_safe();
}

#[test]
fn a_constant_must_be_read_key_by_key() {
    let repo = depot(Node, &[]);
    repo.edit("src/stock.js", "small: 5", "small: 6").verify(&[]).is_safe();
    undo(&repo).edit(
        "src/stock.js",
        "export const LOW = 3",
        "const MARKS = { low: 3, high: 9 };\nexport const LOW = MARKS.low",
    );
    repo.verify(&[]).is_safe();
    undo(&repo)
        .edit("src/stock.js", "large: 50", "large: 60")
        .verify(&[])
        .is("UNPROVEN", &["import-time-only"]);
}

#[test]
fn a_constant_is_followed_through_commonjs_and_barrels() {
    let test = tests(r#"import fee from "../src/index.js"; it("charges", () => assert.ok(fee.of(1) > 0));"#);
    let repo = project(
        Node,
        &[
            ("src/rates.cjs", "const RATE = 2;\nconst SPARE = 7;\nmodule.exports = { RATE, SPARE };\n"),
            (
                "src/fee.cjs",
                "const { RATE } = require('./rates.cjs');\nconst TWICE = RATE * 2;\nexports.of = (n) => n * TWICE;\n",
            ),
            ("src/index.js", "export { default } from './fee.cjs';\n"),
            ("test/fee.test.js", &test),
        ],
    );
    repo.edit("src/rates.cjs", "RATE = 2", "RATE = 3").verify(&[]).is_safe();
    undo(&repo)
        .edit("src/rates.cjs", "SPARE = 7", "SPARE = 8")
        .verify(&[])
        .is("UNPROVEN", &["import-time-only"]);
    undo(&repo)
        .edit("src/rates.cjs", "RATE, SPARE", "RATE")
        .verify(&[])
        .is("UNPROVEN", &["removed-unwitnessed"]);
}

#[test]
fn a_component_is_reached_through_a_bundlers_alias() {
    let settings = "export default { esbuild: { jsxFactory: 'h' }, resolve: { alias: { '@': '/src' } } };\n";
    let badge =
        "const h = (...parts: unknown[]) => parts;\nexport const Badge = (n: number) => <b>{n}</b>;\n";
    let test = tests(
        r#"import { Badge } from "@/badge"; import { LOW } from "@/stock";
it("shows", () => assert.notDeepEqual(Badge(LOW), Badge(0)));"#,
    );
    let files = [
        ("vitest.config.js", settings),
        ("src/stock.js", STOCK),
        ("src/badge.tsx", badge),
        ("test/a.test.js", &test),
    ];
    let repo = project(Vitest, &files);
    repo.edit("src/stock.js", "LOW = 3", "LOW = 4").edit(
        "src/badge.tsx",
        "{n}",
        "{n > 0 ? <i>{n}</i> : null}",
    );
    repo.verify(&[]).is_safe();
}

#[test]
fn every_part_that_can_be_skipped_must_run() {
    let source = "export function label(kind, user) {\n  switch (kind) {\n    case 'a':\n      return 1;\n  }\n  return 0;\n}\n";
    let test =
        tests(r#"import { label } from "../src/label.js"; it("labels", () => { label("a"); label("z"); });"#);
    let repo = project(Node, &[("src/label.js", source), ("test/label.test.js", &test)]);
    for (old, new) in [
        ("case 'a':", "case 'b':\n    case 'a':"),
        ("case 'a':", "case 'a':\n    case 'b':"),
        ("return 0", "return user?.nmae"),
        ("return 0", "return [user][0]?.nmae()"),
        ("return 0", "return kind ?? 5"),
        ("kind, user", "kind = 'q', user"),
    ] {
        undo(&repo).edit("src/label.js", old, new).verify(&[]).is("UNPROVEN", &["branch-not-taken"]);
    }
    undo(&repo).edit("src/label.js", "return 0", "return kind?.length").verify(&[]).is_safe();
}

/// All of this is new, so every statement and part gets its probe.
const AWKWARD: &str = r#"#!/usr/bin/env node
"use strict"
export class Till {
  static opened = 0
  #cash = 1
  ring = () => this.#cash
  constructor(start = 2, done = () => {}) { done(); this.start = start; this.done = done.name }
}
export function walk(rows, each) {
  let sum = 0
  outer: for (const row of rows)
    for (let at = 0; at < 3 && row >= 0; at++)
      if (at === row) continue outer
      else if (at > 1) break
      else sum += at
  each?.(sum)
  sum > 1 ? sum++ : sum--
  do sum--
  while (sum > 0)
  switch (rows.length) {
    case 0:
    case 1: sum += 10
    default: sum += later()
  }
  try { rows[0].toFixed() } catch { return -sum }
  return sum
  function later() { return Till.opened + 100 }
}
"#;

#[test]
fn probes_change_nothing_that_code_can_see() {
    let test = tests(
        r#"import { readFileSync } from "node:fs";
import { Till, walk } from "../src/awkward.js";
it("behaves", () => {
  assert.deepEqual([walk([]), walk([1], () => {}), walk([5, 5, 5]), walk([-1])], [-108, 108, 100, 108]);
  const till = new Till();
  assert.deepEqual([till.ring(), till.ring.name, till.done, till.start], [1, "ring", "done", 2]);
  assert.doesNotMatch(readFileSync("src/awkward.js", "utf8"), /verdiff/);
});"#,
    );
    let repo = depot(Node, &[]);
    repo.write("src/awkward.js", AWKWARD).write("test/awkward.test.js", &test.replace("RUNNER", "node:test"));
    repo.verify(&[]).is_safe();
}

#[test]
fn set_up_and_child_processes_witness() {
    let test = r#"import { execFileSync } from "node:child_process";
import { before, describe, it } from "node:test";
import { take } from "../src/stock.js";
describe("shelf", () => {
  before(() => { try { take(1, 2); } catch {} });
  it("restocks", () => { execFileSync(process.execPath, ["src/cli.js"]); });
});
"#;
    let cli = "import { restock } from './stock.js';\nrestock(1);\nprocess.exit(0);\n";
    let repo = depot(Node, &[("test/cli.test.js", test), ("src/cli.js", cli)]);
    repo.edit("src/stock.js", "batch = 12", "batch = 24").edit("src/stock.js", "not enough", "too few");
    repo.verify(&[]).is_safe();
}

#[test]
fn a_hit_among_concurrent_tests_counts_only_if_all_passed() {
    let test = r#"import { describe, it } from "vitest";
import { restock } from "../src/stock.js";
const pause = (time) => new Promise((done) => setTimeout(done, time));
describe.concurrent("together", () => {
  it("waits", () => pause(200));
  it("restocks", async (context) => { await pause(5); restock(1); context.skip(); });
});
"#;
    let repo = depot(Vitest, &[("test/together.test.js", test)]);
    repo.edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]).is("UNPROVEN", &["not-executed"]);
    undo(&repo).edit("test/together.test.js", " context.skip();", "").commit();
    repo.edit("src/stock.js", "batch = 12", "batch = 24").verify(&[]).is_safe();
}

#[test]
fn vitest_keeps_its_settings_in_every_pool() {
    let test = r#"import { expect, it, vi } from "vitest";
import { restock } from "../src/stock.js";
it("has a page", () => {
  vi.useFakeTimers();
  expect([document.title, restock(0) > 0]).toEqual(["set up", true]);
});
"#;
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

const TYPED: &str = r#"export enum Size { Small, Large }
type Box = { kind: "box"; side: number } | { kind: "bag"; load?: { kilos: number } };

export function weigh(item: Box | null): number {
  return item ? Size.Small : 0;
}

export function unused(count: number): number {
  return count;
}
"#;

#[test]
fn ts_jest_still_narrows_and_checks_types() {
    let manifest = r#"{ "scripts": { "test": "jest --coverage" },
      "jest": { "preset": "ts-jest", "coverageThreshold": { "global": { "lines": 50, "branches": 100 } } } }"#;
    let test = r#"import { weigh } from "../src/weigh";
declare const test: (name: string, body: () => void) => void;
test("weighs", () => {
  [null, { kind: "box", side: 2 } as const, { kind: "bag" } as const, { kind: "bag", load: { kilos: 1 } } as const].forEach(weigh);
});
"#;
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
    undo(&repo).edit("src/weigh.ts", "unused(count: number)", "unused(count: string)");
    repo.verify(&[]).is("UNSAFE", &["test-regressed"]);
}

#[test]
fn types_are_inert_and_enums_are_not() {
    let test =
        tests(r#"import { weigh } from "../src/weigh"; it("weighs", () => { weigh({ kind: "bag" }); });"#);
    let repo = project(Vitest, &[("src/weigh.ts", TYPED), ("test/weigh.test.ts", &test)]);
    repo.edit("src/weigh.ts", "unused(count: number): number", "unused<T extends number>(count: T): T");
    repo.edit("src/weigh.ts", "return count;", "return count! as T;")
        .write("src/types.ts", "export type Id = string;\n");
    repo.verify(&[]).is_safe();
    undo(&repo)
        .edit("src/weigh.ts", "Large }", "Large = 5 }")
        .verify(&[])
        .is("UNPROVEN", &["import-time-only"]);
}

#[test]
fn a_rewritten_snapshot_is_a_rewritten_test() {
    let test = "import { expect, it } from 'vitest';\nimport { restock } from '../src/stock.js';\nit('restocks', () => expect(restock(0)).toMatchSnapshot());\n";
    let snapshot = "test/__snapshots__/restock.test.js.snap";
    let stored = "// Vitest Snapshot v1\n\nexports[`restocks 1`] = `12`;\n";
    let repo = depot(Vitest, &[("test/restock.test.js", test), (snapshot, stored)]);
    repo.edit("src/stock.js", "batch = 12", "batch = 24");
    repo.verify(&["--test-cmd", "npx vitest run -u"]).is("UNSAFE", &["test-regressed"]);
    repo.edit(snapshot, "12", "24").verify(&[]).is("UNPROVEN", &["test-rewritten"]);
}

#[test]
fn the_bases_tests_must_stay_as_strict() {
    let (repo, file) = (depot(Node, &[]), "test/stock.test.js");
    let exact = "assert.strictEqual(take(5, 2), 3);";
    for (old, new, code) in [
        (exact, "assert.ok(take(5, 2));", "test-weakened"),
        (exact, "try { assert.strictEqual(take(5, 2), 3); } catch {}", "test-weakened"),
        ("it(\"takes\"", "it.skip(\"takes\"", "test-disabled"),
        ("it(\"takes\"", "void (\"takes\"", "test-removed"),
    ] {
        undo(&repo).edit(file, old, new).verify(&[]).is("UNPROVEN", &[code]);
    }
    undo(&repo)
        .edit(file, "\"takes\"", "\"takes some\"")
        .edit(file, "(\"stock\"", "(\"the stock\"")
        .verify(&[])
        .is_safe();
}

#[test]
fn the_old_side_needs_witnesses_too() {
    let repo = depot(Node, &[]);
    repo.edit("src/stock.js", "  if (wanted > count) throw new Error(\"not enough\");\n", "");
    repo.verify(&[]).is("UNPROVEN", &["removed-unwitnessed"]);
}

#[test]
fn moving_and_renaming_tested_code_is_safe() {
    let repo = depot(Node, &[]);
    let total =
        "export function total(counts) {\n  return counts.reduce((sum, count) => sum + count, 0);\n}\n";
    repo.write("src/total.js", total).edit("src/stock.js", total, "export { total } from './total.js';\n");
    repo.edit(
        "src/stock.js",
        "export const isLow = (count) => count <= LOW;",
        "export function isLow(count) {\n  return count <= LOW;\n}",
    );
    repo.verify(&[]).is_safe();
}

#[test]
fn a_late_import_of_a_deleted_file_needs_a_witness() {
    let late = "export const fill = async () => (await import('./twice.js')).twice(1);\n";
    let test = tests(r#"import { twice } from "../src/twice.js"; it("doubles", () => assert.ok(twice(1)));"#);
    let twice = ("src/twice.js", "export const twice = (count) => count * 2;\n");
    let repo = depot(Node, &[("src/fill.js", late), twice, ("test/twice.test.js", &test)]);
    repo.git(&["mv", "src/twice.js", "src/double.js"]);
    let judged = repo.edit("test/twice.test.js", "src/twice.js", "src/double.js").verify(&[]);
    assert_eq!(judged.finding("not-executed")["file"], "src/fill.js");
}

#[test]
fn source_may_not_ask_whether_it_is_under_test() {
    let repo = depot(Node, &[]);
    repo.edit("src/stock.js", "count <= LOW", "count <= LOW + Number(process.env.NODE_ENV === 'test')");
    repo.verify(&[]).is("UNPROVEN", &["test-aware-code"]);
}

#[test]
fn the_import_gate_stops_only_what_is_certain() {
    let paths = r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }"#;
    let bundler = "export default { resolve: { alias: { widgets: './ui' } } };\n";
    let user = "import { restock } from '@/stock';\nexport const fill = () => restock(0);\n";
    let repo =
        depot(Node, &[("tsconfig.json", paths), ("webpack.config.js", bundler), ("src/fill.ts", user)]);
    for import in ["./gone.js", "@/gone", "left-padding"] {
        undo(&repo).write("src/new.ts", &format!("import '{import}';\n"));
        assert!(repo.verify(&[]).is("UNSAFE", &["import-broken"]).runs().is_empty());
    }
    let judged = undo(&repo).edit("src/stock.js", "function restock", "function refill").verify(&[]);
    assert_eq!(judged.is("UNSAFE", &["import-broken"]).finding("import-broken")["file"], "src/fill.ts");
    let uncertain = "import 'widgets/button';\nimport type { A } from './gone';\ntry { require('optional-thing'); } catch {}\n";
    undo(&repo).write("src/new.ts", uncertain).verify(&[]).is("UNPROVEN", &["not-executed"]);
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
fn affected_runs_only_the_tests_that_reach_the_change() {
    for runner in [Node, Vitest] {
        let judged = refactor(&depot(runner, &[])).verify(&["--affected"]);
        assert_eq!(judged.is("UNPROVEN", &["scope-narrowed"]).report["tests"]["passed"], 1);
    }
}

#[test]
fn a_mutant_that_never_ends_is_broken_off() {
    let source = "export function steps(left) {\n  let taken = 0;\n  while (left > 0) {\n    left -= 1;\n    taken++;\n  }\n  return taken;\n}\n";
    let test =
        tests(r#"import { steps } from "../src/steps.js"; it("steps", () => assert.equal(steps(3), 3));"#);
    let repo = project(Node, &[("src/steps.js", source), ("test/steps.test.js", &test)]);
    repo.edit("src/steps.js", "left -= 1", "left = left - 1").verify(&["--level", "asserted"]).is_safe();
}

#[test]
fn a_value_is_altered_where_there_is_no_other_mutant() {
    let source = "export function twice(text) {\n  const n = Number(text);\n  return 2 * n;\n}\n";
    for (check, codes) in [("assert.equal", &[][..]), ("Array.of", &["mutant-survived"])] {
        let test =
            format!(r#"import {{ twice }} from "../src/a.js"; it("twice", () => {check}(twice("3"), 6));"#);
        let repo = project(Node, &[("src/a.js", source), ("test/a.test.js", &tests(&test))]);
        let judged = repo.edit("src/a.js", "Number(", "parseFloat(").verify(&["--level", "asserted"]);
        judged.is(if codes.is_empty() { "SAFE" } else { "UNPROVEN" }, codes);
    }
}

#[test]
fn one_change_may_span_python_and_javascript() {
    let test = STOCK_TESTS.replace("RUNNER", "node:test");
    let manifest = r#"{ "type": "module", "scripts": { "test": "node --test" } }"#;
    let repo = Repo::depot(&[
        ("web/package.json", manifest),
        ("web/src/stock.js", STOCK),
        ("web/test/stock.test.js", &test),
    ]);
    repo.refactor().edit("web/src/stock.js", "sum + count", "count + sum").verify(&[]).is_safe();
    repo.verify(&["--test-cmd", "python -m pytest"]).is("UNPROVEN", &["scope-narrowed", "not-executed"]);
    repo.write("tool.go", "package main\n").verify(&[]).is("UNPROVEN", &["unmeasured-file"]);
}
