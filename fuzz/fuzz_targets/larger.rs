//! A Larger than Life rule prints as the same rule, and runs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for start in ["R", "2,", "R2,C0,M1,S", "R2,C0,S", "R3,C0,S2-9,B0-4,N", "R1,C3,S2,B3,NW"] {
        lifejump_fuzz::check_rule(&format!("{start}{text}"));
    }
});
