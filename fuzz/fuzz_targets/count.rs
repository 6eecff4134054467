//! A count prints as a count of the same value.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(count) = lifejump::parse_count(text) {
        assert_eq!(lifejump::parse_count(&count.to_string()).unwrap(), count);
    }
});
