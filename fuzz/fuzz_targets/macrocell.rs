//! Macrocells of two states and of more.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(
    &["[M2]\n", "[M2]\n#R /2/5\n"],
    bytes
));
