//! `migration-missing`: the change makes the models differ from what the migrations build.

use std::collections::BTreeSet;

use crate::engine::{Case, Runs};
use crate::model::text::{quote, some_of};
use crate::model::{Code, Declaration, Finding, ObligationKind, SchemaComparison, Statement, Status};

pub const EXAMPLE: &str = "A change makes a model's `name` unique, and adds no migration. The suite is green, \
    and no database ever gets the constraint. Generate the migration, and test the constraint.";

pub fn check(case: &Case, runs: Runs) -> Vec<Finding> {
    runs.candidate.schemas.iter().filter_map(|schema| of_schema(case, runs, schema)).collect()
}

fn of_schema(case: &Case, runs: Runs, schema: &SchemaComparison) -> Option<Finding> {
    let on_the_base = || runs.base.schemas.iter().filter(|other| other.generator == schema.generator);
    let known: BTreeSet<&String> = on_the_base().flat_map(|base| &base.differences).collect();
    let new = Vec::from_iter(schema.differences.iter().filter(|difference| !known.contains(difference)));
    let changed_model =
        case.analysis.statements.iter().find(|statement| may_shape_a_model(statement, schema));
    let failure = schema
        .failure
        .as_ref()
        .or(on_the_base().find_map(|base| base.failure.as_ref()).filter(|_| !new.is_empty()));
    let worked_on_the_base = on_the_base().any(|base| base.failure.is_none());
    let finding = match failure {
        Some(failure) if changed_model.is_some() || worked_on_the_base => {
            let message = format!("The models could not be compared with the migrations: {failure}");
            let subject = changed_model.map_or(failure, |model| &model.digest);
            case.finding(Code::EvidenceIncomplete, [subject.clone()], message).with_hint(
                "Mend that or, if the migrations need PostgreSQL, give --service postgres. Otherwise compare them \
                 yourself, and waive this with --waive.",
            )
        }
        Some(_) => return None,
        None if new.is_empty() => return None,
        None => {
            let message = format!(
                "The models differ from the migrations, which lack: {}.",
                some_of(new.iter().map(|step| quote(step)))
            );
            let hint = format!("Run {}, and add the migration to the change.", quote(&schema.generator));
            case.finding(Code::MigrationMissing, new.into_iter().cloned(), message).with_hint(hint)
        }
    };
    Some(match changed_model {
        Some(model) => finding.at(&model.file, [model.span.line]).on_side(model.side()),
        None => finding,
    })
}

/// Whether a statement declares something, or did, in a file that defines models.
fn may_shape_a_model(statement: &Statement, schema: &SchemaComparison) -> bool {
    let mut kinds = statement.obligations.iter().map(|obligation| &obligation.kind);
    schema.model_files.contains(&statement.file)
        && statement.status != Status::Kept
        && statement.function.is_none()
        && kinds.any(|kind| match kind {
            ObligationKind::Declaration(declaration) => !matches!(declaration, Declaration::Signature { .. }),
            kind => matches!(kind, ObligationKind::Removal(_)),
        })
}
