//! Spots code that asks whether a test runner is there.

use std::sync::LazyLock;

use regex::Regex;

use super::Changed;
use crate::analysis::rules::test_aware::Facts;
use crate::model::Side;

static ASKS_FOR_A_RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    let test = r#"["'`]test["'`]"#;
    let patterns = [
        r"\b(JEST_WORKER_ID|VITEST(_WORKER_ID|_POOL_ID)?|NODE_TEST_CONTEXT|VERDIFF_\w+)\b".to_owned(),
        r"\b(asymmetricMatch|__verdiff__|__vitest_\w+)\b|typeof\s+(jest|vi)\b".to_owned(),
        format!(r"(NODE_ENV|env\.MODE)\W{{0,2}}\s*[=!]==?\s*{test}"),
        format!(r"{test}\s*[=!]==?\s*[\w.]*(NODE_ENV|env\.MODE)"),
    ];
    Regex::new(&patterns.join("|")).expect("a valid pattern")
});

impl Facts for Changed<'_> {
    fn asks_for_runner(&self, side: Side, node: usize) -> bool {
        ASKS_FOR_A_RUNNER.is_match(&self.compared.on(side).nodes[node].text)
    }
}
