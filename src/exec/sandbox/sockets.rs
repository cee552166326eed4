//! Finds the sockets of the user's agents and daemons. A read-only mount does not stop a connection.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

pub fn listening() -> BTreeSet<PathBuf> {
    let table = |path| fs::read(path).unwrap_or_default().to_str_lossy().into_owned();
    let bound = table("/proc/net/unix");
    let mounts = table("/proc/self/mountinfo");
    let bound = bound.lines().filter_map(|line| line.find(" /").map(|at| line[at + 1..].to_owned()));
    // The kernel's table lacks a socket that was handed into a container, or bound by a relative name.
    let mounted = mounts.lines().filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [_, _, _, root, at, ..] if root != "/" => Some(at.replace("\\040", " ")),
        _ => None,
    });
    let named = std::env::vars_os()
        .map(|(_, value)| value.to_string_lossy().trim_start_matches("unix://").to_owned())
        .filter(|value| value.starts_with('/'));
    let is_socket = |path: &String| fs::metadata(path).is_ok_and(|metadata| metadata.file_type().is_socket());
    let sockets = bound.chain(mounted).chain(named).filter(is_socket);
    sockets.filter_map(|path| Path::new(&path).canonicalize().ok()).collect()
}
