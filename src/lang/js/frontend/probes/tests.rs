//! Checks that code with probes in it still parses, with each line where it was.

use oxc_allocator::Allocator;

use super::{guarded, probed};
use crate::lang::js::frontend::lower::{Mutants, lower};
use crate::lang::js::frontend::source::Source;
use crate::model::{Probe, Site};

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
        let module = lower(path, AWKWARD, Mutants::Skipped).unwrap();
        let endings = module.watches.keys().flat_map(|&span| {
            [Probe::Completed, Probe::Crashed].map(|probe| Site { file: path.into(), span, probe })
        });
        let all = Vec::from_iter(module.probes.keys().cloned().chain(endings));
        let sites = Vec::from_iter(all.iter().enumerate());
        // A run may ask for any one probe, or for all of them.
        for chosen in sites[..module.probes.len()].chunks(1).chain([&sites[..]]) {
            let text = probed(AWKWARD, &module, chosen);
            assert_parses(path, &text);
            assert_eq!(text.lines().count(), AWKWARD.lines().count());
            let is_marked = |&(slot, site): &(usize, &Site)| match site.probe {
                Probe::Truthy => text.contains(&format!(".truthy_{slot}=")),
                Probe::Completed | Probe::Crashed => {
                    text.contains(&format!("{slot}]")) || text.contains(&format!("{slot},"))
                }
                _ => text.contains(&format!("[{slot}]=1")),
            };
            assert!(chosen.iter().all(is_marked), "{text}");
        }
    }
}

#[test]
fn guarded_code_parses_and_ticks_in_each_loop() {
    let text = guarded(AWKWARD, &lower("cart.ts", AWKWARD, Mutants::Skipped).unwrap());
    assert_parses("cart.ts", &text);
    assert_eq!(text.matches("__verdiff_tick__").count(), 3);
}
