//! Small pieces of a line that several formats share: blanks, numbers, words and state letters.

use num_bigint::BigInt;

use super::input::Input;
use crate::count::MAX_DIGITS;
use crate::error::{Error, Result, printable};

/// `text` without its leading blanks, among them those that come with a copy from a web page.
pub fn trim_start(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t' | 0x0c, rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
            [0xe2, 0x80, 0x8b, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] => rest,
            _ => return text,
        };
    }
}

/// `text` without blanks at either end.
pub fn trim(text: &[u8]) -> &[u8] {
    let mut text = trim_start(text);
    while let [rest @ .., b' ' | b'\t' | 0x1a] | [rest @ .., 0xc2, 0xa0] = text {
        text = rest;
    }
    text
}

/// What follows `prefix`, in either case, at the start of `text`.
pub fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

/// The longest start of `text` whose bytes pass `test`, and the rest.
#[inline]
pub fn split_while(text: &[u8], test: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !test(byte)).unwrap_or(text.len()))
}

/// The word at the start of `text`, such as the tag of a `#` line, and the rest.
#[inline]
pub fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    split_while(text, |byte| byte.is_ascii_graphic())
}

/// A part of the input, which is all UTF-8, as a string.
pub fn decode(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}

/// The start of `text`, as a note quotes it.
pub fn quoted(text: &[u8]) -> String {
    let start: String = decode(text).chars().take(60).collect();
    format!("`{}{}`", printable(&start), if start.len() < text.len() { "..." } else { "" })
}

/// The first character of `text`, as a message names it.
pub fn describe(text: &[u8]) -> String {
    let start = &text[..text.len().min(4)];
    match start.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
        Some('\t') => "a tab".into(),
        Some(' ') => "a space".into(),
        Some('\n') => "a line end".into(),
        Some('\u{a0}') => "a no-break space".into(),
        Some(c) if c.is_ascii_graphic() => format!("`{c}`"),
        Some(c) => format!("the character U+{:04X}", u32::from(c)),
        None => start.first().map_or("nothing".into(), |byte| format!("the byte 0x{byte:02X}")),
    }
}

pub fn too_many_digits(input: &Input) -> Error {
    let line = input.line_number();
    Error::Limit(format!("a number on line {line} is past the limit of {MAX_DIGITS} digits"))
}

/// The integer that is all of `text`, a slice of the unread input. `what` names it for an error.
pub fn integer(input: &Input, text: &[u8], what: &str) -> Result<BigInt> {
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    if digits.len() > MAX_DIGITS {
        return Err(too_many_digits(input));
    }
    let value = digits.iter().all(u8::is_ascii_digit).then(|| BigInt::parse_bytes(text, 10));
    value.flatten().ok_or_else(|| input.site_of(text).error(format!("expected {what} in digits")))
}

/// The state that a capital from `A` to `X` stands for after the `high`th prefix letter.
pub fn lettered_state(high: u8, capital: u8) -> u16 {
    24 * u16::from(high) + u16::from(capital - b'A') + 1
}

/// The letters of a live state, where prefixes start at `first_prefix`.
#[inline]
pub fn state_letters(state: u8, first_prefix: u8) -> (Option<u8>, u8) {
    let (high, low) = ((state - 1) / 24, (state - 1) % 24);
    (high.checked_sub(1).map(|high| first_prefix + high), b'A' + low)
}

/// The cause to give for a cell in a `state` that a rule of `states` states lacks.
pub fn no_such_state(state: impl std::fmt::Display, states: u16) -> String {
    format!("this is state {state}, but the rule has only {states} states; name the right rule")
}
