//! MCell's tags and runs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(
    &["#MCell\n", "#MCell\n#RULE /2/200\n#L "],
    bytes
));
