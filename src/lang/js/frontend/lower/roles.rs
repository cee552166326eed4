//! Marks the nodes of an outline that define tests.

use crate::analysis::outline::Shape;
use crate::lang::js::frontend::module::Module;
use crate::model::BodyKind;

/// vitest runs the block under this condition as a file's tests, and a build leaves it out.
const IN_SOURCE_TESTS: &str = "if(import.meta.vitest)";

pub fn mark_tests(module: &mut Module) {
    let nodes = &module.outline.nodes;
    let mut tests = Vec::new();
    for body in module.bodies.iter().filter(|body| body.kind == BodyKind::Test) {
        // The statement that hands the function to the runner is part of the test's definition.
        let call = nodes[body.node].parent;
        tests.push(if nodes[call].tag == "expression" { call } else { body.node });
    }
    for (number, node) in nodes.iter().enumerate().filter(|(_, node)| node.shape == Shape::Clause) {
        if node.text.chars().filter(|character| !character.is_whitespace()).eq(IN_SOURCE_TESTS.chars()) {
            tests.push(number);
        }
    }
    for test in tests {
        module.outline.mark_as_test(test);
    }
}
