//! The one text reader under all formats: a window that slides over the input.
//!
//! Every line end in the window is a single `\n`. Lines and columns are counted only as text leaves
//! the window or an error needs them, so parsers need not track either.

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::source::Source;
use crate::context::Context;
use crate::error::{Error, Result, SyntaxError};
use crate::host::encoding::{decoded, read_error};

/// How far ahead a decision may look. A header with two numbers of the most digits fits.
pub const HEAD: usize = 1 << 16;
/// The longest line that is read whole. The cells of RLE and of pictures have no such limit.
pub const MAX_LINE: usize = 4 << 20;
/// The most text that one file may hold, after decompression.
const MAX_TEXT: u64 = 64 << 30;
/// Reads start small, since most inputs are, and double up to the largest.
const FIRST_READ: usize = 1 << 10;
const LARGEST_READ: usize = 1 << 17;
/// How much of a line is kept on either side of a place, for an error's excerpt.
const CONTEXT: usize = 256;

/// The unread part of a text, of which a window is at hand.
pub struct Input<'a> {
    /// `None` once it has ended.
    source: Option<Box<dyn Read + 'a>>,
    pub context: &'a Context,
    buffer: Vec<u8>,
    /// The unread text is `start..end`. Up to `held` lie CRs whose meaning the next read decides.
    start: usize,
    end: usize,
    held: usize,
    read_size: usize,
    total: u64,
    /// The whole lines before the buffer, and the characters of the line in which it starts.
    lines_dropped: u64,
    columns_dropped: u64,
}

/// A place in the input, kept for an error that may be found later.
pub struct Site {
    line: u64,
    columns_before: u64,
    text: Vec<u8>,
    offset: usize,
}

impl Site {
    pub fn error(&self, cause: impl AsRef<str>) -> Error {
        self.error_at(0, cause)
    }

    /// Moves an error in a one-line text that starts here to its place in the file.
    pub fn locate(&self, error: Error, preface: &str) -> Error {
        match error {
            Error::Syntax(error) if error.line().is_none() => {
                self.error_at(error.column() as usize - 1, format!("{preface}{}", error.cause()))
            }
            other => other,
        }
    }

    fn error_at(&self, further: usize, cause: impl AsRef<str>) -> Error {
        let error = SyntaxError::new(cause, &self.text, self.offset + further);
        error.on_line(self.line).after_columns(self.columns_before).into()
    }
}

fn characters(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u64
}

impl<'a> Input<'a> {
    pub fn new(source: Source<'a>, context: &'a Context) -> Result<Self> {
        Ok(Self {
            source: Some(Box::new(decoded(source.into_file()?))),
            context,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            held: 0,
            read_size: FIRST_READ,
            total: 0,
            lines_dropped: 0,
            columns_dropped: 0,
        })
    }

    /// For a text that starts on this line of its file.
    pub fn at_line(self, line: u64) -> Self {
        Self { lines_dropped: line - 1, ..self }
    }

    /// The unread text in the window.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The unread text, with at least `wanted` bytes unless the input ends sooner.
    #[inline]
    pub fn peek(&mut self, wanted: usize) -> Result<&[u8]> {
        while self.end - self.start < wanted && self.refill()? {}
        Ok(self.rest())
    }

    /// The unread text as far as a decision may look.
    pub fn head(&mut self) -> Result<&[u8]> {
        let text = self.peek(HEAD)?;
        Ok(&text[..text.len().min(HEAD)])
    }

    #[inline]
    pub fn consume(&mut self, bytes: usize) {
        self.start += bytes;
    }

    /// Whether the unread text starts a line or follows a blank.
    pub fn follows_blank(&self) -> bool {
        self.buffer[..self.start].last().is_none_or(u8::is_ascii_whitespace)
    }

    /// The length of the rest of this line, or `most` if that is less. `None` at the end.
    pub fn line_up_to(&mut self, most: usize) -> Result<Option<usize>> {
        let mut searched = 0;
        loop {
            let rest = self.rest();
            let rest = &rest[..rest.len().min(most)];
            if let Some(length) = memchr(b'\n', &rest[searched..]) {
                return Ok(Some(searched + length));
            }
            searched = rest.len();
            if searched == most || !self.refill()? {
                return Ok((searched > 0).then_some(searched));
            }
        }
    }

    /// The length of the rest of this line, all of which is then in the window. `None` at the end.
    pub fn line(&mut self) -> Result<Option<usize>> {
        match self.line_up_to(MAX_LINE + 1)? {
            Some(length) if length > MAX_LINE => {
                let (line, limit) = (self.line_number(), MAX_LINE >> 20);
                Err(Error::Limit(format!("line {line} is longer than the limit of {limit} MiB")))
            }
            length => Ok(length),
        }
    }

    /// Passes the rest of this line, however long, and its end.
    pub fn skip_line(&mut self) -> Result<()> {
        while !self.peek(1)?.is_empty() {
            if let Some(length) = memchr(b'\n', self.rest()) {
                self.consume(length + 1);
                break;
            }
            self.start = self.end;
        }
        Ok(())
    }

    /// Ends the input where `marker` next stands, if that is within the length of a line. Tells
    /// whether it stands once more after that.
    pub fn end_at(&mut self, marker: &[u8]) -> Result<bool> {
        let mut places = memmem::find_iter(self.peek(MAX_LINE)?, marker);
        let (Some(length), again) = (places.next(), places.next()) else { return Ok(false) };
        self.end = self.start + length;
        self.source = None;
        Ok(again.is_some())
    }

    pub fn line_number(&self) -> u64 {
        self.site(0).line
    }

    /// The place `offset` bytes into the unread text.
    pub fn site(&self, offset: usize) -> Site {
        let at = (self.start + offset).min(self.end);
        let before = &self.buffer[..at];
        let (line_start, dropped) =
            memrchr(b'\n', before).map_or((0, self.columns_dropped), |end| (end + 1, 0));
        let from = line_start.max(at.saturating_sub(CONTEXT));
        let after = &self.buffer[at..self.end.min(at + CONTEXT)];
        let to = at + memchr(b'\n', after).unwrap_or(after.len());
        Site {
            line: self.lines_dropped + memchr_iter(b'\n', before).count() as u64 + 1,
            columns_before: dropped + characters(&self.buffer[line_start..from]),
            text: self.buffer[from..to].to_vec(),
            offset: at - from,
        }
    }

    /// The place where `part`, a slice of the unread text, starts.
    pub fn site_of(&self, part: &[u8]) -> Site {
        self.site(part.as_ptr().addr().saturating_sub(self.rest().as_ptr().addr()))
    }

    /// A fault `offset` bytes into the unread text.
    #[cold]
    pub fn error(&self, offset: usize, cause: impl AsRef<str>) -> Error {
        self.site(offset).error(cause)
    }

    /// Reads on. False if there was nothing more.
    fn refill(&mut self) -> Result<bool> {
        if self.source.is_none() {
            return Ok(false);
        }
        self.context.poll()?;
        self.drop_read_text();
        if self.buffer.len() < self.held + self.read_size / 2 {
            self.buffer.resize(self.held + self.read_size, 0);
        }
        let room = &mut self.buffer[self.held..];
        let count = match self.source.as_mut().map_or(Ok(0), |source| source.read(room)) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            count => count.map_err(read_error)?,
        };
        if count == 0 {
            self.source = None;
        } else if count == room.len() {
            self.read_size = (self.read_size * 4).min(LARGEST_READ);
        }
        self.total += count as u64;
        if self.total > MAX_TEXT {
            let limit = MAX_TEXT >> 30;
            return Err(Error::Limit(format!("the text is longer than the limit of {limit} GiB")));
        }
        self.held += count;
        self.unify_line_ends();
        Ok(true)
    }

    fn drop_read_text(&mut self) {
        let count = self.start.saturating_sub(CONTEXT);
        if count == 0 {
            return;
        }
        let dropped = &self.buffer[..count];
        self.lines_dropped += memchr_iter(b'\n', dropped).count() as u64;
        self.columns_dropped = match memrchr(b'\n', dropped) {
            Some(end) => characters(&dropped[end + 1..]),
            None if dropped.is_ascii() => self.columns_dropped + count as u64,
            None => self.columns_dropped + characters(dropped),
        };
        self.buffer.copy_within(count..self.held, 0);
        self.start -= count;
        self.end -= count;
        self.held -= count;
    }

    /// Moves `end` over the new bytes. CR CR LF is a CRLF that was converted once too often.
    fn unify_line_ends(&mut self) {
        let mut from = self.end;
        loop {
            let raw = &self.buffer[from..self.held];
            let plain = memchr(b'\r', raw).unwrap_or(raw.len());
            let line_end = match raw[plain..] {
                [] => 0,
                [b'\r'] | [b'\r', b'\r'] if self.source.is_some() => 0,
                [b'\r', b'\n', ..] => 2,
                [b'\r', b'\r', b'\n', ..] => 3,
                _ => 1,
            };
            if line_end == 0 {
                if from != self.end {
                    self.buffer.copy_within(from..self.held, self.end);
                }
                self.held -= from - self.end;
                self.end += plain;
                return;
            }
            self.buffer.copy_within(from..from + plain, self.end);
            self.buffer[self.end + plain] = b'\n';
            self.end += plain + 1;
            from += plain + line_end;
        }
    }
}
