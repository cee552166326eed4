//! Reads arbitrary bytes as a diff of `fuzz/project`, and checks whatever change comes of them.

#![no_main]

libfuzzer_sys::fuzz_target!(|diff: &[u8]| verdiff::fuzzing::read_diff(diff));
