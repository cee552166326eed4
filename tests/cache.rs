//! Whatever happens between two runs, a cached base gives the verdict that a fresh one does.

mod support;

use std::fs;
use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use support::{Judged, Repo};

const UNIT: &str = "export const fits = (size) => size >= 1;\n";

/// What can decide whether a test skips itself.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Switch {
    Tool,
    BoundFile,
    Package,
    IgnoredFile,
    Variable,
    FileThatTheKeyMisses,
}

const SWITCHES: [Switch; 6] = [
    Switch::Tool,
    Switch::BoundFile,
    Switch::Package,
    Switch::IgnoredFile,
    Switch::Variable,
    Switch::FileThatTheKeyMisses,
];

/// A project with a test that runs only if some switch is on.
struct World {
    repo: Repo,
    arguments: Vec<String>,
}

impl World {
    fn new() -> Self {
        let mut repo = Repo::of(&[
            ("package.json", include_str!("cases/samples/javascript/package.json")),
            (".gitignore", "ignored\n"),
            ("src/unit.js", UNIT),
            ("test/gated.test.js", include_str!("programs/cache/gated.test.js")),
        ]);
        let mut arguments =
            Vec::from(["--test-cmd", "node --test", "--pass-env", "WORLD,SWITCH"].map(str::to_owned));
        for folder in ["tools", "bound/deep", "packages/package", "bound/.cache"] {
            fs::create_dir_all(repo.beside(folder)).unwrap();
        }
        symlink(".cache", repo.beside("bound/link")).unwrap();
        for folder in ["tools", "bound", "packages"] {
            arguments.extend(["--bind".to_owned(), repo.beside(folder).display().to_string()]);
        }
        let path = format!("{}:{}", repo.beside("tools").display(), std::env::var("PATH").unwrap());
        let (world, packages) = (repo.beside(""), repo.beside("packages"));
        repo.set("PATH", path).set("WORLD", world).set("NODE_PATH", packages);
        Self { repo, arguments }
    }

    fn set(&mut self, switch: Switch, position: &str) {
        let file = match switch {
            Switch::Tool => "tools/tool",
            Switch::BoundFile => "bound/deep/file",
            Switch::Package => "packages/package/index.js",
            Switch::IgnoredFile => "repo/ignored",
            Switch::FileThatTheKeyMisses => "bound/.cache/file",
            Switch::Variable => {
                self.repo.set("SWITCH", position);
                return;
            }
        };
        fs::write(self.repo.beside(file), position).unwrap();
    }

    fn verify(&self, more: &[&str]) -> Judged {
        self.repo.verify(&Vec::from_iter(self.arguments.iter().map(String::as_str).chain(more.to_vec())))
    }
}

fn base_was_cached(judged: &Judged) -> bool {
    judged.report["runs"].as_array().unwrap().iter().any(|run| run["cached"] == true)
}

fn outcome(judged: &Judged) -> (&serde_json::Value, Vec<&serde_json::Value>) {
    (&judged.report["verdict"], judged.findings().iter().map(|finding| &finding["id"]).collect())
}

#[test]
fn whatever_happens_between_two_runs_the_cached_verdict_is_the_fresh_one() {
    let mut random = TestRunner::new(Config { rng_seed: RngSeed::Fixed(5), ..Config::default() });
    let order = Just(SWITCHES).prop_shuffle().new_tree(&mut random).unwrap().current();
    let mut world = World::new();
    // With this change the gated test always skips, which matters only while it would run without it.
    world.repo.edit("src/unit.js", ">= 1", ">= 2");
    world.verify(&[]).is_safe();
    for (step, switch) in order.into_iter().enumerate() {
        let changes_a_setting = any::<bool>().new_tree(&mut random).unwrap().current();
        let settings: &[&str] = if changes_a_setting { &["--level", "branch"] } else { &[] };
        world.set(switch, "on");
        let cached = world.verify(settings);
        let empty_cache = world.repo.beside(&format!("cache-{step}")).display().to_string();
        let fresh = world.verify(&[settings, &["--cache-dir", &empty_cache]].concat());
        assert_eq!(outcome(&cached), outcome(&fresh), "after {switch:?} came on");
        fresh.is("UNPROVEN", &["test-disabled"]);

        world.set(switch, "off");
        assert_eq!(world.verify(settings).report["verdict"], "SAFE", "after {switch:?} went off");
    }
}

#[test]
fn what_the_key_misses_is_caught_by_running_and_an_unchanged_world_keeps_its_cached_base() {
    let mut world = World::new();
    world.repo.edit("src/unit.js", ">= 1", ">= 2");
    world.verify(&[]).is_safe();
    assert_eq!(world.verify(&[]).is_safe().runs(), ["base", "candidate", "spotCheck"]);

    world.set(Switch::FileThatTheKeyMisses, "on");
    assert!(base_was_cached(world.verify(&[]).is("UNPROVEN", &["test-disabled"])));
    world.set(Switch::FileThatTheKeyMisses, "off");
    assert!(base_was_cached(world.verify(&[]).is_safe()));
}

#[test]
fn an_edited_package_on_the_import_path_makes_the_base_run_again() {
    let mut repo = Repo::depot(&[("tests/test_gated.py", include_str!("programs/cache/test_gated.py"))]);
    let packages = repo.beside("packages");
    fs::create_dir_all(packages.join("library")).unwrap();
    fs::write(packages.join("library/__init__.py"), "IS_READY = True\n").unwrap();
    repo.set("PYTHONPATH", &packages).refactor().verify(&[]).is_safe();

    fs::write(packages.join("library/__init__.py"), "IS_READY = False\n").unwrap();
    assert!(!base_was_cached(repo.verify(&[]).is_safe()));
}
