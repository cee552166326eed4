//! Approvals, waivers and the kept comment, against local mocks of GitHub and GitLab.
//!
//! The scripts under test are Python, and so are the tests, in `tests/programs/forge`.

mod support;

use std::process::Command;

use support::{Ran, binary, venv};

#[test]
fn the_gate_follows_reviews_on_both_forges() {
    let ran: Ran = Command::new(venv().join("bin/python"))
        .args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/programs/forge"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("VERDIFF_BIN", binary())
        .output()
        .unwrap()
        .into();
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
}
