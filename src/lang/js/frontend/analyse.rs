//! Analyses a change's JavaScript and TypeScript files: both gates, then each statement's obligations.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::declarations::Changed;
use super::index::Index;
use super::module::Module;
use super::{assertions, gates};
use crate::analysis::Depth;
use crate::analysis::compare::{self, Compared};
use crate::model::{
    Analysis, Convention, Criterion, Execution, FileKind, HarnessChange, Obligation, ObligationKind,
    Observation, ObservationKind, Side, Site, Status, Unmeasurable, paths,
};
use crate::project::Project;
use crate::project::settings::Drift;

const SIDES: [Side; 2] = [Side::Base, Side::Candidate];

pub fn analyse(project: &Project, depth: Depth, analysis: &mut Analysis) {
    let index = Index::new(project);
    analysis.observations.extend(gates::syntax(&index));
    if !analysis.fails_a_gate() {
        analysis.observations.extend(gates::imports(&index));
    }
    if analysis.fails_a_gate() {
        return;
    }
    let modules: Vec<[Rc<Module>; 2]> =
        (0..analysis.files.len()).filter_map(|number| sort_out(&index, number, analysis)).collect();
    let compared: Vec<Compared> =
        modules.iter().map(|[old, new]| Compared::new(old.outline.clone(), new.outline.clone())).collect();
    let changed: Vec<Changed> = (modules.into_iter().zip(&compared))
        .map(|([old, new], compared)| Changed { index: &index, compared, old, new })
        .collect();
    for mut draft in compare::drafts(&compared) {
        let changed = &changed[draft.file];
        if draft.statement.status != Status::Kept {
            analysis.observations.extend(changed.fault(&draft));
            if depth.reach {
                changed.reach(&draft, &mut analysis.reach);
            }
        }
        changed.refine(&mut draft);
        if let Some(new) = draft.new.filter(|_| draft.statement.status == Status::Changed) {
            draft.mutate(changed.new.facts[new].mutants.clone());
        }
        analysis.statements.push(draft.statement);
    }
    changed.iter().for_each(|changed| whole_file(changed, analysis));
    conditional_assertions(&index, &changed, analysis);
    if depth.whole_base {
        rest_of_the_project(&index, analysis);
    }
}

/// Settles what kind of file a changed one is. Returns both its modules, if it is code to compare.
fn sort_out(index: &Index, number: usize, analysis: &mut Analysis) -> Option<[Rc<Module>; 2]> {
    let (change, file) = (&index.project.change().files[number], &mut analysis.files[number]);
    let (path, name) = (change.path(), paths::name(change.path()));
    if !change.versions().all(|it| crate::lang::js::is_code(&it.path) && it.mode.is_regular()) {
        // A bundler reads such a file where no instrument sees it.
        let may_be_bundled = file.kind == FileKind::Inert
            && !name.contains(".d.")
            && !index.project.settings.inert.covers(path);
        let mut importers =
            [path].into_iter().filter(|_| may_be_bundled).flat_map(|it| index.importers(Side::Candidate, it));
        if let Some((importer, _)) = importers.find(|(it, _)| !paths::looks_like_test(it)) {
            file.kind = FileKind::Unmeasured(Unmeasurable::ImportedBy { file: importer.to_owned() });
        }
        return None;
    } else if file.kind == FileKind::Settings {
        return None;
    }
    let [old, new] = SIDES.map(|side| match change.on(side) {
        Some(version) => {
            index.parsed(side, &version.path).unwrap_or_else(|| Ok(Rc::new(Module::empty(path))))
        }
        None => Ok(Rc::new(Module::empty(path))),
    });
    let is_unreadable = old.is_err() && (new.is_err() || change.new.is_none());
    // A file that did not parse before had no behaviour to keep: all of it is new.
    let old = old.unwrap_or_else(|_| Rc::new(Module::empty(file.old.as_deref().unwrap_or(path))));
    let Some(new) = new.ok().filter(|_| !is_unreadable) else {
        if file.kind == FileKind::Measured {
            file.kind = FileKind::Unmeasured(Unmeasurable::Unreadable {
                cause: "it is not in a syntax that verdiff reads".to_owned(),
            });
        }
        return None;
    };

    let has_tests = |text: &[u8]| String::from_utf8_lossy(text).contains("test:");
    if name.starts_with("vite.config.")
        && change.versions().any(|it| has_tests(&it.contents))
        && old.outline.wholes() != new.outline.wholes()
    {
        (file.kind, file.is_harness) = (FileKind::Settings, true);
        analysis.observations.push(Observation::new(
            path,
            None,
            ObservationKind::Harness(HarnessChange::SettingsInCode),
        ));
        return None;
    }
    Some([old, new])
}

fn whole_file(changed: &Changed, analysis: &mut Analysis) {
    let Changed { index, old, new, .. } = changed;
    let (old_path, path) = (&*old.outline.file, &*new.outline.file);
    analysis.bodies.extend(assertions::bodies(Side::Base, old));
    analysis.bodies.extend(assertions::bodies(Side::Candidate, new));
    if index.project.has(Side::Base, old_path) {
        analysis.base_probes.extend(old.outline.statement_sites());
    }
    // A file of nothing but types is never loaded, under any name.
    if old_path != path && new.outline.nodes.len() > 1 {
        let kind = ObligationKind::Execution(Execution::RenamedModule { path: path.to_owned() });
        let obligation = Obligation::new(kind, Criterion::Ran(Site::load(path)));
        let mut statement = compare::statement(&new.outline, 0, Status::Changed, vec![obligation]);
        (statement.span.line, statement.span.end_line) = (1, 1);
        analysis.statements.push(statement);
        analysis.reach.sites.extend(old.outline.statement_sites());
    }
    analysis.statements.extend(changed.withdrawn());
    analysis.statements.extend(changed.remaining_uses());
    let supports_tests = analysis.convention(path) == Some(Convention::TestSupport);
    if paths::looks_like_test(path) || !new.bodies.is_empty() || supports_tests {
        let importers = SIDES.into_iter().flat_map(|side| index.importers(side, path));
        analysis.importers.insert(path.to_owned(), importers.map(|(it, _)| it.to_owned()).collect());
    }
}

/// A change to source can make an untouched test pass by one of its assertions.
fn conditional_assertions(index: &Index, changed: &[Changed], analysis: &mut Analysis) {
    let source = changed.iter().filter(|it| !paths::looks_like_test(&it.new.outline.file));
    let (mut functions, mut tests) = (BTreeSet::new(), BTreeSet::new());
    for changed in source {
        let own = analysis
            .statements
            .iter()
            .filter(|it| it.status != Status::Kept && it.file == *changed.new.outline.file);
        functions.extend(
            own.filter_map(|it| it.function.as_ref())
                .flat_map(|it| it.name.split('.'))
                .map(|it| format!("{it}(")),
        );
        tests.extend(index.dependants(Side::Base, &changed.old.outline.file));
    }
    tests.retain(|path| paths::looks_like_test(path) && index.project.changed(Side::Base, path).is_none());
    let names_one = |text: &str| functions.iter().any(|call| text.contains(call));
    for path in
        tests.iter().filter(|path| index.project.text(Side::Base, path).is_some_and(|it| names_one(&it)))
    {
        let Some(module) = index.module(Side::Base, path) else { continue };
        for side in SIDES {
            let bodies = module.bodies.iter().zip(assertions::bodies(side, &module));
            let at_risk = bodies.filter(|(body, _)| body.is_conditional && names_one(&body.text));
            analysis.bodies.extend(at_risk.map(|(_, body)| body));
        }
    }
}

fn rest_of_the_project(index: &Index, analysis: &mut Analysis) {
    for path in index.own_files(Side::Base) {
        let Some(module) = index.module(Side::Base, path) else { continue };
        analysis.base_probes.extend(module.outline.statement_sites());
        if index.project.settings.drift == Drift::Project && index.project.changed(Side::Base, path).is_none()
        {
            compare::watch_for_drift(&module.outline, analysis);
        }
    }
}
