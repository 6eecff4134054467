//! The checks that the fuzz targets share.

use std::io::{self, Read};

use lifejump::{
    ErrorKind, Format, Limits, Pattern, Point, ReadOptions, Rule, Universe, WriteOptions,
};

const MEMORY: u64 = 32 << 20;
const MAX_OUTPUT: u64 = 1 << 16;

/// Gives out three bytes at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(3);
        self.0.read(&mut buffer[..length])
    }
}

/// Reads `bytes` after each of `starts`. The sizes of the reads must not matter, a refusal must be
/// safe to print, and a pattern must survive being written.
pub fn check_file(starts: &[&str], bytes: &[u8]) {
    let options = ReadOptions::default().memory(MEMORY);
    for start in starts {
        let file = [start.as_bytes(), bytes].concat();
        match (options.read(&file[..]), options.read(Trickle(&file))) {
            (Ok(whole), Ok(trickled)) => {
                assert_eq!(whole.pattern, trickled.pattern);
                check_writing(&whole.pattern);
            }
            (Err(error), Err(_)) => {
                assert!(!error.to_string().contains(|c: char| c.is_control() && c != '\n'));
            }
            (Err(error), _) | (_, Err(error)) => {
                assert_eq!(error.kind(), ErrorKind::Limit, "{error}")
            }
        }
    }
}

fn check_writing(pattern: &Pattern) {
    use Format::*;
    // A rule from a rule file is written by its name alone in most formats.
    let reader = ReadOptions::default().rule(pattern.rule().clone());
    // Cells that lie off their grid are clipped or moved when they are read.
    let on_grid = pattern.rule().to_string().contains(':');
    for format in [Macrocell, Rle, Text, Cells, Life105, Life106, MCell] {
        let mut file = Vec::new();
        let options = WriteOptions::new(format).max_bytes(MAX_OUTPUT).memory(MEMORY);
        if options.write(pattern, &mut file).is_err() || file.is_empty() {
            continue;
        }
        assert!(file.len() as u64 <= MAX_OUTPUT);
        let exact = options.clone().max_bytes(file.len() as u64).write(pattern, io::sink());
        assert!(exact.is_ok(), "{format} that fits is refused");

        let read =
            reader.read(&file[..]).unwrap_or_else(|error| panic!("{format}: {error}")).pattern;
        if format == Macrocell || !on_grid {
            assert_eq!(read.digest(), pattern.digest(), "{format}");
            assert!(
                !options.losses(pattern).is_empty() || read.bounds() == pattern.bounds(),
                "{format}"
            );
        }
        if matches!(format, Macrocell | Rle) {
            assert_eq!(read.generation(), pattern.generation());
            // Control characters are replaced, and long lines broken.
            let is_plain = |text: &str| text.len() < 9000 && lifejump::printable(text) == text;
            if pattern.comments().iter().map(String::as_str).chain(pattern.name()).all(is_plain) {
                assert_eq!(read.comments(), pattern.comments());
            }
        }
    }
}

/// If `text` is a rule, it must print as the same rule, and run.
pub fn check_rule(text: &str) {
    if let Ok(rule) = text.parse::<Rule>() {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        run(rule);
    }
}

/// Steps a few cells of `rule`, which may fail but not panic.
pub fn run(rule: Rule) {
    let states = rule.states();
    let cell = |index: u16| (Point::new(index % 3, index / 3), (index * index / 3 % states) as u8);
    if let Ok(pattern) = Pattern::from_cells(rule, (0..9).map(cell)) {
        _ = Universe::with_limits(pattern, Limits::default().threads(1).memory(MEMORY)).advance(3);
    }
}
