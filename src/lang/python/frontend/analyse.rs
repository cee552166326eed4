//! Analyses a change's Python files: both gates, then each statement's obligations.

use std::collections::BTreeSet;

use ruff_python_ast::Stmt;

use super::Installation;
use super::declarations::Changed;
use super::index::{Index, stem_of};
use super::lower::lower;
use super::source::Source;
use super::symbols::Symbols;
use super::{assertions, doctests, harness, imports, mutate};
use crate::analysis::Depth;
use crate::analysis::compare::{self, Compared, Draft};
use crate::model::{
    Analysis, Criterion, Execution, FileKind, Level, Obligation, ObligationKind, Observation,
    ObservationKind, Side, Site, Status, Unmeasurable, paths,
};
use crate::project::Project;
use crate::project::settings::Drift;

const SIDES: [Side; 2] = [Side::Base, Side::Candidate];

/// A changed file on both sides. Where it does not exist, it is an empty module.
struct Parsed {
    /// Its place in the change.
    number: usize,
    sources: [Source; 2],
    symbols: [Symbols; 2],
}

pub fn analyse(project: &Project, survey: &Installation, depth: Depth, analysis: &mut Analysis) {
    let index = Index::new(project, &survey.import_path);
    for (file, error) in survey
        .syntax_errors
        .iter()
        .filter(|(file, it)| !it.on_base && !crate::lang::python::is_exempt_from_gates(project, file))
    {
        let compiler = Some(format!("Python {}", survey.version));
        let kind = ObservationKind::SyntaxError { compiler, message: error.message.clone() };
        analysis.observations.push(Observation::new(file, Some(error.line), kind));
    }
    if !analysis.fails_a_gate() {
        analysis.observations.extend(imports::check(&index, survey));
    }
    if analysis.fails_a_gate() {
        return;
    }

    let parsed = parse(project, analysis);
    let (mut compared, mut origins) = (Vec::new(), Vec::new());
    for file in &parsed {
        let [(old, old_origins), (new, new_origins)] =
            [0, 1].map(|side| lower(&file.sources[side], &file.symbols[side].bound));
        analysis.bodies.extend(assertions::bodies(Side::Base, &file.sources[0], &old, &old_origins));
        analysis.bodies.extend(assertions::bodies(Side::Candidate, &file.sources[1], &new, &new_origins));
        analysis
            .base_probes
            .extend(old.statement_sites().filter(|_| analysis.files[file.number].old.is_some()));
        compared.push(Compared::new(old, new));
        origins.push([old_origins, new_origins]);
    }
    let changed: Vec<Changed> = (parsed.iter().enumerate())
        .map(|(at, it)| Changed::new(&index, &compared[at], &origins[at], it.symbols.each_ref()))
        .collect();

    let mut touched_functions = BTreeSet::new();
    for mut draft in compare::drafts(&compared) {
        let (file, changed) = (&parsed[draft.file], &changed[draft.file]);
        analysis.observations.extend(harness::faults(changed, &draft));
        if draft.statement.status != Status::Kept && !paths::looks_like_test(&draft.statement.file) {
            touched_functions.extend(
                draft
                    .statement
                    .function
                    .iter()
                    .filter_map(|it| it.name.rsplit('.').next().map(str::to_owned)),
            );
        }
        if depth.reach && draft.statement.status != Status::Kept && !is_only_a_test(&draft, analysis) {
            let reach = changed.reach(&draft);
            let is_assignment = draft.new.is_some_and(|new| changed.compared.new.nodes[new].tag == "assign");
            // Loading a constant does not pin it: the tests that read it do.
            let pinned = draft.statement.before.iter_mut().flat_map(|before| &mut before.obligations);
            for obligation in pinned.filter(|it| matches!(it.met_by, Criterion::Ran(_)) && is_assignment) {
                obligation.met_by =
                    Criterion::Any(reach.sites.iter().cloned().map(Criterion::Witnessed).collect());
            }
            analysis.reach.sites.extend(reach.sites);
            analysis.reach.files.extend(reach.files);
        }
        changed.refine(&mut draft);
        if let Some(new) = draft.new.filter(|_| {
            draft.statement.status == Status::Changed && project.settings.level == Level::Asserted
        }) {
            draft.mutate(mutate::mutants(
                &file.sources[1],
                &changed.origins[1][new],
                !changed.compared.new.is_in_function(new),
            ));
        }
        analysis.statements.push(draft.statement);
    }
    for (file, changed) in parsed.iter().zip(&changed) {
        whole_file(file, changed, analysis);
    }
    conditional_assertions(&index, &touched_functions, depth, analysis);
    if depth.whole_base {
        rest_of_the_project(&index, analysis);
    }
}

/// A change inside a test function reaches that test alone, and its whole file runs anyway.
fn is_only_a_test(draft: &Draft, analysis: &Analysis) -> bool {
    let function = draft.statement.function.as_ref().map(|it| it.name.rsplit('.').next().unwrap_or_default());
    function.is_some_and(|name| name.starts_with("test"))
        && analysis.bodies.iter().any(|it| it.file == draft.statement.file)
}

fn parse(project: &Project, analysis: &mut Analysis) -> Vec<Parsed> {
    let mut parsed = Vec::new();
    for (number, change) in project.change().files.iter().enumerate() {
        let file = &mut analysis.files[number];
        if !change.versions().all(|it| it.path.ends_with(".py") && it.mode.is_regular())
            || file.kind == FileKind::Settings
        {
            continue;
        }

        let [old, new] = SIDES.map(|side| match change.on(side) {
            Some(version) => Source::parse(&version.path, &version.contents),
            None => Source::parse(change.path(), b""),
        });
        // A file that did not parse before had no behaviour to keep: all of it is new.
        let old = old.or_else(|_| Source::parse(file.old.as_deref().unwrap_or_default(), b""));
        match old.and_then(|old| Ok([old, new?])) {
            Ok(sources) => {
                parsed.push(Parsed { number, symbols: sources.each_ref().map(Symbols::new), sources })
            }
            Err(cause) if file.kind == FileKind::Measured => {
                file.kind = FileKind::Unmeasured(Unmeasurable::Unreadable { cause })
            }
            Err(_) => {}
        }
    }
    parsed
}

fn whole_file(parsed: &Parsed, changed: &Changed, analysis: &mut Analysis) {
    let file = &mut analysis.files[parsed.number];
    file.with_base_tests = doctests::with_old_doctests(parsed.sources.each_ref(), changed);
    let (path, is_renamed) =
        (file.path().to_owned(), file.old.is_some() && file.new.is_some() && file.old != file.new);
    if is_renamed {
        let kind = ObligationKind::Execution(Execution::RenamedModule { path: path.clone() });
        let obligation = Obligation::new(kind, Criterion::Ran(Site::load(&path)));
        let mut statement = compare::statement(&changed.compared.new, 0, Status::Changed, vec![obligation]);
        (statement.span.line, statement.span.end_line) = (1, 1);
        analysis.statements.push(statement);
        analysis.reach.sites.extend(changed.compared.old.statement_sites());
    }
    if changed.index.project.has(Side::Candidate, &path) {
        analysis.statements.extend(changed.remaining_uses());
    }
    if paths::looks_like_test(&path) || analysis.bodies.iter().any(|body| body.file == path) {
        let is_imported = |side: &Side| changed.index.project.has(*side, &path) && !stem_of(&path).is_empty();
        let importers =
            SIDES.into_iter().filter(is_imported).flat_map(|side| changed.index.importers(side, &path));
        analysis.importers.insert(path.clone(), importers.collect());
    }
}

/// A change to source can make an untouched test pass by one of its assertions.
fn conditional_assertions(
    index: &Index,
    functions: &BTreeSet<String>,
    depth: Depth,
    analysis: &mut Analysis,
) {
    let is_unchanged =
        |path: &&str| paths::looks_like_test(path) && index.project.changed(Side::Base, path).is_none();
    for path in index.own_files(Side::Base).filter(|_| !functions.is_empty()).filter(is_unchanged) {
        let named: Vec<&String> =
            functions.iter().filter(|name| index.mentions(Side::Base, path, name)).collect();
        let Some(source) = named.first().and_then(|_| index.source(Side::Base, path)) else { continue };
        let no_names = BTreeSet::new();
        let (outline, origins) = lower(&source, &no_names);
        let at_risk: BTreeSet<u32> = (outline.nodes.iter().zip(&origins))
            .filter_map(|(node, origin)| Some((node, origin.statement.and_then(Stmt::as_function_def_stmt)?)))
            .filter(|(_, function)| {
                named.iter().any(|name| source.slice(*function).contains(&format!("{name}(")))
            })
            .filter(|(_, function)| assertions::has_conditional_assertion(&source, function))
            .map(|(node, _)| node.span.line)
            .collect();
        for side in SIDES.into_iter().filter(|_| !at_risk.is_empty()) {
            let bodies = assertions::bodies(side, &source, &outline, &origins);
            analysis.bodies.extend(bodies.into_iter().filter(|body| at_risk.contains(&body.line)));
        }
        if !at_risk.is_empty() && !depth.whole_base {
            analysis.base_probes.extend(outline.statement_sites());
        }
    }
}

fn rest_of_the_project(index: &Index, analysis: &mut Analysis) {
    let no_names = BTreeSet::new();
    for path in index.own_files(Side::Base) {
        let Some(source) = index.source(Side::Base, path) else { continue };
        // Every statement, inert or not, so that the set does not depend on the change.
        super::source::statements(&source.module.body, &mut |statement| {
            analysis.base_probes.insert(source.statement_site(statement));
            let clauses = statement.as_if_stmt().into_iter().flat_map(|it| &it.elif_else_clauses);
            analysis
                .base_probes
                .extend(clauses.filter(|it| it.test.is_some()).map(|it| source.site_at(it.range.start())));
        });
        analysis.base_probes.insert(Site::load(path));
        if index.project.settings.drift == Drift::Project && index.project.changed(Side::Base, path).is_none()
        {
            compare::watch_for_drift(&lower(&source, &no_names).0, analysis);
        }
    }
}
