//! Names a base run by what could make its evidence differ, as far as that is cheap to look at.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Runner;
use crate::engine::rules;
use crate::exec::outside;
use crate::intake::checkout::Kind;
use crate::model::{Side, text};

impl Runner<'_> {
    pub(super) fn base_cache_key(&self, base_tree: &str) -> String {
        let settings = &self.project.settings;
        text::digest([
            env!("CARGO_PKG_VERSION").to_owned(),
            format!("{:?}", rules::current().version),
            base_tree.to_owned(),
            format!("{:?}", self.project.checkout.project),
            self.files_unknown_to_git(),
            self.files_outside(),
            text::digest(self.toolchains.base.iter().map(|toolchain| toolchain.fingerprint())),
            self.command.to_owned(),
            format!("{:?}", (&settings.setup, self.servers)),
            text::digest(&settings.exclude_tests),
            settings.trust_configured_selection.to_string(),
            format!("{:?}", settings.measure),
            format!("{:?}", self.sandbox.access),
            format!("{:?}", self.sandbox.environment.passed),
            text::digest(self.watched()),
            text::digest(self.project.change().siblings.iter().map(|sibling| &sibling.path)),
            text::digest(self.revertible(Side::Base)),
            text::digest(self.probes.base.iter().map(|site| format!("{site:?}"))),
        ])
    }

    /// A digest of what `--bind` shows, and of the folders in which programs and packages are looked up.
    fn files_outside(&self) -> String {
        let top = &self.project.checkout.top;
        let variables = self.sandbox.environment.passed.iter();
        let search_paths = variables.filter(|(name, _)| name.ends_with("PATH"));
        let searched = search_paths.flat_map(|(_, folders)| std::env::split_paths(folders));
        let searched = searched.filter(|folder| folder.is_absolute() && !folder.starts_with(top));
        let all = searched.chain(self.sandbox.bound().map(PathBuf::from));
        let real: BTreeSet<PathBuf> = all.filter_map(|path| path.canonicalize().ok()).collect();
        text::digest(real.iter().map(|path| outside::stamp(path, top)))
    }

    /// A digest of the files that tests can read and that the tree's id does not cover.
    fn files_unknown_to_git(&self) -> String {
        let checkout = &self.project.checkout;
        let unknown = checkout.entries.iter().filter(|entry| {
            entry.kind != Kind::Folder
                && !entry.is_left_by_runs()
                && !checkout.state.contains_key(entry.key())
        });
        text::digest(unknown.map(|entry| format!("{:?} {} {:?}", entry.path, entry.size, entry.modified)))
    }
}
