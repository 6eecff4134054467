//! RLE's header, and its cells under several kinds of rule.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifejump_fuzz::check_file(
    &[
        "x = ",
        "x = 0, y = 0\n",
        "x = 0, y = 0, rule = /2/200\n",
        "x = 3, y = 3, rule = LifeHistory:T40,30\n"
    ],
    bytes
));
