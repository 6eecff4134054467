mod bundles;
mod limits;
mod passing_over;
mod reading;
mod round_trips;
mod rules;

use std::io::{self, Read};

use super::{Format, Loaded, ReadOptions};
use crate::{Error, ErrorKind, Pattern};

/// Gives out a few bytes at a time, as a pipe may, so that every token meets the end of a read.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

/// Reads `text` at once and a byte at a time, which must come to the same.
#[track_caller]
fn try_load(options: &ReadOptions, text: impl AsRef<[u8]>) -> Result<Loaded, Error> {
    let text = text.as_ref();
    let (whole, trickled) = (options.read(text), options.read(Trickle(text, 1)));
    match (&whole, &trickled) {
        (Ok(a), Ok(b)) => assert_eq!((&a.pattern, &a.notes), (&b.pattern, &b.notes)),
        (Err(a), Err(b)) => assert_eq!(a.to_string().lines().next(), b.to_string().lines().next()),
        _ => panic!("read at once: {whole:?}\nbyte by byte: {trickled:?}"),
    }
    whole
}

#[track_caller]
fn load(text: impl AsRef<[u8]>) -> Loaded {
    let shown = String::from_utf8_lossy(text.as_ref()).into_owned();
    match try_load(&ReadOptions::default(), text) {
        Ok(loaded) => loaded,
        Err(error) => panic!("{shown:?} is refused: {error}"),
    }
}

/// The message with which `text` is refused as bad input.
#[track_caller]
fn refusal(text: impl AsRef<[u8]>) -> String {
    let shown = String::from_utf8_lossy(text.as_ref()).into_owned();
    let error = try_load(&ReadOptions::default(), text).expect_err(&shown);
    assert_eq!(error.kind(), ErrorKind::Input, "{error}");
    error.to_string()
}

fn drawn(pattern: &Pattern) -> String {
    pattern.to_text(Format::Text).unwrap()
}

fn corner(pattern: &Pattern) -> (i64, i64) {
    let bounds = pattern.bounds().unwrap();
    (bounds.x.try_into().unwrap(), bounds.y.try_into().unwrap())
}
