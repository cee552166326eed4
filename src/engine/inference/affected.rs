//! Which tests could notice the change, going by what each of them executed on the base?

use crate::engine::Case;
use crate::model::{ChangedFile, Convention, FileKind, Run, Selection, Side, Test, TestKey};

pub fn tests(case: &Case, base: &Run) -> Selection {
    let analysis = case.analysis;
    let bears_on_any_test = |file: &ChangedFile| {
        let supports_tests = analysis.convention(file.path()) == Some(Convention::TestSupport);
        file.is_harness || supports_tests || matches!(file.kind, FileKind::Unmeasured(_))
    };
    let is_reached = |hit: &u32| analysis.reach.sites.contains(&base.sites[*hit as usize]);
    // What ran outside every test may have made any test's parameters or shared state.
    if analysis.files.iter().any(bears_on_any_test)
        || !analysis.dependencies.is_empty()
        || base.outside.iter().any(is_reached)
        || !base.is_complete()
    {
        return Selection::All;
    }
    let changed = analysis.files.iter().filter_map(|file| file.on(Side::Candidate));
    let files = changed.chain(analysis.reach.files.iter().map(String::as_str));
    let whole_files: Vec<TestKey> = files.map(TestKey::whole_file).collect();
    let is_affected = |test: &&Test| test.outcome.is_failure() || test.hits.iter().any(is_reached);
    base.tests.iter().filter(is_affected).map(|test| &test.key).chain(&whole_files).collect()
}
