//! What `--install` needs for npm, pnpm and Yarn.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Node, launchers};
use crate::exec::environments::Recipe;
use crate::exec::sandbox::Launch;
use crate::model::paths;
use crate::support::error::Result;

#[rustfmt::skip]
const MANIFESTS: [&str; 10] = [
    "package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", "pnpm-lock.yaml", "pnpm-workspace.yaml",
    ".pnpmfile.cjs", "yarn.lock", ".yarnrc", ".yarnrc.yml",
];
/// Where Yarn keeps what it installed, when it makes no `node_modules`.
const RECORDS: [&str; 6] = [
    ".pnp.cjs",
    ".pnp.loader.mjs",
    ".pnp.data.json",
    ".yarn/install-state.gz",
    ".yarn/cache",
    ".yarn/unplugged",
];

static LOCAL_PACKAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]+"\s*:\s*"file:([^"]+)""#).expect("a valid pattern"));

impl Recipe for Node {
    fn is_manifest(&self, path: &str) -> bool {
        MANIFESTS.contains(&paths::name(path)) || paths::is_in_folder_named(path, "patches")
    }

    fn includes<'a>(&self, text: &'a str) -> Vec<&'a str> {
        LOCAL_PACKAGE.captures_iter(text).map(|found| found.extract::<1>().1[0]).collect()
    }

    fn is_record(&self, path: &Path) -> bool {
        RECORDS.iter().any(|record| path.starts_with(record))
    }

    fn fingerprint(&self) -> String {
        format!("{:?}", self.interpreter())
    }

    fn variables(&self) -> &[&str] {
        &[
            "NPM_CONFIG_",
            "npm_config_registry",
            "pnpm_config_",
            "YARN_",
            "COREPACK_NPM_",
            "NODE_EXTRA_CA_CERTS",
        ]
    }

    fn settings_files(&self) -> &[&str] {
        &[".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pnpm/rc"]
    }

    fn prepare(&self, folder: &Path, launch: &mut Launch) -> Result<()> {
        launch.reveal.extend(self.path.ancestors().nth(2).map(Path::to_owned));
        launch.reveal.extend(launchers::package_folders());
        launch.variables.extend(launchers::kept_in(folder));
        // These would set up the hooks of a repository that is about to be deleted.
        launch.variables.insert("HUSKY".to_owned(), "0".to_owned());
        Ok(())
    }
}
