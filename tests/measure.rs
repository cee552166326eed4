//! `--measure coverage`: coverage.py says which changed statements ran.

mod support;

use serde_json::json;
use support::Repo;

const COVERAGE: [&str; 2] = ["--measure", "coverage"];

fn project(more: &[(&str, &str)]) -> Repo {
    let ways = [
        ("depot/ways.py", include_str!("programs/measure/ways.py")),
        ("tests/test_ways.py", include_str!("programs/measure/ways_tests.py")),
    ];
    Repo::depot(&[&ways, more].concat())
}

#[test]
fn it_gives_the_witnesses_and_findings_that_probes_do() {
    let repo = project(&[]);
    for (old, new, codes) in [
        ("first\n        + second", "second\n        + first", &[][..]),
        ("count * 2", "2 * count", &[]),
        ("total -= 1", "total -= 2", &["not-executed"]),
        ("return 1", "return 2", &["not-executed"]),
        ("total > 9", "total > 8", &["branch-not-taken"]),
    ] {
        repo.undo().edit("depot/ways.py", old, new);
        let (traced, probed) = (repo.verify(&COVERAGE), repo.verify(&[]));
        traced.is(if codes.is_empty() { "SAFE" } else { "UNPROVEN" }, codes);
        assert_eq!(traced.report["coverage"]["tool"], "probes and coverage.py");
        assert_eq!(traced.report["witnesses"], probed.report["witnesses"], "{new}");
    }
}

#[test]
fn the_statements_come_from_coverage_py_and_not_from_probes() {
    let blind = "import sys\n\nfrom depot import stock\n\n\ndef test_blind():\n    tracer = sys.gettrace()\n    \
                 sys.settrace(None)\n    batch = stock.restock(0)\n    sys.settrace(tracer)\n    assert batch == 12\n";
    let repo = Repo::depot(&[("tests/test_blind.py", blind)]);
    repo.edit("depot/stock.py", "count + batch", "batch + count").verify(&[]).is_safe();
    repo.verify(&COVERAGE).is("UNPROVEN", &["not-executed"]);
}

#[test]
fn the_projects_plugins_start_and_its_settings_hide_no_changed_file() {
    let settings = "[run]\nplugins = plugin\nomit = depot/*\nbranch = true\n\n[plugin]\nword = ready\n";
    let repo =
        project(&[("plugin.py", include_str!("programs/measure/plugin.py")), (".coveragerc", settings)]);
    let more = [
        "--keep",
        "plugin-started=../kept",
        "--test-cmd",
        "python -m pytest --cov=depot --cov-fail-under=100",
    ];
    let judged = repo.refactor().verify(&[&COVERAGE[..], &more].concat());
    assert_eq!(judged.is_safe().report["witnesses"], json!(["tests/test_stock.py::test_total"]));
    assert_eq!(judged.report["coverage"]["tool"], "probes and coverage.py");
    assert_eq!(repo.read("../kept/plugin-started"), "ready");
}
