//! The line above the cells of an RLE: `x = 3, y = 3, rule = B3/S23`.

use num_bigint::BigUint;

use crate::error::Result;
use crate::format::draft::Draft;
use crate::format::glyphs::Glyphs;
use crate::format::input::{HEAD, Input};
use crate::format::text::{after, integer, quoted, split_while, trim, trim_start};

/// A value with blanks in it is no longer than this.
const MAX_VALUE: usize = 2100;

/// The width and height that a header claims; 0 where it claims nothing sensible.
#[derive(Default)]
pub struct Size {
    pub width: BigUint,
    pub height: BigUint,
}

/// The key of the `key = value` at the start of `text`, and all that follows the `=`.
pub fn key(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) =
        split_while(text, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    let value = trim_start(rest).strip_prefix(b"=")?;
    key.first()?.is_ascii_alphabetic().then(|| (key, trim_start(value)))
}

pub fn skip_separators(text: &[u8]) -> &[u8] {
    trim_start(split_while(trim_start(text), |byte| matches!(byte, b',' | b';')).1)
}

/// The value at the start of `text`, and what follows it.
pub fn word(text: &[u8]) -> (&[u8], &[u8]) {
    split_while(text, |byte| byte.is_ascii_graphic() && !matches!(byte, b',' | b';'))
}

pub fn is_header(line: &[u8]) -> bool {
    key(line).is_some_and(|(key, _)| matches!(&key.to_ascii_lowercase()[..], b"x" | b"y" | b"rule"))
}

/// Whether the header on the first line of `head` stands above something other than RLE, as when a
/// picture is given its rule by a line such as `Rule = B36/S23`.
pub fn heads_other_format(head: &[u8]) -> bool {
    let (header, below) = split_while(head, |byte| byte != b'\n');
    let is_row = |line: &&[u8]| !matches!(line, [] | [b'#', b'A'..=b'Z' | b'a'..=b'z', ..]);
    let rows = || below.split(|&byte| byte == b'\n').map(trim).filter(is_row);
    let has_rle_tags = |line: &[u8]| line.iter().any(|byte| b"$!".contains(byte));
    if has_rle_tags(header) || rows().any(has_rle_tags) {
        return false;
    }
    let mut settings = header.split(|&byte| byte == b',').filter_map(|part| key(trim_start(part)));
    let Some((_, height)) = settings.find(|(key, _)| key.eq_ignore_ascii_case(b"y")) else {
        let starts_with_rule = after(trim_start(header), "rule").is_some();
        return starts_with_rule && rows().next().is_some_and(|row| !is_header(row));
    };
    // RLE without a `$` is one row, however many lines it takes.
    let has_several_rows = !matches!(word(height).0, b"0" | b"1") && rows().count() > 1;
    let is_drawn =
        rows().all(|row| Glyphs::USUAL.can_draw(row)) || Glyphs::unusual(below, false).is_some();
    has_several_rows && is_drawn
}

/// Reads the header `line` for its rule, where no RLE follows it.
pub fn read_rule_only(input: &Input, line: &[u8], draft: &mut Draft) -> Result<()> {
    // Telling that no RLE follows reads through the window, which many such lines must not repeat.
    draft.charge_line(HEAD)?;
    let rest = read(input, line, &mut Size::default(), draft)?;
    if !matches!(rest, [] | [b'#', ..]) {
        return Err(input.site_of(rest).error("the cells must start on a line of their own"));
    }
    draft.check_stray_rule()
}

/// Reads a header. Returns the rest of its line, where cells may follow.
pub fn read<'a>(
    input: &Input,
    mut line: &'a [u8],
    size: &mut Size,
    draft: &mut Draft,
) -> Result<&'a [u8]> {
    draft.charge_line(line.len())?;
    loop {
        let (value, rest) = match key(line) {
            // The value is missing, and this is the next key.
            Some((_, rest)) if key(rest).is_some() && !rest.starts_with(b"MAP") => rest.split_at(0),
            Some((key, rest)) => read_value(input, key, rest, size, draft)?,
            None if line.starts_with(b"(") => {
                let (remark, rest) = split_while(&line[1..], |byte| byte != b')');
                pass_over(input, remark, draft)?;
                (&line[..0], rest.get(1..).unwrap_or(rest))
            }
            None if line.is_empty() || line.starts_with(b"#") || starts_cells(line) => {
                return Ok(line);
            }
            None => {
                let cause = "expected a header such as x = 3, y = 3, rule = B3/S23";
                return Err(input.site_of(line).error(cause));
            }
        };
        if value.contains(&b'$') || value.contains(&b'!') {
            return Err(input.site_of(value).error("the cells must start on a line of their own"));
        }
        line = skip_separators(rest);
    }
}

/// Reads the value of `key` from the start of `text`. Returns it, and what follows it.
fn read_value<'a>(
    input: &Input,
    key: &[u8],
    text: &'a [u8],
    size: &mut Size,
    draft: &mut Draft,
) -> Result<(&'a [u8], &'a [u8])> {
    let claimed = || integer(input, word(text).0, "a size").ok()?.try_into().ok();
    match &key.to_ascii_lowercase()[..] {
        b"x" => size.width = claimed().unwrap_or_default(),
        b"y" => size.height = claimed().unwrap_or_default(),
        known @ (b"rule" | b"rules" | b"rulestring") => {
            let (value, rest) = text.split_at(value_length(text));
            if known != b"rule" {
                draft.note(format!("the header's {} is read as `rule`", quoted(key)));
            }
            draft.name_rule(input, value)?;
            draft.header_names_rule = draft.names_rule();
            return Ok((value, rest));
        }
        _ if text.starts_with(b"\"") => {
            let (value, rest) = split_while(&text[1..], |byte| byte != b'"');
            pass_over(input, value, draft)?;
            return Ok((&[], rest.get(1..).unwrap_or(rest)));
        }
        _ => {
            let (value, rest) = text.split_at(value_length(text));
            pass_over(input, value, draft)?;
            return Ok((value, rest));
        }
    }
    Ok(word(text))
}

/// Refuses a part of the header that means nothing here if it may be meant as the rule.
fn pass_over(input: &Input, text: &[u8], draft: &mut Draft) -> Result<()> {
    let mut words = text.split(|byte| b" \t,;=()".contains(byte));
    match words.find(|word| draft.is_rule(word) && word.iter().any(u8::is_ascii_digit)) {
        Some(rule) if !draft.names_rule() => {
            draft.charge_line(1024)?;
            let cause = "this looks like the rule; write `rule = ` before it";
            draft.stray_rule = Some(input.site_of(rule).error(cause));
        }
        _ if text.contains(&b'$') => draft.note(format!("{} is not read as cells", quoted(text))),
        _ => {}
    }
    Ok(())
}

fn starts_cells(text: &[u8]) -> bool {
    let (word, _) = split_while(text, |byte| byte != b' ');
    word.len() > 1000 || word.iter().any(|byte| matches!(byte, b'$' | b'!'))
}

/// A value may hold commas and blanks, so it runs up to whatever is plainly something else.
fn value_length(text: &[u8]) -> usize {
    let ends_value = |&at: &usize| {
        let rest = skip_separators(&text[at..]);
        rest.len() < text.len() - at
            && (matches!(rest, [] | [b'#' | b'(', ..])
                || key(rest).is_some()
                || (text[at] != b',' && starts_cells(rest)))
    };
    (0..text.len().min(MAX_VALUE)).find(ends_value).unwrap_or(text.len())
}
