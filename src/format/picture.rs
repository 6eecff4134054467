//! Pictures with a character for each cell: the challenge's grid, cropped text, `.cells`, and
//! David Bell's dblife, which is `.cells` with counts.

use super::comments::{comment_lines, name_line};
use super::draft::{Draft, NAME, planes};
use super::glyphs::Glyphs;
use super::input::{HEAD, Input};
use super::kind::Format;
use super::life::JOINED;
use super::output::Output;
use super::text::{
    after, decode, describe, lettered_state, no_such_state, split_while, state_letters, trim,
    trim_start,
};
use crate::count::parse_count;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::tree::Tree;
use crate::tree::build::Builder;
use crate::tree::runs::Runs;
use crate::tree::span::Span;

/// What the characters of one picture mean.
struct Style {
    glyphs: Glyphs,
    /// With more than two, RLE's letters stand for them.
    states: u16,
    /// Up to this many blanks at the start of a row are indentation.
    margin: usize,
    /// Dead cells are dots, so blanks can only pad a row.
    dotted: bool,
    /// It is a `.cells` file, where a line that starts with `!` is a comment.
    cells: bool,
    /// It has no header, and draws dead cells with a mark, so a blank line may end it.
    may_be_several: bool,
}

/// Finds where a second grid starts: after a blank line, in a picture that would have drawn an
/// empty row in full, as it has every row so far.
#[derive(Default)]
struct GridEnds {
    rows: u64,
    width: u64,
    is_ragged: bool,
    after_blank: bool,
}

impl GridEnds {
    fn add_row(&mut self, width: u64) {
        self.is_ragged |= self.rows > 0 && width != self.width;
        self.width = width;
        self.after_blank = false;
        self.rows += 1;
    }

    /// Whether a row that comes next starts another grid.
    fn has_ended(&self, glyphs: Glyphs) -> bool {
        let is_rectangle = self.rows > 1 && !self.is_ragged;
        self.after_blank && (is_rectangle || glyphs == Glyphs::BITS)
    }
}

pub fn read_challenge(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let Some(length) = input.line()? else {
        let cause = "the input is empty; give a generation count on the first line, then a grid";
        return Err(Error::Invalid(cause.into()));
    };
    let text = trim(&input.rest()[..length]);
    let preface = "the first line must be the number of generations: ";
    let count = parse_count(&decode(text));
    draft.count = Some(count.map_err(|error| input.site_of(text).locate(error, preface))?);
    input.skip_line()?;
    while let Some(length) = input.line_up_to(HEAD)?
        && length < HEAD
        && trim(&input.rest()[..length]).is_empty()
    {
        input.skip_line()?;
    }
    let style = Style {
        glyphs: Glyphs::USUAL,
        states: draft.states()?,
        margin: 0,
        dotted: false,
        cells: false,
        may_be_several: false,
    };
    read_rows(input, draft, &style, 0)
}

/// Reads a picture that has neither a count nor `!` comments above it.
pub fn read_bare(input: &mut Input, draft: &mut Draft, format: Format) -> Result<Tree> {
    let cells = format == Format::Cells;
    let margin = split_while(input.rest(), |byte| byte == b'\t').0.len();
    let states = if cells { 2 } else { draft.states()? };
    let head = input.head()?;
    let glyphs = Glyphs::unusual(head, states > 2).unwrap_or(Glyphs::USUAL);
    let may_be_several = head.iter().any(|byte| glyphs.dead.contains(byte));
    let style = Style { glyphs, states, margin, dotted: false, cells, may_be_several };
    read_rows(input, draft, &style, 0)
}

pub fn read_cells(input: &mut Input, draft: &mut Draft, margin: usize, top: u64) -> Result<Tree> {
    let head = input.head()?;
    let glyphs = Glyphs::unusual(head, false).unwrap_or(Glyphs::USUAL);
    let mut rows = head.split(|&byte| byte == b'\n').map(trim);
    let dotted = rows.any(|row| !row.starts_with(b"!") && row.contains(&b'.'));
    let style = Style { glyphs, states: 2, margin, dotted, cells: true, may_be_several: false };
    read_rows(input, draft, &style, top)
}

/// Reads a line that starts with `!`.
pub fn comment(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let length = input.line()?.unwrap_or(0);
    let text = trim_start(&input.rest()[..length]);
    draft.name_or_comment(text.strip_prefix(b"!").unwrap_or(text))?;
    input.skip_line()
}

fn read_rows(input: &mut Input, draft: &mut Draft, style: &Style, top: u64) -> Result<Tree> {
    let mut builder = Builder::new(planes(style.states), draft.memory());
    builder.down(&Span::Near(top))?;
    let mut grid_ends = style.may_be_several.then(GridEnds::default);
    while !input.peek(1)?.is_empty() {
        if style.cells && trim_start(input.peek(256)?).starts_with(b"!") {
            let is_name = after(trim_start(input.peek(256)?), "!Name:").is_some();
            if is_name && draft.has_name() {
                draft.note(JOINED);
            }
            comment(input, draft)?;
            continue;
        }
        if style.cells && starts_with_moves(input.peek(256)?) {
            if builder.y() != Span::Near(top) {
                draft.note("dblife's cursor moves between rows are ignored, as in Golly");
            }
            input.skip_line()?;
            builder.down(&Span::ONE)?;
            continue;
        }
        if style.dotted {
            skip_blanks(input)?;
        } else {
            let blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
            let indent = input.peek(style.margin)?.iter().take(style.margin).take_while(blank);
            let indent = indent.count();
            input.consume(indent);
        }
        let is_blank = matches!(trim_start(input.peek(256)?), [] | [b'\n', ..]);
        if !is_blank && grid_ends.take_if(|ends| ends.has_ended(style.glyphs)).is_some() {
            let line = input.line_number();
            draft.note(format!(
                "a second grid seems to start on line {line}; both are read as one pattern, with \
                 each blank line as an empty row"
            ));
        }
        let width = read_row(input, draft, style, &mut builder)?;
        match &mut grid_ends {
            Some(ends) if is_blank => ends.after_blank = true,
            Some(ends) => ends.add_row(width),
            None => {}
        }
        builder.down(&Span::ONE)?;
    }
    builder.finish()
}

fn skip_blanks(input: &mut Input) -> Result<()> {
    loop {
        let rest = input.peek(3)?;
        match rest.len() - trim_start(rest).len() {
            0 => return Ok(()),
            blanks => input.consume(blanks),
        }
    }
}

/// Whether `text` starts with a line such as `6k9h@!`, which puts dblife's cursor where cells start.
fn starts_with_moves(text: &[u8]) -> bool {
    let is_move = |byte: u8| byte.is_ascii_digit() || b"hjklyubn".contains(&byte);
    let rest = split_while(trim_start(text), is_move).1.strip_prefix(b"@!");
    rest.is_some_and(|rest| matches!(trim_start(rest), [] | [b'\n', ..]))
}

/// Reads up to the end of the line and past it. Returns the number of cells in the row.
fn read_row(
    input: &mut Input,
    draft: &mut Draft,
    style: &Style,
    builder: &mut Builder,
) -> Result<u64> {
    /// No row with such counts is long enough to overflow.
    const MAX_COUNT: u64 = 1 << 27;
    let (mut x, mut count, lettered, glyphs) = (0, 0, style.states > 2, style.glyphs);
    loop {
        let rest = input.peek(2)?;
        let (state, letters) = match *rest {
            [] | [b'\n', ..] => {
                if count > 0 {
                    draft.note("a count at the end of a row is ignored, as in Golly");
                }
                return input.skip_line().map(|()| x);
            }
            [b'O', ..] if style.states > 15 => (lettered_state(0, b'O'), 1),
            [byte, ..] if glyphs.live.contains(&byte) => (1, 1),
            [byte, ..] if glyphs.dead.contains(&byte) => (0, 1),
            [byte, ..] if glyphs.separators.contains(&byte) => {
                input.consume(1);
                continue;
            }
            [b' ', ..] if !style.dotted && count == 0 => (0, 1),
            // A lone 0 is more likely a mistyped O.
            [digit @ b'0'..=b'9', ..] if style.cells && (count, digit) != (0, b'0') => {
                count = count * 10 + u64::from(digit - b'0');
                if count > MAX_COUNT {
                    return Err(input.error(0, "this count is too large for a picture; use RLE"));
                }
                input.consume(1);
                continue;
            }
            [capital @ b'A'..=b'X', ..] if lettered => (lettered_state(0, capital), 1),
            [prefix @ b'p'..=b'y', capital @ b'A'..=b'X', ..] if lettered => {
                (lettered_state(prefix - b'o', capital), 2)
            }
            _ => return end_of_cells(input, style).map(|()| x),
        };
        let written =
            if letters == 1 { split_while(rest, |byte| byte == rest[0]).0.len() } else { 1 };
        if state >= style.states {
            return Err(input.error(0, no_such_state(state, style.states)));
        }
        let length = written as u64 + std::mem::take(&mut count).saturating_sub(1);
        if state != 0 {
            builder.run(x, length, state as u8)?;
        }
        x += length;
        input.consume(written * letters);
    }
}

/// Passes the padding at the end of a row of a `.cells` file, and refuses anything else.
fn end_of_cells(input: &mut Input, style: &Style) -> Result<()> {
    let length = input.line_up_to(256)?.unwrap_or(0);
    let rest = &input.rest()[..length];
    if style.cells && length < 256 && trim(rest).is_empty() {
        return input.skip_line();
    }
    let found = describe(rest);
    let cause = if style.glyphs != Glyphs::USUAL {
        let live = char::from(style.glyphs.live[0]);
        format!("{found} is no cell of a picture that is drawn with `{live}`")
    } else if style.cells {
        format!("{found} is no cell; draw a live one as `O` and a dead one as `.`")
    } else {
        format!("{found} is no cell; draw a live one as `o` and a dead one as a space or `.`")
    };
    Err(input.error(0, cause))
}

/// The comments of a `.cells` file. Golly knows the format only by a first line like these.
pub fn cells_header(pattern: &Pattern) -> String {
    let comments = comment_lines(pattern, |comment| format!("! {comment}"));
    let header = name_line(pattern, &format!("!{NAME}")) + &comments;
    if header.is_empty() { format!("!{}\n", NAME.trim_end()) } else { header }
}

/// Draws runs as cropped text or as the rows of a `.cells` file.
pub struct Painter<'a, 'b> {
    output: &'a mut Output<'b>,
    cells: bool,
    lettered: bool,
}

impl<'a, 'b> Painter<'a, 'b> {
    pub fn new(output: &'a mut Output<'b>, format: Format, states: u16) -> Self {
        let cells = format == Format::Cells;
        Self { output, cells, lettered: states > 2 && !cells }
    }
}

impl Runs for Painter<'_, '_> {
    fn down(&mut self, rows: &Span) -> Result<()> {
        self.output.push(b'\n');
        // Some programs skip a line of a `.cells` file that has nothing on it.
        self.output.repeat(if self.cells { b".\n" } else { b"\n" }, &(rows - &Span::ONE))
    }

    #[inline]
    fn run(&mut self, gap: &Span, length: &Span, state: u8) -> Result<()> {
        self.output.repeat(if self.cells { b"." } else { b" " }, gap)?;
        match state_letters(state, b'p') {
            _ if !self.lettered => self.output.repeat(if self.cells { b"O" } else { b"o" }, length),
            (Some(prefix), capital) => self.output.repeat(&[prefix, capital], length),
            (None, capital) => self.output.repeat(&[capital], length),
        }
    }
}
