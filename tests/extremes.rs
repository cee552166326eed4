//! Source at the edge of what can be parsed gets a verdict, and never ends the process.

mod support;

use support::Repo;

const PACKAGE: &str = include_str!("cases/samples/javascript/package.json");
const SOURCE: &str = include_str!("cases/samples/javascript/src/stock.js");
const TESTS: &str = include_str!("cases/samples/javascript/test/stock.test.js");

fn node_project() -> Repo {
    Repo::of(&[("package.json", PACKAGE), ("src/stock.js", SOURCE), ("test/stock.test.js", TESTS)])
}

fn nested_arrays(depth: usize) -> String {
    format!("export const grid = {}1{};\n", "[".repeat(depth), "]".repeat(depth))
}

fn sum_of(terms: usize) -> String {
    format!("export const sum = {};\n", vec!["one"; terms].join(" + "))
}

#[track_caller]
fn is_over_a_limit(repo: &Repo, limit: &str) {
    let judged = repo.verify(&[]);
    judged.is("UNPROVEN", &["unmeasured-file"]);
    for finding in judged.findings() {
        assert!(finding["message"].as_str().unwrap().contains(limit), "{finding:#}");
    }
}

#[test]
fn deep_javascript_is_measured() {
    let repo = node_project();
    repo.write("src/grid.js", &nested_arrays(1_500));
    repo.write("src/sum.js", &format!("const one = 1;\n{}", sum_of(5_000)));
    let judged = repo.verify(&[]);
    judged.is("UNPROVEN", &["not-executed"]);
    assert_eq!(judged.findings().len(), 2);
}

#[test]
fn javascript_past_the_limit_of_depth_is_unmeasured() {
    let repo = node_project();
    repo.write("src/grid.js", &nested_arrays(150_000)).write("src/sum.js", &sum_of(150_000));
    repo.write("src/denial.js", &format!("export const no = {}0;\n", "!".repeat(150_000)));
    is_over_a_limit(&repo, "nested over the limit of 10000 levels");
}

#[test]
fn dense_source_under_the_limit_of_size_is_unmeasured() {
    let python = Repo::depot(&[]);
    is_over_a_limit(python.write("depot/dense.py", &"a=1;".repeat(110_000)), "words and signs");
    let javascript = node_project();
    is_over_a_limit(javascript.write("src/dense.js", &"a=1;".repeat(1_900_000)), "words and signs");
}
