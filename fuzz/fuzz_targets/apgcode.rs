//! The cells of an apgcode.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(&["xp2_"], bytes));
