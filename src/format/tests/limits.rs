//! Huge patterns cost what their structure costs, and the limits are exact.

use num_bigint::BigUint;
use proptest::prelude::*;

use super::round_trips::{WRITTEN, holds, patterns};
use super::*;
use crate::testing::{pattern_of, seeded, soup};
use crate::{CancelHandle, WriteOptions};

/// A square of `leaf`, repeated up to `level`.
fn tiled(leaf: &str, level: u32) -> Pattern {
    let nodes = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    format!("[M2]\n{leaf}\n{}", String::from_iter(nodes)).parse().unwrap()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn an_output_is_refused_exactly_if_it_is_over_the_limit(pattern in patterns()) {
        for format in WRITTEN.into_iter().filter(|format| holds(*format, &pattern)) {
            let size = pattern.to_text(format).unwrap().len() as u64;
            let mut bytes = Vec::new();
            if let Some(less) = size.checked_sub(1) {
                let error = WriteOptions::new(format).max_bytes(less).write(&pattern, &mut bytes);
                prop_assert_eq!(error.unwrap_err().kind(), ErrorKind::Limit);
                prop_assert!(bytes.is_empty());
            }
            WriteOptions::new(format).max_bytes(size).write(&pattern, &mut bytes).unwrap();
        }
    }
}

#[test]
fn the_bounds_on_a_size_hold_for_large_patterns_too() {
    for leaf in ["********$".repeat(8), "*.*.*.*$".repeat(8), "$$$...*$".into()] {
        let pattern = tiled(&leaf, 9);
        for format in WRITTEN {
            let size = pattern.to_text(format).unwrap().len() as u64;
            let write =
                |limit| WriteOptions::new(format).max_bytes(limit).write(&pattern, io::sink());
            assert!(write(size).is_ok() && write(size - 1).is_err(), "{format} of {leaf}");
        }
    }
}

#[test]
fn a_vast_pattern_is_refused_in_every_format_but_macrocell() {
    for pattern in [tiled(&"********$".repeat(8), 34), tiled("*$", 3000)] {
        for format in WRITTEN {
            match pattern.to_text(format) {
                Ok(text) => {
                    assert_eq!(text.parse::<Pattern>().unwrap().population(), pattern.population())
                }
                Err(error) => assert!(error.to_string().contains("over the limit of 1.0 GiB")),
            }
            assert_eq!(pattern.to_text(format).is_ok(), format == Format::Macrocell);
        }
    }
}

#[test]
fn a_refusal_gives_the_size() {
    let error = load("o3221225470bo!").pattern.to_text(Format::Text).unwrap_err();
    assert_eq!(error.to_string(), "as text the output is 3.0 GiB, over the limit of 1.0 GiB");
}

#[test]
fn long_runs_and_gaps_cost_their_logarithm() {
    for zeros in [15, 300] {
        let n = format!("1{}", "0".repeat(zeros));
        let cells = format!("3b{n}o{n}$o{n}b{n}o!");
        let pattern = load(format!("x = 0, y = 0\n{cells}")).pattern;
        assert_eq!(pattern.population(), n.parse::<BigUint>().unwrap() * 2u8 + 1u8);
        assert!(pattern.to_text(Format::Rle).unwrap().replace('\n', "").ends_with(&cells));
    }
}

#[test]
fn a_long_run_is_cheap_even_from_a_macrocell_that_repeats_its_nodes() {
    let pairs = (4..=60)
        .map(|level| format!("{level} {} {} 0 0\n", 2 * level - 7, 2 * level - 6).repeat(2));
    let row = load(format!("[M2]\n********$\n********$\n{}", String::from_iter(pairs))).pattern;
    assert!(row.to_text(Format::Rle).unwrap().ends_with(&format!("\n{}o!\n", 1u64 << 60)));
}

#[test]
fn numbers_and_lines_past_their_limits_are_refused() {
    for text in [
        format!("x = 0, y = 0\n{}o!", "9".repeat(20_001)),
        format!("#CXRLE Gen={}\nx = 0, y = 0\no!", "9".repeat(20_001)),
        format!("#C {}", "a".repeat(5 << 20)),
        "#C\n".repeat(600_000),
        "[M2]\n99999999999999999999 0 0 0 0".into(),
        "10^999999999\nooo".into(),
    ] {
        assert_eq!(
            text.parse::<Pattern>().unwrap_err().kind(),
            ErrorKind::Limit,
            "{}",
            &text[..16]
        );
    }
}

#[test]
fn reading_and_writing_keep_to_their_memory() {
    let tile = pattern_of(&soup(1, 300, 300, 2), &Default::default());
    for format in [Format::Rle, Format::Text, Format::Macrocell, Format::Life106] {
        let text = tile.to_text(format).unwrap();
        let read = |bytes| ReadOptions::default().memory(bytes).read(text.as_bytes());
        assert!(matches!(read(8 << 10), Err(Error::Memory { .. })), "{format}");
        assert!(read(1 << 20).is_ok(), "{format}");
        let written = WriteOptions::new(format).memory(1 << 9).write(&tile, io::sink());
        assert!(matches!(written, Err(Error::Memory { .. })), "{format}");
    }
    let scattered = format!("x = 0, y = 0\n{}", "o99999b".repeat(50_000));
    let read = ReadOptions::default().memory(2 << 20).read(scattered.as_bytes());
    assert!(matches!(read, Err(Error::Memory { .. })));
}

#[test]
fn comments_and_rule_files_keep_to_the_memory_too() {
    let read = |text: &str, bytes| ReadOptions::default().memory(bytes).read(text.as_bytes());
    let padding = format!("#C {}\n", "x".repeat(96)).repeat(20_000);
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
    let transitions = (0..40_000u32).map(|n| {
        let [a, b, c, d] = n.wrapping_mul(0x9e37_79b9).to_le_bytes();
        format!("1,{},{},{},{},2\n", a % 16, b % 16, c % 16, d % 16)
    });
    let intricate = table.replace(":3", ":16") + &String::from_iter(transitions);
    for text in [
        format!("{padding}o!"),
        format!("x = 1, y = 1, rule = Fade\nA!\n@RULE Fade\n{table}{padding}"),
        format!("x = 1, y = 1, rule = Fade\nA!\n@RULE Fade\n{intricate}"),
    ] {
        assert!(matches!(read(&text, 2 << 20), Err(Error::Memory { .. })), "{}", &text[..60]);
        assert!(read(&text, 64 << 20).unwrap().notes.is_empty());
    }
    for (text, note) in [
        (format!("o!\n{padding}"), "too long to keep"),
        (format!("o!\n@RULE Fade\n{table}{padding}"), "the @RULE on line 2 is dropped"),
    ] {
        assert!(read(&text, 2 << 20).unwrap().notes[0].contains(note), "{note}");
    }
}

/// An endless stream that cancels the work on it.
struct Cancelling(CancelHandle);

impl Read for Cancelling {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.cancel();
        io::repeat(b'o').read(buffer)
    }
}

impl io::Write for Cancelling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.cancel();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn reading_and_writing_can_be_cancelled() {
    let handle = CancelHandle::default();
    let read =
        ReadOptions::default().cancel_handle(handle.clone()).read(Cancelling(handle.clone()));
    assert!(matches!(read, Err(Error::Cancelled)));
    for format in [Format::Text, Format::Rle, Format::Life106] {
        let handle = CancelHandle::default();
        let options = WriteOptions::new(format).max_bytes(u64::MAX).cancel_handle(handle.clone());
        let written = options.write(&tiled("*.*$", 20), Cancelling(handle.clone()));
        assert!(matches!(written, Err(Error::Cancelled)), "{format}");
    }
}
