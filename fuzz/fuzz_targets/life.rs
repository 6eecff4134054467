//! Life 1.05 and 1.06, which share a reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(&["#Life 1.05\n"], bytes));
