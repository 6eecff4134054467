//! The lines of an RLE that start with `#`.

use super::header::{key, skip_separators, word};
use crate::error::Result;
use crate::format::draft::{AUTHOR, Draft};
use crate::format::input::Input;
use crate::format::life::is_cell;
use crate::format::text::{first_word, integer, trim, trim_start};
use crate::geometry::Point;

/// Reads a line that starts with `#`.
pub fn comment(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let length = input.line()?.unwrap_or(0);
    let line = trim_start(&input.rest()[..length]);
    // A tag is a letter on its own: `#Note` is no name.
    let (tag, text) = first_word(line);
    match tag {
        b"#CXRLE" if draft.has_comments() || draft.past_opening => {
            draft.charge_line(length)?;
            draft.note("a #CXRLE line that is not at the top is ignored, as in Golly");
        }
        b"#CXRLE" => read_extension(input, text, draft)?,
        b"#N" => draft.name(text)?,
        b"#r" => draft.name_rule(input, text)?,
        // XLife's offsets, which Golly ignores too.
        b"#P" | b"#R" if is_cell(trim(text)) => draft.charge_line(length)?,
        b"#R" if draft.is_rule(trim(text)) => draft.name_rule(input, text)?,
        _ => remark(line, draft)?,
    }
    input.skip_line()
}

/// Keeps `line` as a comment, less its tag if it has one.
pub fn remark(line: &[u8], draft: &mut Draft) -> Result<()> {
    match first_word(line) {
        (b"#O", text) => draft.comment(AUTHOR, text),
        (b"#C" | b"#c" | b"#D" | b"#N", text) => draft.comment("", text),
        ([b'#', b'C' | b'c', b'[', b'[', ..], _) => draft.comment("", &line[2..]),
        _ => draft.comment("", line.strip_prefix(b"#").unwrap_or(line)),
    }
}

/// Reads the `Pos=x,y Gen=n` of a `#CXRLE` line.
fn read_extension(input: &Input, mut text: &[u8], draft: &mut Draft) -> Result<()> {
    draft.charge_line(text.len())?;
    while let Some((key, rest)) = key(skip_separators(text)) {
        let value;
        (value, text) = first_word(rest);
        if key.eq_ignore_ascii_case(b"Pos") {
            let (x, rest) = word(rest);
            let y;
            (y, text) = word(skip_separators(rest));
            let (x, y) = (integer(input, x, "a column")?, integer(input, y, "a row")?);
            draft.position = Some(Point { x, y });
        } else if key.eq_ignore_ascii_case(b"Gen") {
            draft.name_generation(input, value)?;
        }
    }
    match trim(skip_separators(text)) {
        [] => Ok(()),
        stray => Err(input.site_of(stray).error("expected Pos=x,y or Gen=n")),
    }
}
