//! All that is known about a change before anything runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Criterion, Footprint, Mutant, ObligationKind, Observation, ObservationKind, PerSide, Probe, Removal,
    Side, Site, Statement, TestBody, Unmeasurable,
};

/// Whether code is the product, whose changes need witnesses, or its tests, whose changes do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Source,
    Test,
}

/// What a language's runners and frameworks make of a file, by its name or place alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Convention {
    /// A runner loads it for the tests around it: fixtures, set-up code, a mock.
    TestSupport,
    /// A runner keeps expected values in it.
    Snapshot,
    /// It is there to make its folder a package.
    PackageMarker,
    /// A framework reads its settings from it, and these can choose the test runner.
    FrameworkSettings,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    /// Code whose statements get obligations.
    Measured,
    /// It needs nothing, unless the code under test loads or opens it.
    Inert,
    /// A settings file whose changed keys are all accounted for.
    Settings,
    Unmeasured(Unmeasurable),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChangedFile {
    /// Its path on the base, unless the change adds it.
    pub old: Option<String>,
    /// Its path on the candidate, unless the change deletes it.
    pub new: Option<String>,
    pub kind: FileKind,
    /// A digest of both versions' contents.
    pub digest: String,
    /// It configures the runner, and yields no test of its own.
    pub is_harness: bool,
    /// It has statements as code does. They stand for it only if an engine renders it, or nothing reads it.
    pub is_template: bool,
    /// The candidate's text with the base's version of the tests that are written inside it, such as the
    /// examples in its documentation. `None` if those tests did not change.
    pub with_base_tests: Option<String>,
    /// Its pieces, if it is not code and a revert could prove them.
    pub split: Option<super::Split>,
}

impl ChangedFile {
    pub fn on(&self, side: Side) -> Option<&str> {
        match side {
            Side::Base => self.old.as_deref(),
            Side::Candidate => self.new.as_deref(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.old.iter().chain(&self.new).map(String::as_str)
    }

    /// The name that users know the file by: the new one, unless it was deleted.
    pub fn path(&self) -> &str {
        self.paths().last().expect("a changed file exists on one side")
    }
}

/// The base's code through which a test could notice the change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reach {
    pub sites: BTreeSet<Site>,
    /// Files that read the change as they load: all of their tests are reached.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Analysis {
    /// In the order of the change's own files.
    pub files: Vec<ChangedFile>,
    /// Sorted by file and span.
    pub statements: Vec<Statement>,
    pub observations: Vec<Observation>,
    /// The commands, such as a type checker, that must not start to fail.
    pub checks: Vec<String>,
    pub dependencies: Vec<super::ChangedDependency>,
    /// A sentence that names the runner which the command starts, if verdiff cannot follow that runner.
    #[serde(default)]
    pub unknown_runner: Option<String>,
    pub bodies: Vec<TestBody>,
    #[serde(default)]
    pub test_edits: super::TestEdits,
    pub reach: Reach,
    /// The functions whose calls are compared. A function's place here is its number.
    #[serde(default)]
    pub watched: Vec<super::Watched>,
    /// The languages of the changed code. Their suites must run.
    pub languages: BTreeSet<String>,
    /// Every file of code in the project, on either side.
    pub code_files: BTreeSet<String>,
    /// Every file of the project to which a convention gives a meaning.
    pub conventions: BTreeMap<String, Convention>,
    /// For each changed file that may hold tests, the files that import it.
    pub importers: BTreeMap<String, BTreeSet<String>>,
    /// The candidate's statements outside its tests, if a file of line coverage may be written.
    pub every_statement: BTreeSet<Site>,
    /// Whole files' worth of each side's statements, so that one run serves as the base of many changes.
    #[serde(skip)]
    pub wide_probes: PerSide<BTreeSet<Site>>,
    /// By their paths, the changed files that differ only inside the bodies of functions.
    #[serde(skip)]
    pub footprints: BTreeMap<String, Footprint>,
    /// The changed files that, as they load, do something other than before, besides binding names.
    #[serde(skip)]
    pub acting_at_load: BTreeSet<String>,
    /// The base gets those probes and no more, so that its map does not depend on the change.
    #[serde(skip)]
    pub maps_the_base: bool,
}

impl Analysis {
    /// The sites that a side's run must watch.
    pub fn probes(&self, side: Side) -> BTreeSet<Site> {
        let mut sites = self.wide_probes[side].clone();
        if side == Side::Base {
            if self.maps_the_base {
                return sites;
            }
            let obligations = self.statements.iter().flat_map(|statement| &statement.obligations);
            let preconditions = obligations.filter_map(|obligation| obligation.given.as_ref());
            sites.extend(preconditions.flat_map(Criterion::sites).cloned());
        }
        for statement in self.statements.iter().filter(|statement| statement.side() == side) {
            let criteria = statement.obligations.iter().map(|obligation| &obligation.met_by);
            sites.extend(criteria.flat_map(Criterion::sites).cloned());
            let guards = statement.platform_guards.iter();
            sites.extend(guards.flat_map(|guard| [guard.open.clone(), guard.shut.clone()]));
            sites.extend(statement.function.iter().map(|function| function.entry.clone()));
        }
        if side == Side::Candidate {
            sites.extend(self.crash_probes());
            sites.extend(self.every_statement.iter().cloned());
        }
        sites.extend(self.test_edits.faults.iter().map(|fault| fault.sites[side].clone()));
        let assertions = self.bodies_on(side).flat_map(|body| &body.assertions);
        sites.extend(assertions.map(|assertion| assertion.site.clone()));
        for file in &self.files {
            let path = file.on(side).filter(|path| file.is_template || self.code_files.contains(*path));
            sites.extend(path.map(Site::load));
        }
        sites
    }

    /// The probes that tell whether the code which needs a witness completed.
    fn crash_probes(&self) -> impl Iterator<Item = Site> {
        let of_source =
            |statement: &&Statement| statement.side() == Side::Candidate && statement.role == Role::Source;
        let obligations =
            self.statements.iter().filter(of_source).flat_map(|statement| &statement.obligations);
        let sites = obligations.flat_map(|obligation| obligation.met_by.witnessed_sites());
        sites
            .filter(|site| site.precedes_its_code())
            .flat_map(|site| [site.with(Probe::Completed), site.with(Probe::Crashed)])
    }

    /// Drops the obligations that need probes inside the base's statements, which a map of the base lacks.
    pub fn forget_dropped_checks(&mut self) {
        for statement in &mut self.statements {
            let obligations = &mut statement.obligations;
            obligations.retain(|obligation| {
                !matches!(obligation.kind, ObligationKind::Removal(Removal::Part { .. }))
            });
        }
        self.statements.retain(|statement| !statement.obligations.is_empty());
    }

    pub fn bodies_on(&self, side: Side) -> impl Iterator<Item = &TestBody> + Clone {
        self.bodies.iter().filter(move |body| body.side == side)
    }

    /// The mutants of the changed statements, and then the faults. A mutant's place here is its number.
    pub fn all_mutants(&self) -> impl Iterator<Item = &Mutant> {
        let faults = self.test_edits.faults.iter().map(|fault| &fault.mutant);
        self.mutants().map(|(_, mutant)| mutant).chain(faults)
    }

    /// The mutants of the changed statements. A mutant's place here is its number.
    pub fn mutants(&self) -> impl Iterator<Item = (&Statement, &Mutant)> {
        let statements = self.statements.iter();
        statements.flat_map(|statement| statement.mutants.iter().map(move |mutant| (statement, mutant)))
    }

    /// Whether the syntax gate or the import gate failed, so that running the suite would show nothing.
    pub fn fails_a_gate(&self) -> bool {
        self.observations.iter().any(|observation| {
            matches!(observation.kind, ObservationKind::SyntaxError { .. } | ObservationKind::BrokenImport(_))
        })
    }

    /// Whether a site is in a function whose body the change edits, going by the files that have a footprint.
    pub fn is_in_footprint(&self, side: Side, site: &Site) -> bool {
        self.footprints.get(&*site.file).is_some_and(|footprint| footprint.sites[side].contains(site))
    }

    /// The changed file that users know by this path.
    pub fn changed_file(&self, path: &str) -> Option<&ChangedFile> {
        self.files.iter().find(|file| file.path() == path)
    }

    /// The name that a file of the base has on the candidate.
    pub fn renamed<'a>(&'a self, old: &'a str) -> &'a str {
        let file = self.files.iter().find(|file| file.on(Side::Base) == Some(old));
        file.and_then(|file| file.on(Side::Candidate)).unwrap_or(old)
    }

    pub fn convention(&self, path: &str) -> Option<Convention> {
        self.conventions.get(path).copied()
    }
}
