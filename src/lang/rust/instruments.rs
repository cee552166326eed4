//! Works out the text that is compiled in each file's place: with the run's probes, or with its mutants.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::frontend::module::{Caution, Module, Modules, Placement};
use super::frontend::probes::{self, Rewritten};
use super::plan::{CompiledSites, FilePlan};
use crate::exec::toolchain::Job;
use crate::model::{Activation, Mutant, Probe, Site, Status, hash};

#[derive(Default)]
pub struct Instruments {
    pub files: BTreeMap<String, FilePlan>,
    /// Each probe's slot, by its id.
    pub slots: BTreeMap<u32, u32>,
    pub compiled: CompiledSites,
    pub mutants: BTreeSet<usize>,
}

impl Instruments {
    pub fn of(job: &Job, modules: &Modules) -> Self {
        let mut instruments = Self::default();
        let mut sites: BTreeMap<&str, Vec<(usize, &Site)>> = BTreeMap::new();
        for (slot, site) in job.probes().filter(|(_, site)| site.file.ends_with(".rs")) {
            sites.entry(&site.file).or_default().push((slot, site));
        }
        let needed = needed_sites(job);
        for (path, sites) in sites {
            let loads = sites.iter().filter(|(_, site)| site.probe == Probe::Load);
            instruments
                .compiled
                .insert(path.to_owned(), loads.map(|(slot, _)| (*slot as u32, Vec::new())).collect());
            let is_changed = job.analysis.files.iter().any(|file| file.paths().any(|own| own == path));
            let is_wanted = |site: &Site, caution| {
                caution == Caution::None
                    || needed.contains(site)
                    || is_changed && caution == Caution::OnlyInChangedFiles
            };
            instruments.rewrite(job, modules, path, |instruments, module| {
                instruments.probed(module, &sites, is_wanted)
            });
        }
        for (path, mutants) in mutants_by_file(job) {
            instruments.rewrite(job, modules, path, |instruments, module| {
                instruments.mutated(job, module, &mutants)
            });
        }
        instruments
    }

    /// A file that does not parse is compiled as it is, and so has no witness.
    fn rewrite(
        &mut self,
        job: &Job,
        modules: &Modules,
        path: &str,
        write: impl FnOnce(&mut Self, &Module) -> Option<Rewritten>,
    ) {
        let file = job.copy.join(path);
        if !file.is_symlink()
            && let Ok(contents) = fs::read(file)
            && let Ok(module) = modules.read(path, &contents)
            && let Some(rewritten) = write(self, &module)
        {
            self.files.insert(path.to_owned(), FilePlan { original: hash(&contents), rewritten });
        }
    }

    fn probed(
        &mut self,
        module: &Module,
        sites: &[(usize, &Site)],
        is_wanted: impl Fn(&Site, Caution) -> bool,
    ) -> Option<Rewritten> {
        let mut placed = Vec::new();
        for &(slot, site) in sites {
            match module.probes.get(site) {
                Some(Placement::Compiled(conditions)) => {
                    self.compiled
                        .entry(site.file.to_string())
                        .or_default()
                        .push((slot as u32, conditions.clone()));
                }
                Some(Placement::Probed { id, spots, caution }) if is_wanted(site, *caution) => {
                    // Two functions of one name begin with the same id.
                    let mut ids = std::iter::successors(Some(*id), |taken| Some(hash(taken) as u32));
                    let id = ids.find(|id| !self.slots.contains_key(id))?;
                    self.slots.insert(id, slot as u32);
                    placed.extend(spots.iter().map(|spot| (spot, id)));
                }
                _ => {}
            }
        }
        (!placed.is_empty()).then(|| probes::rewritten(module, probes::of_probes(&placed)))
    }

    fn mutated(
        &mut self,
        job: &Job,
        module: &Module,
        mutants: &BTreeMap<usize, &Mutant>,
    ) -> Option<Rewritten> {
        if let Some(slot) = job.switched_on {
            return probes::with_lone_mutant(module, mutants.get(&slot)?);
        }
        let wraps = mutants.iter().filter_map(|(&slot, mutant)| probes::of_mutant(module, slot, mutant));
        let rewritten = probes::rewritten(module, wraps.collect());
        self.mutants.extend(rewritten.of_mutants.iter().map(|(slot, _)| slot));
        Some(rewritten)
    }
}

/// The sites on which the proof of a changed or removed statement rests.
fn needed_sites<'a>(job: &'a Job) -> BTreeSet<&'a Site> {
    let statements = job.analysis.statements.iter().filter(|statement| statement.status != Status::Kept);
    let statements =
        statements.flat_map(|statement| [statement].into_iter().chain(statement.before.as_deref()));
    let obligations = statements.flat_map(|statement| &statement.obligations);
    obligations
        .flat_map(|obligation| [&obligation.met_by].into_iter().chain(&obligation.given))
        .flat_map(|criterion| criterion.sites())
        .collect()
}

/// Each run of mutants gets all those of the change, whichever it tries, so that one build serves them all.
fn mutants_by_file<'a>(job: &'a Job) -> BTreeMap<&'a str, BTreeMap<usize, &'a Mutant>> {
    let own = job.mutants.iter().map(|switched| (switched.slot, switched.mutant));
    let shares_a_build = job.switched_on.is_none() && !job.mutants.is_empty();
    let all =
        job.analysis.mutants().enumerate().map(|(number, (_, mutant))| (job.slots().switch(number), mutant));
    let others = all.filter(|(_, mutant)| shares_a_build && mutant.activation == Activation::BetweenTests);
    let mut files: BTreeMap<&str, BTreeMap<_, _>> = BTreeMap::new();
    for (slot, mutant) in own.chain(others).filter(|(_, mutant)| mutant.file.ends_with(".rs")) {
        files.entry(&mutant.file).or_default().insert(slot, mutant);
    }
    files
}
