//! Life 1.05, which is blocks of pictures, and Life 1.06, which is coordinates. One reader takes both.

use num_bigint::BigInt;

use super::comments::{comment_lines, name_line};
use super::draft::{Draft, NAME};
use super::embedded;
use super::input::Input;
use super::kind::Format;
use super::output::Output;
use super::text::{after, describe, first_word, integer, split_while, trim, trim_start};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::Tree;
use crate::tree::build::Scatter;
use crate::tree::runs::Runs;
use crate::tree::span::Span;

/// The longest row that Life 1.05 allows.
const BLOCK_WIDTH: u64 = 80;
/// More empty rows than this are longer than the start of a new block.
const MAX_EMPTY_ROWS: u64 = 8;

/// The note for a header that comes after cells.
pub const JOINED: &str = "a second header follows the cells; both patterns are read as one";

/// The two words of `text`, if it has just two. A comma may stand between them.
fn pair(text: &[u8]) -> Option<[&[u8]; 2]> {
    let (first, rest) =
        split_while(trim_start(text), |byte| byte.is_ascii_graphic() && byte != b',');
    let rest = trim_start(rest);
    let (second, rest) = first_word(trim_start(rest.strip_prefix(b",").unwrap_or(rest)));
    (!second.is_empty() && trim(rest).is_empty()).then_some([first, second])
}

fn is_integer(word: &[u8]) -> bool {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

/// Whether `line` is a pair of coordinates.
pub fn is_cell(line: &[u8]) -> bool {
    pair(line).is_some_and(|words| words.into_iter().all(is_integer))
}

pub fn starts_block(line: &[u8]) -> bool {
    line.strip_prefix(b"#P").map(trim).is_some_and(|rest| rest.is_empty() || is_cell(rest))
}

/// Whether the first line of `text` that is no comment is a row of a block.
pub fn has_rows(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n').map(trim);
    let first = lines.find(|line| !matches!(line, [] | [b'#', ..]));
    first.is_some_and(|row| row.iter().all(|byte| b".*".contains(byte)))
}

fn point(input: &Input, text: &[u8]) -> Result<Point> {
    let malformed = || input.site_of(text).error("expected two coordinates, such as -1 2");
    let [x, y] = pair(text).ok_or_else(malformed)?;
    Ok(Point { x: integer(input, x, "a column")?, y: integer(input, y, "a row")? })
}

#[inline]
fn near_point(text: &[u8]) -> Option<(i64, i64)> {
    let [x, y] = pair(text)?.map(|word| std::str::from_utf8(word).ok()?.parse().ok());
    x.zip(y)
}

pub fn read(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let mut cells = Scatter::new(draft.memory());
    // Where the next row of a block goes. Without a `#P`, only a file's first cells can be rows.
    let (mut row, mut placed, mut has_cells) = (Some(Point::default()), false, false);
    while let Some(length) = input.line()? {
        let line = trim(&input.rest()[..length]);
        if embedded::is_tagged_heading(line) {
            embedded::read_tagged(input, draft)?;
            continue;
        }
        has_cells |= !matches!(line, [] | [b'#', ..]);
        match line {
            [] => {}
            [b'-' | b'+' | b'0'..=b'9', ..] => {
                match near_point(line) {
                    Some((x, y)) => cells.set(x, y)?,
                    None => point(input, line).and_then(|Point { x, y }| cells.set_far(&x, &y))?,
                }
                if !placed {
                    row = None;
                }
            }
            [b'#', ..] => match first_word(line) {
                _ if after(line, "#Life").is_some() => {
                    if has_cells {
                        draft.note(JOINED);
                    }
                }
                (b"#P", []) => {
                    row = Some(Point::default());
                    placed = true;
                }
                (b"#P", _) | ([b'#', b'P', b'-' | b'+' | b'0'..=b'9', ..], _) => {
                    row = Some(point(input, trim_start(&line[2..]))?);
                    placed = true;
                }
                (b"#N", []) => {}
                (b"#N", text) => draft.name(text)?,
                (b"#R" | b"#r", text) => draft.name_rule(input, text)?,
                (b"#D" | b"#C", text) => draft.name_or_comment(text)?,
                ([b'#', b'R', tail @ ..], []) if draft.is_rule(tail) => {
                    draft.name_rule(input, tail)?
                }
                (b"#I", _) => {
                    let cause = "this XLife file includes other patterns, which is not read";
                    return Err(input.site_of(line).error(cause));
                }
                _ => draft.comment("", &line[1..])?,
            },
            _ => {
                let cause = "a row below coordinates needs a `#P x y` line that says where it goes";
                let row = row.as_mut().ok_or_else(|| input.site_of(line).error(cause))?;
                read_row(input, line, row, &mut cells)?;
                row.y += 1;
            }
        }
        input.skip_line()?;
    }
    cells.finish(input.context)
}

fn read_row(input: &Input, line: &[u8], start: &Point, cells: &mut Scatter) -> Result<()> {
    let near = i32::try_from(&start.x).ok().zip(i64::try_from(&start.y).ok());
    for (column, byte) in line.iter().enumerate() {
        match (byte, near) {
            (b'.', _) => {}
            (b'*' | b'O' | b'o', Some((x, y))) => cells.set(i64::from(x) + column as i64, y)?,
            (b'*' | b'O' | b'o', None) => cells.set_far(&(&start.x + column), &start.y)?,
            _ => {
                let found = describe(&line[column..]);
                let cause =
                    format!("{found} is no cell; draw a live one as `*` and a dead one as `.`");
                return Err(input.site_of(&line[column..]).error(cause));
            }
        }
    }
    Ok(())
}

/// A Life-like rule as the older programs spell it, survivals first: `23/3`.
pub fn old_spelling(rule: &Rule) -> Option<String> {
    // A rule file goes by its exact name.
    let has_file = rule.is_table() || rule.source().is_some();
    let text = (!has_file).then(|| rule.to_string())?;
    let (births, survivals) = text.strip_prefix('B')?.split_once("/S")?;
    let plain = births.bytes().chain(survivals.bytes()).all(|byte| byte.is_ascii_digit());
    plain.then(|| format!("{survivals}/{births}"))
}

/// The name and the comments as `#D` lines.
pub fn description(pattern: &Pattern) -> String {
    name_line(pattern, &format!("#D {NAME}"))
        + &comment_lines(pattern, |comment| format!("#D {comment}"))
}

pub fn header_105(pattern: &Pattern) -> String {
    let rule = match &pattern.rule {
        rule if *rule == Rule::life() && rule.source().is_none() => "#N".into(),
        rule => format!("#R {}", old_spelling(rule).unwrap_or_else(|| rule.to_string())),
    };
    format!("#Life 1.05\n{}{rule}\n", description(pattern))
}

/// A coordinate that counts from one edge of the bounds.
struct Axis {
    start: BigInt,
    near_start: Option<i64>,
    offset: Span,
}

impl Axis {
    fn new(start: &BigInt) -> Self {
        Self { start: start.clone(), near_start: start.try_into().ok(), offset: Span::ZERO }
    }

    #[inline]
    fn write(&self, offset: &Span, output: &mut Output) {
        match self.near_start.and_then(|start| start.checked_add_unsigned(offset.saturated())) {
            Some(value) if offset.saturated() < u64::MAX => {
                output.push_first([b'-'], usize::from(value < 0));
                output.number(value.unsigned_abs());
            }
            _ => {
                output.extend((&self.start + BigInt::from(offset.to_big())).to_string().as_bytes())
            }
        }
    }
}

/// Writes runs in either format. It leaves the last line open.
pub struct Writer<'a, 'b> {
    output: &'a mut Output<'b>,
    blocks: bool,
    /// Whether the whole pattern is no wider than a block.
    narrow: bool,
    x: Axis,
    y: Axis,
    /// The open block: its left edge, its last row, and the cells written in that row.
    block: Option<(Span, Span, u64)>,
    started: bool,
}

impl<'a, 'b> Writer<'a, 'b> {
    pub fn new(output: &'a mut Output<'b>, format: Format, bounds: &Rect) -> Self {
        Self {
            output,
            blocks: format == Format::Life105,
            narrow: bounds.width <= BLOCK_WIDTH.into(),
            x: Axis::new(&bounds.x),
            y: Axis::new(&bounds.y),
            block: None,
            started: false,
        }
    }

    /// Starts a line with `tag` and the coordinates of column `x` in the current row.
    #[inline]
    fn coordinates(&mut self, tag: &[u8], x: &Span) {
        if std::mem::replace(&mut self.started, true) {
            self.output.push(b'\n');
        }
        self.output.extend(tag);
        self.x.write(x, self.output);
        self.output.push(b' ');
        self.y.write(&self.y.offset, self.output);
    }

    fn draw(&mut self, x: &Span) -> Result<()> {
        let y = self.y.offset.clone();
        let continues = |(left, row, _): &(Span, Span, u64)| {
            left <= x
                && (x - left).saturated() < BLOCK_WIDTH
                && (&y - row).saturated() <= MAX_EMPTY_ROWS + 1
        };
        let (left, row, mut written) = self.block.take().filter(continues).unwrap_or_else(|| {
            let left = if self.narrow { Span::ZERO } else { x.clone() };
            self.coordinates(b"#P ", &left);
            self.output.push(b'\n');
            (left, y.clone(), 0)
        });
        if row != y {
            self.output.push(b'\n');
            self.output.repeat(b".\n", &(&y - &(&row + 1)))?;
            written = 0;
        }
        let column = (x - &left).low();
        self.output.repeat(b".", &Span::Near(column - written))?;
        self.output.push(b'*');
        self.block = Some((left, y, column + 1));
        Ok(())
    }
}

impl Runs for Writer<'_, '_> {
    fn down(&mut self, rows: &Span) -> Result<()> {
        self.x.offset = Span::ZERO;
        self.y.offset = &self.y.offset + rows;
        Ok(())
    }

    fn run(&mut self, gap: &Span, length: &Span, _state: u8) -> Result<()> {
        let mut x = &self.x.offset + gap;
        for _ in 0..length.saturated() {
            if self.blocks {
                self.draw(&x)?;
            } else {
                self.coordinates(b"", &x);
            }
            self.output.drain()?;
            x = &x + 1;
        }
        self.x.offset = x;
        Ok(())
    }
}
