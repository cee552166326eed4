//! Checks how strict JavaScript's assertions are taken to be.

use crate::lang::js::frontend::lower::{Mutants, lower};

#[test]
fn each_line_has_the_strength_that_its_comment_gives() {
    let text = include_str!("../fixtures/strengths.js");
    let module = lower("cart.test.js", text, Mutants::Skipped).unwrap();
    let [test] = &module.bodies[..] else { panic!("the file has one test") };
    for (number, line) in (1..).zip(text.lines()) {
        let on_line = test.assertions.iter().filter(|assertion| assertion.site.span.line == number);
        let found = Vec::from_iter(on_line.map(|assertion| format!("{:?}", assertion.strength)));
        let given = Vec::from_iter(line.split_once(" // ").map(|(_, comment)| comment));
        assert_eq!(found, given, "{line}");
    }
}
