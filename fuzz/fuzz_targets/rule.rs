//! A rule prints as the same rule, and runs.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(rule) = text.parse::<lifejump::Rule>() {
        assert_eq!(rule.to_string().parse::<lifejump::Rule>().unwrap(), rule);
        lifejump_fuzz::run(rule);
    }
});
