//! Takes the base's run from the cache, and puts there the runs that a later change could use.

use super::Runner;
use super::cache::Cache;
use crate::engine::inference::freshness;
use crate::model::{Code, PerSide, Request, Run, RunKind, Selection, Side, Unprobed};

impl Runner<'_> {
    /// `trees` are the ids that git gives the two sides.
    pub fn use_cache(&mut self, cache: &Cache, trees: PerSide<&str>) {
        let entries = self.cache_keys(trees, cache.times).map(|key| cache.entry(&key));
        self.cached_base = entries.base.read();
        // The probes of the change that it was made for would tell the rules more than a fresh run does.
        if let Some(cached) = &mut self.cached_base {
            let is_in_both = |site: &&_| cached.run.sites.binary_search(site).is_ok();
            let sites = self.probes.base.iter().filter(is_in_both).cloned().collect();
            cached.run.move_to(sites, |site| Some(site.clone()));
        }
        self.cache_entries = Some(entries);
    }

    /// Passes over a cached base unless it shows, with no further run, all that this change needs.
    pub fn require_a_full_base(&mut self) {
        self.require_a_real_base();
        self.cached_base.take_if(|cached| {
            freshness::lacks_openings(self.analysis, &cached.run)
                || !freshness::gaps(self.analysis, &cached.run, &cached.unprobed).is_empty()
        });
    }

    /// Passes over a cached base that another change's run helped to make. That change could have forged it, so it
    /// is good only for choosing which tests go first.
    pub fn require_a_real_base(&mut self) {
        self.cached_base.take_if(|cached| cached.run.is_pieced);
    }

    pub fn has_cached_base(&self) -> bool {
        self.cached_base.is_some()
    }

    /// Keeps a green run of a side's whole suite.
    pub(super) fn remember(&self, request: &Request, run: &Run) {
        let side = match request.kind() {
            RunKind::Base => Side::Base,
            RunKind::Candidate => Side::Candidate,
            _ => return,
        };
        let Some(entries) = self.cache_entries.as_ref().filter(|_| request.selection() == Selection::All)
        else {
            return;
        };
        // A run that rests on the cache does not go back into it, so no result grows older than its entry.
        let is_from_the_cache = run.cached || (run.is_pieced && self.cached_base.is_some());
        if !run.is_green() {
            entries[side].forget();
        } else if !is_from_the_cache && (side == Side::Base || self.can_be_a_base(run)) {
            entries[side].write(run, request.reasons());
        }
    }

    fn can_be_a_base(&self, candidate: &Run) -> bool {
        !self.analysis.maps_the_base
            && candidate.stale_builds.is_empty()
            && self.project.change().siblings.is_empty()
    }

    /// Adds to a side's first request what the cache knows of code that probes break.
    pub(super) fn with_what_is_remembered(&self, request: Request) -> Request {
        let (side, unprobed) = match (&request, &self.cached_base) {
            (Request::Base, Some(cached)) => (Side::Base, cached.unprobed.clone()),
            (Request::Candidate(_), Some(_)) => (Side::Candidate, self.unprobed_on_the_cached_base()),
            _ => return request,
        };
        if unprobed.is_empty() {
            request
        } else {
            Request::Remembered { side, selection: request.selection(), unprobed }
        }
    }

    /// What probes break on the base, but not in a file where the change may mend that or has something to prove.
    fn unprobed_on_the_cached_base(&self) -> Vec<Unprobed> {
        let is_beside_the_change = |unprobed: &&Unprobed| {
            let file = &unprobed.region.file;
            let obligations = self.analysis.statements.iter().flat_map(|statement| &statement.obligations);
            let to_prove = obligations.filter(|obligation| obligation.code() != Code::WitnessDrift);
            let mut needed = to_prove.flat_map(|obligation| obligation.met_by.sites());
            self.analysis.changed_file(file).is_none() && needed.all(|site| *site.file != **file)
        };
        self.cached_base
            .iter()
            .flat_map(|base| &base.unprobed)
            .filter(is_beside_the_change)
            .cloned()
            .collect()
    }
}
