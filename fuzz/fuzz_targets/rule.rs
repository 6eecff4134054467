//! A rule prints as the same rule, and runs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lifejump_fuzz::check_rule(text));
