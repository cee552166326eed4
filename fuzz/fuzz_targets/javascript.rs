//! Analyses arbitrary text as a change to a JavaScript file and to its tests. Nothing may panic, abort or hang.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    verdiff::fuzzing::analyse(input, "src/unit.tsx", "test/unit.test.js");
});
