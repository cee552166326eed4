//! Builds small real repositories and runs the real binary on them.
#![allow(dead_code, reason = "each test file uses its own part of this")]

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const STOCK: &str = include_str!("../cases/samples/python/depot/stock.py");

/// Leaves `RESERVE`, the `raise` and `restock` untested.
pub const STOCK_TESTS: &str = include_str!("../cases/samples/python/tests/test_stock.py");

/// The binary under test. `VERDIFF_BIN` names another, such as an installed one.
pub fn binary() -> PathBuf {
    std::env::var_os("VERDIFF_BIN").map_or_else(|| env!("CARGO_BIN_EXE_verdiff").into(), PathBuf::from)
}

/// The environment that `scripts/setup` makes.
pub fn venv() -> PathBuf {
    std::env::var_os("VIRTUAL_ENV").expect("run the tests with scripts/test").into()
}

pub struct Repo {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub tmp: PathBuf,
    /// Added to the few variables that verdiff is started with.
    pub variables: Vec<(String, String)>,
}

impl Repo {
    /// A git repository with nothing in it.
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let [root, home, tmp] =
            ["repo", "home", "tmp"].map(|name| folder.path().canonicalize().unwrap().join(name));
        [&root, &home, &tmp].iter().for_each(|path| fs::create_dir(path).unwrap());
        let repo = Self { _folder: folder, root, home, tmp, variables: Vec::new() };
        repo.git(&["init", "-q", "-b", "main"]);
        repo
    }

    /// The files, committed.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        for (path, text) in files {
            repo.write(path, text);
        }
        repo.commit();
        repo
    }

    /// A small pytest project with more files, or other versions of its own, committed.
    pub fn depot(more: &[(&str, &str)]) -> Self {
        let own = [
            ("pyproject.toml", include_str!("../cases/samples/python/pyproject.toml")),
            ("depot/__init__.py", ""),
            ("depot/stock.py", STOCK),
            ("tests/test_stock.py", STOCK_TESTS),
        ];
        Self::of(&[&own, more].concat())
    }

    /// A path beside the repository, for what must not be part of it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub fn write(&self, path: &str, text: &str) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Replaces text that occurs exactly once.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {path}");
        self.write(path, &text.replace(old, new))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).unwrap();
        self
    }

    /// A change to the depot project that its tests prove.
    pub fn refactor(&self) -> &Self {
        self.edit("depot/stock.py", "sum(counts)", "sum(list(counts))")
    }

    /// A change that `test_total` catches.
    pub fn break_total(&self) -> &Self {
        self.edit("depot/stock.py", "sum(counts)", "max(counts)")
    }

    /// A change to line 20, which no test reaches.
    pub fn change_untested(&self) -> &Self {
        self.edit("depot/stock.py", "batch = 12", "batch = 24")
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "gc.auto=0"])
            .args(arguments)
            .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")])
            .current_dir(&self.root)
            .output()
            .unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self) -> &Self {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "Step"]);
        self
    }

    /// Takes back the uncommitted work.
    pub fn undo(&self) -> &Self {
        self.git(&["reset", "-q", "--hard"]);
        self.git(&["clean", "-qfd"]);
        self
    }

    /// Every path in the repository, `.git` included, with the time of the last change to it.
    pub fn fingerprint(&self) -> Vec<(PathBuf, i64, i64)> {
        let entries = walkdir::WalkDir::new(&self.root).sort_by_file_name().into_iter().map(Result::unwrap);
        let stamped = entries.map(|entry| {
            let metadata = entry.path().symlink_metadata().unwrap();
            (entry.into_path(), metadata.ctime(), metadata.ctime_nsec())
        });
        stamped.collect()
    }

    /// Turns the uncommitted work into a diff file, and undoes it.
    pub fn stash_as_diff(&self) -> String {
        self.git(&["add", "-A"]);
        let path = self.beside("change.diff");
        fs::write(&path, self.git(&["diff", "--cached", "--binary"])).unwrap();
        self.git(&["reset", "-q", "--hard"]);
        path.display().to_string()
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<Path>) -> &mut Self {
        self.variables.push((name.to_owned(), value.as_ref().display().to_string()));
        self
    }

    /// Gives the project the JavaScript packages that `scripts/setup` installs beside the Python environment.
    pub fn link_node_modules(&self) -> &Self {
        let packages = venv().with_file_name("node").join("node_modules");
        std::os::unix::fs::symlink(packages, self.root.join("node_modules")).unwrap();
        self
    }

    /// Shows verdiff the toolchain and the downloaded packages that these tests were built with.
    pub fn use_cargo(&mut self) -> &mut Self {
        for (name, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            self.set(
                name,
                std::env::var_os(name).map_or(std::env::home_dir().unwrap().join(usual), PathBuf::from),
            );
        }
        self.variables
            .extend(std::env::var("RUSTUP_TOOLCHAIN").map(|name| ("RUSTUP_TOOLCHAIN".to_owned(), name)));
        self
    }

    pub fn activate(&mut self, environment: &Path) -> &mut Self {
        let path = format!("{}/bin:{}", environment.display(), std::env::var("PATH").unwrap());
        self.set("VIRTUAL_ENV", environment).set("PATH", path)
    }

    /// verdiff, in the repository, with a home, a cache and a temporary folder of its own.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(&self.root).env_clear();
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("VIRTUAL_ENV", venv())
            .env("LANG", "C.UTF-8");
        command.env("HOME", &self.home).env("TMPDIR", &self.tmp).env("XDG_CACHE_HOME", self.beside("cache"));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Judges the uncommitted work, unless the arguments name another change.
    pub fn verify(&self, arguments: &[&str]) -> Judged {
        self.run(&[&["verify", "--json"], arguments].concat()).judged()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn judged(self) -> Judged {
        let report = serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no report: {self:#?}"));
        Judged { code: self.code, report }
    }

    /// No verdict, and a message with these words.
    #[track_caller]
    pub fn refuses(&self, words: &str) {
        assert!(
            self.code == 2 && self.stderr.contains(words),
            "expected a refusal with {words:?}: {self:#?}"
        );
    }
}

#[derive(Debug)]
pub struct Judged {
    pub code: i32,
    pub report: Value,
}

impl Judged {
    pub fn findings(&self) -> &[Value] {
        self.report["findings"].as_array().unwrap()
    }

    /// The verdict, and exactly these finding codes.
    #[track_caller]
    pub fn is(&self, verdict: &str, codes: &[&str]) -> &Self {
        let found: BTreeSet<&str> =
            self.findings().iter().map(|finding| finding["code"].as_str().unwrap()).collect();
        let expected = (verdict, codes.iter().copied().collect());
        assert_eq!(
            (self.report["verdict"].as_str().unwrap(), found),
            expected,
            "{:#}",
            self.report["findings"]
        );
        self
    }

    #[track_caller]
    pub fn is_safe(&self) -> &Self {
        self.is("SAFE", &[]);
        assert_eq!(self.code, 0);
        self
    }

    #[track_caller]
    pub fn finding(&self, code: &str) -> &Value {
        let found = self.findings().iter().find(|finding| finding["code"] == code);
        found.unwrap_or_else(|| panic!("no {code} in {:#}", self.report["findings"]))
    }

    /// The tests that the findings with this code name, sorted.
    pub fn tests(&self, code: &str) -> Vec<&str> {
        let findings = self.findings().iter().filter(|finding| finding["code"] == code);
        let tests = findings.flat_map(|finding| finding["tests"].as_array().unwrap());
        Vec::from_iter(tests.map(|test| test.as_str().unwrap()).collect::<BTreeSet<_>>())
    }

    /// The kinds of the runs that were made, in order.
    pub fn runs(&self) -> Vec<&str> {
        self.report["runs"].as_array().unwrap().iter().map(|run| run["kind"].as_str().unwrap()).collect()
    }
}
