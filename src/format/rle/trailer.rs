//! What follows the `!` of an RLE: more comments, a viewer's script, a rule file or another pattern.

use super::comment::remark;
use super::header::is_header;
use super::ship_line::ShipLine;
use crate::error::Result;
use crate::format::draft::Draft;
use crate::format::embedded;
use crate::format::glyphs::Glyphs;
use crate::format::input::{Input, MAX_LINE};
use crate::format::list::look::{Look, look};
use crate::format::script::Scripts;
use crate::format::text::{after, decode, first_word, trim, trim_start};

/// So much of a line shows what it is.
const LINE_START: usize = 256;

/// Reads to the end of the input, where gzip has its checksum. Tells whether a rule file stands there.
pub fn read(input: &mut Input, draft: &mut Draft) -> Result<bool> {
    let mut scripts = Scripts::default();
    // The comments up to the end of the last script. Any others may be a second pattern's.
    let mut surely_own = draft.comment_count();
    let mut has_second = false;
    let mut is_keeping = true;
    // Past the `!`.
    input.consume(input.rest().len().min(1));
    while let Some(length) = input.line_up_to(LINE_START)? {
        let line = trim_start(&input.rest()[..length]);
        if embedded::is_heading(line) {
            input.consume(length - line.len());
            embedded::read_rest(input, draft)?;
            return Ok(true);
        }
        // A script can hold cells of its own.
        let is_second =
            if scripts.is_open { is_header(line) } else { could_start_a_pattern(trim(line)) };
        if is_second && !has_second {
            has_second = true;
            is_keeping = false;
            draft.truncate_comments(surely_own);
            let line = input.line_number();
            draft.note(format!("only the first pattern is read; another is on line {line}"));
        }
        if is_keeping {
            let length = input.line_up_to(MAX_LINE + 1)?.unwrap_or(0);
            let line = trim(&input.rest()[..length]);
            if length > MAX_LINE || (is_text(line) && remark(line, draft).is_err()) {
                is_keeping = false;
                let line = input.line_number();
                draft.note(format!("the text from line {line} on is too long to keep"));
            } else if is_text(line) && scripts.read(&decode(line)) {
                surely_own = draft.comment_count();
            }
        }
        input.skip_line()?;
    }
    Ok(false)
}

/// Whether `line` says anything, unlike padding or stray punctuation.
fn is_text(line: &[u8]) -> bool {
    let says_something =
        |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"[]".contains(byte);
    line.iter().any(says_something) && !line.contains(&0)
}

fn could_start_a_pattern(line: &[u8]) -> bool {
    let (word, _) = first_word(line);
    let only = |tags: &[u8]| word.iter().all(|byte| byte.is_ascii_digit() || tags.contains(byte));
    let has_any = |tags: &[u8]| word.iter().any(|byte| tags.contains(byte));
    let lettered = |byte: &u8| byte.is_ascii_alphanumeric() || b".$!".contains(byte);
    is_header(line)
        || ShipLine::parse(line).is_some()
        || (matches!(look(line), Look::Cells | Look::Apgcode(_) | Look::OtherCode) && line != b"!")
        || ["[M2]", "#Life", "#MCell"].iter().any(|start| after(line, start).is_some())
        || (only(b"bo$!") && has_any(b"o"))
        || (word.iter().all(lettered) && has_any(b"$") && word.iter().any(u8::is_ascii_alphabetic))
        || (Glyphs::USUAL.can_draw(line) && has_any(b".") && has_any(Glyphs::USUAL.live))
}
