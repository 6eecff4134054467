//! Writes RLE, and the same runs in MCell's spelling.

use std::fmt::Write;

use num_traits::Zero;

use crate::error::Result;
use crate::format::comments::{comment_lines, name_line};
use crate::format::draft::AUTHOR;
use crate::format::kind::Format;
use crate::format::output::{Output, digit_count};
use crate::format::text::state_letters;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::tree::runs::Runs;
use crate::tree::span::Span;

const COLUMNS: usize = 70;

/// Everything above the cells, which lie in `bounds`.
pub fn header(pattern: &Pattern, bounds: &Rect) -> String {
    let Rect { x, y, width, height } = bounds;
    let Pattern { rule, generation, .. } = pattern;
    let mut header = String::new();
    // On a grid, cells without a position would be centred.
    if !(x.is_zero() && y.is_zero() && generation.is_zero() && rule.grid().is_none()) {
        _ = write!(header, "#CXRLE Pos={x},{y}");
        if !generation.is_zero() {
            _ = write!(header, " Gen={generation}");
        }
        header.push('\n');
    }
    header += &name_line(pattern, "#N ");
    header += &comment_lines(pattern, |comment| match comment.strip_prefix(AUTHOR) {
        Some(author) if !author.is_empty() => format!("#O {author}"),
        _ => format!("#C {comment}"),
    });
    _ = writeln!(header, "x = {width}, y = {height}, rule = {rule}");
    header
}

/// Spells runs as counts and tags, on lines that break only between them.
pub struct Encoder<'a, 'b> {
    output: &'a mut Output<'b>,
    mcell: bool,
    dead: u8,
    /// The tag of state 1, which is the only live one unless this is `A`.
    live: u8,
    column: usize,
}

impl<'a, 'b> Encoder<'a, 'b> {
    pub fn new(output: &'a mut Output<'b>, format: Format, states: u16) -> Self {
        let mcell = format == Format::MCell;
        let [dead, live] = if mcell || states > 2 { *b".A" } else { *b"bo" };
        let mut encoder = Self { output, mcell, dead, live, column: 0 };
        encoder.start_line();
        encoder
    }

    pub fn finish(mut self) {
        if !self.mcell {
            self.token(&Span::ONE, None, b'!');
        }
        self.output.push(b'\n');
    }

    fn start_line(&mut self) {
        let start: &[u8] = if self.mcell { b"#L " } else { b"" };
        self.output.extend(start);
        self.column = start.len();
    }

    #[inline]
    fn make_room(&mut self, width: usize) {
        if self.column + width > COLUMNS {
            self.output.push(b'\n');
            self.start_line();
        }
        self.column += width;
    }

    #[inline(always)]
    fn token(&mut self, count: &Span, prefix: Option<u8>, tag: u8) {
        if let (&Span::Near(count @ ..100), None) = (count, prefix) {
            // The lengths of tokens are unpredictable, so this way has no branch on them.
            let width = 1 + usize::from(count > 1) + usize::from(count > 9);
            let bytes = [b'0' + (count / 10) as u8, b'0' + (count % 10) as u8, tag, 0];
            self.make_room(width);
            self.output
                .push_first((u32::from_le_bytes(bytes) >> (24 - 8 * width)).to_le_bytes(), width);
        } else {
            self.long_token(count, prefix, tag);
        }
    }

    fn long_token(&mut self, count: &Span, prefix: Option<u8>, tag: u8) {
        let letters = 1 + usize::from(prefix.is_some());
        match count {
            Span::Near(1) => self.make_room(letters),
            Span::Near(count) => {
                self.make_room(digit_count(*count) + letters);
                self.output.number(*count);
            }
            Span::Far(count) => {
                let digits = count.to_string();
                self.make_room(digits.len() + letters);
                self.output.extend(digits.as_bytes());
            }
        }
        self.output.extend(prefix.as_slice());
        self.output.push(tag);
    }
}

impl Runs for Encoder<'_, '_> {
    fn down(&mut self, rows: &Span) -> Result<()> {
        self.token(rows, None, b'$');
        Ok(())
    }

    #[inline]
    fn run(&mut self, gap: &Span, length: &Span, state: u8) -> Result<()> {
        if *gap != Span::ZERO {
            self.token(gap, None, self.dead);
        }
        let (prefix, tag) = match state {
            1 => (None, self.live),
            _ => state_letters(state, if self.mcell { b'a' } else { b'p' }),
        };
        self.token(length, prefix, tag);
        self.output.drain()
    }
}
