//! What the fuzz targets in `fuzz/` call.

use std::collections::BTreeMap;
use std::path::Path;
use std::thread;

use crate::intake;
use crate::lang::analyse_in_memory;
use crate::model::{Change, Level, Side, Version};
use crate::support::limits;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/project");
/// This line parts the input's files.
const DIVIDER: &str = "\n====\n";

/// Analyses a change that the input describes: the base's and the candidate's version of `source`, then those
/// of `test`. Where the input ends early, the rest is empty.
pub fn analyse(input: &str, source: &str, test: &str) {
    let mut texts = input.split(DIVIDER);
    let [base_source, candidate_source, base_test, candidate_test] =
        std::array::from_fn(|_| texts.next().unwrap_or(""));
    let base = [(source, base_source), (test, base_test)];
    let candidate = [(source, candidate_source), (test, candidate_test)];
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
        let work = || drop(analyse_in_memory(&base, &candidate, Level::Asserted));
        builder.spawn_scoped(scope, work).expect("a thread starts");
    });
}

/// Reads a diff of `fuzz/project`. Its change must stay inside that, and read back the same from a clean diff.
pub fn read_diff(diff: &[u8]) {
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
}

fn side(change: &Change, side: Side) -> BTreeMap<&str, &Version> {
    let mut versions = BTreeMap::new();
    for version in change.files.iter().filter_map(|file| file.on(side)) {
        assert!(versions.insert(&*version.path, version).is_none(), "a path occurs twice on one side");
    }
    versions
}

#[cfg(test)]
mod tests {
    use std::fs;

    /// This also keeps the targets building, which only `cargo fuzz` would otherwise try.
    #[test]
    fn the_seeds_pass_every_target() {
        let seeds = Vec::from_iter(fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds")).unwrap());
        assert!(!seeds.is_empty());
        for seed in seeds {
            let text = fs::read_to_string(seed.unwrap().path()).unwrap();
            super::read_diff(text.as_bytes());
            super::analyse(&text, "depot/unit.py", "tests/test_unit.py");
            super::analyse(&text, "src/unit.tsx", "test/unit.test.js");
        }
    }
}
