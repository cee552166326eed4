//! Builds what probes call, with the project's own compiler, and says how to link it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use super::session::Session;
use crate::model::text;

const INTERFACE: &str = include_str!("probes/interface.rs");
const RECORDER: &str = include_str!("probes/recorder.rs");
/// The linker sends each call of one of these to the recorder's function of that name after `__wrap_`.
const WRAPPED: [&str; 6] =
    ["__verdiff_hit", "__verdiff_on", "__verdiff_alter", "pthread_create", "posix_spawnp", "execvp"];

/// Changes when what is linked into a project's programs does.
pub fn fingerprint() -> String {
    text::digest([env!("CARGO_PKG_VERSION"), INTERFACE, RECORDER])
}

fn folder(session: &Session) -> std::path::PathBuf {
    // A command may choose another toolchain than the project's, as in `cargo +nightly test`.
    let toolchain = text::digest(std::env::var("RUSTUP_TOOLCHAIN"));
    session.plan.target.join(format!("verdiff/probes-{toolchain:.16}"))
}

/// The arguments that let a compiler find the interface, when a crate depends on one that has probes.
pub fn search_path(session: &Session) -> [String; 2] {
    ["-L".to_owned(), format!("dependency={}", folder(session).display())]
}

/// The arguments that let a crate have probes, and record them.
pub fn arguments(session: &Session, compiler: &str) -> io::Result<Vec<String>> {
    let folder = folder(session);
    if !folder.join("complete").exists() {
        build(&folder, compiler)?;
    }
    let mut arguments = Vec::from(search_path(session));
    arguments
        .extend(["--extern".to_owned(), format!("__verdiff={}", folder.join("lib__verdiff.rlib").display())]);
    arguments.push(format!("-Clink-arg={}", folder.join("recorder.o").display()));
    arguments.push(format!("-Clink-arg=-Wl,--wrap={}", WRAPPED.join(",--wrap=")));
    // The recorder comes last on the linker's line, after the library that it needs.
    arguments.push("-Clink-arg=-lc".to_owned());
    Ok(arguments)
}

fn build(folder: &Path, compiler: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let turn = File::open(folder)?;
    turn.lock()?;
    if folder.join("complete").exists() {
        return Ok(());
    }
    let start = |(name, text, output): (&str, &str, &str)| {
        let source = folder.join(format!("{name}.rs"));
        fs::write(&source, text)?;
        let mut command = Command::new(compiler);
        command.args([
            "--edition=2021",
            "--crate-type=lib",
            "--cap-lints=allow",
            "-Copt-level=2",
            "-Ccodegen-units=1",
            output,
        ]);
        command.arg("--out-dir").arg(folder).arg(source).env_remove("CARGO_MAKEFLAGS").spawn()
    };
    for build in [("__verdiff", INTERFACE, "--emit=link"), ("recorder", RECORDER, "--emit=obj")].map(start) {
        if !build?.wait()?.success() {
            return Err(io::Error::other(
                "the project's compiler cannot build the probes, which need Rust 1.71",
            ));
        }
    }
    fs::write(folder.join("complete"), "")
}
