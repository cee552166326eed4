//! Checks facts that no finding shows by itself, and the rules on which the languages once disagreed.

use crate::lang::analyse_in_memory;
use crate::model::{Analysis, Code, Convention, ImportFailure, Level, Observation, ObservationKind, Role};

/// Analyses a change that adds one file.
fn added(path: &str, lines: &[&str], level: Level) -> Analysis {
    analyse_in_memory(&[], &[(path, &lines.join("\n"))], level)
}

fn lines_with_role(analysis: &Analysis, role: Role) -> Vec<u32> {
    let statements = analysis.statements.iter().filter(|statement| statement.role == role);
    let mut lines: Vec<u32> = statements.map(|statement| statement.span.line).collect();
    lines.dedup();
    lines
}

#[test]
fn a_lost_name_breaks_its_import_in_an_unchanged_file() {
    let cases = [
        ("shop/cart.py", "from shop.tax import RATE", "shop/tax.py", "RATE = 1", "shop.tax"),
        ("shop/cart.js", "import { RATE } from './tax.js'", "shop/tax.js", "export let RATE", "./tax.js"),
    ];
    for (user, import, path, text, module) in cases {
        let renamed = text.replace("RATE", "SHARE");
        let analysis = analyse_in_memory(
            &[(user, import), (path, text)],
            &[(user, import), (path, &renamed)],
            Level::Branch,
        );
        let failure = ImportFailure::NoName { module: module.to_owned(), name: "RATE".to_owned() };
        assert_eq!(
            analysis.observations,
            [Observation::new(user, Some(1), ObservationKind::BrokenImport(failure))]
        );
    }
}

#[test]
fn a_syntax_error_counts_only_if_the_base_had_none() {
    for path in ["cart.py", "cart.js"] {
        let fails =
            |base| analyse_in_memory(&[(path, base)], &[(path, "a = (")], Level::Branch).fails_a_gate();
        assert!(fails("a = 1"), "{path}");
        assert!(!fails("b = ("), "{path}");
    }
}

#[test]
fn only_a_whole_name_makes_a_release_number() {
    for (path, assignment) in [("tls.py", "NAME = '1.2'"), ("tls.js", "export const NAME = '1.2'")] {
        let must_be_read = |name| {
            let analysis = added(path, &[&assignment.replace("NAME", name)], Level::Branch);
            let mut obligations = analysis.statements.iter().flat_map(|statement| &statement.obligations);
            obligations.any(|obligation| obligation.code() == Code::ImportTimeOnly)
        };
        assert!(!must_be_read("VERSION"), "{path}");
        assert!(must_be_read("MIN_TLS_VERSION"), "{path}");
    }
}

#[test]
fn only_a_whole_word_makes_a_logger() {
    for (path, function) in
        [("ui.py", "def fail(): NAME.error(1)"), ("ui.js", "function fail() { NAME.error(1) }")]
    {
        let mutants =
            |name| added(path, &[&function.replace("NAME", name)], Level::Asserted).mutants().count();
        for logger in ["log", "app.audit_log", "appLogger"] {
            assert_eq!(mutants(logger), 0, "{logger} in {path}");
        }
        for other in ["dialog", "catalog", "login"] {
            assert_eq!(mutants(other), 2, "{other} in {path}");
        }
    }
}

#[test]
fn a_python_test_inside_source_has_the_role_of_a_test() {
    let lines = [
        "class Database:",
        "    def test_connection(self): return 1",
        "def test_database():",
        "    assert Database().test_connection()",
    ];
    let analysis = added("database.py", &lines, Level::Branch);
    assert_eq!(lines_with_role(&analysis, Role::Source), [1, 2]);
    assert_eq!(lines_with_role(&analysis, Role::Test), [3, 4]);
}

#[test]
fn a_vitest_block_has_the_role_of_a_test_and_its_else_has_not() {
    let lines = [
        "export const tip = () => 1",
        "if (import.meta.vitest) {",
        "  const { test, expect } = import.meta.vitest",
        "  test('tips', () => expect(tip()).toBe(1))",
        "} else {",
        "  tip()",
        "}",
    ];
    let analysis = added("tip.js", &lines, Level::Branch);
    assert_eq!(lines_with_role(&analysis, Role::Source), [1, 6]);
    assert_eq!(lines_with_role(&analysis, Role::Test), [2, 3, 4]);
}

#[test]
fn files_get_their_conventions_by_name() {
    let expected = [
        ("__snapshots__/cart.ambr", Some(Convention::Snapshot)),
        ("conftest.py", Some(Convention::TestSupport)),
        ("site/settings/base.py", Some(Convention::FrameworkSettings)),
        ("src/__mocks__/api.js", Some(Convention::TestSupport)),
        ("src/settings.js", None),
    ];
    let files = expected.map(|(path, _)| (path, ""));
    let analysis = analyse_in_memory(&files, &files, Level::Branch);
    assert_eq!(expected.map(|(path, _)| (path, analysis.convention(path))), expected);
}
