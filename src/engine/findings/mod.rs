//! One file for each kind of finding, with its check, its wording and its example.

pub mod baseline_failing;
pub mod behaviour_changed;
pub mod branch_not_taken;
pub mod check_failed;
pub mod command_failed;
pub mod dependency_unproven;
pub mod evidence_incomplete;
pub mod harness_changed;
pub mod import_broken;
pub mod import_time_only;
pub mod migration_missing;
pub mod mutant_survived;
pub mod no_tests_ran;
pub mod not_executed;
pub mod other_platform;
pub mod removed_unwitnessed;
pub mod scope_narrowed;
pub mod syntax_error;
pub mod test_aware_code;
pub mod test_disabled;
pub mod test_flaky;
pub mod test_regressed;
pub mod test_removed;
pub mod test_rewritten;
pub mod test_void;
pub mod test_weakened;
pub mod timeout;
pub mod unmeasured_file;
pub mod use_broken;
pub mod witness_drift;

// What several findings have in common.
pub mod failures;
mod pieces;
mod shared;
pub mod statements;
pub mod unprobed;

use crate::model::Code;

/// A change that gets the finding, and what would cure it, for `verdiff explain`.
pub fn example(code: Code) -> &'static str {
    match code {
        Code::SyntaxError => syntax_error::EXAMPLE,
        Code::ImportBroken => import_broken::EXAMPLE,
        Code::TestRegressed => test_regressed::EXAMPLE,
        Code::CheckFailed => check_failed::EXAMPLE,
        Code::Timeout => timeout::EXAMPLE,
        Code::BaselineFailing => baseline_failing::EXAMPLE,
        Code::TestFlaky => test_flaky::EXAMPLE,
        Code::CommandFailed => command_failed::EXAMPLE,
        Code::NoTestsRan => no_tests_ran::EXAMPLE,
        Code::EvidenceIncomplete => evidence_incomplete::EXAMPLE,
        Code::ScopeNarrowed => scope_narrowed::EXAMPLE,
        Code::HarnessChanged => harness_changed::EXAMPLE,
        Code::TestAwareCode => test_aware_code::EXAMPLE,
        Code::TestRemoved => test_removed::EXAMPLE,
        Code::TestDisabled => test_disabled::EXAMPLE,
        Code::TestRewritten => test_rewritten::EXAMPLE,
        Code::TestWeakened => test_weakened::EXAMPLE,
        Code::TestVoid => test_void::EXAMPLE,
        Code::UseBroken => use_broken::EXAMPLE,
        Code::NotExecuted => not_executed::EXAMPLE,
        Code::BranchNotTaken => branch_not_taken::EXAMPLE,
        Code::ImportTimeOnly => import_time_only::EXAMPLE,
        Code::RemovedUnwitnessed => removed_unwitnessed::EXAMPLE,
        Code::WitnessDrift => witness_drift::EXAMPLE,
        Code::BehaviourChanged => behaviour_changed::EXAMPLE,
        Code::MutantSurvived => mutant_survived::EXAMPLE,
        Code::MigrationMissing => migration_missing::EXAMPLE,
        Code::OtherPlatform => other_platform::EXAMPLE,
        Code::DependencyUnproven => dependency_unproven::EXAMPLE,
        Code::UnmeasuredFile => unmeasured_file::EXAMPLE,
    }
}
