//! A language's runtime: the files, embedded in the binary, that run inside the tests' processes.

use std::fs::{self, DirEntry};
use std::path::Path;

use crate::exec::outside::FileTimes;
use crate::model::{Interpreter, text};
use crate::support::error::{Context, Result};

pub struct RuntimeFile {
    /// The path below the runtime's folder.
    pub path: &'static str,
    pub text: &'static str,
}

pub struct Runtime(pub &'static [RuntimeFile]);

/// Embeds the named files of the `runtime` folder beside the caller.
///
/// The files are listed because the folder also holds what only linters read, and may hold bytecode.
macro_rules! embed_runtime {
    ($($path:literal),* $(,)?) => {
        $crate::exec::runtime::Runtime(&[
            $($crate::exec::runtime::RuntimeFile { path: $path, text: include_str!(concat!("runtime/", $path)) }),*
        ])
    };
}
pub(crate) use embed_runtime;

impl Runtime {
    pub fn unpack(&self, folder: &Path) -> Result<()> {
        for file in self.0 {
            let path = folder.join(file.path);
            fs::create_dir_all(path.with_file_name("")).on("create a folder for", &path)?;
            fs::write(&path, file.text).on("write", &path)?;
        }
        Ok(())
    }

    /// A digest that changes when the runtime, the interpreter or one of the installed packages does.
    pub fn fingerprint(
        &self,
        interpreter: &Interpreter,
        packages: impl Iterator<Item = DirEntry>,
        times: FileTimes,
    ) -> String {
        let stamp = |package: DirEntry| {
            let modified = package.metadata().and_then(|metadata| metadata.modified()).ok();
            format!("{:?} {:?}", package.path(), times.heeded(modified))
        };
        let mut parts: Vec<String> = packages.map(stamp).collect();
        parts.sort();
        parts.extend(self.0.iter().map(|file| file.text.to_owned()));
        parts.push(format!("{interpreter:?}"));
        text::digest(parts)
    }
}
