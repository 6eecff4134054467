//! Decides a file's format from its content.
//!
//! Blank lines, comments and the wrapping of a forum post are passed first; the first line after
//! them decides. Where it could start a picture or an RLE without a header, the lines that follow
//! decide. Whatever is neither is refused: nearly any text would read as some cells.

use super::draft::Draft;
use super::input::Input;
use super::text::{after, describe, split_while, trim, trim_start};
use super::{Format, apgcode, life, rle};
use crate::count::parse_count;
use crate::error::{Error, ErrorKind, Result};

/// How far ahead a decision may look. A header with two numbers of the most digits fits.
pub const HEAD: usize = 1 << 16;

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
            input.end_at(closing)?;
        } else if let Some(fence) = [b"```", b"~~~"].into_iter().find(|f| line.starts_with(*f)) {
            input.skip_line()?;
            input.end_at(fence)?;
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

/// Reads the comments at the top into `draft`, and leaves the input at the line that decided.
pub fn detect(input: &mut Input, draft: &mut Draft) -> Result<Content> {
    let (mut margin, mut blank_rows) = (None, 0);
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
        let format = match line.first() {
            _ if after(line, "#Life 1.06").is_some() => Format::Life106,
            _ if after(line, "#Life 1.05").is_some() => Format::Life105,
            _ if after(line, "#MCell").is_some() => Format::MCell,
            Some(b'#') => {
                if life::starts_block(line) && life::has_rows(head(input)?) {
                    return Ok(Content::Pattern(Format::Life105));
                }
                rle::comment(input, draft)?;
                continue;
            }
            Some(b'!') => {
                margin.get_or_insert(indent);
                super::picture::comment(input, draft)?;
                continue;
            }
            _ if after(line, "[M2]").is_some() => Format::Macrocell,
            _ if rle::is_header(line) => Format::Rle,
            _ if apgcode::has_prefix(line) => Format::Apgcode,
            _ => return bare(input, draft, length, cells),
        };
        return Ok(Content::Pattern(format));
    }
}

fn head<'a>(input: &'a mut Input) -> Result<&'a [u8]> {
    let text = input.peek(HEAD)?;
    Ok(&text[..text.len().min(HEAD)])
}

/// Decides about cells without a header, whose first line has `length` bytes.
fn bare(
    input: &mut Input,
    draft: &mut Draft,
    length: usize,
    cells: Option<Content>,
) -> Result<Content> {
    let lettered = draft.states()? > 2;
    let head = head(input)?;
    let line = trim(&head[..length]);
    let drawn = |byte: &u8| match byte {
        b' ' | b'\t' | b'\n' | b'.' | b'o' | b'O' | b'*' => true,
        b'A'..=b'X' | b'p'..=b'y' => lettered,
        _ => false,
    };
    let has_any = |bytes: &[u8]| head.iter().any(|byte| bytes.contains(byte));
    if is_bare_rle(head) && (cells.is_none() || head.contains(&b'$')) {
        return Ok(Content::Pattern(Format::Rle));
    }
    if let Some(cells) = cells {
        return Ok(cells);
    }
    if is_count(line) {
        return Ok(Content::Challenge);
    }
    if life::is_cell(line) {
        return Ok(Content::Pattern(Format::Life106));
    }
    // A stray character further on is the picture reader's to point at.
    if line.iter().all(drawn) || line.iter().take_while(|byte| drawn(byte)).count() > 2 {
        let live = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'*';
        if !head.iter().any(live) && head.len() < HEAD && draft.has_comments() {
            return Err(input.error(0, "no live cells: `#` starts a comment, so draw with `o`"));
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
fn is_bare_rle(head: &[u8]) -> bool {
    let (body, ending) = split_while(head, |byte| byte != b'!' && byte != b'#');
    let usual = |byte: &u8| matches!(byte, b'0'..=b'9' | b'$' | b'b' | b'o' | b'.' | b'A'..=b'X');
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
        (true, false) if one_row => lines().any(counted) || lines().flatten().all(two_state),
        (false, true) => false,
        _ => lines().any(counted) && body.contains(&b'o') && lines().flatten().all(two_state),
    }
}

/// Why text that starts with `line` is no pattern.
fn refusal(head: &[u8], line: &[u8], drawn: impl Fn(&u8) -> bool) -> String {
    let mut lines = head.split(|&byte| byte == b'\n').map(trim);
    if head.contains(&0) {
        "this is binary data, not a pattern".into()
    } else if line.starts_with(b"\x1b[") {
        "this is a terminal's colour code; save the pattern without colours".into()
    } else if line.starts_with(b"<") {
        "this is a web page, not a pattern; download the raw pattern file".into()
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
