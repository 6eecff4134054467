//! What a line of a list is, going by its look.
//!
//! A damaged pattern must still look like one, so that it is refused and not passed over. The lines
//! that a search program prints about its progress must not.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use memchr::{memchr, memmem};

use crate::format::rle::{ShipLine, key, skip_separators, word};
use crate::format::text::{after, split_while};
use crate::format::{apgcode, embedded};

/// The lengths of a line that a writer of RLE has broken. Cells without a header go on below only
/// such a line: any other is a whole pattern, which must not run into the next.
pub const BROKEN_LINE: RangeInclusive<usize> = 60..=80;

const ESCAPE: u8 = 0x1b;
const RLE_KEY: &[u8] = br#""rle":"#;

/// A line that is not within the cells of an RLE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look<'a> {
    Blank,
    /// It starts with `#`.
    Comment,
    /// `rule = B36/S23` by itself, of which nobody can tell how many patterns it is about.
    Setting,
    Header,
    /// A line of the 5S project, with its rule and the offset of its cells.
    Ship {
        rule: &'a [u8],
        cells: usize,
    },
    /// The cells of an RLE, or their first line.
    Cells,
    Apgcode(&'a [u8]),
    /// A code of a census that holds no cells, such as `zz_LINEAR`.
    OtherCode,
    /// A line of JSON from `search --each` or `explore`, from the value of its `rle` on.
    Record(&'a [u8]),
    /// The first line of a rule file.
    RuleFile,
    /// The first line of a format that has one pattern in a file.
    OtherFormat,
    Other,
}

/// What `line` is, which has no blanks at its ends.
pub fn look(line: &[u8]) -> Look<'_> {
    let starts = |prefix| after(line, prefix).is_some();
    match line.first() {
        None => return Look::Blank,
        Some(b'#' | b'[' | b'!')
            if ["[M2]", "#Life 1.0", "#MCell", "!Name"].into_iter().any(starts) =>
        {
            return Look::OtherFormat;
        }
        Some(b'#') => return Look::Comment,
        Some(b'@') if embedded::is_heading(line) => return Look::RuleFile,
        Some(_) => {}
    }
    // Other JSON has an `rle` that is only a part of its pattern.
    if line.starts_with(br#"{"index":"#)
        && let Some(start) = memmem::find(line, RLE_KEY)
    {
        return Look::Record(&line[start + RLE_KEY.len()..]);
    }
    if is_header(line) {
        return Look::Header;
    }
    if are_cells(line) {
        return Look::Cells;
    }
    // A transition of a rule table has the same commas.
    if let Some(ShipLine { rule, cells }) = ShipLine::parse(line)
        && line[cells..].iter().any(|byte| b"$!".contains(byte))
    {
        return Look::Ship { rule, cells };
    }
    // In a census, a count follows the code, and both may be in quotes.
    let unquoted = line.strip_prefix(b"\"").unwrap_or(line);
    if apgcode::has_prefix(unquoted) {
        if unquoted[0] != b'x' {
            return Look::OtherCode;
        }
        return Look::Apgcode(split_while(unquoted, |byte| !b" \t,;\"".contains(&byte)).0);
    }
    match key(line) {
        Some((key, _)) if key.eq_ignore_ascii_case(b"rule") => Look::Setting,
        _ => Look::Other,
    }
}

/// `line` without the escapes that colour it in a terminal, which some programs write to a pipe too.
pub fn without_colours(mut line: &[u8]) -> Cow<'_, [u8]> {
    let mut plain = Vec::new();
    let mut is_changed = false;
    while let Some(start) = memchr(ESCAPE, line)
        && let Some(escape) = line[start + 1..].strip_prefix(b"[")
        && let (_, [b'm', rest @ ..]) = split_while(escape, |it| it.is_ascii_digit() || it == b';')
    {
        plain.extend_from_slice(&line[..start]);
        is_changed = true;
        line = rest;
    }
    if is_changed { [&plain, line].concat().into() } else { line.into() }
}

/// Whether the settings that start `line` give both `x` and `y`, or one of them and the rule.
pub fn is_header(mut line: &[u8]) -> bool {
    let mut known = 0;
    while known < 2
        && let Some((key, rest)) = key(line)
        && [&b"x"[..], b"y", b"rule"].iter().any(|name| key.eq_ignore_ascii_case(name))
    {
        known += 1;
        line = skip_separators(word(rest).1);
    }
    known == 2
}

/// Whether the first word of `line` is more like RLE than like anything else.
fn are_cells(line: &[u8]) -> bool {
    let (word, rest) = split_while(line, |byte| !b"! \t,".contains(&byte));
    let has_any = |bytes: &[u8]| word.iter().any(|byte| bytes.contains(byte));
    let is_usual = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'$');
    let is_lettered =
        |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'A'..=b'X' | b'p'..=b'y' | b'$');
    let is_mostly_usual = 2 * word.iter().filter(is_usual).count() > word.len() && has_any(b"bo");
    if !rest.starts_with(b"!") {
        let has_letter = || word.iter().any(u8::is_ascii_uppercase);
        // Not `$HOME`, nor a price.
        let is_lettered = word.iter().all(is_lettered) && has_letter() && has_any(b".0123456789");
        let starts_wide_row = BROKEN_LINE.contains(&word.len())
            && word.iter().all(|byte| is_usual(&byte))
            && has_any(b"o");
        return starts_wide_row || has_any(b"$") && (is_mostly_usual || is_lettered);
    }
    match word {
        // The empty pattern.
        [] => rest == b"!",
        [b'A'..=b'X'] => true,
        _ if has_any(b"$") => {
            word.iter().all(is_lettered) || word.iter().filter(is_usual).count() > 1
        }
        _ if word.iter().all(is_lettered) => {
            let is_counted = has_any(b".0123456789") && word[word.len() - 1].is_ascii_uppercase();
            is_counted || word.iter().all(|byte| b"ABC".contains(byte))
        }
        _ => is_mostly_usual && word.iter().take(1).all(|first| is_usual(&first)),
    }
}

/// The rule that a header names, if the header has only the usual keys in their usual form. It is
/// empty if there is none.
pub fn rule_of_usual_header(mut line: &[u8]) -> Option<&[u8]> {
    for name in [b"x", b"y"] {
        let (_, rest) = key(line).filter(|(key, _)| key == name)?;
        let (size, rest) = word(rest);
        if size.is_empty() || !size.iter().all(u8::is_ascii_digit) {
            return None;
        }
        line = skip_separators(rest);
    }
    if line.is_empty() {
        return Some(line);
    }
    let (_, rule) = key(line).filter(|(key, _)| key == b"rule")?;
    let is_one_word = rule.iter().all(|byte| byte.is_ascii_graphic() && !b"=#(;$!".contains(byte));
    is_one_word.then_some(rule)
}
