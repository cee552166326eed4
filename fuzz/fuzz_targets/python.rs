//! Analyses arbitrary text as a change to a Python file and to its tests. Nothing may panic, abort or hang.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    verdiff::fuzzing::analyse(input, "depot/unit.py", "tests/test_unit.py");
});
