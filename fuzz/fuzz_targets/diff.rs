//! Reads arbitrary bytes as a diff of `fuzz/project`, and checks whatever change comes of them.

#![no_main]
#![allow(dead_code, reason = "the included modules also serve the rest of verdiff")]

#[path = "../../src/intake"]
mod intake {
    pub mod diff;
    pub mod emit;
}
#[path = "../../src/model"]
mod model {
    mod change;
    mod side;

    pub use change::*;
    pub use side::*;
}
#[path = "../../src/support"]
mod support {
    pub mod error;
    pub mod limits;
}

use std::collections::BTreeMap;
use std::path::Path;

use model::{Change, Side, Version};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/project");

libfuzzer_sys::fuzz_target!(|diff: &[u8]| {
    let prefix = if diff.len().is_multiple_of(4) { "project/" } else { "" };
    let Ok(change) = intake::diff::read(diff, Path::new(PROJECT), prefix) else { return };
    for version in change.files.iter().flat_map(|file| file.versions()) {
        assert!(version.path.split('/').all(|part| !matches!(part, "" | "." | ".." | ".git")));
        assert!(!version.path.starts_with("link/") || side(&change, Side::Base).contains_key("link"));
    }

    let clean = intake::emit::git_diff(&change, "").expect("a change can be written");
    let again = intake::diff::read(&clean, Path::new(PROJECT), "").expect("a clean diff can be read");
    assert_eq!(again.notes, [""; 0]);
    for which in [Side::Base, Side::Candidate] {
        assert_eq!(side(&again, which), side(&change, which));
    }
});

fn side(change: &Change, side: Side) -> BTreeMap<&str, &Version> {
    let mut versions = BTreeMap::new();
    for version in change.files.iter().filter_map(|file| file.on(side)) {
        assert!(versions.insert(&*version.path, version).is_none(), "a path occurs twice on one side");
    }
    versions
}
