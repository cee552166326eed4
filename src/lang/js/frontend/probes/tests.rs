//! Checks that code with probes in it still parses, with each line where it was.

use oxc_allocator::Allocator;

use super::{guarded, probed};
use crate::lang::js::frontend::lower::lower;
use crate::lang::js::frontend::source::Source;

/// This file has no types, so it can be read in both languages.
const AWKWARD: &str = include_str!("../fixtures/awkward.ts");

fn assert_parses(path: &str, text: &str) {
    if let Err(error) = Source::parse(&Allocator::default(), path, text) {
        panic!("{error:?} in:\n{text}");
    }
}

#[test]
fn probed_code_parses_and_keeps_its_lines() {
    for path in ["cart.js", "cart.ts"] {
        let with_mutants = false;
        let module = lower(path, AWKWARD, with_mutants).unwrap();
        let sites = Vec::from_iter(module.probes.keys().enumerate());
        // A run may ask for any one probe, or for all of them.
        for chosen in sites.chunks(1).chain([&sites[..]]) {
            let text = probed(AWKWARD, &module, chosen);
            assert_parses(path, &text);
            assert_eq!(text.lines().count(), AWKWARD.lines().count());
            assert!(chosen.iter().all(|(slot, _)| text.contains(&format!("[{slot}]=1"))), "{text}");
        }
    }
}

#[test]
fn guarded_code_parses_and_ticks_in_each_loop() {
    let with_mutants = false;
    let text = guarded(AWKWARD, &lower("cart.ts", AWKWARD, with_mutants).unwrap());
    assert_parses("cart.ts", &text);
    assert_eq!(text.matches("__verdiff_tick__").count(), 3);
}
