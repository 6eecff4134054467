//! Decides a file's format from its content.
//!
//! Blank lines, comments and the wrapping of a forum post are passed first; the first line after
//! them decides. Where it could start a picture or an RLE without a header, the lines that follow
//! decide. Whatever is neither is refused: nearly any text would read as some cells.

use super::draft::Draft;
use super::glyphs::Glyphs;
use super::input::{HEAD, Input};
use super::kind::Format;
use super::text::{after, describe, split_while, trim, trim_start};
use super::{apgcode, life, picture, rle};
use crate::count::parse_count;
use crate::error::{Error, ErrorKind, Result};

/// What the unread input holds.
pub enum Content {
    Pattern(Format),
    /// A count on a line of its own, then a picture.
    Challenge,
    /// A `.cells` picture below `!` comments that were indented by `margin` bytes.
    Cells {
        margin: usize,
        blank_rows: u64,
    },
}

/// Passes blank lines and an opening code tag or fence. Returns the number of blank lines.
pub fn skip_wrapping(input: &mut Input, draft: &mut Draft) -> Result<u64> {
    let mut blank_lines = 0;
    while let Some(length) = input.line_up_to(HEAD)? {
        let whole = &input.rest()[..length];
        let line = trim_start(whole);
        if let Some(rest) = after(line, "[code]") {
            let closing = if line[1] == b'C' { b"[/CODE]" } else { b"[/code]" };
            input.consume(length - rest.len());
            end_block(input, draft, closing)?;
        } else if let Some(fence) = [b"```", b"~~~"].into_iter().find(|f| line.starts_with(*f)) {
            input.skip_line()?;
            end_block(input, draft, fence)?;
        } else if (trim(line).is_empty() && length < HEAD)
            || after(line, "Code: Select all").is_some_and(|rest| trim(rest).is_empty())
        {
            input.skip_line()?;
            blank_lines += 1;
        } else {
            break;
        }
        draft.charge_line(0)?;
    }
    Ok(blank_lines)
}

fn end_block(input: &mut Input, draft: &mut Draft, closing: &[u8]) -> Result<()> {
    if input.end_at(closing)? {
        draft.note("only the first block of code is read; another follows it");
    }
    Ok(())
}

/// Reads the comments at the top into `draft`, and leaves the input at the line that decided.
pub fn detect(input: &mut Input, draft: &mut Draft) -> Result<Content> {
    let (mut margin, mut blank_rows) = (None, 0);
    // The first comment that could be a row, and whether the last such was tried as one.
    let (mut row_like, mut tried) = (None, false);
    loop {
        let blank_lines = skip_wrapping(input, draft)?;
        blank_rows += if margin.is_some() { blank_lines } else { 0 };
        let cells = margin.map(|margin| Content::Cells { margin, blank_rows });
        let Some(length) = input.line_up_to(HEAD)? else {
            let cause = if draft.has_comments() { "holds only comments" } else { "is empty" };
            return cells.ok_or_else(|| Error::Invalid(format!("no pattern: the input {cause}")));
        };
        let line = trim_start(&input.rest()[..length]);
        let indent = length - line.len();
        if let Some(ship) = rle::ShipLine::parse(line) {
            draft.name_rule(input, ship.rule)?;
            input.consume(indent + ship.cells);
            return Ok(Content::Pattern(Format::Rle));
        }
        let format = match line.first() {
            _ if after(line, "#Life 1.06").is_some() => Format::Life106,
            _ if after(line, "#Life 1.05").is_some() => Format::Life105,
            _ if after(line, "#MCell").is_some() => Format::MCell,
            Some(b'#') => {
                let is_row = Glyphs::HASHES.can_draw(trim(line));
                let is_blank_comment = indent == 0 && trim(line) == b"#" && draft.has_comments();
                if life::starts_block(line) && life::has_rows(input.head()?) {
                    return Ok(Content::Pattern(Format::Life105));
                }
                if is_row
                    && !is_blank_comment
                    && !tried
                    && Glyphs::unusual(input.head()?, false).is_some()
                {
                    note_comment(draft, row_like);
                    return Ok(cells.unwrap_or(Content::Pattern(Format::Text)));
                }
                tried = is_row && (tried || !is_blank_comment);
                row_like = row_like.or_else(|| is_row.then(|| input.line_number()));
                rle::comment(input, draft)?;
                continue;
            }
            Some(b'!') => {
                margin.get_or_insert(indent);
                picture::comment(input, draft)?;
                continue;
            }
            _ if after(line, "[M2]").is_some() => Format::Macrocell,
            _ if rle::is_header(line) => {
                if draft.position.is_some() || !rle::heads_other_format(input.head()?) {
                    return Ok(Content::Pattern(Format::Rle));
                }
                rle::read_rule_only(input, &input.rest()[indent..length], draft)?;
                input.skip_line()?;
                continue;
            }
            _ if after(line, "rule:").is_some() => {
                draft.name_rule(input, &line["rule:".len()..])?;
                input.skip_line()?;
                continue;
            }
            _ if apgcode::has_prefix(line) => Format::Apgcode,
            _ => {
                if cells.is_none() && starts_with_size(input.head()?) {
                    let line = input.line_number();
                    draft.charge_line(1024)?;
                    draft
                        .note(format!("line {line} is taken for the size of the pattern below it"));
                    input.skip_line()?;
                    continue;
                }
                let content = bare(input, draft, length, cells)?;
                if !matches!(content, Content::Pattern(Format::Rle | Format::Life106)) {
                    note_comment(draft, row_like);
                }
                return Ok(content);
            }
        };
        return Ok(Content::Pattern(format));
    }
}

/// Says that a line above a picture, which could be a row of it, is none.
fn note_comment(draft: &mut Draft, line: Option<u64>) {
    if let Some(line) = line {
        draft.note(format!("line {line} is read as a comment, and not as cells"));
    }
}

/// Whether `head` starts with a line such as `3 3` or `3x3` that is no cell of a list.
fn starts_with_size(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').map(trim).filter(|line| !line.is_empty());
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return false };
    let numbers = first.split(|byte| b" \txX,".contains(byte)).filter(|word| !word.is_empty());
    let is_side =
        |word: &[u8]| matches!(word, [b'1'..=b'9', ..]) && word.iter().all(u8::is_ascii_digit);
    numbers.map(is_side).eq([true, true])
        && !is_count(first)
        && !life::is_cell(second)
        && (second[0] != b'#' || Glyphs::HASHES.can_draw(second))
}

/// Decides about cells without a header, whose first line has `length` bytes.
fn bare(
    input: &mut Input,
    draft: &mut Draft,
    length: usize,
    cells: Option<Content>,
) -> Result<Content> {
    let lettered = draft.states()? > 2;
    let head = input.head()?;
    let line = trim(&head[..length]);
    let drawn = |byte: &u8| match byte {
        b' ' | b'\t' | b'\n' | b'.' | b'o' | b'O' | b'*' => true,
        b'A'..=b'X' | b'p'..=b'y' => lettered,
        _ => false,
    };
    let has_any = |bytes: &[u8]| head.iter().any(|byte| bytes.contains(byte));
    if is_bare_rle(head, lettered) && (cells.is_none() || head.contains(&b'$')) {
        return Ok(Content::Pattern(Format::Rle));
    }
    if let Some(cells) = cells {
        return Ok(cells);
    }
    if Glyphs::unusual(head, lettered).is_some() && !life::is_cell(line) {
        return Ok(Content::Pattern(Format::Text));
    }
    if is_count(line) {
        return Ok(Content::Challenge);
    }
    if life::is_cell(line) && !line.contains(&b',') {
        return Ok(Content::Pattern(Format::Life106));
    }
    // A stray character further on is the picture reader's to point at.
    if line.iter().all(drawn) || line.iter().take_while(|byte| drawn(byte)).count() > 2 {
        let live = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'*';
        if !head.iter().any(live) && head.len() < HEAD && draft.has_comments() {
            return Err(input.error(0, "no live cells: a line with `#` and text is a comment"));
        }
        let dotted = has_any(b".") && !head.iter().any(|b| b.is_ascii_alphabetic() && *b != b'O');
        return Ok(Content::Pattern(if dotted { Format::Cells } else { Format::Text }));
    }
    let cause = refusal(head, line, drawn);
    let offset = length - trim_start(&head[..length]).len();
    Err(input.error(offset, cause))
}

fn is_count(line: &[u8]) -> bool {
    let count = std::str::from_utf8(line).map(parse_count);
    count.is_ok_and(|count| count.err().is_none_or(|error| error.kind() == ErrorKind::Limit))
}

/// Whether the text up to its first `!` is made of counts and tags, and is no picture or challenge.
fn is_bare_rle(head: &[u8], lettered: bool) -> bool {
    let (body, ending) = split_while(head, |byte| byte != b'!' && byte != b'#');
    let usual = |byte: &u8| {
        matches!(byte, b'0'..=b'9' | b'$' | b'b' | b'o' | b'.' | b'A'..=b'X')
            || (lettered && matches!(byte, b'p'..=b'y'))
    };
    let lines = || body.split(|&byte| byte == b'\n').map(trim);
    let blanks_inside = lines().any(|line| line.contains(&b' '));
    let closed = ending.first() == Some(&b'!');
    let first_line_is_count = lines().next().is_some_and(is_count);
    if body.contains(&b'$') {
        let tag = |byte: &u8| usual(byte) || (byte.is_ascii_lowercase() && !blanks_inside);
        // A challenge with a stray `$` has neither counts nor dead cells in RLE's spelling.
        let encoded = |line: &[u8]| line.iter().any(|byte| byte.is_ascii_digit() || *byte == b'b');
        return lines().flatten().all(|byte| tag(byte) || *byte == b' ')
            && (!first_line_is_count || lines().skip(1).any(encoded));
    }
    let counted = |line: &[u8]| line.iter().any(u8::is_ascii_digit);
    let two_state = |byte: &u8| matches!(byte, b'0'..=b'9' | b'b' | b'o');
    let one_row = lines().filter(|line| !line.is_empty()).count() == 1;
    match (closed, first_line_is_count) {
        _ if blanks_inside || !lines().flatten().all(usual) => false,
        (true, true) => lines().skip(1).any(counted),
        (true, false) if one_row => {
            lettered || lines().any(counted) || lines().flatten().all(two_state)
        }
        (false, true) => false,
        _ => lines().any(counted) && body.contains(&b'o') && lines().flatten().all(two_state),
    }
}

/// Why text that starts with `line` is no pattern.
fn refusal(head: &[u8], line: &[u8], drawn: impl Fn(&u8) -> bool) -> String {
    let mut lines = head.split(|&byte| byte == b'\n').map(trim);
    if head.contains(&0) {
        "this is binary data, not a pattern; if it is text, save it as UTF-8".into()
    } else if line.starts_with(b"\x1b[") {
        "this is a terminal's colour code; save the pattern without colours".into()
    } else if line.starts_with(b"<") {
        "this is a web page, not a pattern; download the raw pattern file".into()
    } else if line.starts_with(b"3D version") {
        "this is a pattern in three dimensions, for Golly's 3D script".into()
    } else if line.starts_with(b"@RULE") {
        "this is a rule file, not a pattern; load a pattern that names the rule".into()
    } else if lines.any(|line| rle::is_header(line) || after(line, "[code]").is_some()) {
        "this text stands above a pattern; delete it, or start each of its lines with #C".into()
    } else {
        let stray = describe(&line[line.iter().take_while(|byte| drawn(byte)).count()..]);
        format!(
            "not a pattern: this line is no header, comment or generation count, and {stray} is \
             no cell of a picture"
        )
    }
}
