//! Run-length encoding: its comments and header, and where they put the cells.

mod body;
mod write;

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;
pub use write::{Encoder, header};

use super::detect::HEAD;
use super::draft::{AUTHOR, Draft};
use super::input::Input;
use super::text::{after, decode, first_word, generation, integer, split_while, trim, trim_start};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::rule::{Grid, Rule};
use crate::tree::Tree;

/// The largest rule file that may follow the cells.
const MAX_INLINE_RULE: usize = 64 << 20;

/// The width and height that a header claims; 0 where it claims nothing sensible.
#[derive(Default)]
struct Size {
    width: BigUint,
    height: BigUint,
}

pub fn read(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let mut size = Size::default();
    while let Some(length) = input.line_up_to(HEAD)? {
        let line = trim_start(&input.rest()[..length]);
        if line.starts_with(b"#") {
            comment(input, draft)?;
        } else if is_header(line) {
            let rest = read_header(input, line, &mut size, draft)?.len();
            input.consume(length - rest);
        } else if line.is_empty() {
            draft.charge_line(length)?;
            input.consume(length.max(1));
        } else {
            break;
        }
    }
    let states = draft.possible_states();
    let body = body::read(input, draft, states)?;
    if !body.closed && body.rows.to_big() < size.height {
        let (rows, height) = (&body.rows, &size.height);
        draft.notes.push(format!("the file may be cut off: no `!`, and {rows} of {height} rows"));
    }
    read_trailer(input, draft)?;
    match draft.own_rule()?.and_then(Rule::grid) {
        Some(grid) => place_on_grid(body.tree, &size, &grid, draft),
        None => Ok(body.tree.shifted(&draft.position.clone().unwrap_or_default())),
    }
}

/// Reads a line that starts with `#`.
pub fn comment(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let length = input.line()?.unwrap_or(0);
    let line = trim_start(&input.rest()[..length]);
    // A tag is a letter on its own: `#Note` is no name.
    let (tag, text) = first_word(line);
    match tag {
        b"#CXRLE" if draft.has_comments() => {
            let note = "a #CXRLE line below other comments is ignored, as in Golly";
            if draft.notes.iter().all(|given| given != note) {
                draft.notes.push(note.into());
            }
        }
        b"#CXRLE" => read_extension(input, text, draft)?,
        b"#N" => draft.name(text)?,
        b"#O" => draft.comment(AUTHOR, text)?,
        b"#r" => draft.name_rule(input, text)?,
        b"#C" | b"#c" | b"#D" => draft.comment("", text)?,
        // XLife's offsets, which Golly ignores too.
        b"#P" | b"#R" if super::life::is_cell(trim(text)) => draft.charge_line(length)?,
        b"#R" if draft.is_rule(trim(text)) => draft.name_rule(input, text)?,
        _ => draft.comment("", line.get(1..).unwrap_or_default())?,
    }
    input.skip_line()
}

/// The key of the `key = value` at the start of `text`, and all that follows the `=`.
fn key(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = split_while(text, |byte| byte.is_ascii_alphabetic());
    let value = trim_start(rest).strip_prefix(b"=")?;
    (!key.is_empty()).then(|| (key, trim_start(value)))
}

fn skip_separators(text: &[u8]) -> &[u8] {
    trim_start(split_while(trim_start(text), |byte| matches!(byte, b',' | b';')).1)
}

/// The value at the start of `text`, and what follows it.
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    split_while(text, |byte| byte.is_ascii_graphic() && !matches!(byte, b',' | b';'))
}

pub fn is_header(line: &[u8]) -> bool {
    key(line).is_some_and(|(key, _)| matches!(&key.to_ascii_lowercase()[..], b"x" | b"y" | b"rule"))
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
            draft.generation = generation(input, value)?;
        }
    }
    match trim(skip_separators(text)) {
        [] => Ok(()),
        stray => Err(input.site_of(stray).error("expected Pos=x,y or Gen=n")),
    }
}

/// Reads `x = 3, y = 3, rule = B3/S23`. Returns the rest of the line, where cells may follow.
fn read_header<'a>(
    input: &Input,
    mut line: &'a [u8],
    size: &mut Size,
    draft: &mut Draft,
) -> Result<&'a [u8]> {
    draft.charge_line(line.len())?;
    while let Some((key, rest)) = key(line) {
        let (value, after_value) = match &key.to_ascii_lowercase()[..] {
            // The value is missing, and this is the next key.
            _ if self::key(rest).is_some() => rest.split_at(0),
            b"rule" => {
                let (value, after_value) = rest.split_at(rule_length(rest));
                draft.name_rule(input, value)?;
                (value, after_value)
            }
            _ => word(rest),
        };
        let claimed = || integer(input, value, "a size").ok()?.try_into().ok();
        match key {
            b"x" | b"X" => size.width = claimed().unwrap_or_default(),
            b"y" | b"Y" => size.height = claimed().unwrap_or_default(),
            _ => {}
        }
        if value.contains(&b'$') || value.contains(&b'!') {
            return Err(input.site_of(value).error("the cells must start on a line of their own"));
        }
        line = skip_separators(after_value);
    }
    if line.is_empty() || line.starts_with(b"#") || starts_cells(line) {
        Ok(line)
    } else if line.starts_with(b"(") {
        Ok(&[])
    } else {
        Err(input.site_of(line).error("expected a header such as x = 3, y = 3, rule = B3/S23"))
    }
}

fn starts_cells(text: &[u8]) -> bool {
    let (word, _) = split_while(text, |byte| byte != b' ');
    word.len() > 1000 || word.iter().any(|byte| matches!(byte, b'$' | b'!'))
}

/// A rule may hold commas and blanks, so it runs up to whatever is plainly something else.
fn rule_length(text: &[u8]) -> usize {
    let ends_rule = |&at: &usize| {
        let rest = skip_separators(&text[at..]);
        rest.len() < text.len() - at
            && (matches!(rest, [] | [b'#' | b'(', ..])
                || key(rest).is_some()
                || (text[at] != b',' && starts_cells(rest)))
    };
    (0..text.len().min(1000)).find(ends_rule).unwrap_or(text.len())
}

/// Reads to the end of the input, where gzip has its checksum and a rule file may stand.
fn read_trailer(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let mut another = false;
    while let Some(length) = input.line_up_to(256)? {
        let line = trim_start(&input.rest()[..length]);
        if after(line, "@RULE ").is_some() {
            let first_line = input.line_number();
            let text = input.peek(MAX_INLINE_RULE + 1)?;
            if text.len() > MAX_INLINE_RULE {
                let limit = MAX_INLINE_RULE >> 20;
                return Err(Error::Limit(format!("the @RULE is past the limit of {limit} MiB")));
            }
            draft.inline_rule(decode(text), first_line);
            break;
        }
        if is_header(line) && !std::mem::replace(&mut another, true) {
            let line = input.line_number();
            draft.notes.push(format!("only the first pattern is read; another is on line {line}"));
        }
        input.skip_line()?;
    }
    Ok(())
}

/// Drops what is too wide or tall for the grid, and centres the header's box if that fits.
fn place_on_grid(mut tree: Tree, size: &Size, grid: &Grid, draft: &mut Draft) -> Result<Tree> {
    if let Some(bounds) = tree.bounds() {
        let (right, bottom) = (bounds.right(), bounds.bottom());
        let clip = |end: &BigInt, side: u64| match side {
            0 => end.clone(),
            _ => end.clone().min(side.into()),
        };
        let kept = Rect::new(0, 0, clip(&right, grid.width), clip(&bottom, grid.height));
        if kept.right() < right || kept.bottom() < bottom {
            tree = tree.crop(&kept)?;
            draft.notes.push("the cells that do not fit on the grid are dropped".into());
        }
    }
    let fits = |size: &BigUint, side: u64| !size.is_zero() && (side == 0 || *size <= side.into());
    let corner = match &draft.position {
        Some(position) => position.clone(),
        None if fits(&size.width, grid.width) && fits(&size.height, grid.height) => {
            Point::new(-BigInt::from(&size.width >> 1u8), -BigInt::from(&size.height >> 1u8))
        }
        None => Point::new(grid.left(), grid.top()),
    };
    Ok(tree.shifted(&corner))
}
