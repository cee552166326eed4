//! Tests of reading diffs, and the small project that the examples among them share.

mod forms;
mod refusals;
mod with_git;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::model::Change;
use crate::support::error::Result;

const PRICES: &str = "def total(prices):\n    return sum(prices)\n\n\ndef refund(amount):\n    fee = 2\n    return amount - fee\n";
const TWINS: &str = "def a():\n    x = 1\n    return x\n\n\ndef b():\n    x = 1\n    return x\n";
const HEADER: &str = "--- a/shop/prices.py\n+++ b/shop/prices.py\n";
/// Raises the fee in [`PRICES`] to 20.
const HUNK: &str =
    "@@ -4,4 +4,4 @@\n \n def refund(amount):\n-    fee = 2\n+    fee = 20\n     return amount - fee\n";

struct Project {
    top: TempDir,
    prefix: &'static str,
}

impl Project {
    fn new() -> Self {
        Self::at("")
    }

    fn at(prefix: &'static str) -> Self {
        Self { top: TempDir::new().unwrap(), prefix }.with("shop/prices.py", PRICES).with("twins.py", TWINS)
    }

    fn with(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        write(&self.root().join(path), contents.as_ref());
        self
    }

    fn root(&self) -> PathBuf {
        self.top.path().join(self.prefix)
    }

    fn read(&self, diff: impl AsRef<[u8]>) -> Result<Change> {
        super::read(diff.as_ref(), &self.root(), self.prefix)
    }

    /// The new contents of the one file that the diff changes.
    #[track_caller]
    fn result(&self, diff: impl AsRef<[u8]>) -> String {
        let [file] = &self.read(diff).unwrap().files[..] else { panic!("more than one file changed") };
        String::from_utf8(file.new.clone().unwrap().contents).unwrap()
    }

    #[track_caller]
    fn refuses(&self, diff: impl AsRef<[u8]>, words: &str) {
        let cause = self.read(diff).unwrap_err().cause;
        assert!(cause.contains(words), "{cause:?} lacks {words:?}");
    }
}

fn write(path: &Path, contents: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

fn adding(name: &str) -> String {
    format!("--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n+x = 1\n")
}
