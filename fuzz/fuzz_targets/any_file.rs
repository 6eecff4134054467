//! Any bytes: detection, gzip and encodings.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(&[""], bytes));
