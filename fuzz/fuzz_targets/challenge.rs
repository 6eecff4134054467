//! The grid of a challenge input.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(&["5\n"], bytes));
