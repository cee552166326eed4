//! What stands around a JavaScript suite: package managers, `--install`, task runners and bundlers.

mod support;

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use support::{Repo, venv};

const PRICE: &str = "exports.price = (count) => count * require(\"money\").CENTS;\n";
const PRICE_TEST: &str = "require(\"node:test\")(\"price\", () => {\n  \
    require(\"node:assert\").equal(require(\"./price.js\").price(2), 200);\n});\n";
const FEE: &str = "export const fee = (amount) => amount * 2;\nexport const tip = (amount) => amount + 1;\n";
const FEE_TEST: &str = "import assert from \"node:assert\";\nimport { readFileSync } from \"node:fs\";\n\
    import test from \"node:test\";\nimport { fee } from \"./dist/fee.js\";\n\n\
    test(\"fee\", () => assert.equal(fee(2), 4));\n\
    test(\"source\", () => assert.equal(readFileSync(\"src/fee.js\", \"utf8\").split(\";\").length, 3));\n";

fn tools() -> PathBuf {
    venv().with_file_name("node").join("node_modules/.bin")
}

/// Puts the pinned package managers, and these folders, on verdiff's `PATH`.
fn with_tools(mut repo: Repo, more: &[PathBuf]) -> Repo {
    let inherited = std::env::var_os("PATH").unwrap();
    let folders = more.iter().cloned().chain([tools()]).chain(std::env::split_paths(&inherited));
    repo.set("PATH", std::env::join_paths(folders).unwrap());
    repo
}

fn shell(repo: &Repo, command: &str) {
    let path = format!("{}:{}", tools().display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(&repo.root).env("PATH", path).env("HOME", repo.beside("home"));
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{command}: {output:?}");
}

fn manifest(wanted: &str) -> String {
    serde_json::json!({ "name": "shop", "scripts": { "test": "node --test" }, "dependencies": { "money": wanted } }).to_string()
}

struct Registry(Child);

impl Drop for Registry {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// A project that has `money` 1.0.0, installed by `install` from a registry of its own. Version 3.0.0 breaks its test.
fn shop(install: &str) -> (Repo, Registry) {
    let repo = with_tools(Repo::empty(), &[]);
    repo.write("price.js", PRICE)
        .write("price.test.js", PRICE_TEST)
        .write("package.json", &manifest("1.0.0"));
    repo.write(".gitignore", "node_modules\n.pnp.*\n.yarn\n");
    for (version, cents) in [("1.0.0", "100"), ("2.0.0", "10 * 10"), ("3.0.0", "1000")] {
        repo.write("package/package.json", &format!(r#"{{ "name": "money", "version": "{version}" }}"#));
        repo.write("package/index.js", &format!("exports.CENTS = {cents};\n"));
        shell(
            &repo,
            &format!("mkdir -p vendor && tar czf vendor/money-{version}.tgz package && rm -r package"),
        );
    }
    let mut server = Command::new("node");
    server
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/install/registry.js"))
        .arg(repo.root.join("vendor"));
    let mut registry = Registry(server.stdout(Stdio::piped()).spawn().unwrap());
    let port = BufReader::new(registry.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    repo.write(".npmrc", &format!("registry=http://127.0.0.1:{port}/\naudit=false\nupdate-notifier=false\n"));
    if install.contains("yarn") {
        let settings = format!(
            "npmRegistryServer: http://127.0.0.1:{port}\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n"
        );
        repo.write(".yarnrc.yml", &settings).write("yarn.lock", "");
    }
    shell(&repo, install);
    repo.commit();
    (repo, registry)
}

fn each_side_gets_its_own_packages(install: &str) {
    let (repo, _registry) = shop(install);
    repo.write("package.json", &manifest("2.0.0"));
    let stale = repo.verify(&[]);
    let finding = stale.is("UNPROVEN", &["dependency-unproven"]).finding("dependency-unproven");
    assert_eq!(
        finding["message"],
        "The tests ran without what the change asks for: `money@2.0.0` (1.0.0 is installed)."
    );
    shell(&repo, install);
    repo.verify(&[]).is_safe();
    repo.verify(&["--install", install]).is_safe();
    // The checkout keeps the version that works, so only an install of the change's own shows the fault.
    repo.write("package.json", &manifest("3.0.0"))
        .verify(&["--install", install])
        .is("UNSAFE", &["test-regressed"]);
}

#[test]
fn npm_installs_for_each_side() {
    each_side_gets_its_own_packages("npm install");
}

#[test]
fn pnpm_installs_for_each_side() {
    each_side_gets_its_own_packages("pnpm install --no-frozen-lockfile");
}

#[test]
fn yarn_installs_for_each_side_with_plug_and_play() {
    each_side_gets_its_own_packages("yarn install --no-immutable");
}

#[test]
fn a_packed_file_is_proven_only_by_installing_it() {
    let (repo, _registry) = shop("npm install --no-package-lock");
    for no_range in ["next", "workspace:*", "catalog:", "file:vendor/money-2.0.0.tgz"] {
        repo.write("package.json", &manifest(no_range)).verify(&[]).is("UNPROVEN", &["unmeasured-file"]);
    }
    repo.verify(&["--install", "npm install"]).is_safe();
}

fn witnesses_come_through(build: &str) -> Repo {
    let manifest =
        serde_json::json!({ "type": "module", "scripts": { "build": build, "test": "node --test" } });
    let script = "import { build } from \"esbuild\";\n\
        await build({ entryPoints: [\"src/fee.js\"], bundle: true, minify: true, format: \"esm\", outdir: \"dist\" });\n";
    let repo = Repo::empty();
    repo.write("package.json", &manifest.to_string()).write(".gitignore", "node_modules\ndist\n");
    repo.write("src/fee.js", FEE).write("fee.test.js", FEE_TEST).write("build.js", script);
    repo.link_node_modules().commit();
    let setup = ["--setup", "npm run build"];
    repo.edit("src/fee.js", "amount * 2", "2 * amount").verify(&setup).is_safe();
    repo.edit("src/fee.js", "amount + 1", "1 + amount").verify(&setup).is("UNPROVEN", &["not-executed"]);
    repo.undo();
    repo
}

#[test]
fn witnesses_come_through_esbuilds_program() {
    witnesses_come_through("esbuild src/fee.js --bundle --format=esm --outdir=dist");
}

#[test]
fn witnesses_come_through_esbuilds_module_and_init_proposes_the_build() {
    let repo = witnesses_come_through("node build.js");
    assert_eq!(repo.run(&["init"]).code, 0);
    assert!(repo.read("verdiff.toml").contains("setup = \"npm run build\""), "{}", repo.read("verdiff.toml"));
}

#[test]
fn turborepo_under_pnpm_runs_what_it_has_cached() {
    let repo = with_tools(Repo::empty(), &[]);
    // The pinned version is not the installed one, and there is no network to fetch it from.
    repo.write(
        "package.json",
        r#"{ "name": "top", "packageManager": "pnpm@10.0.0", "scripts": { "test": "turbo test" } }"#,
    );
    repo.write("pnpm-workspace.yaml", "packages: [fee]\n")
        .write("pnpm-lock.yaml", "lockfileVersion: '9.0'\nimporters:\n  .: {}\n  fee: {}\n");
    repo.write("turbo.json", r#"{ "tasks": { "test": {} } }"#).write(".gitignore", ".turbo\nnode_modules\n");
    repo.write(
        "fee/package.json",
        r#"{ "name": "fee", "type": "module", "scripts": { "test": "node --test" } }"#,
    );
    repo.write("fee/src/fee.js", FEE).write("fee/fee.test.js", &FEE_TEST.replace("./dist", "./src")).commit();
    repo.edit("fee/src/fee.js", "amount * 2", "2 * amount");
    shell(
        &repo,
        "npm_config_manage_package_manager_versions=false TURBO_TELEMETRY_DISABLED=1 TURBO_ENV_MODE=loose turbo test",
    );
    repo.verify(&[]).is_safe();
}

#[test]
fn a_member_can_keep_vites_cache_though_vite_is_the_roots() {
    let test = "import { expect, test } from 'vitest';\nimport { fee } from './fee.js';\n\n\
        test('fee', () => expect(fee(2)).toBe(4));\n";
    let repo = with_tools(Repo::empty(), &[]);
    repo.write("package.json", r#"{ "type": "module", "scripts": { "test": "cd shop && vitest run" } }"#);
    repo.write("shop/package.json", r#"{ "type": "module" }"#).write(".gitignore", "node_modules\n");
    repo.write("shop/fee.js", FEE)
        .write("shop/fee.test.js", test)
        .write("shop/node_modules/money/index.js", "");
    // With a file of settings, vite writes in the nearest `node_modules`.
    repo.write(
        "shop/vite.config.js",
        "import { mkdirSync } from 'node:fs';\n\nmkdirSync('node_modules/.vite');\nexport default {};\n",
    );
    let vitest = tools().with_file_name("vitest");
    shell(&repo, &format!("mkdir node_modules && ln -s {} node_modules/", vitest.display()));
    let packages = tools().with_file_name("").display().to_string();
    repo.commit().edit("shop/fee.js", "amount * 2", "2 * amount").verify(&["--bind", &packages]).is_safe();
}

#[test]
fn an_unknown_runner_is_named() {
    let repo = Repo::of(&[("package.json", r#"{ "scripts": { "test": "./ava" } }"#), ("src/fee.js", FEE)]);
    shell(&repo, "printf '#!/bin/sh\\n' >ava && chmod +x ava");
    let judged = repo.commit().edit("src/fee.js", "* 2", "* 3").verify(&[]);
    let sentence =
        "The tests run under AVA, and verdiff can follow only vitest, jest, mocha and `node --test`.";
    assert_eq!(judged.finding("no-tests-ran")["message"], sentence);
    let doctor = repo.run(&["doctor"]);
    assert!(doctor.stdout.contains(sentence), "{}", doctor.stdout);
}

#[test]
fn nodes_runner_may_keep_all_files_in_one_process() {
    let repo = with_tools(Repo::empty(), &[venv().with_file_name("conda").join("node/bin")]);
    if !repo.run(&["doctor", "--test-cmd", "node --test"]).stdout.contains("Node.js 24") {
        return eprintln!("skipped: scripts/test installs Node.js 24 only where there is micromamba");
    }
    let test = |name: &str, body: &str| {
        format!(
            "import assert from \"node:assert\";\nimport test from \"node:test\";\nimport * as fees from \"./fee.js\";\ntest(\"{name}\", () => {body});\n"
        )
    };
    repo.write(
        "package.json",
        r#"{ "type": "module", "scripts": { "test": "node --test --test-isolation=none" } }"#,
    );
    repo.write("fee.js", FEE).write("a.test.js", &test("fee", "assert.equal(fees.fee(2), 4)"));
    repo.write("b.test.js", &test("tip", "assert.equal(fees.tip(2), 3)")).commit();
    let judged = repo.edit("fee.js", "amount + 1", "1 + amount").verify(&[]);
    let hunks = judged.is_safe().report["hunks"].to_string();
    assert!(hunks.contains("b.test.js::tip") && !hunks.contains("a.test.js"), "{hunks}");
    assert_eq!(
        repo.edit("fee.js", "1 + amount", "2 + amount").verify(&[]).tests("test-regressed"),
        ["b.test.js::tip"]
    );
    let unloadable = repo.undo().write("c.test.js", "throw new Error(\"no\");\n").verify(&[]);
    assert_eq!(unloadable.tests("test-regressed"), ["c.test.js"]);
}

#[test]
fn npx_runs_the_binary_from_a_packed_tarball() {
    let repo = Repo::of(&[("package.json", r#"{ "type": "module", "scripts": { "test": "node --test" } }"#)]);
    repo.write("src/fee.js", FEE).write("fee.test.js", &FEE_TEST.replace("./dist", "./src"));
    let (pack, binary) = (concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/pack-npm"), support::binary());
    let system = "$(node -p 'process.platform + \"-\" + process.arch')";
    shell(
        &repo,
        &format!(
            "strip -o ../verdiff '{}' && npm install --offline --no-save $('{pack}' .. {system}=../verdiff)",
            binary.display()
        ),
    );
    repo.write(".gitignore", "node_modules\n").commit().edit("src/fee.js", "amount * 2", "2 * amount");
    shell(&repo, "npx --no verdiff verify");
    repo.edit("src/fee.js", "amount + 1", "1 + amount");
    shell(&repo, "npx --no verdiff verify; test $? = 3");
}
