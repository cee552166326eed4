//! Takes one language's part of a change through the rules, in the order that they need.

use super::Depth;
use super::compare::{self, Compared, Draft};
use super::frontend::{Codebase, Frontend};
use super::rules::{
    ChangedCode, Context, broken_uses, bundled_files, conditional_assertions, declarations, directives,
    drift, dropped_checks, dropped_imports, exports, footprint, handlers, hooks, imports, line_coverage,
    loop_targets, migrations, mutants, operands, other_blocks, platform, reach, renames, runner_settings,
    signatures, syntax, test_aware, test_edits, test_files, unreachable, unreadable, watched,
};
use crate::model::{Analysis, FileKind, Side};
use crate::project::Project;

pub fn analyse(project: &Project, frontend: &dyn Frontend, depth: Depth, analysis: &mut Analysis) {
    let code: &dyn Codebase = &*frontend.open(project);
    let context = Context { project, language: frontend.name(), code, depth };

    analysis.observations.extend(syntax::check(context));
    if analysis.fails_a_gate() {
        return;
    }
    let imports = imports::check(context);
    analysis.observations.extend(imports.broken);
    if analysis.fails_a_gate() {
        return;
    }

    let files = files_to_compare(context, frontend, analysis);
    let compared: Vec<&Compared> = files.iter().map(ChangedCode::compared).collect();
    let mut drafts = compare::drafts(&compared);
    for draft in &mut drafts {
        apply_statement_rules(&files[draft.file], draft, analysis);
    }
    let mut differences = vec![Vec::new(); files.len()];
    drafts.iter().for_each(|draft| differences[draft.file].extend(draft.difference));
    for (file, differences) in files.iter().zip(&differences) {
        footprint::record(file, differences, analysis);
    }
    let mut watched = watched::functions(context, &files, &drafts);
    if !frontend.records_calls() {
        watched::keep_those_that_need_a_run(context, &drafts, &mut watched);
    }
    analysis.watched.extend(watched);
    analysis.statements.extend(drafts.into_iter().map(|draft| draft.statement));
    for file in &files {
        apply_file_rules(file, analysis);
    }
    let importers = imports.in_doubt.iter().map(|import| import.file.as_str());
    if let Some(first) = files.iter().map(ChangedCode::path).chain(importers).next() {
        broken_uses::check(context, first, &imports.in_doubt, analysis);
    }
    test_edits::record(context, &files, analysis);
    conditional_assertions::watch(context, analysis);
    drift::watch(context, analysis);
    line_coverage::watch(context, &files, analysis);
}

/// The changed files whose statements get obligations. A rule may give any other file another kind.
fn files_to_compare<'a>(
    context: Context<'a>,
    frontend: &dyn Frontend,
    analysis: &mut Analysis,
) -> Vec<ChangedCode<'a>> {
    let mut files = Vec::new();
    for (number, change) in context.project.change().files.iter().enumerate() {
        if !change.versions().all(|version| frontend.owns(&version.path) && version.mode.is_regular()) {
            bundled_files::classify(context, &mut analysis.files[number]);
        } else if analysis.files[number].kind != FileKind::Settings {
            let file = ChangedCode { context, number, facts: context.code.changed_file(number) };
            if let Some(cause) = unreadable::cause(&file) {
                unreadable::classify(cause, &mut analysis.files[number]);
            } else if runner_settings::have_changed(&file) {
                runner_settings::classify(&file, analysis);
            } else {
                files.push(file);
            }
        }
    }
    files
}

/// Adds to, or excuses, the obligations that comparing the outlines gave a statement.
fn apply_statement_rules(file: &ChangedCode, draft: &mut Draft, analysis: &mut Analysis) {
    analysis.observations.extend(hooks::check(file, draft).or_else(|| test_aware::check(file, draft)));
    reach::extend(file, draft, &mut analysis.reach);
    dropped_imports::excuse(file, draft);
    signatures::require_call(file, draft);
    declarations::require_use(file, draft);
    exports::check_list(file, draft);
    operands::require_added_to_decide(file, draft);
    handlers::require_new_error(file, draft);
    loop_targets::require_binding(file, draft);
    dropped_checks::require_guard_to_have_decided(file, draft);
    dropped_checks::require_lost_operands_to_have_decided(file, draft);
    analysis.statements.extend(dropped_checks::of_edit(file, draft));
    unreachable::excuse(file, draft);
    migrations::require_steps_to_matter(file, draft);
    platform::excuse_choice_of_imports(file, draft);
    platform::record_guards(file, draft);
    // Which mutants a statement gets depends on its obligations, so this comes last.
    mutants::add(file, draft);
}

fn apply_file_rules(file: &ChangedCode, analysis: &mut Analysis) {
    for side in Side::BOTH.into_iter().filter(|&side| file.change().on(side).is_some()) {
        analysis.wide_probes[side].extend(file.compared().on(side).statement_sites());
    }
    test_files::record(file, analysis);
    renames::require_load(file, analysis);
    analysis.observations.extend(directives::check_dropped(file));
    analysis.observations.extend(other_blocks::check(file));
    analysis.statements.extend(exports::withdrawn_types(file));
    analysis.statements.extend(exports::withdrawn_from_declarations(file));
}
