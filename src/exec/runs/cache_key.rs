//! Names a side's run by what could make its evidence differ, as far as that is cheap to look at.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Runner;
use crate::engine::rules;
use crate::exec::outside::{self, FileTimes};
use crate::intake::checkout::Kind;
use crate::model::{PerSide, Side, text};

impl Runner<'_> {
    /// The key of each side's run. A candidate's is the one that it will have as the base of a later change.
    pub(super) fn cache_keys(&self, trees: PerSide<&str>, times: FileTimes) -> PerSide<String> {
        let settings = &self.project.settings;
        let shared = text::digest([
            env!("CARGO_PKG_VERSION").to_owned(),
            format!("{:?}", rules::current().version),
            format!("{:?}", self.project.checkout.project),
            self.files_unknown_to_git(times),
            self.files_outside(times),
            self.command.to_owned(),
            format!("{:?}", (&settings.setup, self.servers)),
            text::digest(&settings.exclude_tests),
            settings.trust_configured_selection.to_string(),
            format!("{:?}", (settings.measure, self.analysis.maps_the_base, self.follows)),
            // With no change, the run is there to learn how the project is set up.
            self.analysis.files.is_empty().to_string(),
            format!("{:?}", self.sandbox.access),
            format!("{:?}", self.sandbox.environment.passed),
            text::digest(self.project.change().siblings.iter().map(|sibling| &sibling.path)),
        ]);
        let tools = |side: Side| {
            text::digest(self.toolchains[side].iter().map(|toolchain| toolchain.fingerprint(times)))
        };
        let of_base = tools(Side::Base);
        let has_its_own = self.sandbox.access.install.is_some();
        let of_candidate = if has_its_own { tools(Side::Candidate) } else { of_base.clone() };
        let tools = PerSide { base: of_base, candidate: of_candidate };
        PerSide::from_fn(|side| text::digest([&shared, trees[side], &tools[side]]))
    }

    /// A digest of what `--bind` shows, and of the folders in which programs and packages are looked up.
    fn files_outside(&self, times: FileTimes) -> String {
        let top = &self.project.checkout.top;
        let variables = self.sandbox.environment.passed.iter();
        let search_paths = variables.filter(|(name, _)| name.ends_with("PATH"));
        let searched = search_paths.flat_map(|(_, folders)| std::env::split_paths(folders));
        let searched = searched.filter(|folder| folder.is_absolute() && !folder.starts_with(top));
        let all = searched.chain(self.sandbox.bound().map(PathBuf::from));
        let real: BTreeSet<PathBuf> = all.filter_map(|path| path.canonicalize().ok()).collect();
        text::digest(real.iter().map(|path| outside::stamp(path, top, times)))
    }

    /// A digest of the files that tests can read and that the tree's id does not cover.
    fn files_unknown_to_git(&self, times: FileTimes) -> String {
        let checkout = &self.project.checkout;
        let unknown = checkout.entries.iter().filter(|entry| {
            entry.kind != Kind::Folder
                && !entry.is_left_by_runs()
                && !checkout.state.contains_key(entry.key())
        });
        text::digest(
            unknown
                .map(|entry| format!("{:?} {} {:?}", entry.path, entry.size, times.heeded(entry.modified))),
        )
    }
}
